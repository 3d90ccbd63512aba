/// \file
/// Draws from K categories with unknown probabilities.
///
///     Dirichlet(α), counts k  →  Dirichlet(α + k)  →  Categorical(α/Σα)
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>
#include <conjugate/kernels/dirichlet.hpp>
#include <conjugate/likelihoods/detail/batch.hpp>
#include <conjugate/likelihoods/detail/categories.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is a category, from 0 to K − 1. For a count of each, see `Counts`.
class Categorical : public detail::CategoryLikelihood {
 public:
  static constexpr std::string_view name = "Categorical";

  template <Number T>
  constexpr explicit Categorical(T categories) : CategoryLikelihood{name, categories} {}

  [[nodiscard]] constexpr Fields<Field<"categories", std::int64_t>> fields() const {
    return {categories_};
  }

  template <Number T>
  [[gnu::always_inline]] constexpr Status check(T category) const noexcept {
    if (detail::is_count(category) && static_cast<std::int64_t>(category) < categories_)
        [[likely]] {
      return {};
    }
    return {category,
            "a category must be a whole number from 0 to {} (for a count of each, use Counts)",
            categories_ - 1};
  }

  template <Number T>
  [[nodiscard]] static constexpr std::array<detail::CategoryCount, 1> factor(T category) noexcept {
    return {{{static_cast<std::int64_t>(category), 1}}};
  }

  template <detail::simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<detail::Histogram>> batch(std::span<const T> values,
                                                              detail::BatchPlan plan) const {
    if (std::floating_point<T> && !detail::scan_counts(values, plan.set)) {
      return std::nullopt;
    }
    std::vector<std::int64_t> counts(static_cast<std::size_t>(categories_));
    if (!(counts.size() <= many ? count_few(values, counts, plan.set)
                                : count_many(values, counts))) {
      return std::nullopt;
    }
    return Batch<detail::Histogram>{{std::move(counts), std::ssize(values)}};
  }

  template <detail::simd::Vectorizable T, std::same_as<double> Real>
  [[nodiscard]] std::optional<Batch<detail::WeightedHistogram<Real>>> batch(
      std::span<const T> values, std::span<const Real> weights, detail::BatchPlan plan) const {
    if (std::floating_point<T> && !detail::scan_counts(values, plan.set)) {
      return std::nullopt;
    }
    std::vector<detail::TripleDouble<Real>> counts(static_cast<std::size_t>(categories_));
    const Real* weight = weights.data();
    if (!detail::count_singly(values, counts.size(), [&](std::size_t bin) -> void {
          counts[bin].accumulate(*weight++);
        })) {
      return std::nullopt;
    }
    return Batch<detail::WeightedHistogram<Real>>{{std::move(counts)}};
  }

  template <std::floating_point Real>
  [[nodiscard]] static Real count_of(const DirichletKernel<Real>& kernel) noexcept {
    return kernel.trials();
  }
  [[nodiscard]] detail::DoubleDouble<double> count_of(const ColumnView& sums) const noexcept {
    return sums[static_cast<std::size_t>(categories_)];
  }

  template <std::floating_point Real, int Options>
  [[nodiscard]] conjugate::Categorical<Real> distribution(
      const Eigen::Matrix<Real, Eigen::Dynamic, 1, Options>& probabilities) const {
    return conjugate::Categorical<Real>{fitting(name, probabilities)};
  }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Categorical<Real> predictive(const Dirichlet<Real>& posterior) const {
    return conjugate::Categorical<Real>::from_weights(fitting(name, posterior.alpha()));
  }

 private:
  static constexpr std::size_t many = 2048;

  template <class T>
  static bool count_few(std::span<const T> values, std::span<std::int64_t> counts,
                        detail::simd::InstructionSet set) {
    std::array<std::uint32_t, many> bins;
    std::fill_n(bins.data(), counts.size(), 0);
    const bool valid =
        detail::fill_histogram(values, std::span<std::uint32_t>(bins.data(), counts.size()), set);
    std::copy_n(bins.data(), counts.size(), counts.data());
    return valid;
  }

  /// The last byte of each count is kept apart, so that more of them fit in the cache.
  template <class T>
  static bool count_many(std::span<const T> values, std::span<std::int64_t> counts) {
    std::vector<std::uint8_t> last_bytes(counts.size());
    const bool valid = detail::count_singly(
        values, counts.size(), [bytes = last_bytes.data(), counts](std::size_t bin) -> void {
          if (++bytes[bin] == 0) [[unlikely]] {
            counts[bin] += 256;
          }
        });
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      counts[bin] += last_bytes[bin];
    }
    return valid;
  }
};

}  // namespace likelihood

template <std::floating_point Real, Number T>
struct default_likelihood<Dirichlet<Real>, T> {
  static likelihood::Categorical of(const Dirichlet<Real>& prior) {
    return likelihood::Categorical{prior.size()};
  }
};

}  // namespace conjugate
