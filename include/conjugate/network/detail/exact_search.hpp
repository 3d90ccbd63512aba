/// \file
/// The optimal graph, by dynamic programming over subsets (Silander and Myllymäki 2006).
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/core/threads.hpp>
#include <conjugate/network/detail/score_cache.hpp>
#include <conjugate/network/detail/search_options.hpp>

namespace conjugate::network::detail {

template <DirichletRule Prior>
class ExactSearch {
 public:
  ExactSearch(const SearchData<Prior>& data, const Constraints<>& constraints)
      : data_{&data}, constraints_{&constraints}, count_{data.rows.states.size()} {
    for (const std::size_t states : data.rows.states) {
      terms_.try_emplace(ScoreCache<Prior>::aggregation(states), bit(count_), ruled_out);
    }
    terms_.try_emplace(1, bit(count_), ruled_out);
  }

  /// Nothing, if `proceed()` turns false first.
  template <std::predicate Proceed>
  std::optional<Graph> run(std::size_t threads, Proceed proceed) {
    constexpr std::size_t block = 64;
    constexpr std::size_t round = 16 * block;
    std::vector<ScoreCache<Prior>> workers(std::min(threads, round / block),
                                           ScoreCache<Prior>{*data_});
    for (Set first = 0; first < bit(count_); first += round) {
      if (!proceed()) {
        return std::nullopt;
      }
      const Set last = std::min(first + round, bit(count_));
      std::atomic<Set> next{first};
      run_shares(workers.size(), [&](std::size_t thread) -> void {
        for (Set from = next.fetch_add(block); from < last; from = next.fetch_add(block)) {
          score_sets(workers[thread], from, std::min(from + block, last));
        }
      });
    }
    return best_graph();
  }

 private:
  using Set = std::size_t;  // a bit for each variable

  static Set bit(std::size_t variable) noexcept { return Set{1} << variable; }

  /// The index of a set among those that lack `child`, and its inverse.
  static Set without_bit(Set set, std::size_t child) noexcept {
    return (set & (bit(child) - 1)) | (set >> (child + 1) << child);
  }
  static Set with_bit(Set place, std::size_t child) noexcept {
    return (place & (bit(child) - 1)) | (place >> child << (child + 1));
  }

  [[nodiscard]] Indices members(Set set) const {
    Indices found;
    for (std::size_t variable = 0; variable < count_; ++variable) {
      if ((set & bit(variable)) != 0) {
        found.push_back(variable);
      }
    }
    return found;
  }

  /// Each set's rows are grouped by refining the groups of the set without its first member.
  void score_sets(ScoreCache<Prior>& terms, Set first, Set last) {
    const DistinctRows<>& rows = data_->rows;
    std::vector<std::pair<Set, Grouping<>>> stack(count_ + 1);  // by the size of the set
    stack[0].second = Grouping<>{rows.weights.size()};
    for (Set set = first; set < last; ++set) {
      const Indices variables = members(set);
      if (variables.size() > constraints_->max_parents() + 1) {
        continue;
      }
      Set part = 0;
      for (std::size_t size = 1; SymmetricRule<Prior> && size <= variables.size(); ++size) {
        const std::size_t variable = variables[variables.size() - size];
        if (part |= bit(variable); stack[size].first != part) {
          stack[size].first = part;
          rows.refine(stack[size].second = stack[size - 1].second, variable);
        }
      }
      const std::vector<std::uint32_t> sizes =
          rows.sizes(stack[SymmetricRule<Prior> ? variables.size() : 0].second);
      for (auto& [aggregated, table] : terms_) {
        table[set] = terms.of(variables, aggregated, sizes);
      }
    }
  }

  /// For each set of candidates, the best local score of `child` with its parents among them.
  [[nodiscard]] std::vector<Score> best_within(std::size_t child) const {
    const std::vector<Score>& families = terms_.at(1);
    const std::vector<Score>& parents =
        terms_.at(ScoreCache<Prior>::aggregation(data_->rows.states[child]));
    Set required = 0;
    Set forbidden = 0;
    for (std::size_t parent = 0; parent < count_; ++parent) {
      required |= constraints_->requires_arc(parent, child) ? bit(parent) : 0;
      forbidden |= constraints_->allows(parent, child) ? 0 : bit(parent);
    }
    std::vector<Score> best(bit(count_ - 1), ruled_out);
    for (Set place = 0; place < best.size(); ++place) {
      if (const Set set = with_bit(place, child); (set & (required | forbidden)) == required) {
        best[place] = local_score_from(families[set | bit(child)], parents[set]);
      }
      for (Set rest = place; rest != 0; rest &= rest - 1) {
        best[place] = std::max(best[place], best[place ^ (rest & ~(rest - 1))]);
      }
    }
    return best;
  }

  /// The best graph on a set has a sink, which takes its parents from the rest.
  [[nodiscard]] Graph best_graph() const {
    std::vector<std::vector<Score>> within;
    within.reserve(count_);
    for (std::size_t child = 0; child < count_; ++child) {
      within.push_back(best_within(child));
    }
    std::vector<Score> best(bit(count_), ruled_out);
    std::vector<std::uint8_t> sinks(best.size());
    best[0] = 0;
    for (Set set = 1; set < best.size(); ++set) {
      for (Set left = set; left != 0; left &= left - 1) {
        const auto sink = static_cast<std::size_t>(std::countr_zero(left));
        const Score rest = best[set ^ bit(sink)];
        const Score own = within[sink][without_bit(set, sink)];
        if (rest != ruled_out && own != ruled_out && rest + own >= best[set]) {
          best[set] = rest + own;
          sinks[set] = static_cast<std::uint8_t>(sink);
        }
      }
    }
    Graph parents(count_);
    for (Set set = best.size() - 1; set != 0; set ^= bit(sinks[set])) {
      const std::size_t sink = sinks[set];
      Set place = without_bit(set, sink);
      for (std::size_t i = count_ - 1; i-- > 0;) {  // drops each candidate that is not needed
        place &= within[sink][place & ~bit(i)] == within[sink][place] ? ~bit(i) : ~Set{0};
      }
      parents[sink] = members(with_bit(place, sink));
    }
    return parents;
  }

  const SearchData<Prior>* data_;
  const Constraints<>* constraints_;
  std::size_t count_;
  std::map<std::size_t, std::vector<Score>> terms_;  // for each aggregation, that of every set
};

}  // namespace conjugate::network::detail
