/// \file
/// Hierarchical models: each group's parameter comes from one Normal, Beta or Gamma population,
/// whose mean and spread have priors. Given those two every group is conjugate, so the posterior is
/// a quadrature over closed forms.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/comparisons/paired_difference.hpp>
#include <conjugate/comparisons/prob_best.hpp>
#include <conjugate/estimation/detail/group_posteriors.hpp>
#include <conjugate/estimation/detail/group_tails.hpp>
#include <conjugate/estimation/empirical_bayes.hpp>
#include <conjugate/estimation/hyperparameter_marginal.hpp>

namespace conjugate {

/// The posterior that `hierarchical` returns. `Member` is `Normal<>`, `Beta<>` or `Gamma<>`.
template <class Member>
class Hierarchical {
  using Real = typename Member::real_type;
  using Family = detail::Population<Member>;
  using Group = typename Family::Group;
  static constexpr bool is_normal = Family::link == detail::Link::identity;

 public:
  static constexpr std::string_view name = "Hierarchical";
  using real_type = Real;

  /// \cond
  Hierarchical(detail::GroupData<Member> data, std::optional<detail::Hyperpriors<Real>> priors)
      : state_{State{std::move(data), std::move(priors)}} {}
  /// \endcond

  /// The number of groups.
  [[nodiscard]] std::size_t size() const { return state_->data.groups.size(); }

  /// The posterior of a group's parameter, which is built on each call.
  template <std::integral Index>
  [[nodiscard]] Mixture<Member> group(Index index) const {
    return posterior_of(group_at(index), static_cast<std::size_t>(index));
  }

  /// That of a further group, of which nothing has been seen. Each call makes a pass over the
  /// groups.
  [[nodiscard]] Mixture<Member> new_group() const { return posterior_of({}, size()); }

  [[nodiscard]] HyperparameterMarginal<Real> mean_marginal() const {
    return HyperparameterMarginal<Real>::of_mean(state_->hyperposterior);
  }

  [[nodiscard]] HyperparameterMarginal<Real> stddev_marginal() const
    requires is_normal
  {
    return HyperparameterMarginal<Real>::of_spread(state_->hyperposterior);
  }

  /// Of α + β.
  [[nodiscard]] HyperparameterMarginal<Real> concentration_marginal() const
    requires(Family::link == detail::Link::logit)
  {
    return HyperparameterMarginal<Real>::of_spread(state_->hyperposterior);
  }

  [[nodiscard]] HyperparameterMarginal<Real> shape_marginal() const
    requires(Family::link == detail::Link::log)
  {
    return HyperparameterMarginal<Real>::of_spread(state_->hyperposterior);
  }

  /// The log marginal likelihood of all the data. It throws under an improper hyperprior.
  [[nodiscard]] Real log_evidence() const {
    const Real rest = state_->hyperposterior.log_evidence(name);
    const detail::DoubleDouble<Real> constant = state_->data.log_constant;
    return detail::is_finite(constant.high) ? (constant + rest).high : constant.high;
  }

  /// P(θ of the first group > θ of the second).
  template <std::integral First, std::integral Second>
  [[nodiscard]] Real prob_greater(First first, Second second) const {
    Real sum = 0;
    Real total = 0;
    for_each_population(pair_at(first, second), [&](const Members& two, Real weight) -> void {
      sum += weight * conjugate::prob_greater(two[0], two[1]);
      total += weight;
    });
    return sum / total;
  }

  /// The distribution of θ of the first group − θ of the second.
  template <std::integral First, std::integral Second>
  [[nodiscard]] std::conditional_t<is_normal, Mixture<Member>, PairedDifference<Member>> difference(
      First first, Second second) const {
    const std::vector<Group> groups = pair_at(first, second);
    std::array<Members, 2> parts;
    std::vector<Real> weights;
    for_each_population(groups, [&](const Members& two, Real weight) -> void {
      if constexpr (is_normal) {
        parts[0].push_back(conjugate::difference(two[0], two[1]));
      } else {
        parts[0].push_back(two[0]);
        parts[1].push_back(two[1]);
      }
      weights.push_back(weight);
    });
    if constexpr (is_normal) {
      return with_tails(std::ranges::min(groups, {}, Family::size), {std::move(parts[0]), weights});
    } else {
      return {with_tails(groups[0], {std::move(parts[0]), weights}),
              with_tails(groups[1], {std::move(parts[1]), weights})};
    }
  }

