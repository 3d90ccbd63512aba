/// \file
/// LogLomax(Lomax(a, b), scale m): P(X > x) = (1 + log(x/m)/b)^(−a) for x ≥ m, so that log(X/m) is
/// Lomax(a, b). It is a Pareto whose shape is Gamma(a, rate b), and its tail is so heavy that it
/// has no finite moment.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/lomax.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class LogLomax : public detail::Continuous<LogLomax<Real>, Real> {
 public:
  static constexpr std::string_view name = "LogLomax";

  template <std::floating_point L, Number S>
  constexpr LogLomax(const Lomax<L>& log_ratio, Scale<S> scale)
      : log_ratio_{log_ratio}, scale_{detail::require_positive<Real>(name, "scale", scale.value)} {}

  /// The distribution of log(X/m).
  [[nodiscard]] constexpr Lomax<Real> log_ratio() const noexcept { return log_ratio_; }
  [[nodiscard]] constexpr Real scale() const noexcept { return scale_; }
  [[nodiscard]] constexpr Fields<Field<"log_ratio", Lomax<Real>>, Field<"scale", Real, Scale>>
  fields() const {
    return {log_ratio_, scale_};
  }

  [[nodiscard]] constexpr Interval<Real> support() const noexcept {
    return {scale_, detail::plus_infinity<Real>()};
  }
  [[nodiscard]] constexpr Real mean() const noexcept { return detail::plus_infinity<Real>(); }
  [[nodiscard]] constexpr Real variance() const noexcept { return detail::plus_infinity<Real>(); }
  [[nodiscard]] constexpr Real mode() const noexcept { return scale_; }
  [[nodiscard]] Real entropy() const noexcept {
    return log_ratio_.entropy() + std::log(scale_) + log_ratio_.mean();
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] detail::Mapped<Lomax<Wide>, detail::LogRatioMap<Wide>> transform() const {
    return {Lomax<Wide>{log_ratio_}, {scale_, detail::Side::upper}};
  }

  Lomax<Real> log_ratio_;
  Real scale_;
};

template <std::floating_point L, Number S>
LogLomax(Lomax<L>, Scale<S>) -> LogLomax<detail::DeducedReal<L, S>>;

}  // namespace conjugate
