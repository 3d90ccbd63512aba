/// \file
/// LogNormal(μ, variance σ²): the density exp(−(log x − μ)²/(2σ²))/(x √(2πσ²)) for x > 0, so that
/// log X is Normal(μ, σ²).
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class LogNormal : public detail::OnHalfLine<LogNormal<Real>, Real> {
 public:
  static constexpr std::string_view name = "LogNormal";

  /// From the mean and the spread of the logarithm.
  template <Number M, Spread V>
  constexpr LogNormal(M mean, V variance)
      : logarithm_{detail::require_finite<Real>(name, "mean", mean),
                   Variance{detail::require_variance<Real>(name, variance)}} {}

  template <Number M, Number V>
  LogNormal(M, V)
      CONJUGATE_DETAIL_REFUSED("say Variance, StdDev or Precision, as in LogNormal{0, StdDev{2}}");

  constexpr explicit LogNormal(const Normal<Real>& logarithm) noexcept : logarithm_{logarithm} {}

  /// The distribution of log X.
  [[nodiscard]] constexpr Normal<Real> logarithm() const noexcept { return logarithm_; }
  [[nodiscard]] constexpr Fields<Field<"logarithm", Normal<Real>>> fields() const {
    return {logarithm_};
  }

  [[nodiscard]] Real mean() const noexcept {
    return static_cast<Real>(std::exp(centre() + spread() / 2));
  }
  [[nodiscard]] Real variance() const noexcept { return stddev() * stddev(); }
  [[nodiscard]] Real stddev() const noexcept {
    return static_cast<Real>(std::exp(centre() + spread()) * std::sqrt(-std::expm1(-spread())));
  }
  [[nodiscard]] Real mode() const noexcept {
    return static_cast<Real>(std::exp(centre() - spread()));
  }
  [[nodiscard]] Real entropy() const noexcept { return logarithm_.entropy() + logarithm_.mean(); }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] Wide centre() const noexcept { return logarithm_.mean(); }
  [[nodiscard]] Wide spread() const noexcept { return logarithm_.variance(); }

  [[nodiscard]] detail::Mapped<Normal<Wide>, detail::LogMap<Wide>> transform() const {
    return {{0, Variance{spread()}}, {centre(), logarithm_.stddev()}};
  }

  Normal<Real> logarithm_;
};

template <Number M, class V>
LogNormal(M, V) -> LogNormal<detail::DeducedReal<M, detail::Unnamed<V>>>;

/// KL(p ‖ q), which taking logarithms does not change.
template <std::floating_point Real>
Real kl_divergence(const LogNormal<Real>& p, const LogNormal<Real>& q) {
  return kl_divergence(p.logarithm(), q.logarithm());
}

}  // namespace conjugate
