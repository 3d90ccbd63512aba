/// \file
/// InverseLogLomax(Lomax(a, b), scale m): P(X ≤ x) = (1 + log(m/x)/b)^(−a) for x from 0 to m, so
/// that log(m/X) is Lomax(a, b). It is a PowerFunction whose shape is Gamma(a, rate b). The density
/// always has a pole at 0.
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/quadrature/log_integral.hpp>
#include <conjugate/distributions/continuous/lomax.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class InverseLogLomax : public detail::Continuous<InverseLogLomax<Real>, Real> {
 public:
  static constexpr std::string_view name = "InverseLogLomax";

  template <std::floating_point L, Number S>
  constexpr InverseLogLomax(const Lomax<L>& log_ratio, Scale<S> scale)
      : log_ratio_{log_ratio}, scale_{detail::require_positive<Real>(name, "scale", scale.value)} {}

  /// The distribution of log(m/X).
  [[nodiscard]] constexpr Lomax<Real> log_ratio() const noexcept { return log_ratio_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"log_ratio", Lomax<Real>>, Field<"scale", Real, Scale>>
  fields() const {
    return {log_ratio_, scale_};
  }

  [[nodiscard]] constexpr Interval<Real> support() const noexcept { return {0, scale_}; }
  [[nodiscard]] Real mean() const { return static_cast<Real>(scale_ * mean_share()); }

  /// Of X/m and 1 − X/m, it squares the one whose mean is the smaller.
  [[nodiscard]] Real variance() const {
    const bool high = mean_share() > Wide{0.5};
    const auto log_part = [high](Wide y) -> Wide { return high ? std::log(-std::expm1(-y)) : -y; };
    const Wide first = average(log_part);
    const Wide second = average([&](Wide y) -> Wide { return 2 * log_part(y); });
    return static_cast<Real>(scale_ * std::max(second - first * first, Wide{0}) * scale_);
  }

  [[nodiscard]] constexpr Real mode() const noexcept { return 0; }
  [[nodiscard]] Real entropy() const noexcept {
    return log_ratio_.entropy() + std::log(scale_) - log_ratio_.mean();
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  /// E[exp(log_f(Y))] for Y = log(m/X).
  template <std::invocable<Wide> Function>
  [[nodiscard]] Wide average(Function log_f) const {
    const Lomax<Wide> lomax{log_ratio_};
    const Wide result = std::exp(
        detail::log_integral<Wide>([&](Wide y) -> Wide { return lomax.log_pdf(y) + log_f(y); },
                                   {0, detail::plus_infinity<Wide>()}));
    detail::refuse_if(!detail::is_finite(result), name,
                      "too much of the distribution lies beyond the limit of its real type");
    return std::min(result, Wide{1});
  }

  [[nodiscard]] Wide mean_share() const {
    return average([](Wide y) -> Wide { return -y; });
  }

  [[nodiscard]] detail::Mapped<Lomax<Wide>, detail::LogRatioMap<Wide>> transform() const {
    return {Lomax<Wide>{log_ratio_}, {scale_, detail::Side::lower}, detail::plus_infinity<Wide>()};
  }

  Lomax<Real> log_ratio_;
  Real scale_;
};

template <std::floating_point L, Number S>
InverseLogLomax(Lomax<L>, Scale<S>) -> InverseLogLomax<detail::DeducedReal<L, S>>;

}  // namespace conjugate
