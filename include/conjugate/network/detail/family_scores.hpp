/// \file
/// The families that a local search has met, each with the scores of its neighbours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/network/detail/score_cache.hpp>
#include <conjugate/network/search.hpp>

namespace conjugate::network::detail {

/// The sorted set with `member` put in or taken out.
inline Indices toggled(Indices set, std::size_t member) {
  const auto place = std::ranges::lower_bound(set, member);
  if (place != set.end() && *place == member) {
    set.erase(place);
  } else {
    set.insert(place, member);
  }
  return set;
}

/// Past about this many scores, a store forgets them. That costs time, and changes no result.
inline constexpr std::size_t most_stored_scores = std::size_t{1} << 24U;

/// The terms that any thread has computed.
class TermStore {
 public:
  using Key = std::pair<std::size_t, Indices>;  // pooling, set
  using Extended = std::shared_ptr<const std::vector<Score>>;

  template <std::invocable Compute>
  Extended extended(const Key& key, Compute compute) {
    {
      const std::scoped_lock lock{mutex_};
      if (const auto known = extended_.find(key); known != extended_.end()) {
        return known->second;
      }
    }
    auto terms = std::make_shared<const std::vector<Score>>(compute());
    const std::scoped_lock lock{mutex_};
    if (extended_.size() * terms->size() > most_stored_scores) {
      extended_.clear();
      single_.clear();
    }
    extended_.emplace(key, terms);
    return terms;
  }

  template <std::invocable Compute>
  Score single(const Key& key, Compute compute) {
    if (const std::optional<Score> known = find(key)) {
      return *known;
    }
    const Score term = compute();
    const std::scoped_lock lock{mutex_};
    single_.emplace(key, term);
    return term;
  }

 private:
  /// A term is also among the extensions of its own set, and of any with one member less.
  std::optional<Score> find(const Key& key) {
    const std::scoped_lock lock{mutex_};
    if (const auto known = single_.find(key); known != single_.end()) {
      return known->second;
    }
    if (const auto known = extended_.find(key); known != extended_.end()) {
      return known->second->back();
    }
    for (const std::size_t member : key.second) {
      const auto known = extended_.find({key.first, toggled(key.second, member)});
      if (known != extended_.end()) {
        return (*known->second)[member];
      }
    }
    return std::nullopt;
  }

  std::mutex mutex_;
  std::map<Key, Extended> extended_;
  std::map<Key, Score> single_;
};

/// A variable with one choice of parents.
struct Family {
  std::size_t child;
  Indices parents;
  Score score;
  std::vector<Score> toggles;  // the score with each variable put in or taken out, or `ruled_out`
  Indices gains;               // the toggles that gain: the best first, and then by name
  std::vector<std::pair<std::size_t, Family*>> links;  // where the toggles that were tried lead

  [[nodiscard]] bool has(std::size_t parent) const { return contains(parents, parent); }
};

/// One thread's families. They stay in place until `trim`.
template <DirichletRule Prior>
class Families {
 public:
  Families(const SearchData<Prior>& data, const Constraints& constraints, TermStore& store)
      : states_{&data.rows.states}, constraints_{&constraints}, store_{&store}, terms_{data} {}

  Family* get(std::size_t child, const Indices& parents) {
    auto known = families_.find({child, parents});
    if (known == families_.end()) {
      known = families_.emplace(std::pair{child, parents}, make(child, parents)).first;
    }
    return &known->second;
  }

  std::vector<Family*> get(const Graph& parents) {
    std::vector<Family*> all;
    all.reserve(parents.size());
    for (std::size_t child = 0; child < parents.size(); ++child) {
      all.push_back(get(child, parents[child]));
    }
    return all;
  }

  Family* toggle(Family* family, std::size_t parent) {
    for (const auto& [other, next] : family->links) {
      if (other == parent) {
        return next;
      }
    }
    return family->links.emplace_back(parent, get(family->child, toggled(family->parents, parent)))
        .second;
  }

  void trim() {
    if (families_.size() * states_->size() > most_stored_scores) {
      families_.clear();
    }
  }

 private:
  Score term(const Indices& set, std::size_t pooled) {
    return store_->single({ScoreCache<Prior>::pooling(pooled), set},
                          [&]() -> Score { return terms_.of(set, pooled); });
  }

  TermStore::Extended extended(const Indices& set, std::size_t pooled) {
    return store_->extended({ScoreCache<Prior>::pooling(pooled), set},
                            [&]() -> std::vector<Score> { return terms_.extended(set, pooled); });
  }

  Family make(std::size_t child, const Indices& parents) {
    const std::size_t count = states_->size();
    const std::size_t pooled = (*states_)[child];
    const Indices members = toggled(parents, child);
    Family family{child, parents, 0, std::vector<Score>(count, ruled_out), {}, {}};
    if (parents.size() < constraints_->most_parents()) {
      const TermStore::Extended above = extended(members, 1);
      const TermStore::Extended below = extended(parents, pooled);
      for (std::size_t y = 0; y < count; ++y) {
        if (constraints_->allows(y, child) && !family.has(y)) {
          family.toggles[y] = family_score((*above)[y], (*below)[y]);
        }
      }
    }
    family.score = family_score(term(members, 1), term(parents, pooled));
    for (const std::size_t y : parents) {
      if (!constraints_->requires_arc(y, child)) {
        family.toggles[y] =
            family_score(term(toggled(members, y), 1), term(toggled(parents, y), pooled));
      }
    }
    for (std::size_t y = 0; y < count; ++y) {
      if (family.toggles[y] > family.score) {
        family.gains.push_back(y);
      }
    }
    std::ranges::sort(family.gains, {}, [&](std::size_t y) -> std::pair<Score, std::size_t> {
      return {-family.toggles[y], y};
    });
    return family;
  }

  const Indices* states_;
  const Constraints* constraints_;
  TermStore* store_;
  ScoreCache<Prior> terms_;
  std::map<std::pair<std::size_t, Indices>, Family> families_;
};

/// A graph and its score.
struct Scored {
  Graph parents;
  Score score = 0;

  Scored() = default;
  explicit Scored(const std::vector<Family*>& families) {
    for (const Family* family : families) {
      parents.push_back(family->parents);
      score += family->score;
    }
  }
};

}  // namespace conjugate::network::detail
