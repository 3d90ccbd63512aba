/// \file
/// Counts of K categories with unknown probabilities.
///
///     Dirichlet(α), counts k  →  Dirichlet(α + k)  →  DirichletMultinomial(n, α)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/counts.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/distributions/multivariate/dirichlet_multinomial.hpp>
#include <conjugate/distributions/multivariate/multinomial.hpp>
#include <conjugate/likelihoods/detail/categories.hpp>

namespace conjugate {
namespace likelihood {

/// An observation is `Counts` or `SparseCounts`, which carry their own number of trials. The
/// likelihood's trials are those to predict.
class Multinomial : public detail::CategoryLikelihood {
 public:
  static constexpr std::string_view name = "Multinomial";

  template <Number T>
  constexpr explicit Multinomial(T categories) : CategoryLikelihood{name, categories} {}

  template <Number T, Number N>
  constexpr Multinomial(T categories, N trials)
      : CategoryLikelihood{name, categories}, trials_{detail::require_trials(name, trials)} {}

  /// Throws if none were given.
  [[nodiscard]] constexpr std::int64_t trials() const {
    detail::refuse_if(trials_ < 0, name,
                      "the number of trials is not known; say likelihood::Multinomial{K, trials}");
    return trials_;
  }

  [[nodiscard]] constexpr Fields<Field<"categories", std::int64_t>,
                                 ComputedField<"trials", std::optional<std::int64_t>>>
  fields() const {
    return {categories_, detail::if_known(trials_)};
  }

  template <detail::AnyCounts T>
  Status check(const T& x) const noexcept {
    return detail::check_counts(x, categories_);
  }

  template <detail::AnyCounts T>
  [[nodiscard]] static std::span<const detail::CategoryCount> factor(const T& x) noexcept {
    return x.cells();
  }

  template <std::floating_point Real, detail::AnyCounts T>
  [[nodiscard]] static detail::DoubleDouble<Real> log_constant(const T& x) {
    return detail::log_multinomial_ways<Real>(x);
  }

  template <detail::AnyCounts T>
  [[nodiscard]] std::optional<Batch<detail::Histogram>> batch(std::span<const T> values,
                                                              detail::BatchPlan plan) const {
    return detail::counts_batch(*this, values, 0, plan.purpose);
  }

  template <std::floating_point Real, int Options>
  [[nodiscard]] conjugate::Multinomial<Real> distribution(
      const Eigen::Matrix<Real, Eigen::Dynamic, 1, Options>& probabilities) const {
    return {trials(), fitting(name, probabilities)};
  }

  template <std::floating_point Real>
  [[nodiscard]] DirichletMultinomial<Real> predictive(const Dirichlet<Real>& posterior) const {
    return {trials(), fitting(name, posterior.alpha())};
  }

 private:
  friend detail::Restorer;

  static Multinomial from_fields(std::int64_t categories, std::optional<std::int64_t> trials) {
    return trials ? Multinomial{categories, *trials} : Multinomial{categories};
  }

  std::int64_t trials_ = -1;
};

}  // namespace likelihood

template <std::floating_point Real, detail::AnyCounts T>
struct default_likelihood<Dirichlet<Real>, T> {
  static likelihood::Multinomial of(const Dirichlet<Real>& prior) {
    return likelihood::Multinomial{prior.size()};
  }
};

}  // namespace conjugate
