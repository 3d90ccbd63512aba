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
#include <functional>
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
class Categorical {
 public:
  static constexpr std::string_view name = "Categorical";
  static constexpr SharePower jeffreys{-0.5};

  template <Number T>
  constexpr explicit Categorical(T categories)
      : categories_{detail::require_categories(name, categories)} {}

  [[nodiscard]] constexpr std::int64_t categories() const noexcept { return categories_; }
  [[nodiscard]] constexpr Fields<Field<"categories", std::int64_t>> fields() const {
    return {categories_};
  }

  template <std::floating_point Real>
  [[nodiscard]] DirichletKernel<Real> kernel() const noexcept {
    return DirichletKernel<Real>{categories_};
  }

  template <Number T>
  constexpr Status check(T category) const noexcept {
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

  template <std::floating_point Real, int Options>
  [[nodiscard]] conjugate::Categorical<Real> distribution(
      const Eigen::Matrix<Real, Eigen::Dynamic, 1, Options>& probabilities) const {
    detail::check_categories(categories_, probabilities.size()).require(name);
    return conjugate::Categorical<Real>{probabilities};
  }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Categorical<Real> predictive(const Dirichlet<Real>& posterior) const {
    detail::check_categories(categories_, posterior.size()).require(name);
    return conjugate::Categorical<Real>::from_weights(posterior.alpha());
  }

 private:
  std::int64_t categories_;
};

}  // namespace likelihood

template <std::floating_point Real, Number T>
struct default_likelihood<Dirichlet<Real>, T> {
  static likelihood::Categorical of(const Dirichlet<Real>& prior) {
    return likelihood::Categorical{prior.size()};
  }
};

template <>
struct detail::Bulk<likelihood::Categorical> {
  template <class T, class Real>
    requires simd::Vectorizable<T>
  static bool add(const likelihood::Categorical& categorical, std::span<const T> values,
                  Purpose /*purpose*/, SufficientStatistic<likelihood::Categorical, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    if (std::floating_point<T> && !scan_counts(values, set)) {
      return false;
    }
    Histogram batch{std::vector<std::int64_t>(static_cast<std::size_t>(categorical.categories())),
                    std::ssize(values)};
    if (!(batch.counts.size() <= many ? count_few(values, batch.counts, set)
                                      : count_many(values, batch.counts))) {
      return false;
    }
    tally.kernel = DirichletKernel<Real>{std::move(batch)};
    tally.count += std::ssize(values);
    return true;
  }

 private:
  static constexpr std::size_t many = 2048;

  template <class T>
  static bool count_few(std::span<const T> values, std::span<std::int64_t> counts,
                        simd::InstructionSet set) {
    std::array<std::uint32_t, many> storage;
    const std::span bins = std::span{storage}.first(counts.size());
    std::ranges::fill(bins, 0);
    const bool valid = fill_histogram(values, bins, set);
    std::ranges::copy(bins, counts.begin());
    return valid;
  }

  /// The last byte of each count is kept apart, so that more of them fit in the cache.
  template <class T>
  static bool count_many(std::span<const T> values, std::span<std::int64_t> counts) {
    std::vector<std::uint8_t> last_bytes(counts.size());
    const bool valid = count_singly(values, counts.size(),
                                    [bytes = last_bytes.data(), counts](std::size_t bin) -> void {
                                      if (++bytes[bin] == 0) [[unlikely]] {
                                        counts[bin] += 256;
                                      }
                                    });
    std::ranges::transform(counts, last_bytes, counts.begin(), std::plus{});
    return valid;
  }
};

}  // namespace conjugate
