#include <cmath>
#include <random>
#include <sstream>
#include <stdexcept>
#include <vector>

#include <Eigen/LU>

#include <conjugate/conjugate.hpp>

#include "kernels/tables.hpp"

using namespace conjugate;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

NormalInverseWishart<> round_prior(Eigen::Index size, double centre = 0) {
  return {VectorXd::Constant(size, centre), 0.5,
          InverseWishart{size + 2, Scale{MatrixXd::Identity(size, size)}}};
}

}  // namespace

TEST_CASE("In one dimension a NormalInverseWishart is a NormalInverseGamma") {
  const NormalInverseWishart prior{VectorXd{{0.0}}, 1, InverseWishart{2, Scale{MatrixXd{{1.0}}}}};
  const auto posterior = update(prior, VectorXd{{2.0}});
  CHECK(posterior ==
        NormalInverseWishart{VectorXd{{1.0}}, 2, InverseWishart{3, Scale{MatrixXd{{3.0}}}}});
  CHECK(predictive(posterior).marginal(0) == StudentT{3, 1, Scale{std::sqrt(1.5)}});
  CHECK_THAT(log_evidence(prior, VectorXd{{2.0}}),
             close_to(log_evidence(NormalInverseGamma{0, 1, InverseGamma{1, Scale{0.5}}}, 2)));
}

TEST_CASE("A table gives the textbook's mean and scatter, at any offset and in any layout") {
  const int rows = GENERATE(20, 1000);
  const double offset = GENERATE(0.0, 1e8);
  const double likeness =
      GENERATE(0.0, 1e4);  // the second is too ill-conditioned for a scatter matrix
  MatrixXd x = noise_table(rows, 11);
  x.col(4) += likeness * x.col(3);
  x = (x.array() * 1024).round() / 1024;  // so that the offset rounds nothing
  const MatrixXd centred = x.rowwise() - x.colwise().mean();
  const MatrixXd scatter = centred.transpose().lazyProduct(centred);
  const MatrixXd about_zero = x.transpose().lazyProduct(x);
  const VectorXd mean = x.colwise().mean().array() + offset;
  x.array() += offset;

  const likelihood::MultivariateNormal normal;
  const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows = x;
  for (const auto& summary :
       {summarize(normal, x), summarize(normal, by_rows), summarize(normal, 1 * x)}) {
    const auto fit = update(Jeffreys{}, summary);
    CHECK((fit.kappa() == rows && fit.dof() == rows - 1));
    CHECK(distance(fit.location(), mean) < 1e-13);
    CHECK(distance(fit.scale(), scatter) < 1e-13);
    CHECK(distance(mle(summary).covariance(), scatter / rows) < 1e-13);
  }
  const likelihood::MultivariateNormalKnownMean known{VectorXd::Constant(11, offset)};
  CHECK(distance(update(Jeffreys{}, known, x).inverse().scale(), about_zero) < 1e-13);
  CHECK(update(Jeffreys{}, known, x).dof() == rows);
}

TEST_CASE("Small clusters survive a long Gibbs run", "[long]") {
  const double offset = GENERATE(0.0, 1e6);
  const MatrixXd x = noise_table(24, 6).array() + offset;
  const auto prior = round_prior(6, offset);
  std::vector clusters(8, Model{prior, likelihood::MultivariateNormal{}});
  std::vector<std::size_t> labels(24);
  clusters[0].observe(x);
  std::mt19937_64 rng{1};
  for (int step = 0; step < 20'000; ++step) {
    std::size_t& label = labels[static_cast<std::size_t>(step % 24)];
    clusters[label].forget(x.row(step % 24));
    label = rng() % clusters.size();
    clusters[label].observe(x.row(step % 24));
  }
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    Model fresh{prior, likelihood::MultivariateNormal{}};
    for (int i = 0; i < 24; ++i) {
      fresh.observe(x.row(i), Weight{labels[static_cast<std::size_t>(i)] == k ? 1 : 0});
    }
    CHECK_THAT(clusters[k].log_evidence(), log_close_to(fresh.log_evidence()));
    CHECK_THAT(clusters[k].log_predictive(x.row(0)), log_close_to(fresh.log_predictive(x.row(0))));
  }
}

