/// \file
/// Search over orders of the variables, each of which takes its parents from those before it
/// (Teyssier and Koller 2005). Moving one variable can turn many arcs at once, which a hill climb
/// cannot. Restarts shake the best order so far (Lee and van Beek 2017).
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/core/threads.hpp>
#include <conjugate/network/detail/family_scores.hpp>

namespace conjugate::network::detail {

/// SplitMix64 (Steele, Lea and Flood 2014), so that a restart depends on its number alone.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) noexcept : state_{seed} {}

  std::size_t below(std::size_t bound) noexcept {
    std::uint64_t bits = state_ += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ (bits >> 30U)) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ (bits >> 27U)) * 0x94D0'49BB'1331'11EB;
    return static_cast<std::size_t>((bits ^ (bits >> 31U)) % bound);
  }

 private:
  std::uint64_t state_;
};

template <DirichletRule Prior>
class Ordering {
 public:
  /// It starts from an order of the graph, drawn at random.
  Ordering(Families<Prior>& store, const Constraints& constraints, const Graph& start, Dice& dice)
      : store_{&store}, constraints_{&constraints}, families_{store.get(start)} {
    order_ = topological_order(start,
                               [&](std::size_t ready) -> std::size_t { return dice.below(ready); });
    renumber();
  }

  [[nodiscard]] Scored result() const { return Scored{families_}; }

  /// Moves a variable to its best place, and says whether that gained.
  bool improve(std::size_t variable) {
    const Shift earlier = shift(variable, 0, true);
    const Shift later = shift(variable, order_.size() - 1, true);
    const Shift& best = later.gain > earlier.gain ? later : earlier;
    if (best.gain > 0) {
      apply(variable, best);
    }
    return best.gain > 0;
  }

  /// Improves each variable in turn, until none gains or `go_on()` is false.
  template <std::predicate GoOn>
  void settle(GoOn go_on) {
    for (std::size_t variable = 0, idle = 0; idle < order_.size();
         variable = (variable + 1) % order_.size()) {
      idle = improve(variable) ? 0 : idle + 1;
      if (idle == 0 && !go_on()) {
        return;
      }
    }
  }

  /// Moves a few variables of one neighbourhood to random places.
  void shake(Dice& dice) {
    const Graph parents = result().parents;
    const Graph children = reversed(parents);
    std::size_t variable = dice.below(order_.size());
    for (std::size_t moves = 2 + dice.below(3); moves > 0; --moves) {
      apply(variable, shift(variable, dice.below(order_.size()), false));
      Indices around = parents[variable];
      around.insert(around.end(), children[variable].begin(), children[variable].end());
      variable = around.empty() ? dice.below(order_.size()) : around[dice.below(around.size())];
    }
  }

 private:
  struct Shift {
    Score gain = 0;
    std::size_t place = 0;
    std::vector<Family*> changed;  // the last is the variable's own
  };

  void renumber() {
    places_.resize(order_.size());
    for (std::size_t place = 0; place < order_.size(); ++place) {
      places_[order_[place]] = place;
    }
  }

  /// Drops `lost` if it is a parent, and then adds and drops parents greedily.
  template <std::predicate<std::size_t> IsBefore>
  Family* climb(Family* family, std::size_t lost, IsBefore is_before) {
    if (family->has(lost) && !is_before(lost)) {
      family = store_->toggle(family, lost);
    }
    while (true) {
      const auto next = std::ranges::find_if(family->gains, is_before);
      if (next == family->gains.end()) {
        return family;
      }
      family = store_->toggle(family, *next);
    }
  }

  /// Swaps a variable with its neighbour, again and again, toward a place or a required arc's
  /// other end. It returns the best stop on the way, or else the last.
  Shift shift(std::size_t variable, std::size_t goal, bool seeks_best) {
    const bool rises = goal > places_[variable];
    Family* own = families_[variable];
    Shift now{0, places_[variable], {}};
    Shift best{0, now.place, {own}};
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

  void apply(std::size_t variable, const Shift& move) {
    for (Family* family : move.changed) {
      families_[family->child] = family;
    }
    std::erase(order_, variable);
    order_.insert(order_.begin() + static_cast<std::ptrdiff_t>(move.place), variable);
    renumber();
  }

  Families<Prior>* store_;
  const Constraints* constraints_;
  std::vector<Family*> families_;
  Indices order_;
  Indices places_;
};

/// Restarts run in rounds of a fixed size, so any number of threads gives the same graph.
inline constexpr std::size_t restarts_in_a_round = 4;

/// `stores` has one for each thread.
template <DirichletRule Prior>
Scored order_search(std::vector<Families<Prior>>& stores, const Constraints& constraints,
                    Scored best, std::int64_t patience, Reporter& reporter) {
  {
    Dice dice{0};
    Ordering<Prior> ordering{stores.front(), constraints, best.parents, dice};
    ordering.settle([&]() -> bool { return reporter.report(ordering.result().score); });
    best = ordering.result();
  }
  std::uint64_t restarts = 0;
  for (std::int64_t idle = 0; idle < patience && reporter.report(best.score);) {
    std::vector<Scored> found(restarts_in_a_round);
    std::atomic<std::size_t> next{0};
    run_shares(std::min(stores.size(), found.size()), [&](std::size_t share) -> void {
      for (std::size_t i = next++; i < found.size(); i = next++) {
        stores[share].trim();
        Dice dice{restarts + i + 1};
        Ordering<Prior> ordering{stores[share], constraints, best.parents, dice};
        ordering.shake(dice);
        ordering.settle([]() -> bool { return true; });
        found[i] = ordering.result();
      }
    });
    restarts += found.size();
    Scored& winner = *std::ranges::max_element(found, {}, &Scored::score);
    idle = winner.score > best.score ? 0 : idle + std::ssize(found);
    if (winner.score >= best.score) {
      best = std::move(winner);
    }
  }
  return best;
}

}  // namespace conjugate::network::detail
