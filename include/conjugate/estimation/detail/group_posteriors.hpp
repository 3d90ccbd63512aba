/// \file
/// The data of a hierarchical model, and the mixture that is a group's posterior.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/summary.hpp>
#include <conjugate/distributions/derived/mixture.hpp>
#include <conjugate/estimation/detail/beta_population.hpp>
#include <conjugate/estimation/detail/gamma_population.hpp>
#include <conjugate/estimation/detail/normal_population.hpp>

namespace conjugate::detail {

/// The sufficient statistics of the groups.
template <class Member>
struct GroupData {
  using Real = typename Member::real_type;
  using Group = typename Population<Member>::Group;

  std::string_view context;
  std::vector<Group> groups{};
  DoubleDouble<Real> log_constant{};  // with the maxima of the kernels

  template <Likelihood L, std::floating_point R>
  void add(const Summary<L, R>& summary) {
    log_constant += SummaryAccess::log_constant(summary.statistic()).template as<Real>();
    groups.push_back(Population<Member>::group_of(summary.kernel(), log_constant));
  }

  template <Likelihood L, class Range>
  void add_all(const L& likelihood, Range& range) {
    for (auto&& group : range) {
      Summary<L, Real> summary{likelihood};
      if (const Status status = summary.try_add(group); !status) [[unlikely]] {
        status.require(std::string{context} + ": group " + std::to_string(groups.size()));
      }
      add(summary);
    }
  }

  /// Those that the likelihood depends on.
  [[nodiscard]] std::vector<Group> informative() const {
    std::vector<Group> kept = groups;
    std::erase_if(kept, [](Group group) -> bool { return !Population<Member>::has_data(group); });
    refuse_if(kept.empty(), context, "there must be a group with some data");
    return kept;
  }
};

/// The populations of a `PopulationRule`, as members of their family.
template <class Member>
class GroupPosteriors {
 public:
  using Real = typename Member::real_type;
  using Family = Population<Member>;

  GroupPosteriors(std::string_view context, const Hyperposterior<Real>& posterior)
      : GroupPosteriors{context, posterior, posterior.slices(), TailAccuracy::absolute} {}

  GroupPosteriors(std::string_view context, const Hyperposterior<Real>& posterior,
                  const std::vector<Slice<Real>>& slices, TailAccuracy tails) {
    PopulationRule<Real> rule{context, posterior, slices, tails};
    const auto members = [&](const std::vector<HyperNode<Real>>& nodes) -> Priors {
      Priors priors;
      for (const HyperNode<Real>& node : nodes) {
        priors.emplace_back(Family::prior(node, posterior.mean_prior().scale().origin),
                            node.weight);
      }
      return priors;
    };
    nodes_ = members(rule.nodes);
    for (const std::vector<HyperNode<Real>>& site : rule.sites) {
      sites_.push_back(members(site));
    }
    windows_ = std::move(rule.windows);
  }

  /// The weights need no update, since the posterior of the hyperparameters has seen the group.
  [[nodiscard]] Mixture<Member> of(typename Family::Group group) const {
    std::vector<Member> components;
    std::vector<Real> weights;
    for (const auto& [prior, weight] : nodes_) {
      components.push_back(Family::posterior(prior, group));
      weights.push_back(weight);
    }
    std::vector<ComponentMoments<Real>> sites(sites_.size());
    for (std::size_t i = 0; i < sites.size(); ++i) {
      for (const auto& [prior, weight] : sites_[i]) {
        sites[i].absorb(Family::moments(Family::posterior(prior, group)), weight);
      }
    }
    for (const auto& window : windows_) {
      ComponentMoments<Real> all{};
      for (std::size_t i = 0; i < window.shares.size(); ++i) {
        const ComponentMoments<Real>& site = sites[window.first + i];
        all.absorb(site, window.shares[i] * site.weight);
      }
      components.push_back(Family::with_moments(all));
      weights.push_back(all.weight);
    }
    return {std::move(components), weights};
  }

 private:
  using Priors = std::vector<std::pair<typename Family::Prior, Real>>;

  Priors nodes_;
  std::vector<Priors> sites_;
  std::vector<typename PopulationRule<Real>::Window> windows_;
};

}  // namespace conjugate::detail
