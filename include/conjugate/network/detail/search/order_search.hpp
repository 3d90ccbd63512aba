/// \file
/// Ordering-based search (Teyssier and Koller 2005): each variable takes its parents from those
/// before it. Moving one variable can reverse many arcs at once, which a hill climb cannot. Each
/// restart perturbs the best order so far, as in iterated local search (Lee and van Beek 2017).
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <conjugate/network/detail/search/family_scores.hpp>
#include <conjugate/network/detail/search/work_queue.hpp>
#include <conjugate/network/detail/split_mix.hpp>

namespace conjugate::network::detail {

template <class = void>
Indices random_order(const Graph& parents, SplitMix64& random) {
  return topological_order(parents,
                           [&](std::size_t ready) -> std::size_t { return random.below(ready); });
}

template <SetScores Scores>
class Ordering {
  using Family = detail::Family<Scores>;

 public:
  /// Starts from a random topological order of the graph.
  Ordering(FamilyCache<Scores>& cache, const Constraints<>& constraints, const Graph& start,
           SplitMix64& random)
      : cache_{&cache},
        constraints_{&constraints},
        families_{cache.get(start)},
        is_unsettled_(start.size()) {
    order_ = random_order(start, random);
    places_ = places_in(order_);
  }

  [[nodiscard]] ScoredGraph result() const { return scored_graph(families_); }

  /// The squares of the numbers of parents, over all the families that it has tried. Unlike time,
  /// that does not depend on what is cached.
  [[nodiscard]] std::int64_t work() const noexcept { return work_; }

  [[nodiscard]] Score score() const noexcept {
    Score sum = 0;
    for (const Family* family : families_) {
      sum += family->score;
    }
    return sum;
  }

  /// Moves a variable to its best position, and returns whether the score rose.
  bool improve(std::size_t variable) {
    const Insertion earlier = insertion(variable, 0, true);
    const Insertion later = insertion(variable, order_.size() - 1, true);
    const Insertion& best = later.gain > earlier.gain ? later : earlier;
    if (best.gain > 0) {
      apply(variable, best);
    }
    return best.gain > 0;
  }

  /// Improves each variable in turn, until a local optimum or until `proceed()` is false.
  template <std::predicate Proceed>
  void optimize(Proceed proceed) {
    for (std::size_t variable = 0, failures = 0; failures < order_.size();
         variable = (variable + 1) % order_.size()) {
      failures = improve(variable) ? 0 : failures + 1;
      if (failures == 0 && !proceed()) {
        return;
      }
    }
  }

  /// Improves only the variables whose arcs have changed, and those that this changes in turn.
  void settle() {
    for (std::size_t done = 0; done < unsettled_.size();) {  // It grows meanwhile.
      const std::size_t variable = unsettled_[done++];
      is_unsettled_[variable] = false;
      improve(variable);
    }
    unsettled_.clear();
  }

  /// Moves a few variables of one neighbourhood to random places.
  void perturb(SplitMix64& random) {
    const Graph parents = result().parents;
    const Graph children = reversed(parents);
    std::size_t variable = random.below(order_.size());
    for (std::size_t moves = 2 + random.below(3); moves > 0; --moves) {
      apply(variable, insertion(variable, random.below(order_.size()), false));
      Indices around = parents[variable];
      around.insert(around.end(), children[variable].begin(), children[variable].end());
      variable = around.empty() ? random.below(order_.size()) : around[random.below(around.size())];
    }
  }

 private:
  struct Insertion {
    Score gain = 0;
    std::size_t place = 0;
    std::vector<Family*> changed;  // the last is the variable's own
  };

  /// Drops `lost` if it is a parent, and then adds and drops parents greedily.
  template <std::predicate<std::size_t> IsBefore>
  Family* climb(Family* family, std::size_t lost, IsBefore is_before) {
    if (family->has(lost) && !is_before(lost)) {
      family = cache_->toggle(family, lost);
      count_work(*family);
    }
    while (true) {
      const auto next = std::ranges::find_if(family->gains, is_before);
      if (next == family->gains.end()) {
        return family;
      }
      family = cache_->toggle(family, *next);
      count_work(*family);
    }
  }

  /// Moves a variable towards `goal` by adjacent swaps, but never across a required arc. Returns
  /// the best position on the way if `seeks_best`, and otherwise the last.
  Insertion insertion(std::size_t variable, std::size_t goal, bool seeks_best) {
    const bool rises = goal > places_[variable];
    Family* own = families_[variable];
    Insertion now{0, places_[variable], {}};
    Insertion best{0, now.place, {own}};
    while (now.place != goal) {
      const std::size_t place = rises ? now.place + 1 : now.place - 1;
      const std::size_t other = order_[place];
      if (constraints_->requires_arc(variable, other) ||
          constraints_->requires_arc(other, variable)) {
        break;
      }
      Family* const theirs = climb(families_[other], variable, [&](std::size_t y) -> bool {
        return y == variable ? !rises : places_[y] < place;
      });
      now.gain -= own->score + families_[other]->score;
      own = climb(own, other,
                  [&](std::size_t y) -> bool { return places_[y] < (rises ? place + 1 : place); });
      now.gain += own->score + theirs->score;
      now.place = place;
      if (theirs != families_[other]) {
        now.changed.push_back(theirs);
      }
      if (now.gain > best.gain || !seeks_best) {
        best = now;
        best.changed.push_back(own);
      }
    }
    return best;
  }

