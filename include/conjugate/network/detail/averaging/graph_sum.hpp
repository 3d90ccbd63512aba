/// \file
/// The sum over all directed acyclic graphs of the product of their local weights, and the share of
/// each arc in it, in O(3ᵈ) steps (Tian and He 2009).
///
/// Let Aⱼ(U) be the weight of all parent sets of j within U. Every graph has a sink, so by
/// inclusion and exclusion over a set T of sinks, the graphs on S weigh
///     H(S) = Σ (−1)^(|T| + 1) H(S − T) Π_{j in T} Aⱼ(S − T).
/// Likewise over sources, the ways to extend a graph on U to all the variables weigh
///     G(U) = Σ (−1)^(|T| + 1) G(U ∪ T) Π_{j in T} Aⱼ(U).
/// H(U) times the terms of G(U) whose T has j is the weight of the graphs in which U is the set of
/// j's non-descendants. No term is greater than its sum, so little is lost to the signs.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/tiny_probability.hpp>
#include <conjugate/network/detail/inference/factor_product.hpp>
#include <conjugate/network/detail/subsets.hpp>

namespace conjugate::network::detail {

template <class Weight = TinyProbability>
class GraphSum {
 public:
  /// For each variable, the weight of each set of parents, at its place `without_bit`. Those of a
  /// variable add up to 1.
  explicit GraphSum(std::vector<std::vector<Weight>> weights)
      : within_{std::move(weights)}, all_{bit(within_.size()) - 1} {
    for (std::vector<Weight>& own : within_) {
      add_over_subsets(own, Sum{});
    }
  }

  [[nodiscard]] Weight total() const { return graphs_.back(); }

  /// Computes H. Like the next, it returns false if `proceed()` turns false first.
  template <std::predicate Proceed>
  bool add_graphs(Proceed proceed) {
    std::vector<Alternating> sums(all_ + 1);
    sums[0].add(1, Weight{1});
    for (Set set = 0; set <= all_; ++set) {
      if (set % 1024 == 0 && !proceed()) {
        return false;
      }
      graphs_.push_back(sums[set].value());
      if (!graphs_.back().is_zero()) {
        set_products(set, graphs_.back());
        for (Set i = 1, added = next_subset(0, all_ ^ set); added != 0;
             ++i, added = next_subset(added, all_ ^ set)) {
          sums[set | added].add(i, products_[i]);
        }
      }
    }
    return true;
  }

  /// Computes G, after H.
  template <std::predicate Proceed>
  bool add_extensions(Proceed proceed) {
    std::vector<Weight> extensions(all_ + 1, Weight{1});
    shares_.assign(within_.size(), std::vector<Weight>(all_ / 2 + 1));
    std::vector<Alternating> terms;
    for (Set set = all_; set-- > 0;) {
      if (set % 1024 == 0 && !proceed()) {
        return false;
      }
      const Indices rest = set_products(set, Weight{1});
      terms.assign(products_.size(), {});
      for (Set i = 1, added = next_subset(0, all_ ^ set); added != 0;
           ++i, added = next_subset(added, all_ ^ set)) {
        terms[i].add(i, products_[i] * extensions[set | added]);
      }
      // The upper half has the terms with the last variable. It is summed, and folded onto the
      // rest.
      for (std::size_t k = rest.size(); k-- > 0;) {
        Alternating with_variable;
        for (Set i = 0; i < bit(k); ++i) {
          with_variable += terms[bit(k) + i];
          terms[i] += terms[bit(k) + i];
        }
        const Set place = without_bit(set, rest[k]);
        if (const Weight own = within_[rest[k]][place]; !own.is_zero()) {
          shares_[rest[k]][place] = graphs_[set] * with_variable.value();
          shares_[rest[k]][place] /= own;
        }
      }
      extensions[set] = terms[0].value();
    }
    return true;
  }

  /// After both: the share of the graphs in which each variable is a parent of `child`, given the
  /// child's own `weights` again.
  [[nodiscard]] std::vector<double> parent_shares(std::size_t child,
                                                  const std::vector<Weight>& weights) const {
    // Reversing the list complements each set, so this is the sum over supersets.
    std::vector<Weight> others(shares_[child].rbegin(), shares_[child].rend());
    add_over_subsets(others, Sum{});
    std::vector<double> shares(within_.size());
    for (Set place = 0; place < weights.size(); ++place) {
      const double share = (weights[place] * others[weights.size() - 1 - place]).over(total());
      for (Set left = with_bit(place, child); left != 0; left &= left - 1) {
        shares[first_member(left)] += share;
      }
    }
    return shares;
  }

 private:
  /// A sum whose terms count against it where their set has an even number of members.
  struct Alternating {
    std::array<Weight, 2> by_parity{Weight{0}, Weight{0}};

    void add(Set set, Weight term) noexcept {
      by_parity[static_cast<std::size_t>(std::popcount(set)) % 2] += term;
    }
    void operator+=(const Alternating& other) noexcept {
      by_parity[0] += other.by_parity[0];
      by_parity[1] += other.by_parity[1];
    }
    [[nodiscard]] Weight value() const noexcept {
      Weight sum = by_parity[1];
      sum -= by_parity[0];
      return sum;
    }
  };

  /// The subsets of a set in rising order, and 0 after the last.
  static Set next_subset(Set subset, Set set) noexcept { return (subset - set) & set; }

  /// `first` × Π Aⱼ(set), for each subset of the other variables. It returns those.
  Indices set_products(Set set, Weight first) {
    Indices rest = members_of(all_ ^ set);
    products_.resize(bit(rest.size()));
    products_[0] = first;
    for (std::size_t k = 0; k < rest.size(); ++k) {
      const Weight own = within_[rest[k]][without_bit(set, rest[k])];
      for (Set i = 0; i < bit(k); ++i) {
        products_[bit(k) + i] = products_[i] * own;
      }
    }
    return rest;
  }

  std::vector<std::vector<Weight>> within_;  // A
  Set all_;
  std::vector<Weight> graphs_;  // H
  /// For each variable and each set of its non-descendants, the weight of all the other variables.
  std::vector<std::vector<Weight>> shares_;
  std::vector<Weight> products_;
};

}  // namespace conjugate::network::detail
