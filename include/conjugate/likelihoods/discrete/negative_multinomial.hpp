/// \file
/// Trials among K categories with unknown probabilities, which go on until category 0 has come r
/// times.
///
///     Dirichlet(α), n runs with counts k  →  Dirichlet(α + (nr, Σk))
///                                         →  DirichletNegativeMultinomial(r, α)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/distributions/multivariate/dirichlet_negative_multinomial.hpp>
#include <conjugate/distributions/multivariate/negative_multinomial.hpp>
#include <conjugate/likelihoods/detail/categories.hpp>

namespace conjugate::likelihood {

/// An observation is the `Counts` or `SparseCounts` of the other K − 1 categories.
class NegativeMultinomial : public detail::CategoryLikelihood {
 public:
  static constexpr std::string_view name = "NegativeMultinomial";

  /// p₀^(−K/2) Π pᵢ^(−½).
  SharePower jeffreys;

  template <Number T, Number R>
  constexpr NegativeMultinomial(T categories, R successes)
      : CategoryLikelihood{name, categories},
        jeffreys{-0.5, -static_cast<double>(categories) / 2},
        successes_{detail::require_count(name, "successes", successes)} {
    check_positive(successes_).in("successes").require(name);
  }

  [[nodiscard]] constexpr std::int64_t successes() const noexcept { return successes_; }
  [[nodiscard]] constexpr Fields<Field<"categories", std::int64_t>,
                                 Field<"successes", std::int64_t>>
  fields() const {
    return {categories_, successes_};
  }

  template <detail::AnyCounts T>
  Status check(const T& x) const noexcept {
    return detail::check_counts(x, categories_ - 1);
  }

  template <detail::AnyCounts T>
  [[nodiscard]] std::vector<detail::CategoryCount> factor(const T& x) const {
    std::vector<detail::CategoryCount> cells;
    cells.reserve(x.cells().size() + 1);
    cells.push_back({0, successes_});
    for (const auto [category, count] : x.cells()) {
      cells.push_back({category + 1, count});
    }
    return cells;
  }

  /// The ways to place the other trials, and then to share them out.
  template <std::floating_point Real, detail::AnyCounts T>
  [[nodiscard]] detail::DoubleDouble<Real> log_constant(const T& x) const {
    return detail::log_negative_binomial_coefficient(static_cast<Real>(successes_), x.total()) +
           detail::log_multinomial_ways<Real>(x);
  }

  template <detail::AnyCounts T>
  [[nodiscard]] std::optional<Batch<detail::Histogram>> batch(std::span<const T> values,
                                                              detail::BatchPlan plan) const {
    auto all = detail::counts_batch(*this, values, 1, plan.purpose);
    if (!all || successes_ > INT64_MAX / 8 / std::ssize(values)) {
      return std::nullopt;
    }
    all->factor.trials += all->factor.counts[0] = successes_ * std::ssize(values);
    for (const T& x : values.first(plan.purpose == Purpose::posterior ? 0 : values.size())) {
      all->log_constant += detail::log_negative_binomial_coefficient(
          static_cast<detail::Dependent<double, T>>(successes_), x.total());
    }
    return all;
  }

  template <std::floating_point Real>
  [[nodiscard]] Real count_of(const DirichletKernel<Real>& kernel) const {
    return kernel.count(0) / static_cast<Real>(successes_);
  }

  template <std::floating_point Real, int Options>
  [[nodiscard]] conjugate::NegativeMultinomial<Real> distribution(
      const Eigen::Matrix<Real, Eigen::Dynamic, 1, Options>& probabilities) const {
    return {successes_, fitting(name, probabilities)};
  }

  template <std::floating_point Real>
  [[nodiscard]] DirichletNegativeMultinomial<Real> predictive(
      const Dirichlet<Real>& posterior) const {
    return {successes_, fitting(name, posterior.alpha())};
  }

 private:
  std::int64_t successes_;
};

}  // namespace conjugate::likelihood
