/// \file
/// Normal(μ, variance σ²): the density exp(−(x − μ)²/(2σ²))/√(2πσ²).
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/incomplete.hpp>
#include <conjugate/detail/numerics/special/log_gamma_distribution.hpp>
#include <conjugate/detail/numerics/special/normal_quantile.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Normal : public detail::OnRealLine<Normal<Real>, Real> {
 public:
  static constexpr std::string_view name = "Normal";

  template <Number M, Spread V>
  constexpr Normal(M mean, V variance)
      : mean_{detail::require_finite<Real>(name, "mean", mean)},
        variance_{detail::require_variance<Real>(name, variance)} {}

  template <Number M, Number V>
  Normal(M, V)
      CONJUGATE_DETAIL_REFUSED("say Variance, StdDev or Precision, as in Normal{0, StdDev{2}}");

  [[nodiscard]] constexpr Real mean() const noexcept { return mean_; }
  [[nodiscard]] constexpr Real variance() const noexcept { return variance_; }
  [[nodiscard]] constexpr Real precision() const noexcept { return 1 / variance_; }
  [[nodiscard]] constexpr Fields<Field<"mean", Real>, Field<"variance", Real, Variance>> fields()
      const {
    return {mean_, variance_};
  }

  [[nodiscard]] constexpr Real mode() const noexcept { return mean_; }
  [[nodiscard]] Real entropy() const noexcept { return static_cast<Real>(Wide{0.5} - log_peak()); }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] Wide width() const noexcept { return std::sqrt(Wide{variance_}); }

  [[nodiscard]] Wide log_peak() const noexcept {
    return -(detail::log_two_pi<Wide> + std::log(Wide{variance_})) / 2;
  }

  [[nodiscard]] Wide drop(Wide x) const noexcept {
    return (x - mean_) / variance_ * ((x - mean_) / 2);
  }

  [[nodiscard]] Wide log_density(Wide x) const noexcept { return log_peak() - drop(x); }

  [[nodiscard]] detail::Grid<Wide> grid(Wide /*x*/) const noexcept { return {mean_}; }

  /// Far out, where `erfc` would magnify the rounding of its argument and then underflow, it uses
  /// that (X − μ)²/(2σ²) is Gamma(½).
  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    const detail::Side side = x < mean_ ? detail::Side::lower : detail::Side::upper;
    if (drop(x) < 16) {
      return {side, std::erfc(std::sqrt(drop(x))) / 2};
    }
    const detail::LogGammaDistribution<Wide> log_of_gamma{Wide{0.5}};
    return detail::Tails{name, log_of_gamma}
        .by_density(log_of_gamma.at_product(1, drop(x)))
        .unfolded(side);
  }

  [[nodiscard]] detail::Tail<Wide> folded_tail(Wide x) const {
    if (const Wide distance = detail::magnitude(x - mean_); drop(x) < Wide{0.25}) {
      return drop(x) < Wide{1e-100}
                 ? detail::Tail<Wide>{detail::Side::lower, 2, log_peak() + std::log(distance)}
                 : detail::Tail<Wide>{detail::Side::lower, std::erf(std::sqrt(drop(x)))};
    }
    const detail::Tail<Wide> half = tail(x);
    return {detail::Side::upper, 2 * half.factor, half.log_scale};
  }

  [[nodiscard]] Wide folded_inverse(detail::TailProbability<Wide> level) const {
    return width() * detail::half_normal_quantile(level);
  }

  [[nodiscard]] Wide inverse(detail::TailProbability<Wide> level) const {
    return mean_ + width() * detail::normal_quantile(level);
  }

  template <class Source>
  Wide draw(Source& source) const {
    return mean_ + width() * source.normal();
  }

  [[nodiscard]] detail::simd::NormalForm simd_form() const {
    return {{detail::simd::are_moderate(variance_), log_peak()},
            mean_,
            std::sqrt(Wide{0.5} / variance_)};
  }

  Real mean_;
  Real variance_;
};

template <Number M, class V>
Normal(M, V) -> Normal<detail::DeducedReal<M, detail::Unnamed<V>>>;

/// KL(p ‖ q).
template <std::floating_point Real>
Real kl_divergence(const Normal<Real>& p, const Normal<Real>& q) {
  using Wide = detail::Wide<Real>;
  const Wide gap = Wide{p.mean()} - q.mean();
  return static_cast<Real>(
      (detail::rate_divergence<Wide>(q.variance(), p.variance()) + gap / q.variance() * gap) / 2);
}

}  // namespace conjugate