  /// For each group, the probability that its parameter is the greatest.
  [[nodiscard]] std::vector<Real> prob_best() const {
    std::vector<Real> sums(size());
    for_each_population(state_->data.groups, [&](const Members& all, Real weight) -> void {
      const std::vector<Real> chances = conjugate::prob_best(all);
      for (std::size_t j = 0; j < sums.size(); ++j) {
        sums[j] += weight * chances[j];
      }
    });
    return detail::Shares<Real>::from_weights(name, "probability", sums).values;
  }

  /// A joint draw of the parameters of all the groups.
  template <RandomGenerator Generator>
  std::vector<Real> sample(Generator& generator) const {
    return sample_given(sample_population(generator), generator);
  }

  /// A draw of the hyperparameters, as the population that they define.
  template <RandomGenerator Generator>
  Member sample_population(Generator& generator) const {
    detail::Variates source{generator};
    const auto [u, v] = state_->hyperposterior.draw(source);
    return Family::posterior(Family::prior({u, v, 1}, origin()), {});
  }

  /// A draw of the parameters of all the groups, given their population.
  template <RandomGenerator Generator>
  std::vector<Real> sample_given(const Member& population, Generator& generator) const {
    std::vector<Real> draws;
    draws.reserve(size());
    for (const Group& own : state_->data.groups) {
      if constexpr (is_normal) {
        draws.push_back(Family::posterior({population.mean(), population.variance(), 0}, own)
                            .sample(generator));
      } else {
        draws.push_back(Family::posterior(population, own).sample(generator));
      }
    }
    return draws;
  }

 private:
  using Members = std::vector<Member>;

  struct State {
    detail::GroupData<Member> data;
    detail::HierarchicalModel<Real> model;
    detail::Hyperposterior<Real> hyperposterior;
    detail::GroupPosteriors<Member> posteriors;

    State(detail::GroupData<Member> given, std::optional<detail::Hyperpriors<Real>> priors)
        : data{std::move(given)},
          model{Family::model(data.informative(),
                              priors ? std::move(*priors) : Family::defaults(data.informative()))},
          hyperposterior{model},
          posteriors{data.context, hyperposterior} {}
  };

  [[nodiscard]] Real origin() const { return state_->hyperposterior.mean_prior().scale().origin; }

  /// A group with no data serves as a prior, so it gets more components in its tails.
  [[nodiscard]] Mixture<Member> posterior_of(Group own, std::size_t index) const {
    const detail::Hyperposterior<Real>& hyperposterior = state_->hyperposterior;
    if (Family::has_data(own)) {
      return detail::with_limit(hyperposterior, own, index, state_->posteriors.of(own));
    }
    constexpr detail::TailAccuracy tails = detail::TailAccuracy::relative;
    const detail::GroupPosteriors<Member> priors{
        name, hyperposterior, hyperposterior.slices_into_tails(state_->model), tails};
    return detail::with_limit(hyperposterior, own, index, priors.of(own), tails);
  }

  [[nodiscard]] Mixture<Member> with_tails(Group own, Mixture<Member> mixture) const {
    return detail::with_tails(state_->hyperposterior, own, std::move(mixture));
  }

  template <std::integral Index>
  [[nodiscard]] Group group_at(Index index) const {
    const std::vector<Group>& groups = state_->data.groups;
    return groups.begin()[detail::require_index(name, index, std::ssize(groups), "the group")];
  }

  template <std::integral First, std::integral Second>
  [[nodiscard]] std::vector<Group> pair_at(First first, Second second) const {
    const std::vector<Group> two{group_at(first), group_at(second)};
    detail::refuse_if(static_cast<std::size_t>(first) == static_cast<std::size_t>(second), name,
                      "the second group", second, "it must differ from the first");
    return two;
  }

  /// Given the population the groups are independent. This calls `visit(posteriors, weight)` at the
  /// nodes of a rule for their differences. A shift of a narrow population moves all the groups
  /// alike, so the rule can be as coarse as the most precise of them is wide.
  template <class Visit>
  void for_each_population(const std::vector<Group>& groups, Visit visit) const {
    const detail::Hyperposterior<Real>& hyperposterior = state_->hyperposterior;
    const Real largest = Family::size(std::ranges::max(groups, {}, Family::size));
    const auto resolution = [largest](Real u, Real v) -> Real {
      return detail::population_width(Family::link, u, v) *
             (1 + 1 / std::max(Family::precision_ratio(largest, u, v), Real{1e-30}));
    };
    const Real tolerance = hyperposterior.coarse_tolerance();
    std::vector<detail::HyperNode<Real>> nodes;
    for (const detail::Slice<Real>& slice : hyperposterior.coarse_slices()) {
      detail::append_slice_rule(hyperposterior, slice,
                                detail::atoms_of(Family::link, slice, resolution), tolerance,
                                nodes);
    }
    // The variance of a group that has no data may come from the lightest nodes.
    const bool keeps_all = Family::size(std::ranges::min(groups, {}, Family::size)) == 0;
    for (const detail::HyperNode<Real>& node : nodes) {
      if (keeps_all || node.weight > tolerance / 10'000) {
        visit(posteriors_given(Family::prior(node, origin()), groups), node.weight);
      }
    }
  }

