/// \file
/// What a search needs of a score. Under each prior, the local score of a variable is
///     T(its family) − T(its parents),
/// where T(S) is the log marginal likelihood of the columns S, but for a constant.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <conjugate/detail/support/floating_point.hpp>
#include <conjugate/network/detail/names.hpp>

namespace conjugate::network::detail {

/// A log marginal likelihood in fixed point. Sums are then exact in any order, so Markov equivalent
/// graphs tie exactly, and the names break the tie.
using Score = std::int64_t;

inline constexpr Score ruled_out = std::numeric_limits<Score>::min() / 2;

inline Score local_score_from(Score family, Score parents) noexcept {
  return family == ruled_out ? ruled_out : family - parents;
}

/// The `Score` that stands for 1, for sums of so many `values` that are each under 2¹¹.
inline double score_scale(double values) noexcept {
  return std::ldexp(1.0, 49 - std::ilogb(values + 1));
}

/// Each thread has a copy. Variables are numbered by name. Only under K2 does the term of a set of
/// parents depend on their child, through its `aggregation`; that of a family is 1.
template <class Scores>
concept SetScores =
    std::copyable<Scores> && requires(Scores& scores, const Indices& set, std::size_t i) {
      { scores.variables() } -> std::same_as<const Names<>&>;
      { scores.scale() } -> std::same_as<double>;
      { scores.aggregation(i) } -> std::same_as<std::size_t>;
      // T(set), for an aggregation
      { scores.of(set, i) } -> std::same_as<Score>;
      // T(set ∪ {y}) for every variable y outside the set, and last T(set)
      { scores.extended(set, i) } -> std::same_as<std::vector<Score>>;
    };

}  // namespace conjugate::network::detail
