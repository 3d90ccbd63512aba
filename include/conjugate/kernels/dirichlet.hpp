/// \file
/// The kernel Π θᵢ^kᵢ of the probabilities θᵢ of categories, whose conjugate prior is a Dirichlet.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>
#include <conjugate/kernels/detail/cell_counts.hpp>
#include <conjugate/kernels/detail/count_columns.hpp>

namespace conjugate {

/// An improper prior, Π θᵢ^power, in which the first category may have a power of its own.
struct SharePower {
  double power = 0;
  double first_power = power;
};

/// Its factors are `Counts`, `SparseCounts` or their `cells()`. They cost by their own size.
template <std::floating_point Real = double>
class DirichletKernel : public detail::CellCounts<Real> {
  using Base = detail::CellCounts<Real>;
  using Base::sum;
  using Base::total;
  using Base::value;

 public:
  using Base::size;
  using Base::trials;

  explicit DirichletKernel(std::int64_t categories) noexcept : Base{categories} {}

  template <std::floating_point P>
  [[nodiscard]] static detail::CellPredictive predictive_cache(
      const Dirichlet<P>& /*prior*/) noexcept {
    return {};
  }

  template <std::floating_point P>
  [[nodiscard]] std::optional<detail::CellColumns<DirichletKernel>> predictive_columns(
      const Dirichlet<P>& prior) const {
    check_fits(prior).require("ModelArray");
    if (!detail::fit_columns(prior.alpha().minCoeff(), prior.concentration())) {
      return std::nullopt;
    }
    return {{{prior.alpha().begin(), prior.alpha().end()}, prior.concentration()}};
  }

  template <std::floating_point P>
  Status check_fits(const Dirichlet<P>& prior) const {
    return detail::check_categories(size(), prior.size());
  }

  template <std::floating_point P>
  [[nodiscard]] Dirichlet<P> posterior(const Dirichlet<P>& prior) const {
    check_fits(prior).require("update");
    const detail::Vector<P>& alpha = prior.alpha();
    return Dirichlet<P>{detail::tabulate<P>(
        size(),
        [&](std::int64_t i) -> std::common_type_t<P, Real> { return alpha[i] + value(i); })};
  }

  /// log(B(α + k)/B(α)).
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> log_evidence(const Dirichlet<P>& prior) const {
    check_fits(prior).require("log_evidence");
    return detail::log_polya(std::views::iota(std::int64_t{0}, size()) |
                             std::views::transform([&](std::int64_t i) -> detail::PolyaCell<Real> {
                               return {static_cast<Real>(prior.alpha()[i]), total(i).exact()};
                             }));
  }

  /// Σ kᵢ E[log θᵢ].
  template <std::floating_point P>
  [[nodiscard]] detail::DoubleDouble<Real> expected_log(const Dirichlet<P>& posterior) const {
    check_fits(posterior).require("expected_log_likelihood");
    detail::DoubleDouble<Real> all;
    for (std::int64_t i = 0; i < size(); ++i) {
      all += times_mean_log(posterior, i, total(i).exact());
    }
    return all;
  }

  template <std::floating_point P>
  [[nodiscard]] std::optional<detail::DoubleDouble<Real>> expected_log(
      const Dirichlet<P>& posterior, std::span<const detail::CategoryCount> cells) const {
    if (!check_fits(posterior) || !detail::check_cells(cells, size())) {
      return std::nullopt;
    }
    detail::DoubleDouble<Real> all;
    for (const auto [category, times] : cells) {
      all += times_mean_log(posterior, category, detail::DoubleDouble<Real>::from_count(times));
    }
    return all;
  }

  template <std::floating_point P>
  [[nodiscard]] Real prior_weight(const Dirichlet<P>& prior) const {
    check_fits(prior).require("prior_weight");
    return static_cast<Real>(prior.concentration() / (prior.concentration() + sum().value()));
  }

  /// The kernel times an improper prior, as a distribution.
  [[nodiscard]] Dirichlet<Real> normalized(std::string_view context, SharePower prior = {}) const {
    const auto shape = [&](std::int64_t i) -> Real {
      return (1 + (i == 0 ? prior.first_power : prior.power)) + value(i);
    };
    if (shape(0) <= 0) {
      Status{value(0), "the posterior is improper until it exceeds {}", -1 - prior.first_power}
          .in("the count of category 0")
          .require(context);
    }
    return Dirichlet<Real>{detail::tabulate<Real>(size(), shape)};
  }

  [[nodiscard]] Eigen::VectorX<Real> peak(std::string_view context) const {
    detail::refuse_if(trials() == 0, context, "there is no estimate without a trial");
    return detail::tabulate<Real>(size(),
                                  [&](std::int64_t i) -> Real { return value(i) / trials(); });
  }

 private:
  friend detail::CellPredictive;
  friend detail::TransitionKernel<Real>;

  /// A share is Beta, against all the others together.
  template <std::floating_point P>
  static detail::DoubleDouble<Real> times_mean_log(const Dirichlet<P>& posterior,
                                                   std::int64_t category,
                                                   detail::DoubleDouble<Real> times) {
    const auto own = static_cast<Real>(posterior.alpha()[category]);
    const auto all = detail::DistributionAccess::exact_concentration(posterior);
    return detail::times_beta_mean_log(times, own, all.template as<Real>() - own);
  }

  /// The predictive probability of a category.
  template <std::floating_point P>
  [[nodiscard, gnu::always_inline]] Real probability(const Dirichlet<P>& prior,
                                                     std::int64_t category) const {
    return (static_cast<Real>(prior.alpha()[category]) + value(category)) /
           (static_cast<Real>(prior.concentration()) + trials());
  }

  /// The log predictive of distinct cells, whose categories start at `first`. The posterior is not
  /// built: every other category is lumped into one.
  template <std::floating_point P>
  [[nodiscard, gnu::noinline]] detail::DoubleDouble<Real> log_predictive(
      const Dirichlet<P>& prior, std::span<const detail::CategoryCount> cells, Real weight,
      std::int64_t first = 0) const {
    const auto shape = [&](detail::CategoryCount cell) -> detail::DoubleDouble<Real> {
      return total(cell.category - first).exact() +
             static_cast<Real>(prior.alpha()[cell.category - first]);
    };
    const auto concentration = detail::DistributionAccess::exact_concentration(prior);
    auto others = sum().exact() + concentration.template as<Real>();
    for (const auto cell : cells) {
      others -= shape(cell);
    }
    others = std::ssize(cells) == size() || others.high < 0 ? 0 : others;
    return detail::log_polya(
        std::views::iota(std::size_t{0}, cells.size() + 1) |
        std::views::transform([&](std::size_t i) -> detail::PolyaCell<Real> {
          if (i == cells.size()) {
            return {others, {}};
          }
          return {shape(cells[i]),
                  (detail::DoubleDouble<Real>::from_count(cells[i].count) * weight).normalized()};
        }));
  }
};

}  // namespace conjugate
