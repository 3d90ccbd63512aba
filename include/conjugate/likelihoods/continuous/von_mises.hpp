/// \file
/// Angles in radians, of known concentration κ, about an unknown direction.
///
///     VonMises(μ, κ₀), n angles  →  VonMises(μ′, κ′), where κ′ e^(iμ′) = κ₀ e^(iμ) + κ Σ e^(ix)
///                                →  CompoundVonMises(VonMises(μ, κ₀), κ)
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/distributions/continuous/compound_von_mises.hpp>
#include <conjugate/kernels/von_mises.hpp>
#include <conjugate/likelihoods/detail/mapped_batch.hpp>

namespace conjugate::likelihood {

class VonMises {
 public:
  static constexpr std::string_view name = "VonMises";
  static constexpr VonMisesFactor<> jeffreys{};

  template <Number K>
  explicit VonMises(K concentration)
      : concentration_{detail::require_shape<detail::Wide<detail::DeducedReal<K>>>(
            name, "concentration", concentration)},
        log_peak_{detail::log_von_mises_peak(concentration_)} {}

  [[nodiscard]] constexpr long double concentration() const noexcept { return concentration_; }
  [[nodiscard]] constexpr Fields<Field<"concentration", long double>> fields() const {
    return {concentration_};
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr VonMisesKernel<Real> kernel() noexcept {
    return {};
  }

  template <Number T>
  static constexpr Status check(T angle) noexcept {
    return check_finite(angle);
  }

  template <Number T>
  [[nodiscard]] constexpr VonMisesFactor<long double> factor(T angle) const noexcept {
    return {static_cast<long double>(angle), concentration_};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr detail::DoubleDouble<Real> log_constant(T /*angle*/) const noexcept {
    return static_cast<Real>(log_peak_);
  }

  /// A SIMD sine may differ from `std::sin` in its last digit. A removal would leave that behind,
  /// and it would blur the direction of angles that nearly balance.
  template <detail::simd::Vectorizable T, std::same_as<double> Real = double>
  [[nodiscard]] std::optional<Batch<detail::AngleSums<Real>>> batch(std::span<const T> angles,
                                                                    detail::BatchPlan plan) const {
    detail::AngleSums<Real> sums{std::ssize(angles), static_cast<Real>(concentration_), 0};
    const auto add_block = [&](detail::MappedBlock<T> block) -> bool {
      sums.versines += detail::sum_of_column<Real>(block.first, plan.set);
      sums.sines += detail::sum_of_column<Real>(block.second, plan.set);
      return true;
    };
    const auto sum_about = [&](Real centre, std::span<const T> part) -> bool {
      sums = {std::ssize(part), sums.concentration, centre};
      return detail::all_mapped_blocks(detail::simd::AngleMap{centre}, part, plan.set, add_block);
    };
    // The centre is the direction of the first few, so that a narrow spread keeps its digits.
    if (plan.purpose == Purpose::removal ||
        !sum_about(0, angles.first(std::min<std::size_t>(angles.size(), 32))) ||
        !sum_about(std::atan2(sums.sines.value(), sums.cosines().high), angles)) {
      return std::nullopt;
    }
    const auto size = static_cast<Real>(angles.size());
    if (std::hypot(sums.cosines().high, sums.sines.value()) < Real{1e-4} * size) {
      return std::nullopt;
    }
    return Batch<detail::AngleSums<Real>>{sums, log_constant<Real>(T{0}) * size};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr Real count_of(const VonMisesKernel<Real>& kernel) const noexcept {
    return kernel.concentration() / static_cast<Real>(concentration_);
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::VonMises<Real> distribution(Real direction) const {
    return {direction, concentration_};
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr CompoundVonMises<Real> predictive(
      const conjugate::VonMises<Real>& posterior) const {
    return {posterior, concentration_};
  }

 private:
  long double concentration_;
  long double log_peak_;
};

}  // namespace conjugate::likelihood
