/// \file
/// Every small set of parents, tried for every variable. Some parents matter only together, as in
/// an exclusive or, and then no search by single arcs finds them.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <set>
#include <utility>
#include <vector>

#include <conjugate/network/detail/search/family_scores.hpp>

namespace conjugate::network::detail {

template <SetScores Scores>
class SmallFamilies {
 public:
  struct Scored {
    Score score;
    Indices parents;

    bool operator<(const Scored& other) const {
      return score != other.score ? score < other.score : parents < other.parents;
    }
  };

  /// It tries families of up to six members, as far as `most_sets` allows, or until `proceed()` is
  /// false.
  template <std::predicate Proceed>
  SmallFamilies(Scores scores, const Constraints<>& constraints, Proceed proceed)
      : scores_{std::move(scores)}, constraints_{&constraints}, best_(scores_.variables().size()) {
    const std::size_t count = best_.size();
    std::size_t sets = count;
    for (std::size_t size = 2;
         size <= std::min({std::size_t{6}, count, constraints.max_parents() + 1}); ++size) {
      sets = sets * (count - size + 1) / size;
      Indices family = first_numbers(size);
      for (std::size_t i = 0; i < sets; ++i, advance(family)) {
        if (sets > most_sets || (i % 1024 == 0 && !proceed())) {
          return;
        }
        consider(family);
      }
    }
  }

  /// For a variable, the best sets from which no parent can be spared, with their scores.
  [[nodiscard]] const std::set<Scored>& of_child(std::size_t child) const { return best_[child]; }

 private:
  static constexpr std::size_t most_sets = 100'000;  // of one size
  static constexpr std::size_t most_kept = 24;

  /// The next set of the same size. Its first members change fastest, which scores the quickest.
  static void advance(Indices& set) noexcept {
    std::size_t i = 0;
    for (; i + 1 < set.size() && set[i] + 1 == set[i + 1]; ++i) {
      set[i] = i;
    }
    ++set[i];
  }

  Score term(const Indices& set, std::size_t aggregation) {
    return terms_.single({aggregation, set},
                         [&]() -> Score { return scores_.of(set, aggregation); });
  }

  Score local_score(std::size_t child, const Indices& parents) {
    return local_score_from(term(toggled(parents, child), 1),
                            term(parents, scores_.aggregation(child)));
  }

  void consider(const Indices& family) {
    for (const std::size_t child : family) {
      const Indices parents = toggled(family, child);
      const Score score = local_score(child, parents);
      auto& kept = best_[child];
      bool is_kept = score != ruled_out && (kept.size() < most_kept || score > kept.begin()->score);
      for (const std::size_t parent : constraints_->required()[child]) {
        is_kept = is_kept && contains(parents, parent);
      }
      for (const std::size_t parent : parents) {
        is_kept = is_kept && constraints_->allows(parent, child) &&
                  (constraints_->requires_arc(parent, child) ||
                   local_score(child, toggled(parents, parent)) < score);
      }
      if (is_kept && kept.insert({score, parents}).second && kept.size() > most_kept) {
        kept.erase(kept.begin());
      }
    }
  }

  Scores scores_;
  const Constraints<>* constraints_;
  SharedTerms<Scores> terms_;
  std::vector<std::set<Scored>> best_;
};

}  // namespace conjugate::network::detail
