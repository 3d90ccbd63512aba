/// \file
/// The base of the likelihoods whose values lie on one side of a known bound, with |log(x/bound)|
/// exponential.
#pragma once

#include <concepts>
#include <optional>
#include <span>

#include <conjugate/distributions/detail/transforms.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate::detail {

class LogRatioLikelihood : public RateLikelihood, public FixedShape<1> {
 public:
  LogRatioLikelihood(long double bound, Side side) noexcept
      : bound_{bound},
        log_bound_{double_double_log<double>(static_cast<double>(bound))},
        side_{side} {}

  template <std::floating_point Real, Number T>
  [[nodiscard]] GammaFactor<bool, Real> factor_in(T x) const noexcept {
    return {true,
            LogRatioMap<Real>{static_cast<Real>(bound_), side_}.forward(static_cast<Real>(x))};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] static DoubleDouble<Real> log_constant(T x) noexcept {
    return -std::log(static_cast<Real>(x));
  }

  template <simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<ExactExponents<double>>> batch(std::span<const T> values,
                                                                   BatchPlan plan) const {
    return rate_batch(
        *this, values, plan, [&](std::span<const T> block) -> std::optional<RateSums> {
          const std::optional<LogScan> logs = scan_logs(block, plan.set);
          if (!logs || (side_ == Side::upper ? logs->least < bound_ : logs->greatest > bound_)) {
            return std::nullopt;
          }
          const auto size = static_cast<double>(block.size());
          const double exposure = magnitude((logs->sum - log_bound_ * size).high);
          // The sum is off by about √size ulps of 1, which is too much for values close to the
          // bound.
          return exposure > size / 1024 ? std::optional{RateSums{1, exposure, -logs->sum}}
                                        : std::nullopt;
        });
  }

 protected:
  [[nodiscard]] constexpr const long double& bound() const noexcept { return bound_; }

 private:
  long double bound_;
  DoubleDouble<double> log_bound_;
  Side side_;
};

}  // namespace conjugate::detail
