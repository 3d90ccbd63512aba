/// \file
/// What a hierarchical model needs to know of a family of populations.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/estimation/detail/population_rule.hpp>

namespace conjugate::detail {

inline constexpr std::string_view hierarchical_context = "hierarchical";

/// A mean, its distance below 1, and a standard deviation.
template <std::floating_point Real>
struct ComponentMoments {
  Real mean;
  Real complement;
  Real stddev;
  Real weight = 0;

  /// Adds a component, so that these are the moments of the mixture.
  void absorb(const ComponentMoments& other, Real other_weight) noexcept {
    if (!(other_weight > 0)) {
      return;
    }
    const Real share = other_weight / (weight + other_weight);
    const Real rest = weight / (weight + other_weight);
    const Real gap =
        complement > 0 && complement < mean ? complement - other.complement : other.mean - mean;
    stddev = std::sqrt(rest * stddev * stddev + share * other.stddev * other.stddev +
                       share * rest * gap * gap);
    mean = weight > 0 ? mean + share * (other.mean - mean) : other.mean;
    complement = rest * complement + share * other.complement;
    weight += other_weight;
  }
};

/// Each family has a specialisation, with these members:
///   - `Group`, a sufficient statistic, `group_of` a kernel, its `size` and whether it `has_data`;
///   - the `prior` at a node, and a group's `posterior` under that;
///   - the `moments` of a member, and the member `with_moments`;
///   - the hyperpriors' `defaults`, and the `model` of some groups.
template <class Member>
struct Population {};

template <class Member>
concept PopulationMember = requires { Population<Member>::link; };

}  // namespace conjugate::detail
