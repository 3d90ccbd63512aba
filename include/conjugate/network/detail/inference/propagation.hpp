/// \file
/// Message passing in a junction tree (Jensen, Lauritzen and Olesen 1990). The pass to the root is
/// variable elimination. The pass back gives marginals, the most probable states, or draws.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/tiny_probability.hpp>
#include <conjugate/network/detail/inference/factor_product.hpp>
#include <conjugate/network/node.hpp>

namespace conjugate::network::detail {

/// Values in proportion, as doubles that add up to 1. Not all may be 0.
template <class T>
std::vector<double> normalized(const std::vector<T>& values) {
  T total{0};
  for (const T value : values) {
    total += value;
  }
  return collect(values, [total](T value) -> double {
    if constexpr (std::same_as<T, double>) {
      return value / total;
    } else {
      return value.over(total);
    }
  });
}

/// For `trace_back`: the first of the greatest weights.
inline constexpr auto most_probable_state = [](std::size_t /*variable*/,
                                               const auto& weights) -> std::size_t {
  return index_of_greatest(weights);
};

/// `T` is `double`, or `TinyProbability` where that might underflow.
template <class T>
class Propagation {
 public:
  /// `starts` has the first cell of each of the tree's slices, which the observed states decide.
  Propagation(const CliqueTree<>& tree, const std::vector<Node>& nodes, const Indices& starts)
      : tree_{&tree},
        product_{tree.states},
        messages_(tree.cliques.size()),
        least_(messages_.size(), 1),
        scales_(messages_.size(), 1) {
    tables_.reserve(tree.tables.size());
    for (const auto& slice : tree.tables) {
      const double* const cells = &nodes[slice.owner].probabilities[starts[tables_.size()]];
      tables_.push_back({slice.scope, collect(slice.offsets, [cells](std::uint32_t offset) -> T {
                           return T{cells[offset]};
                         })});
    }
  }

  /// The pass to the root. It gives up, and returns false, if a product might underflow.
  template <class Add>
  bool collect_messages(Add add) {
    for (std::size_t k = 0; k < messages_.size(); ++k) {
      if (might_underflow(k)) {
        return false;
      }
      messages_[k] = zeros(tree_->separator(k));
      product_.run(tree_->cliques[k].scope, factors_of(k), {&messages_[k]}, add);
      rescale(k);
    }
    return true;
  }

  /// P(kept variables, observed states), for each configuration of the former. After a `Maximum`,
  /// it is the probability of the most probable configuration of all.
  [[nodiscard]] std::vector<TinyProbability> joint() const {
    return collect(messages_.back().values, [&](T value) -> TinyProbability {
      return TinyProbability{value} * TinyProbability{1, exponent_};
    });
  }

  /// Calls `take(variable, probabilities)` with each marginal. Here and below, no variable is kept,
  /// and the observed states are possible.
  template <class Take>
  void for_each_marginal(Take take) && {
    for (std::size_t k = tree_->root(); k-- > 0;) {
      Factor<T> marginal = zeros({k});
      distribute(k, {&marginal});
      take(tree_->variables[k], normalized(marginal.values));
    }
  }

  /// Calls `take(table, probabilities)` with the joint distribution of each slice's variables.
  template <class Take>
  void for_each_table(Take take) && {
    for (std::size_t k = tree_->root(); k-- > 0;) {
      const Indices& own = tree_->cliques[k].tables;
      std::vector<Factor<T>> sums =
          collect(own, [&](std::size_t i) -> Factor<T> { return zeros(tables_[i].scope); });
      distribute(k, addresses(sums));
      for (std::size_t i = 0; i < own.size(); ++i) {
        take(own[i], normalized(sums[i].values));
      }
    }
  }

  /// A state for each of the tree's variables, from the last to go. `choose(variable, weights)`
  /// picks it, given those after it.
  template <class Choose>
  [[nodiscard]] Indices trace_back(Choose choose) {
    Indices states(tree_->root());
    for (std::size_t k = states.size(); k-- > 0;) {
      std::vector<T> weights(tree_->states[k], T{1});
      for (const Factor<T>* factor : factors_of(k)) {  // k is the first of each scope
        const std::size_t cell = cell_of(factor->scope, tree_->states, states);
        for (std::size_t state = 0; state < weights.size(); ++state) {
          weights[state] *= factor->values[cell + state * (factor->values.size() / weights.size())];
        }
      }
      states[k] = choose(k, normalized(weights));
    }
    return states;
  }

 private:
  [[nodiscard]] Factor<T> zeros(Indices scope) const {
    const auto cells = static_cast<std::size_t>(tree_->cells(scope));
    return {std::move(scope), std::vector<T>(cells)};
  }

  static std::vector<Factor<T>*> addresses(std::vector<Factor<T>>& factors) {
    std::vector<Factor<T>*> all(factors.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i] = &factors[i];
    }
    return all;
  }

  std::vector<Factor<T>*> factors_of(std::size_t k) {
    const auto& clique = tree_->cliques[k];
    std::vector<Factor<T>*> factors;
    factors.reserve(clique.tables.size() + clique.children.size() + 1);
    for (const std::size_t table : clique.tables) {
      factors.push_back(&tables_[table]);
    }
    for (const std::size_t child : clique.children) {
      factors.push_back(&messages_[child]);
    }
    return factors;
  }

