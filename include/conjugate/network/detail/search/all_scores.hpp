/// \file
/// The local score of every variable with every set of parents.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <map>
#include <vector>

#include <conjugate/network/detail/scores/set_scores.hpp>
#include <conjugate/network/detail/search/search_options.hpp>
#include <conjugate/network/detail/search/work_queue.hpp>
#include <conjugate/network/detail/subsets.hpp>

namespace conjugate::network::detail {

template <SetScores Scores, class Terms = std::vector<Score>>
class AllScores {
 public:
  AllScores(const Scores& scores, const Constraints<>& constraints)
      : scores_{&scores}, constraints_{&constraints} {
    for (std::size_t child = 0; child < size(); ++child) {
      terms_.try_emplace(scores.aggregation(child), bit(size()), ruled_out);
    }
    terms_.try_emplace(1, bit(size()), ruled_out);
  }

  [[nodiscard]] std::size_t size() const noexcept { return scores_->variables().size(); }

  /// It returns false if `proceed()` turns false first.
  template <std::predicate Proceed>
  bool compute(std::size_t threads, Proceed proceed) {
    constexpr std::size_t block = 64;
    constexpr std::size_t round = 16 * block;
    std::vector<Scores> workers(std::min(threads, round / block), *scores_);
    for (Set first = 0; first < bit(size()); first += round) {
      if (!proceed()) {
        return false;
      }
      const Set last = std::min(first + round, bit(size()));
      run_tasks(workers, (last - first + block - 1) / block,
                [&](Scores& scores, std::size_t i) -> void {
                  score_sets(scores, first + i * block, std::min(first + (i + 1) * block, last));
                });
    }
    return true;
  }

  /// For each set of parents, at its place `without_bit(set, child)`.
  [[nodiscard]] std::vector<Score> of_child(std::size_t child) const {
    const Terms& families = terms_.at(1);
    const Terms& parents = terms_.at(scores_->aggregation(child));
    Set required = 0;
    Set forbidden = 0;
    for (std::size_t parent = 0; parent < size(); ++parent) {
      required |= constraints_->requires_arc(parent, child) ? bit(parent) : 0;
      forbidden |= constraints_->allows(parent, child) ? 0 : bit(parent);
    }
    std::vector<Score> local(bit(size() - 1), ruled_out);
    for (Set place = 0; place < local.size(); ++place) {
      if (const Set set = with_bit(place, child); (set & (required | forbidden)) == required) {
        local[place] = local_score_from(families[set | bit(child)], parents[set]);
      }
    }
    return local;
  }

 private:
  void score_sets(Scores& scores, Set first, Set last) {
    for (Set set = first; set < last; ++set) {
      if (static_cast<std::size_t>(std::popcount(set)) <= constraints_->max_parents() + 1) {
        const Indices variables = members_of(set);
        for (auto& [aggregation, table] : terms_) {
          table[set] = scores.of(variables, aggregation);
        }
      }
    }
  }

  const Scores* scores_;
  const Constraints<>* constraints_;
  std::map<std::size_t, Terms> terms_;  // for each aggregation, that of every set
};

}  // namespace conjugate::network::detail
