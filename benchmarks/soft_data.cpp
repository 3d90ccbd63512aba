// Data with a weight for each observation, and expected log likelihoods.

#include <cmath>
#include <cstddef>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "harness.hpp"

using namespace conjugate;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

using Doubles = std::vector<double>;

/// The last column holds the weights. Both baselines centre the table, and validate nothing.
void weighted_scatter(Eigen::Index size) {
  constexpr Eigen::Index rows = 10'000;
  const auto each = static_cast<std::size_t>(size + 1);
  const auto data = draws<double>(std::uniform_real_distribution{0.0, 1.0}, rows * each);
  const auto table = [size](const Doubles& values) -> Eigen::Map<const MatrixXd> {
    return {values.data(), rows, size};
  };
  const auto weights = [size](const Doubles& values) -> Eigen::Map<const VectorXd> {
    return {values.data() + rows * size, rows};
  };
  const auto centre = [=](const Doubles& values) -> Eigen::RowVectorXd {
    return weights(values).transpose() * table(values) / weights(values).sum();
  };
  const NormalInverseWishart prior{VectorXd::Zero(size), 1,
                                   InverseWishart{size, Scale{MatrixXd::Identity(size, size)}}};
  const std::string name = "weighted_scatter_" + std::to_string(size);
  contend(
      name + "/conjugate", data,
      [=, model = Model{prior, likelihood::MultivariateNormal{}}](
          const Doubles& values) mutable -> double {
        model.observe(table(values), Weights{weights(values)});
        return model.summary().count();
      },
      each);
  contend(
      name + "/product", data,
      [=, centred = MatrixXd{}](const Doubles& values) mutable -> MatrixXd {
        centred = table(values).rowwise() - centre(values);
        return centred.transpose() * weights(values).asDiagonal() * centred;
      },
      each);
  contend(
      name + "/rank_update", data,
      [=, centred = MatrixXd{}, roots = VectorXd{}](const Doubles& values) mutable -> MatrixXd {
        roots = weights(values).cwiseSqrt();
        centred.noalias() = roots.asDiagonal() * (table(values).rowwise() - centre(values));
        MatrixXd sum = MatrixXd::Zero(size, size);
        sum.selfadjointView<Eigen::Lower>().rankUpdate(centred.transpose());
        return sum;
      },
      each);
}

/// The first half of the numbers are the values, and the second their weights.
void weighted_numbers() {
  const auto data = draws<double>(std::uniform_real_distribution{0.0, 1.0}, 2 * in_cache);
  contend(
      "weighted_normal/conjugate", data,
      [](const Doubles& all) -> NormalInverseGamma<> {
        return update(NormalInverseGamma{0, 1, InverseGamma{1, Scale{1}}},
                      std::span(all).first(in_cache), Weights{std::span(all).last(in_cache)});
      },
      2);
  contend(
      "weighted_normal/summary", data,
      [](const Doubles& all) -> Summary<likelihood::Normal> {
        return summarize(likelihood::Normal{}, std::span(all).first(in_cache),
                         Weights{std::span(all).last(in_cache)});
      },
      2);
  contend(
      "weighted_normal/welford", data,
      [](const Doubles& all) -> double {
        double total = 0;
        double mean = 0;
        double squares = 0;
        for (std::size_t i = 0; i < in_cache; ++i) {
          const double weight = all[in_cache + i];
          if (!std::isfinite(all[i]) || !std::isfinite(weight) || weight < 0) [[unlikely]] {
            throw std::domain_error("bad observation");
          }
          const double step = all[i] - mean;
          total += weight;
          mean += step * (weight / total);
          squares += weight * step * (all[i] - mean);
        }
        return squares;
      },
      2);
}

void expectations() {
  const auto data = draws<double>(std::normal_distribution{5.0, 2.0}, 1000);
  contend("expected_normal/conjugate", data,
          [posterior = NormalInverseGamma{5, 99, InverseGamma{50, Scale{200}}}](
              const Doubles& values) -> double {
            double sum = 0;
            for (const double x : values) {
              sum += expected_log_likelihood(posterior, likelihood::Normal{}, x);
            }
            return sum;
          });
  const NormalInverseWishart posterior{
      Eigen::Vector2d{5, 5}, 99, InverseWishart{99, Scale{Eigen::Matrix2d{{400, 9}, {9, 400}}}}};
  contend(
      "expected_vector/conjugate", data,
      [posterior](const Doubles& values) -> double {
        double sum = 0;
        for (std::size_t i = 0; i < values.size(); i += 2) {
          sum += expected_log_likelihood(posterior, likelihood::MultivariateNormal<2>{},
                                         Eigen::Vector2d{values[i], values[i + 1]});
        }
        return sum;
      },
      2);
}

[[maybe_unused]] const bool registered = []() -> bool {
  weighted_scatter(8);
  weighted_scatter(64);
  weighted_numbers();
  expectations();
  return true;
}();

}  // namespace