  void count_work(const Family& family) noexcept {
    work_ += std::ssize(family.parents) * std::ssize(family.parents);
  }

  void unsettle(const Family& family) {
    for (const std::size_t member : toggled(family.parents, family.child)) {
      if (!is_unsettled_[member]) {
        is_unsettled_[member] = true;
        unsettled_.push_back(member);
      }
    }
  }

  void apply(std::size_t variable, const Insertion& move) {
    for (Family* family : move.changed) {
      unsettle(*std::exchange(families_[family->child], family));
      unsettle(*family);
    }
    std::erase(order_, variable);
    order_.insert(order_.begin() + static_cast<std::ptrdiff_t>(move.place), variable);
    places_ = places_in(order_);
  }

  FamilyCache<Scores>* cache_;
  const Constraints<>* constraints_;
  std::vector<Family*> families_;
  Indices order_;
  Indices places_;
  Indices unsettled_;
  std::vector<bool> is_unsettled_;
  std::int64_t work_ = 0;
};

/// Restarts run in rounds of a fixed size, so any number of threads gives the same graph.
inline constexpr std::size_t restarts_in_a_round = 4;

/// Above so many variables a restart looks only near its own changes. Otherwise the cost of the
/// search would grow as the cube of the size.
inline constexpr std::size_t few_variables = 100;

struct Restarts {
  std::int64_t patience;
  std::uint64_t seed;

  /// Whether to go on after so much `Ordering::work`. A family costs in proportion to the
  /// variables.
  [[nodiscard]] bool allows(std::int64_t work, std::size_t variables) const noexcept {
    const auto size = static_cast<std::int64_t>(std::max(variables, few_variables));
    return work * size / 16'000'000 < std::max<std::int64_t>(patience, 64);
  }
};

/// The local optimum that follows a random change of a graph's order.
template <SetScores Scores>
Ordering<Scores> restarted(FamilyCache<Scores>& cache, const Constraints<>& constraints,
                           const Graph& start, SplitMix64& random) {
  cache.trim();
  Ordering<Scores> ordering{cache, constraints, start, random};
  ordering.perturb(random);
  if (start.size() > few_variables) {
    ordering.settle();
  } else {
    ordering.optimize([]() -> bool { return true; });
  }
  return ordering;
}

/// The best graph of a round, with the changes of the others too where they are apart from its own.
template <class = void>
ScoredGraph combined(const ScoredGraph& before, std::vector<ScoredGraph> found) {
  std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) -> bool {
    return a.score != b.score ? a.score > b.score : a.parents < b.parents;
  });
  ScoredGraph best = before;
  for (const ScoredGraph& other : found) {
    ScoredGraph both{best.parents, best.score + (other.score - before.score)};
    bool is_apart = other.score >= before.score;
    for (std::size_t i = 0; is_apart && i < before.parents.size(); ++i) {
      if (other.parents[i] != before.parents[i]) {
        is_apart = std::exchange(both.parents[i], other.parents[i]) == before.parents[i];
      }
    }
    if (is_apart && find_cycle(both.parents).empty()) {
      best = std::move(both);
    }
  }
  return best;
}

/// `caches` has one for each thread.
template <SetScores Scores>
ScoredGraph order_search(std::vector<FamilyCache<Scores>>& caches, const Constraints<>& constraints,
                         ScoredGraph best, Restarts restarts, ProgressReporter<>& reporter) {
  std::uint64_t seed = restarts.seed << 32U;
  const double scale = caches.front().scale();
  std::atomic<std::int64_t> work{0};
  const auto has_time = [&]() -> bool { return restarts.allows(work, best.parents.size()); };
  {
    SplitMix64 random{seed++};
    Ordering<Scores> ordering{caches.front(), constraints, best.parents, random};
    ordering.optimize([&]() -> bool {
      work = ordering.work();
      return reporter.report(ordering.score(), scale) && has_time();
    });
    best = ordering.result();
  }

  // A restart changes one neighbourhood, so a large graph needs more of them in proportion.
  const auto regions =
      static_cast<std::int64_t>(std::max<std::size_t>(best.parents.size() / few_variables, 1));
  for (std::int64_t failures = 0; failures / regions < restarts.patience && has_time() &&
                                  reporter.report(best.score, scale);) {
    std::vector<ScoredGraph> found(restarts_in_a_round);
    run_tasks(caches, found.size(), [&](FamilyCache<Scores>& cache, std::size_t i) -> void {
      SplitMix64 random{seed + i};
      const Ordering<Scores> ordering = restarted(cache, constraints, best.parents, random);
      found[i] = ordering.result();
      work += ordering.work();
    });
    seed += found.size();
    const Score before = best.score;
    best = combined(best, std::move(found));
    failures = best.score > before ? 0 : failures + std::int64_t{restarts_in_a_round};
  }

  return best;
}

}  // namespace conjugate::network::detail
