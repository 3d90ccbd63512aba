// A mixture's model keeps its components' predictive caches, and is held to the plain formula.

#include <random>

#include <conjugate/conjugate.hpp>

#include "support/checks.hpp"

using namespace conjugate;

namespace {

/// Random changes, after each of which the cache must give what the posterior does.
template <class Prior, class L, class Draw>
void check_cached_mixture(const Prior& prior, const L& likelihood, Draw draw) {
  std::mt19937_64 rng{1};
  Model model{prior, likelihood};
  std::vector<decltype(draw(rng))> held;
  for (int step = 0; step < 150; ++step) {
    const auto x = draw(rng);
    if (const auto move = rng() % 8; move < 3 || held.empty()) {
      model.observe(held.emplace_back(x));
    } else if (move == 3) {
      model.observe(x, Weight{0.3});
    } else if (move == 4) {
      model.observe(std::vector(rng() % 9, x));
    } else if (move == 5 && step % 4 == 0) {
      model.decay(0.5);
      held.clear();
    } else {
      model.forget(held.back());
      held.pop_back();
    }
    const auto next = draw(rng);
    REQUIRE_THAT(
        model.log_predictive(next),
        log_close_to(log_evidence(prior, model.summary() + summarize(model.likelihood(), next)) -
                         model.log_evidence(),
                     1e-11));
  }
}

}  // namespace

TEST_CASE("A mixture of Dirichlets predicts by the cell") {
  const Mixture prior{
      std::vector{Dirichlet{9, 1, 1, 1, 2}, Dirichlet{1, 3, 1, 4, 1}, Dirichlet{1, 1, 1, 1, 1}},
      {1, 2, 0}};
  check_cached_mixture(prior, likelihood::Categorical{5}, [](auto& rng) { return rng() % 5; });

  // Each call would take a million steps if it built the posterior.
  constexpr int size = 1'000'000;
  Model words{
      Mixture{std::vector{Dirichlet{std::vector(size, 0.5)}, Dirichlet{std::vector(size, 2.0)}}},
      likelihood::Categorical{size}};
  words.observe(7);
  const double repeated = (1.5 / (0.5 * size + 1) + 3 / (2.0 * size + 1)) / 2;
  for (int i = 0; i < 1000; ++i) {
    words.observe(i, Weight{0.5});
    words.forget(i, Weight{0.5});
    REQUIRE_THAT(words.log_predictive(7), close_to(std::log(repeated), 1e-11));
  }
}

TEST_CASE("A mixture of regressions keeps each posterior's factor") {
  const auto component = [](double slope) {
    return MultivariateNormalInverseGamma{Eigen::Vector2d{0, slope},
                                          Covariance{Eigen::Matrix2d::Identity()},
                                          InverseGamma{2, Scale{1}}};
  };
  check_cached_mixture(
      Mixture{std::vector{component(0), component(3)}}, likelihood::Linear{}, [](auto& rng) {
        const double x = Normal{0, Variance{1}}.sample(rng);
        return RegressionData{Eigen::Vector2d{1, x}, Normal{1.5 * x, Variance{1}}.sample(rng)};
      });
}
