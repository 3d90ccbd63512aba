/// \file
/// A discount inflates a variance at every step, so one that no data reduces would grow without
/// bound. The guard stops that at 1e8 times the greater of the state's first variance, and the
/// variance that one observation of it would leave.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/core/fields.hpp>
#include <conjugate/detail/numerics/linear_algebra/positive_definite.hpp>

namespace conjugate::detail {

/// Variances are in units of the observations'.
template <std::floating_point Real>
struct WindUpGuard {
  Vector<Real> first_variances;
  Vector<Real> greatest_design;  // the greatest |F| that each state has had

  /// Whether state j is no longer discounted, at this variance given the states before it.
  [[nodiscard]] bool holds(std::int64_t j, Real variance) const noexcept {
    constexpr Real growth = 100'000'000;
    const Real f = greatest_design[j];
    return variance > growth * first_variances[j] &&
           (f == 0 || variance * f * f > growth || variance > static_cast<Real>(1e100));
  }

  [[nodiscard]] Fields<Field<"first_variances", Vector<Real>>,
                       Field<"greatest_design", Vector<Real>>>
  fields() const {
    return {first_variances, greatest_design};
  }
};

}  // namespace conjugate::detail
