/// \file
/// Exact inference by variable elimination (Zhang and Poole 1994), in buckets (Dechter 1999).
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <set>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/tiny_probability.hpp>
#include <conjugate/network/detail/elimination_order.hpp>
#include <conjugate/network/detail/layout.hpp>
#include <conjugate/network/node.hpp>

namespace conjugate::network::detail {

/// In a list of findings, which has the observed state of each variable.
inline constexpr std::size_t unobserved = std::numeric_limits<std::size_t>::max();

/// A function of the variables in its scope, of which the last varies fastest.
struct Factor {
  Indices scope;
  std::vector<TinyProbability> values;
};

/// Enumerates the configurations of some variables, and tracks the matching cell of each scope.
template <class = void>
class Odometer {
 public:
  Odometer(const Layout<>& layout, const Indices& variables, const Graph& scopes)
      : places_(scopes.size()), wheels_(variables.size()) {
    for (std::size_t i = 0; i < variables.size(); ++i) {
      wheels_[i].size = layout.states[variables[i]].size();
    }
    for (std::size_t table = 0; table < scopes.size(); ++table) {
      std::size_t stride = 1;
      for (std::size_t i = scopes[table].size(); i-- > 0;) {
        if (const std::size_t k = index_of(variables, scopes[table][i]); k < variables.size()) {
          wheels_[k].strides.emplace_back(table, stride);
        }
        stride *= layout.states[scopes[table][i]].size();
      }
    }
  }

  [[nodiscard]] std::size_t place(std::size_t table) const { return places_[table]; }

  void advance() {
    for (std::size_t i = wheels_.size(); i-- > 0;) {
      Wheel& wheel = wheels_[i];
      const bool wraps = ++wheel.state == wheel.size;
      for (const auto& [table, stride] : wheel.strides) {
        places_[table] += stride - (wraps ? stride * wheel.size : 0);
      }
      if (!wraps) {
        return;
      }
      wheel.state = 0;
    }
  }

 private:
  struct Wheel {
    std::size_t size = 0;
    std::size_t state = 0;
    std::vector<std::pair<std::size_t, std::size_t>> strides;  // (table, its stride)
  };

  Indices places_;
  std::vector<Wheel> wheels_;
};

/// The product of the factors, summed over `summed`, as a function of `scope`.
template <class = void>
Factor sum_product(const Layout<>& layout, const std::vector<Factor>& factors, Indices scope,
                   const Indices& summed) {
  const Graph scopes = collect(factors, [](const Factor& own) -> Indices { return own.scope; });
  Indices all = scope;
  all.insert(all.end(), summed.begin(), summed.end());
  Odometer<> odometer{layout, all, scopes};
  const auto terms = static_cast<std::size_t>(layout.configurations(summed));
  std::vector<TinyProbability> values(static_cast<std::size_t>(layout.configurations(scope)));
  for (TinyProbability& sum : values) {
    for (std::size_t term = 0; term < terms; ++term, odometer.advance()) {
      TinyProbability product{1};
      for (std::size_t i = 0; i < factors.size(); ++i) {
        product *= factors[i].values[odometer.place(i)];
      }
      sum += product;
    }
  }
  return {std::move(scope), std::move(values)};
}

/// The part of a variable's table that agrees with the findings, as a function of `scope`.
template <class = void>
Factor reduced_factor(const Layout<>& layout, const Node& node, const Indices& family,
                      const Indices& findings, const Indices& scope) {
  std::size_t first = 0;
  for (const std::size_t i : family) {
    first = first * layout.states[i].size() + (findings[i] == unobserved ? 0 : findings[i]);
  }
  Odometer<> odometer{layout, scope, {family}};
  std::vector<TinyProbability> values(static_cast<std::size_t>(layout.configurations(scope)));
  for (TinyProbability& value : values) {
    value = TinyProbability{node.probabilities[first + odometer.place(0)]};
    odometer.advance();
  }
  return {scope, std::move(values)};
}

/// Sums the variables in `order` out of the product of the factors. A factor waits in the bucket of
/// the first of its variables to be eliminated.
template <class = void>
Factor eliminate(const Layout<>& layout, std::vector<Factor> factors, const Indices& order,
                 const Indices& kept) {
  Indices turn(layout.size(), order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    turn[order[i]] = i;
  }
  std::vector<std::vector<Factor>> buckets(order.size() + 1);
  const auto put_in_bucket = [&](Factor&& factor) -> void {
    std::size_t first = order.size();
    for (const std::size_t variable : factor.scope) {
      first = std::min(first, turn[variable]);
    }
    buckets[first].push_back(std::move(factor));
  };
  for (Factor& factor : factors) {
    put_in_bucket(std::move(factor));
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::vector<Factor> bucket = std::move(buckets[i]);
    std::set<std::size_t> scope;
    for (const Factor& factor : bucket) {
      scope.insert(factor.scope.begin(), factor.scope.end());
    }
    scope.erase(order[i]);
    put_in_bucket(sum_product(layout, bucket, {scope.begin(), scope.end()}, {order[i]}));
  }
  return sum_product(layout, buckets.back(), kept, {});
}

/// P(kept variables, findings) for each configuration of the former, the last varying fastest. A
/// query that is too large is refused before any factor is allocated.
template <class = void>
std::vector<TinyProbability> joint_probabilities(const Layout<>& layout,
                                                 const std::vector<Node>& nodes,
                                                 const Indices& kept, Indices findings) {
  findings.resize(layout.size(), unobserved);
  Indices queried = kept;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    if (findings[i] != unobserved) {
      queried.push_back(i);
    }
  }
  const auto is_fixed = [&](std::size_t i) -> bool {
    return layout.states[i].size() == 1 || findings[i] != unobserved;
  };
  // Variables outside the ancestral set are barren: their tables sum to 1.
  const std::vector<bool> is_ancestral = ancestral_set(layout.parents, queried);
  Indices relevant;
  Indices hidden;
  Graph scopes;
  for (const std::size_t i : topological_order(layout.parents)) {
    if (is_ancestral[i]) {
      relevant.push_back(i);
      std::erase_if(scopes.emplace_back(layout.family(i)), is_fixed);
      if (!is_fixed(i) && !contains(kept, i)) {
        hidden.push_back(i);
      }
    }
  }
  const EliminationPlan plan = plan_elimination(layout, scopes, hidden);
  require_at_most("Network", "the number of cells in one step of the query",
                  std::max(plan.largest, layout.configurations(kept)), max_cells);
  require_at_most("Network", "the number of cells in all steps of the query", plan.products,
                  max_query_products);
  std::vector<Factor> factors;
  for (const std::size_t i : relevant) {
    factors.push_back(
        reduced_factor(layout, nodes[i], layout.family(i), findings, scopes[factors.size()]));
  }
  return eliminate(layout, std::move(factors), plan.order, kept).values;
}

}  // namespace conjugate::network::detail
