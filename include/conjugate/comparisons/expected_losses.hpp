/// \file
/// The expected loss of choosing each of several independent posteriors: E[the best of all − it].
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <vector>

#include <conjugate/comparisons/detail/arms.hpp>
#include <conjugate/comparisons/detail/loss_integral.hpp>
#include <conjugate/comparisons/detail/prob_best_integral.hpp>
#include <conjugate/comparisons/expected_loss.hpp>

namespace conjugate {
namespace detail {

/// Up to this many arms, each gets a table or a full survey.
inline constexpr std::size_t few_arms = 32;

/// The number of arms whose mean is infinite on one side.
template <Comparable D, std::floating_point Real = Wide<RealOf<D>>>
Real count_diverging(const Arms<D>& arms, Side side) {
  Real count = 0;
  for (std::size_t i = 0; i < arms.distinct.size(); ++i) {
    count += diverges(arms.distinct[i], side) ? arms.counts[i] : 0;
  }
  return count;
}

template <Comparable D, std::floating_point Real = Wide<RealOf<D>>>
std::optional<Real> tabulated_loss_of(const Arms<D>& arms, std::size_t chosen, Better better) {
  const Real sign = better == Better::more ? 1 : -1;
  std::vector<typename Tabulated<Real>::Pointer> tables;
  for (const D& d : arms.distinct) {
    if (!tables.emplace_back(tabulated<Real>(d))) {
      return std::nullopt;
    }
  }
  std::vector<ScaledTable<Real>> rivals;
  for (const std::size_t group : arms.groups) {
    rivals.push_back({tables[group].get(), sign});
  }
  rivals.erase(rivals.begin() + (std::ranges::find(arms.groups, chosen) - arms.groups.begin()));
  return tabulated_loss<Real>({tables[chosen].get(), sign}, rivals);
}

/// The loss of one group's arm. Among many it is E[the best] less the arm's `mean`, which comes
/// with the chances of being best, unless the two cancel.
template <Comparable D, std::floating_point Real = Wide<RealOf<D>>>
Real loss_of(const Arms<D>& arms, std::size_t chosen, Better better, std::optional<Real> mean) {
  if (arms.groups.size() <= few_arms) {
    if (const std::optional<Real> loss = tabulated_loss_of(arms, chosen, better)) {
      return *loss;
    }
  }
  if (arms.distinct.size() <= few_arms) {
    return loss_against_rest(erased<Real>(arms.distinct, better, Survey::full), arms.counts,
                             chosen);
  }
  std::vector<AnyDistribution<Real>> all = erased<Real>(arms.distinct, better, Survey::coarse);
  if (mean) {
    const Integral<Real> loss =
        ProbBestIntegral<Real>{"expected_losses", all, arms.counts, *mean}.excess();
    if (loss.error + Real{1e-13} * loss.absolute < Real{5e-11} * loss.value) {
      return loss.value;
    }
  }
  std::vector<D> kept{arms.distinct[chosen]};
  std::vector<Real> counts{arms.counts[chosen]};
  for (const std::size_t i : serious_rivals(all, chosen)) {
    kept.push_back(arms.distinct[i]);
    counts.push_back(arms.counts[i]);
  }
  return loss_against_rest(erased<Real>(kept, better, Survey::full), counts, 0);
}

}  // namespace detail

/// One loss for each posterior, in order. It is +∞ if a rival's mean is.
template <std::ranges::input_range Range, Comparable D = detail::Element<Range>>
[[nodiscard]] std::vector<detail::RealOf<D>> expected_losses(Range&& posteriors,
                                                             Better better = Better::more) {
  using Real = detail::Wide<detail::RealOf<D>>;
  using detail::Side;
  const auto arms = detail::Arms<D>::of("expected_losses", posteriors);
  if (arms.groups.size() <= 2) {
    return arms.groups.size() == 1 ? std::vector<detail::RealOf<D>>{0}
                                   : std::vector{expected_loss(arms[0], arms[1], better),
                                                 expected_loss(arms[1], arms[0], better)};
  }
  const Side good = better == Better::more ? Side::upper : Side::lower;
  std::vector<Real> losses(arms.distinct.size(), detail::plus_infinity<Real>());
  std::vector<detail::Dependent<std::size_t, D>> finite;  // the groups with a finite loss
  const Real unbounded = detail::count_diverging(arms, good);
  for (std::size_t i = 0; i < losses.size(); ++i) {
    if ((unbounded == 0 || (unbounded == 1 && detail::diverges(arms.distinct[i], good))) &&
        !detail::diverges(arms.distinct[i], detail::opposite(good))) {
      finite.push_back(i);
    }
  }
  [[maybe_unused]] const Real sign = better == Better::more ? 1 : -1;
  // The losses differ as the means do, so only the least needs a quadrature.
  if constexpr (requires(const D& d) { d.mean(); }) {
    if (finite.size() > 1) {
      for (const std::size_t i : finite) {
        losses[i] = sign * detail::widened(arms.distinct[i]).mean();
      }
      const std::size_t leader =
          std::ranges::max(finite, {}, [&](std::size_t i) -> Real { return losses[i]; });
      const Real mean = losses[leader];
      const Real least = detail::loss_of(arms, leader, better, std::optional{mean});
      for (const std::size_t i : finite) {
        losses[i] = least + (mean - losses[i]);
      }
      return arms.for_each_arm(losses);
    }
  }
  for (const std::size_t i : finite) {
    losses[i] = detail::loss_of(arms, i, better, std::optional<Real>{});
  }
  return arms.for_each_arm(losses);
}

template <Comparable D>
[[nodiscard]] std::vector<detail::RealOf<D>> expected_losses(std::initializer_list<D> posteriors,
                                                             Better better = Better::more) {
  return expected_losses(std::views::all(posteriors), better);
}

}  // namespace conjugate
