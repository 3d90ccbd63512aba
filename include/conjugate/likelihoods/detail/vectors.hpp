/// \file
/// What the likelihoods of normal vectors share. An observation is a vector: one that Eigen knows
/// to be a vector at compile time, or an array of numbers. A matrix has one row for each
/// observation.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/detail/row_slices.hpp>
#include <conjugate/core/detail/tables.hpp>
#include <conjugate/core/vector_moments.hpp>
#include <conjugate/kernels/detail/linear_fit.hpp>

namespace conjugate::detail {

template <class Prior>
concept OnVectors = requires { Prior::size_at_compile_time; };

struct VectorLikelihood {
  static constexpr NoisePrior jeffreys = NoisePrior::jeffreys;

  /// The kernel checks the sizes and the values as it reads them.
  template <TableLike T>
  static constexpr Status check(const T& /*x*/) noexcept {
    return {};
  }

  /// An unknown mean is the coefficient of an input that is always 1.
  template <TableLike T>
  [[nodiscard]] static Rows<Strided<double>, Held<T>> factor(const T& x) {
    return {{&one, shape_of(x, Lay::as_row).first, 1}, held(x, Lay::as_row)};
  }

  template <std::floating_point Real>
  static constexpr Status check(const VectorMoments<Real>& /*group*/) noexcept {
    return {};
  }

  template <std::floating_point Real>
  [[nodiscard]] static GroupRows<Real> factor(const VectorMoments<Real>& group) noexcept {
    return {&group, 1, group.size()};
  }

  template <std::floating_point Real>
  [[nodiscard]] static std::int64_t count_of(const VectorMoments<Real>& group) noexcept {
    return group.count();
  }

  template <std::derived_from<AnyRegressionStatistic> K>
  [[nodiscard]] static auto count_of(const K& kernel) noexcept -> decltype(kernel.count()) {
    return kernel.count();
  }

 private:
  static constexpr double one = 1;
};

}  // namespace conjugate::detail