TEST_CASE("Removing an outlier restores the other vectors") {
  const MatrixXd x = noise_table(10, 3);
  Model model{round_prior(3), likelihood::MultivariateNormal{}};
  const VectorXd outlier{{1e9, -2e9, 5e8}};
  model.observe(x);
  model.observe(outlier);
  model.forget(outlier);
  CHECK(distance(model.posterior().scale(), update(round_prior(3), x).scale()) < 1e-12);
  CHECK_THROWS_WITH(model.forget(2 * outlier), says("cannot be removed"));
}

TEST_CASE("Bad matrices and sizes are refused") {
  const VectorXd zero = VectorXd::Zero(2);
  CHECK_THROWS_WITH((MultivariateNormal{zero, Covariance{MatrixXd{{1, 2}, {2, 1}}}}),
                    says("the pivot of row 1 is -3, but the matrix must be positive definite"));
  CHECK_THROWS_WITH((MultivariateNormal{zero, Covariance{MatrixXd{{1, 1}, {1, 1}}}}),
                    says("positive definite"));
  CHECK_THROWS_WITH((MultivariateNormal{zero, Precision{MatrixXd{{2, 1}, {0, 2}}}}),
                    says("not symmetric"));
  CHECK_THROWS_WITH((Wishart{3, Scale{MatrixXd{{1, 0}, {0, not_a_number}}}}),
                    says("Wishart: matrix entry 3 is nan"));
  CHECK_THROWS_WITH((InverseWishart{2, Scale{spread()}}), says("dof is 2"));
  CHECK_THROWS_AS((MultivariateNormal{zero, Covariance{spread()}}), std::invalid_argument);
  CHECK_THROWS_AS((MultivariateNormal{zero, Covariance{MatrixXd::Ones(2, 3)}}),
                  std::invalid_argument);
  CHECK_THROWS_AS((MultivariateNormal{Eigen::Vector2d::Zero(), Covariance{spread()}}),
                  std::invalid_argument);
  CHECK_THROWS_AS((NormalInverseWishart{zero, 1, InverseWishart{5, Scale{spread()}}}),
                  std::invalid_argument);
  CHECK_THROWS_AS(
      (Model{Wishart{5, Scale{spread()}}, likelihood::MultivariateNormalKnownMean{zero}}),
      std::invalid_argument);
  CHECK_THROWS_AS((Model{MultivariateNormal{zero, Covariance{MatrixXd::Identity(2, 2)}},
                         likelihood::MultivariateNormalKnownCovariance{Covariance{spread()}}}),
                  std::invalid_argument);
  CHECK_THROWS_WITH(update(round_prior(3), zero),
                    says("the size of a vector is 2, but it must be 3"));
  CHECK_THROWS_WITH(update(round_prior(3), MatrixXd::Zero(3, 100'000)),
                    says("one row for each observation"));
  CHECK_THROWS_WITH(update(round_prior(2), MatrixXd{{1, 2}, {3, inf}}),
                    says("observation 1: coordinate 1 is inf"));
  CHECK_THROWS_WITH(
      update(Jeffreys{}, likelihood::MultivariateNormal{}, MatrixXd{{1, 2}, {3, 2}, {4, 2}}),
      says("column 1 (from 0) is constant"));
  CHECK(Wishart{5, Scale{spread()}}.pdf(-spread()) == 0);
}

TEST_CASE("An ill-conditioned covariance keeps its digits") {
  // 27720 times Hilbert's matrix of order 6 is whole, and has a condition number of 1.5e7. The
  // second has Fibonacci numbers, so its determinant is exactly 1, and its condition number 2e14.
  const MatrixXd hilbert = MatrixXd::NullaryExpr(
      6, 6, [](auto i, auto j) { return 27720.0 / static_cast<double>(i + j + 1); });
  const auto log_determinant = [](const MatrixXd& covariance) {
    const VectorXd zero = VectorXd::Zero(covariance.rows());
    return -2 * MultivariateNormal{zero, Covariance{covariance}}.log_pdf(zero) -
           static_cast<double>(zero.size()) * std::log(2 * std::numbers::pi);
  };
  CHECK_THAT(log_determinant(hilbert),
             log_close_to(6 * std::log(27720) - std::log(186313420339200000.0)));
  CHECK_THAT(log_determinant(MatrixXd{{9227465, 5702887}, {5702887, 3524578}}), log_close_to(0));
}

TEST_CASE("A named matrix is evaluated and owned, and prints by rows") {
  const Covariance owned{2 * VectorXd{{1, 2}}.asDiagonal()};
  STATIC_REQUIRE(std::same_as<decltype(owned), const Covariance<MatrixXd>>);
  std::ostringstream text;
  text << MultivariateNormal{std::vector{1, 2}, owned};
  CHECK(text.str() == "MultivariateNormal(mean = [1, 2], covariance = [[2, 0], [0, 4]])");
}

TEST_CASE("Moments, entropies and divergences of matrix laws agree with their draws", "[long]") {
  const auto check = [](const auto& p, const auto& q) {
    std::mt19937_64 rng{1};
    const auto within_noise = [&](auto f, double expected) {
      const Summary draws =
          summarize(likelihood::Normal{}, repeat(4000, [&] { return f(p.sample(rng)); }));
      CHECK_THAT(draws.kernel().mean(),
                 WithinAbs(expected, 4.5 * std::sqrt(draws.kernel().squares()) / 4000));
    };
    CAPTURE(p);
    within_noise([&](const auto& x) { return -p.log_pdf(x); }, p.entropy());
    if constexpr (requires { kl_divergence(p, q); }) {
      within_noise([&](const auto& x) { return p.log_pdf(x) - q.log_pdf(x); }, kl_divergence(p, q));
    }
    if constexpr (requires { p.variance().rows(); }) {
      within_noise([&](const auto& x) { return x.data()[1]; }, p.mean().data()[1]);
      within_noise(
          [&](const auto& x) {
            return std::pow(static_cast<double>(x.data()[1]) - p.mean().data()[1], 2);
          },
          p.variance().data()[1]);
    }
    if constexpr (requires { p.covariance()(0, 1); }) {
      within_noise(
          [&](const auto& x) {
            return (static_cast<double>(x[0]) - p.mean()[0]) *
                   (static_cast<double>(x[1]) - p.mean()[1]);
          },
          p.covariance()(0, 1));
    }
    if constexpr (requires { p.mode(); }) {
      within_noise([&](const auto& x) { return p.log_pdf(x) <= p.log_pdf(p.mode()); }, 1);
    }
  };
  const VectorXd mean{{1, -2, 3}};
  const MatrixXd other{{3, 0, 1}, {0, 3, 0}, {1, 0, 2}};
  const InverseWishart noise{15, Scale{spread()}};
  const InverseWishart other_noise{12, Scale{other}};
  check(MultivariateNormal{mean, Precision{spread()}},
        MultivariateNormal{2 * mean, Covariance{other}});
  check(MultivariateStudentT{9, mean, Scale{spread()}}, 0);
  check(Wishart{6, Scale{spread()}}, Wishart{8, Scale{other}});
  check(noise.inverse(), other_noise.inverse());
  check(noise, other_noise);
  check(NormalInverseWishart{mean, 2, noise}, NormalInverseWishart{1.1 * mean, 3, other_noise});
  check(NormalWishart{mean, 2, noise.inverse()},
        NormalWishart{1.1 * mean, 3, other_noise.inverse()});
  check(MultivariateNormalInverseGamma{mean, Covariance{spread()}, InverseGamma{4, Scale{2}}},
        MultivariateNormalInverseGamma{2 * mean, Precision{other}, InverseGamma{3, Scale{3}}});
  check(MatrixNormalInverseWishart{other, Covariance{spread()}, noise},
        MatrixNormalInverseWishart{spread(), Covariance{other}, other_noise});
  check(NormalGamma{1, 2, Gamma{4, Rate{2}}}, NormalGamma{0, 1, Gamma{3, Rate{3}}});
  check(DirichletRows{other.array() + 2}, DirichletRows{spread().array() + 3});
  check(NegativeMultinomial{2.5, std::vector{0.3, 0.5, 0.2}}, 0);
  check(DirichletNegativeMultinomial{2.5, std::vector{9, 5, 7}}, 0);
}

TEST_CASE("drift and update are the textbook's Kalman filter") {
  const MatrixXd f{{1, 0.1}, {0, 1}};
  const VectorXd push{{0.005, 0.1}};
  const MatrixXd q = push * push.transpose();  // singular
  const VectorXd h{{1, 0}};
  VectorXd mean = VectorXd::Zero(2);
  MatrixXd covariance = MatrixXd::Identity(2, 2);
  MultivariateNormal state{mean, Covariance{covariance}};
  const VectorXd readings = noise_table(200, 1);
  for (const double z : readings) {
    state = update(drift(state, f, Covariance{q}), likelihood::LinearKnownVariance{Variance{0.5}},
                   RegressionData{h, z});
    mean = f.lazyProduct(mean).eval();
    covariance = f.lazyProduct(covariance).eval().lazyProduct(f.transpose()) + q;
    const VectorXd gain = covariance.col(0) / (covariance(0, 0) + 0.5);
    mean += gain * (z - mean[0]);
    covariance -= (gain * covariance.row(0)).eval();
  }
  CHECK(distance(state.mean(), mean) < 1e-12);
  CHECK(distance(state.covariance(), covariance) < 1e-12);
  CHECK(distance(drift(state, Precision{f + f.transpose()}).covariance(),
                 covariance + (f + f.transpose()).inverse()) < 1e-12);
  CHECK(distance(drift(state, Covariance{MatrixXd::Zero(2, 2)}).covariance(), covariance) < 1e-12);

  CHECK_THROWS_WITH(drift(state, Covariance{MatrixXd{{1, 2}, {2, 1}}}),
                    says("positive semidefinite"));
  CHECK_THROWS_WITH(drift(state, MatrixXd::Zero(2, 2), Covariance{q}), says("positive definite"));
  CHECK_THROWS_AS(drift(state, spread(), Covariance{q}), std::invalid_argument);
  CHECK(drift(Normal{2, Variance{3}}, 0.5, StdDev{2}) == Normal{1, Variance{4.75}});
  CHECK(drift(Normal{2, Variance{3}}, Variance{0}) == Normal{2, Variance{3}});
  CHECK_THROWS_AS(drift(Normal{2, Variance{3}}, Variance{-1}), std::domain_error);
}

TEST_CASE("A Kalman filter runs on when a variance dies out") {
  // The second state decays with no noise. It is seen as it is, swapped, and in turned axes.
  const MatrixXd axes = GENERATE(MatrixXd{{1, 0}, {0, 1}}, MatrixXd{{0, 1}, {1, 0}},
                                 MatrixXd{{0.5, 0.5}, {1, -1}}, MatrixXd{{0.6, 0.8}, {-0.8, 0.6}});
  const MatrixXd back = axes.inverse();
  const MatrixXd f = axes * MatrixXd{{1, 1}, {0, GENERATE(0.5, 1e-3)}} * back;
  const MatrixXd q = 0.1 * axes.col(0) * axes.col(0).transpose();
  const VectorXd h = back.row(0);
  VectorXd mean = VectorXd::Zero(2);
  MatrixXd covariance = MatrixXd::Identity(2, 2);
  MultivariateNormal state{mean, Covariance{covariance}};
  Normal level{1.0F, Variance{1}};
  for (int i = 0; i < 1500; ++i) {
    state = update(drift(state, f, Covariance{q}), likelihood::LinearKnownVariance{h, Variance{1}},
                   i % 7);
    level = drift(level, 0.5, Variance{0});
    mean = f * mean;
    covariance = f * covariance * f.transpose() + q;
    const VectorXd gain = covariance * h / (h.dot(covariance * h) + 1);
    mean += gain * (i % 7 - h.dot(mean));
    covariance -= (gain * h.transpose() * covariance).eval();
  }
  CHECK(distance(state.mean(), mean) < 1e-12);
  CHECK(distance(state.covariance(), covariance) < 1e-12);
  CHECK(level.variance() < 1e-37F);
}

TEST_CASE("A vague prior beside a sharp one loses neither") {
  const MultivariateNormal prior{VectorXd{{0, 0}}, Covariance{VectorXd{{1e16, 1e-8}}.asDiagonal()}};
  const likelihood::MultivariateNormalKnownCovariance sensor{
      Covariance{MatrixXd{{1e-4, 5e-5}, {5e-5, 1e-4}}}};
  Model model{prior, sensor};
  const VectorXd x{{1, 0.01}};
  model.observe(x);
  CHECK_THAT(model.posterior().covariance()(0, 0), close_to(7.5e-5 + 0.25 / (1e8 + 1e4)));
  CHECK_THAT(model.log_predictive(x), close_to(model.predictive().log_pdf(x)));
}
