/// \file
/// What removals with rounded weights may have left behind in a weighted sample.
#pragma once

#include <concepts>

namespace conjugate::detail {

/// Each removed value x may still count with a small weight δ, of either sign. These are the
/// moments of those values under the weights |δ|.
template <std::floating_point Real>
struct MomentError {
  Real weight = 0;
  Real mean = 0;
  Real squares = 0;

  /// Σ |δ| (x − centre)², which bounds the error of a sum of squares about that centre.
  [[nodiscard]] constexpr Real about(Real centre) const noexcept {
    return squares + weight * (mean - centre) * (mean - centre);
  }

  [[nodiscard]] constexpr MomentError merged(const MomentError& other) const noexcept {
    if (other.weight == 0) {
      return *this;
    }
    const Real total = weight + other.weight;
    const Real centre = mean + (other.mean - mean) * (other.weight / total);
    return {total, centre, about(centre) + other.about(centre)};
  }

  [[nodiscard]] constexpr MomentError times(Real factor) const noexcept {
    return {weight * factor, mean, squares * factor};
  }
};

}  // namespace conjugate::detail