  /// The least value above 0, and the greatest.
  static std::pair<double, double> range_of(const std::vector<double>& values) noexcept {
    std::pair<double, double> range{1, 0};
    for (const double value : values) {
      range = {std::min(range.first, value > 0 ? value : 1), std::max(range.second, value)};
    }
    return range;
  }

  [[nodiscard]] bool might_underflow([[maybe_unused]] std::size_t k) const {
    double bound = 1;
    if constexpr (std::same_as<T, double>) {
      for (const std::size_t table : tree_->cliques[k].tables) {
        bound *= range_of(tables_[table].values).first;
      }
      for (const std::size_t child : tree_->cliques[k].children) {
        bound *= least_[child];
      }
    }
    return bound < 1e-280;
  }

  /// Brings the greatest value of a message to about 1, by a power of 2.
  void rescale([[maybe_unused]] std::size_t k) {
    if constexpr (std::same_as<T, double>) {
      const auto [least, greatest] = range_of(messages_[k].values);
      if (greatest > 1 || (greatest > 0 && greatest < 0.25)) {
        const int exponent = std::ilogb(greatest) + 1;
        const double scale = scales_[k] = std::ldexp(1.0, -exponent);
        exponent_ += exponent;
        for (double& value : messages_[k].values) {
          value *= scale;
        }
      }
      least_[k] = std::min(least * scales_[k], 1.0);
    }
  }

  /// A clique's posterior is the product of its factors, times P(separator | observed states) over
  /// the message that it sent. That ratio has replaced the message. This adds the posterior to the
  /// `sums`, and gives the children their ratios.
  void distribute(std::size_t k, const std::vector<Factor<T>*>& sums) {
    const auto& clique = tree_->cliques[k];
    if (messages_[k].scope.empty()) {
      replace_by_ratio(k, {{}, {T{1}}});
    }
    std::vector<Factor<T>> posteriors =
        collect(clique.children,
                [&](std::size_t child) -> Factor<T> { return zeros(messages_[child].scope); });
    std::vector<Factor<T>*> factors = factors_of(k);
    factors.push_back(&messages_[k]);
    // A sum that lies within a separator is had more cheaply from that.
    std::vector<Factor<T>*> direct = addresses(posteriors);
    std::vector<std::pair<Factor<T>*, Factor<T>*>> later;
    for (Factor<T>* sum : sums) {
      if (Factor<T>* source = smallest_cover(posteriors, sum->scope)) {
        later.emplace_back(source, sum);
      } else {
        direct.push_back(sum);
      }
    }
    product_.run(clique.scope, factors, direct, Sum{});
    for (const auto& [source, sum] : later) {
      product_.run(source->scope, {source}, {sum}, Sum{});
    }
    messages_[k] = {};
    for (std::size_t i = 0; i < posteriors.size(); ++i) {
      replace_by_ratio(clique.children[i], std::move(posteriors[i]));
    }
  }

  static Factor<T>* smallest_cover(std::vector<Factor<T>>& factors, const Indices& scope) {
    Factor<T>* best = nullptr;
    for (Factor<T>& factor : factors) {
      if ((best == nullptr || factor.values.size() < best->values.size()) &&
          std::includes(factor.scope.begin(), factor.scope.end(), scope.begin(), scope.end())) {
        best = &factor;
      }
    }
    return best;
  }

  /// Where the message is 0, so is the posterior.
  void replace_by_ratio(std::size_t k, Factor<T> posterior) {
    const T scale{scales_[k]};
    std::vector<T>& sent = messages_[k].values;
    for (std::size_t i = 0; i < sent.size(); ++i) {
      posterior.values[i] /= T{0} < sent[i] ? sent[i] : T{1};
      sent[i] = posterior.values[i] * scale;
    }
  }

  const CliqueTree<>* tree_;
  FactorProduct<T> product_;
  std::vector<Factor<T>> tables_;
  std::vector<Factor<T>> messages_;  // one from each clique
  std::vector<double> least_;        // each message's least value above 0
  std::vector<double> scales_;       // by which each has been multiplied
  std::int64_t exponent_ = 0;        // −log₂ of their product
};

/// The messages to the root are kept for a pass back, which at most doubles them.
inline constexpr std::size_t messages_in_a_pass = 2;

/// What a propagation runs on.
struct PropagationInput {
  std::string_view context;
  const CliqueTree<>* tree;
  const std::vector<Node>* nodes;
  const Indices* starts;
  MemoryLimit limit;
};

/// Calls `use(propagation)` after the pass to the root.
template <class Input = PropagationInput, class Add, class Use>
void propagate(const Input& input, Add add, Use use) {
  const auto attempt = [&]<class T>(std::type_identity<T> /*number*/) -> bool {
    require_memory(input.context, input.tree->bytes(messages_in_a_pass * sizeof(T)), input.limit);
    Propagation<T> propagation{*input.tree, *input.nodes, *input.starts};
    const bool is_done = propagation.collect_messages(add);
    if (is_done) {
      use(propagation);
    }
    return is_done;
  };
  if (!attempt(std::type_identity<double>{})) {
    attempt(std::type_identity<TinyProbability>{});
  }
}

}  // namespace conjugate::network::detail
