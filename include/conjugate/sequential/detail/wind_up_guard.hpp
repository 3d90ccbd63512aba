/// \file
/// A discount inflates a variance at every step, so one that no data reduces would grow without
/// bound. The guard stops that at 1e8 times the greater of the state's first variance, and the
/// variance that one observation of it would leave.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include <conjugate/core/fields.hpp>
#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>

namespace conjugate::detail {

/// Variances are in units of the observations'.
template <std::floating_point Real>
struct WindUpGuard {
  Vector<Real> first_variances;
  Vector<Real> greatest_design;  // the greatest |F| that each state has had of late

  /// Whether state j is no longer discounted, at this variance given the states before it.
  [[nodiscard]] bool holds(std::int64_t j, Real variance) const noexcept {
    constexpr Real growth = 100'000'000;
    const Real f = greatest_design[j];
    return variance > growth * first_variances[j] &&
           (f == 0 || variance * f * f > growth || variance > static_cast<Real>(1e100));
  }

  /// Takes in an observation's |F| for state j. Earlier ones fade by the discount, so that a
  /// predictor that shrinks keeps its coefficient moving. One that is 0, to rounding, fades
  /// nothing.
  void observe(std::int64_t j, Real f, Real discount) noexcept {
    Real& greatest = greatest_design[j];
    if (f > static_cast<Real>(1e-13) * greatest) {
      greatest = std::max(f, discount * greatest);
    }
  }

  /// Lets state j be discounted at any variance.
  void release(std::int64_t j) noexcept { first_variances[j] = static_cast<Real>(1e290); }

  [[nodiscard]] Fields<Field<"first_variances", Vector<Real>>,
                       Field<"greatest_design", Vector<Real>>>
  fields() const {
    return {first_variances, greatest_design};
  }
};

}  // namespace conjugate::detail
