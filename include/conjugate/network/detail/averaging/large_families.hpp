/// \file
/// Many parents may fit few rows well by chance, where some of the same parents do not. No climb
/// from a small set gets there, so these climbs start from large ones.
#pragma once

#include <cstddef>

#include <conjugate/network/detail/search/family_scores.hpp>

namespace conjugate::network::detail {

/// It leaves the families that it visits in the cache, and gives up when four climbs in a row have
/// ended at a small one.
template <SetScores Scores>
void climb_from_large_families(FamilyCache<Scores>& cache, const Constraints<>& constraints,
                               std::size_t child, SplitMix64& random) {
  constexpr int starts = 32;
  constexpr double hopeless_loss = 100;  // beside having no parents
  const Indices& required = constraints.required()[child];
  const Score least = cache.get(child, required)->score;
  for (int start = 0, failures = 0; start < starts && failures < 4; ++start) {
    Indices parents = required;
    for (std::size_t tries = 8 + random.below(24);
         tries > 0 && parents.size() < constraints.max_parents(); --tries) {
      const std::size_t parent = random.below(constraints.required().size());
      if (constraints.allows(parent, child) && !contains(parents, parent)) {
        parents = toggled(parents, parent);
      }
    }
    if (static_cast<double>(least - cache.score(child, parents)) < hopeless_loss * cache.scale()) {
      Family<Scores>* family = cache.get(child, parents);
      while (!family->gains.empty()) {
        family = cache.toggle(family, family->gains.front());
      }
      failures = family->parents.size() > 5 ? 0 : failures + 1;
    }
  }
}

}  // namespace conjugate::network::detail
