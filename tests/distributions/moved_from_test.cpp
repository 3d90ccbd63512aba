// A distribution that keeps its parameters on the heap throws once it has been moved from.

#include <random>
#include <utility>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

template <class D>
void check_members_throw(const D& d, const typename D::value_type& point) {
  CAPTURE(D::name);
  std::mt19937_64 rng{1};
  CHECK_THROWS_WITH(d.log_pdf(point), says("moved from"));
  CHECK_THROWS_WITH(d.sample(rng), says("moved from"));
  CHECK_THROWS_WITH(d.mean(), says("moved from"));
  CHECK_THROWS_WITH(d.entropy(), says("moved from"));
  CHECK_THROWS_WITH(d == d, says("moved from"));
}

/// Calls `use` on the source of a move construction, and on that of a move assignment.
template <class D, class Use>
void after_moves(const D& intact, const Use& use) {
  std::vector<D> sources(2, intact);
  D target = std::move(sources[0]);
  target = std::move(sources[1]);
  for (D& source : sources) {
    use(source);
    source = target;
    CHECK(source == intact);
  }
}

template <class D>
void check_moved_from(const D& intact) {
  std::mt19937_64 rng{1};
  after_moves(intact, [point = intact.sample(rng)](const D& d) { check_members_throw(d, point); });
}

template <class Prior, class L, class Data>
void check_moved_prior(const Prior& intact, const L& likelihood, const Data& data) {
  check_moved_from(intact);
  after_moves(intact, [&](const Prior& prior) {
    CHECK_THROWS_WITH(update(prior, likelihood, data), says("moved from"));
    CHECK_THROWS_WITH(log_evidence(prior, likelihood, data), says("moved from"));
    CHECK_THROWS_WITH(Model(prior, likelihood).posterior(), says("moved from"));
  });
}

}  // namespace

TEST_CASE("A distribution that has been moved from throws until it is assigned to") {
  const std::vector shares{0.5, 0.2, 0.3};
  const std::vector alpha{5, 2, 3};
  const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(2, 2);
  check_moved_from(Categorical{shares});
  check_moved_from(SparseCategorical<>{{1, 5, 9}, Categorical{shares}});
  check_moved_from(Multinomial{4, shares});
  check_moved_from(NegativeMultinomial{4, shares});
  check_moved_from(DirichletMultinomial{4, alpha});
  check_moved_from(DirichletNegativeMultinomial{4, alpha});
  check_moved_from(DirichletRows{Eigen::MatrixXd::Ones(2, 2)});
  check_moved_from(MultivariateStudentT{5, std::vector{0, 0}, Scale{unit}});
  check_moved_from(Wishart{5, Scale{unit}});
  check_moved_from(InverseWishart{5, Scale{unit}});
  check_moved_from(NormalWishart{std::vector{0, 0}, 1, Wishart{5, Scale{unit}}});
  check_moved_from(
      MatrixNormalInverseWishart{unit, Covariance{unit}, InverseWishart{5, Scale{unit}}});
}

TEST_CASE("A prior that has been moved from throws") {
  const Eigen::MatrixXd unit = Eigen::MatrixXd::Identity(2, 2);
  const Eigen::VectorXd x = Eigen::VectorXd::Ones(2);
  check_moved_prior(Dirichlet{5, 2, 3}, likelihood::Categorical{3}, std::vector{0, 2});
  check_moved_prior(MultivariateNormal{x, Covariance{unit}},
                    likelihood::LinearKnownVariance{Variance{1}}, RegressionData{x, 1.0});
  check_moved_prior(MultivariateNormalInverseGamma{x, Covariance{unit}, InverseGamma{3, Scale{1}}},
                    likelihood::Linear{}, RegressionData{x, 1.0});
  check_moved_prior(NormalInverseWishart{x, 1, InverseWishart{5, Scale{unit}}},
                    likelihood::MultivariateNormal{}, x);
  after_moves(Dirichlet{5, 2, 3}, [](const Dirichlet<>& prior) {
    CHECK_THROWS_WITH(update(prior, 1), says("moved from"));
    CHECK_THROWS_WITH(predictive(prior), says("moved from"));
  });
  after_moves(DirichletRows{Eigen::MatrixXd::Ones(2, 2)}, [](const DirichletRows<>& prior) {
    CHECK_THROWS_WITH(update(prior, likelihood::MarkovChain{2}, Transition{0, 1}),
                      says("moved from"));
  });
}
