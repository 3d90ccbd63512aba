/// \file
/// The peaks of the posterior of graphs. Under strong dependence, graphs of about the same weight
/// may differ in the parents of nearly every variable, with nothing probable between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include <conjugate/network/detail/search/graph_search.hpp>

namespace conjugate::network::detail {

/// The best local optima of the order search.
template <SetScores Scores, class Graphs = std::vector<Graph>>
class Peaks {
 public:
  Peaks(GraphSearch<Scores>& search, const Constraints<>& constraints, std::int64_t patience,
        ProgressReporter<>& reporter)
      : search_{&search}, constraints_{&constraints}, patience_{patience}, reporter_{&reporter} {}

  /// A search, and then a walk from one local optimum to the next, which goes downhill more readily
  /// than the posterior would (basin hopping: Wales and Doye 1997). It returns the walk's end.
  Graph explore(SplitMix64& random) {
    FamilyCache<Scores>& cache = search_->caches().front();
    const Graph& empty = constraints_->required();
    const Restarts restarts{patience_, random()};
    // Every hill climb ends alike, so most searches start from a random order instead.
    ScoredGraph now =
        empty.size() <= few_variables && random.below(4) < 3
            ? order_search(search_->caches(), *constraints_, {empty}, restarts, *reporter_)
            : search_->run(empty, Method::order_search, restarts, *reporter_);
    add(now, random);
    for (std::int64_t step = 0, work = 0; step < patience_ && restarts.allows(work, empty.size()) &&
                                          reporter_->report(best(), cache.scale());
         ++step) {
      const Ordering<Scores> next = restarted(cache, *constraints_, now.parents, random);
      work += next.work();
      add(next.result(), random);
      const double gain = static_cast<double>(next.score() - now.score) / cache.scale();
      if (gain > temperature * std::log1p(-random.uniform())) {
        now = next.result();
      }
    }
    return now.parents;
  }

  [[nodiscard]] Score best() const { return peaks_.rbegin()->first; }

  /// As many graphs for each peak, so that the lesser ones are proposed as often as the best.
  [[nodiscard]] Graphs graphs() const {
    Graphs all;
    for (const auto& [score, variants] : peaks_) {
      for (std::size_t i = 0; i < most_variants; ++i) {
        all.push_back(variants[i % variants.size()]);
      }
    }
    return all;
  }

 private:
  static constexpr double temperature = 4;
  static constexpr std::size_t most_peaks = 64;
  static constexpr std::size_t most_variants = 8;

  void add(const ScoredGraph& graph, SplitMix64& random) {
    Graphs& variants = peaks_[graph.score];
    if (variants.size() == most_variants) {
      variants[random.below(most_variants)] = graph.parents;
    } else {
      variants.push_back(graph.parents);
    }
    if (peaks_.size() > most_peaks) {
      peaks_.erase(peaks_.begin());
    }
  }

  GraphSearch<Scores>* search_;
  const Constraints<>* constraints_;
  std::int64_t patience_;
  ProgressReporter<>* reporter_;
  std::map<Score, Graphs> peaks_;  // Markov equivalent graphs tie.
};

}  // namespace conjugate::network::detail
