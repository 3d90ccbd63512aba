/// \file
/// Draws from K categories with unknown probabilities.
///
///     Dirichlet(α), counts k  →  Dirichlet(α + k)  →  Categorical(α/Σα)
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/distributions/categorical.hpp>
#include <conjugate/kernels/dirichlet.hpp>
#include <conjugate/likelihoods/bulk.hpp>
#include <conjugate/likelihoods/categories.hpp>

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
  [[nodiscard]] constexpr Fields<std::int64_t> fields() const {
    return {Field<std::int64_t>{"categories", categories_}};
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

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Categorical<Real> distribution(
      const detail::Vector<Real>& probabilities) const {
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
                  Constants /*constants*/, Tally<likelihood::Categorical, Real>& tally,
                  simd::InstructionSet set = simd::best_instruction_set()) {
    if (std::floating_point<T> && !scan_counts(values, set)) {
      return false;
    }
    std::vector<std::uint32_t> bins(static_cast<std::size_t>(categorical.categories()));
    if (!fill_histogram(values, bins, set)) {
      return false;
    }
    tally.kernel = DirichletKernel<Real>{Histogram{{bins.begin(), bins.end()}, std::ssize(values)}};
    tally.count += std::ssize(values);
    return true;
  }
};

}  // namespace conjugate
