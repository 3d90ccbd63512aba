// Kalman filters and dynamic linear models, of a trend and a season of 12.

#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <conjugate/conjugate.hpp>

#include "harness.hpp"

using namespace conjugate;

namespace {

template <int Size>
struct Motion {
  using Square = Eigen::Matrix<double, Size, Size>;
  using Column = Eigen::Vector<double, Size>;

  Square map = -Square::Identity();
  Square noise = 0.01 * Square::Identity();
  Column sensor = Column::Zero();

  Motion() {
    for (int k = 0; k < Size; k += 2) {
      sensor[k] = 1;
      const double angle = std::numbers::pi * k / 12;
      if (k + 1 < Size) {
        map(k, k) = map(k + 1, k + 1) = std::cos(angle);
        map(k, k + 1) = k == 0 ? 1 : std::sin(angle);
        map(k + 1, k) = -std::sin(angle);
      }
    }
  }
};

template <int Size>
void kalman_steps() {
  using Square = typename Motion<Size>::Square;
  using Column = typename Motion<Size>::Column;
  const auto data = draws<double>(std::normal_distribution{}, 1000);
  const std::string name = "kalman_" + std::to_string(Size);
  contend(name + "/conjugate", data,
          [motion = Motion<Size>{}](const std::vector<double>& y) -> double {
            MultivariateNormal state{Column::Zero(), Covariance{Square::Identity()}};
            const Covariance noise{motion.noise};
            const likelihood::LinearKnownVariance sensor{motion.sensor, Variance{1}};
            for (const double value : y) {
              state = update(drift(state, motion.map, noise), sensor, value);
            }
            return state.mean()[0];
          });
  contend(name + "/textbook", data,
          [motion = Motion<Size>{}](const std::vector<double>& y) -> double {
            Column mean = Column::Zero();
            Square covariance = Square::Identity();
            for (const double value : y) {
              mean = motion.map * mean;
              covariance = motion.map * covariance * motion.map.transpose() + motion.noise;
              const Column cross = covariance * motion.sensor;
              const Column gain = cross / (motion.sensor.dot(cross) + 1);
              mean += gain * (value - motion.sensor.dot(mean));
              covariance -= gain * cross.transpose();
            }
            return mean[0];
          });
}

template <class Posterior>
void dynamic_steps(const std::string& contender, const DynamicLinearModel<Posterior>& start) {
  const auto data = draws<double>(std::normal_distribution{}, 2000);
  contend("dynamic_filter/" + contender, data, [start](const std::vector<double>& y) -> double {
    DynamicLinearModel model = start;
    model.observe(y);
    return model.log_evidence();
  });
  contend("dynamic_smooth/" + contender, data, [start](const std::vector<double>& y) -> double {
    return smooth(start, y).front().mode()[0];
  });
}

[[maybe_unused]] const bool registered = []() -> bool {
  kalman_steps<2>();
  kalman_steps<13>();
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(13);
  const Covariance unit{Eigen::MatrixXd::Identity(13, 13)};
  dynamic_steps(
      "conjugate",
      DynamicLinearModel{MultivariateNormalInverseGamma{zero, unit, InverseGamma{1, Scale{1}}},
                         dynamic::Trend{Discount{0.95}} + dynamic::Seasonal{12, Discount{0.99}}});
  dynamic_steps("known", DynamicLinearModel{
                             MultivariateNormal{zero, unit},
                             dynamic::Trend{Variance{0.01}} + dynamic::Seasonal{12, Variance{0.01}},
                             Variance{1}});
  return true;
}();

}  // namespace
