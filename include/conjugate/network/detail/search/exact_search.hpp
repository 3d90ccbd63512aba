/// \file
/// The optimal graph, by dynamic programming over subsets (Silander and Myllymäki 2006).
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <conjugate/network/detail/inference/factor_product.hpp>
#include <conjugate/network/detail/search/all_scores.hpp>

namespace conjugate::network::detail {

/// The best graph on a set has a sink, which takes its parents from the rest.
template <SetScores Scores>
Graph optimal_graph(const AllScores<Scores>& scores) {
  const std::size_t count = scores.size();
  // For each set of candidates, a variable's best local score with its parents among them.
  std::vector<std::vector<Score>> within(count);
  for (std::size_t child = 0; child < count; ++child) {
    within[child] = scores.of_child(child);
    add_over_subsets(within[child], Maximum{});
  }
  std::vector<Score> best(bit(count), ruled_out);
  std::vector<std::uint8_t> sinks(best.size());
  best[0] = 0;
  for (Set set = 1; set < best.size(); ++set) {
    for (Set left = set; left != 0; left &= left - 1) {
      const std::size_t sink = first_member(left);
      const Score rest = best[set ^ bit(sink)];
      const Score own = within[sink][without_bit(set, sink)];
      if (rest != ruled_out && own != ruled_out && rest + own >= best[set]) {
        best[set] = rest + own;
        sinks[set] = static_cast<std::uint8_t>(sink);
      }
    }
  }
  Graph parents(count);
  for (Set set = best.size() - 1; set != 0; set ^= bit(sinks[set])) {
    const std::size_t sink = sinks[set];
    Set place = without_bit(set, sink);
    for (std::size_t i = count - 1; i-- > 0;) {  // drops each candidate that is not needed
      place &= within[sink][place & ~bit(i)] == within[sink][place] ? ~bit(i) : ~Set{0};
    }
    parents[sink] = members_of(with_bit(place, sink));
  }
  return parents;
}

}  // namespace conjugate::network::detail
