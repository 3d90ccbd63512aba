/// \file
/// The local scores that a search has computed, each with those of the parent sets one arc away.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include <conjugate/network/detail/scores/set_scores.hpp>
#include <conjugate/network/detail/search/search_options.hpp>
#include <conjugate/network/detail/split_mix.hpp>

namespace conjugate::network::detail {

/// A cache is cleared past about this many scores. That costs time, and changes no result.
inline constexpr std::size_t max_stored_scores = std::size_t{1} << 24U;

/// The terms T(S) that any thread has computed, singly or with all the extensions T(S ∪ {y}).
template <SetScores Scores>
class SharedTerms {
 public:
  struct Key {
    std::size_t aggregation;
    Indices set;

    bool operator==(const Key&) const = default;
  };

  template <std::invocable Compute>
  std::vector<Score> extended(const Key& key, Compute compute) {
    {
      const std::scoped_lock lock{mutex_};
      if (const auto known = extended_.find(key); known != extended_.end()) {
        return known->second;
      }
    }
    std::vector<Score> terms = compute();
    const std::scoped_lock lock{mutex_};
    if (extended_.size() * terms.size() > max_stored_scores) {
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
  struct Hash {
    std::size_t operator()(const Key& key) const noexcept {
      std::uint64_t hash = key.aggregation;
      for (const std::size_t member : key.set) {
        hash = SplitMix64{hash}() + member;
      }
      return static_cast<std::size_t>(hash);
    }
  };

  /// A term is also among the extensions of its own set, and of any with one member less.
  std::optional<Score> find(const Key& key) {
    const std::scoped_lock lock{mutex_};
    if (const auto known = single_.find(key); known != single_.end()) {
      return known->second;
    }
    if (const auto known = extended_.find(key); known != extended_.end()) {
      return known->second.back();
    }
    for (const std::size_t member : key.set) {
      const auto known = extended_.find({key.aggregation, toggled(key.set, member)});
      if (known != extended_.end()) {
        return known->second[member];
      }
    }
    return std::nullopt;
  }

  std::mutex mutex_;
  std::unordered_map<Key, std::vector<Score>, Hash> extended_;
  std::unordered_map<Key, Score, Hash> single_;
};

/// A variable with one choice of parents.
template <SetScores Scores>
struct Family {
  std::size_t child;
  Indices parents;
  Score score;
  std::vector<Score> toggles;  // the score with each parent added or removed, or `ruled_out`
  Indices gains;               // the toggles that raise the score: best first, then by name
  std::vector<std::pair<std::size_t, Family*>> links;  // the result of each toggle tried

  [[nodiscard]] bool has(std::size_t parent) const { return contains(parents, parent); }
};

/// One thread's cache of families. Pointers to them stay valid until `trim`.
template <SetScores Scores>
class FamilyCache {
 public:
  using Family = detail::Family<Scores>;

  FamilyCache(Scores scores, const Constraints<>& constraints, SharedTerms<Scores>& store)
      : constraints_{&constraints}, store_{&store}, terms_{std::move(scores)} {}

  [[nodiscard]] double scale() const noexcept { return terms_.scale(); }

  /// Every family that is in the cache, by child.
  [[nodiscard]] const std::map<std::pair<std::size_t, Indices>, Family>& known() const noexcept {
    return families_;
  }

  /// The local score alone, which costs far less than its family.
  Score score(std::size_t child, const Indices& parents) {
    return local_score_from(term(toggled(parents, child), 1),
                            term(parents, terms_.aggregation(child)));
  }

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
    if (families_.size() * terms_.variables().size() > max_stored_scores) {
      families_.clear();
    }
  }

 private:
  Score term(const Indices& set, std::size_t aggregation) {
    return store_->single({aggregation, set},
                          [&]() -> Score { return terms_.of(set, aggregation); });
  }

  std::vector<Score> extended(const Indices& set, std::size_t aggregation) {
    return store_->extended({aggregation, set}, [&]() -> std::vector<Score> {
      return terms_.extended(set, aggregation);
    });
  }

  Family make(std::size_t child, const Indices& parents) {
    const std::size_t count = terms_.variables().size();
    Family family{child, parents, 0, std::vector<Score>(count, ruled_out), {}, {}};
    if (parents.size() < constraints_->max_parents()) {
      const std::vector<Score> above = extended(toggled(parents, child), 1);
      const std::vector<Score> below = extended(parents, terms_.aggregation(child));
      for (std::size_t y = 0; y < count; ++y) {
        if (constraints_->allows(y, child) && !family.has(y)) {
          family.toggles[y] = local_score_from(above[y], below[y]);
        }
      }
    }
    family.score = score(child, parents);
    for (const std::size_t y : parents) {
      if (!constraints_->requires_arc(y, child)) {
        family.toggles[y] = score(child, toggled(parents, y));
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

  const Constraints<>* constraints_;
  SharedTerms<Scores>* store_;
  Scores terms_;
  std::map<std::pair<std::size_t, Indices>, Family> families_;
};

struct ScoredGraph {
  Graph parents;
  Score score = 0;
};

template <SetScores Scores>
ScoredGraph scored_graph(const std::vector<Family<Scores>*>& families) {
  ScoredGraph graph;
  for (const Family<Scores>* family : families) {
    graph.parents.push_back(family->parents);
    graph.score += family->score;
  }
  return graph;
}

}  // namespace conjugate::network::detail
