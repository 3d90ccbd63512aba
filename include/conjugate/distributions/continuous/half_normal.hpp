/// \file
/// HalfNormal(variance σ²): the density 2 exp(−x²/(2σ²))/√(2πσ²) for x ≥ 0. It is the distribution
/// of |Z| for Z ~ Normal(0, σ²).
#pragma once

#include <concepts>
#include <numbers>
#include <string_view>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/detail/transforms.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class HalfNormal : public detail::OnHalfLine<HalfNormal<Real>, Real> {
 public:
  static constexpr std::string_view name = "HalfNormal";

  /// From the spread of Z.
  template <Spread V>
  constexpr explicit HalfNormal(V variance)
      : unfolded_{0, Variance{detail::require_variance<Real>(name, variance)}} {}

  template <Number V>
  explicit HalfNormal(V)
      CONJUGATE_DETAIL_REFUSED("say Variance, StdDev or Precision, as in HalfNormal{StdDev{2}}");

  template <std::floating_point Other>
  constexpr explicit HalfNormal(const HalfNormal<Other>& other) : unfolded_{other.unfolded()} {}

  /// The distribution of Z.
  [[nodiscard]] constexpr Normal<Real> unfolded() const noexcept { return unfolded_; }
  [[nodiscard]] constexpr Fields<Field<"unfolded", Normal<Real>>> fields() const {
    return {unfolded_};
  }

  [[nodiscard]] Real mean() const noexcept {
    return std::sqrt(unfolded_.variance() * share_of_mean);
  }
  [[nodiscard]] constexpr Real variance() const noexcept {
    return unfolded_.variance() * (1 - share_of_mean);
  }
  [[nodiscard]] constexpr Real mode() const noexcept { return 0; }
  [[nodiscard]] Real entropy() const noexcept {
    return unfolded_.entropy() - std::numbers::ln2_v<Real>;
  }

 private:
  friend detail::Restorer;
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  static HalfNormal from_fields(const Normal<Real>& unfolded) {
    detail::require_saved(unfolded.mean() == 0, "unfolded", "have a mean of 0");
    return HalfNormal{Variance{unfolded.variance()}};
  }

  static constexpr Real share_of_mean = 2 * std::numbers::inv_pi_v<Real>;

  [[nodiscard]] detail::Folded<Normal<Wide>> transform() const { return {Normal<Wide>{unfolded_}}; }

  Normal<Real> unfolded_;
};

template <class V>
  requires Spread<V> || Number<V>
HalfNormal(V) -> HalfNormal<detail::DeducedReal<detail::Unnamed<V>>>;

/// KL(p ‖ q), which folding does not change.
template <std::floating_point Real>
Real kl_divergence(const HalfNormal<Real>& p, const HalfNormal<Real>& q) {
  return kl_divergence(p.unfolded(), q.unfolded());
}

}  // namespace conjugate