  /// Normal ones are shifted so that the greatest mean is near 0, where differences keep digits.
  static Members posteriors_given(typename Family::Prior prior, const std::vector<Group>& groups) {
    [[maybe_unused]] Real shift = 0;
    if constexpr (is_normal) {
      shift = Family::posterior(prior, groups[0]).mean();
      for (const Group& own : groups) {
        shift = std::max(shift, Family::posterior(prior, own).mean());
      }
      prior.mean -= shift;
    }
    Members members;
    members.reserve(groups.size());
    for (Group own : groups) {
      if constexpr (is_normal) {
        own.mean -= shift;
      }
      members.push_back(Family::posterior(prior, own));
    }
    return members;
  }

  detail::Stored<State, Hierarchical> state_;
};

namespace detail {

/// None, for the defaults, or one on the mean and one on the spread.
template <class... Priors>
concept HyperpriorList =
    (sizeof...(Priors) == 0 || sizeof...(Priors) == 2) && (PriorOnSpread<Priors> && ...);

template <class Member, class... Priors>
Hierarchical<Member> fit_hierarchy(GroupData<Member> data, const Priors&... priors) {
  using Real = typename Member::real_type;
  if constexpr (sizeof...(Priors) == 0) {
    return {std::move(data), std::nullopt};
  } else {
    static_assert(PriorOnMean<std::tuple_element_t<0, std::tuple<Priors...>>>,
                  "a PowerLaw is a prior on the spread, which comes second");
    return {std::move(data), Hyperpriors<Real>{Hyperprior<Real>{priors}...}};
  }
}

}  // namespace detail

/// Each group is an observation or a range of them. `priors` are none, for the defaults, or two: on
/// the population's mean, and on its standard deviation (`Normal`), its α + β (`Beta`) or its shape
/// (`Gamma`). Each is a continuous distribution or `Flat`, and the second may be a `PowerLaw`. The
/// result is in `double`.
template <template <class> class Family, Likelihood L, std::ranges::input_range Range,
          class... Priors>
  requires detail::HyperpriorList<Priors...>
[[nodiscard]] Hierarchical<Family<double>> hierarchical(const L& likelihood, Range&& groups,
                                                        const Priors&... priors) {
  using Member = Family<double>;
  static_assert(detail::PopulationMember<Member>, "the population is Normal, Beta or Gamma");
  static_assert(detail::FitsGroups<Member, L>,
                "the population is not conjugate to this likelihood");
  static_assert(DataOf<detail::Element<Range>, L>,
                "each group must be an observation of this likelihood, or a range of them");
  detail::GroupData<Member> data{detail::hierarchical_context};
  data.add_all(likelihood, groups);
  return detail::fit_hierarchy(std::move(data), priors...);
}

/// The same, where the groups pick their likelihood or are summaries.
template <template <class> class Family, std::ranges::input_range Range, class... Priors>
  requires detail::HyperpriorList<Priors...>
[[nodiscard]] Hierarchical<Family<double>> hierarchical(Range&& groups, const Priors&... priors) {
  using Member = Family<double>;
  using Group = detail::Element<Range>;
  static_assert(detail::PopulationMember<Member>, "the population is Normal, Beta or Gamma");
  if constexpr (detail::AnySummary<Group>) {
    static_assert(detail::FitsGroups<Member, typename Group::likelihood_type>,
                  "the population is not conjugate to this likelihood");
    detail::GroupData<Member> data{detail::hierarchical_context};
    for (const Group& summary : groups) {
      data.add(summary);
    }
    return detail::fit_hierarchy(std::move(data), priors...);
  } else {
    static_assert(detail::PicksLikelihood<Group, Member>,
                  "name the likelihood, as in hierarchical<Gamma>(likelihood::Poisson{}, groups)");
    return hierarchical<Family>(
        detail::DefaultFor<Member, Group>::of(detail::Population<Member>::example()), groups,
        priors...);
  }
}

}  // namespace conjugate
