/// \file
/// Exact inference by variable elimination (Zhang and Poole 1994), in buckets (Dechter 1999).
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/tiny_probability.hpp>
#include <conjugate/network/detail/elimination_order.hpp>
#include <conjugate/network/detail/layout.hpp>

namespace conjugate::network::detail {

/// The state of each observed variable.
using Findings = std::map<std::size_t, std::size_t>;

/// A function of the variables in its scope, of which the last varies fastest.
struct Factor {
  Indices scope;
  std::vector<TinyProbability> values;
};

/// Runs through the configurations of some variables, and keeps its place in several tables.
class Odometer {
 public:
  Odometer(const Layout& layout, const Indices& variables, const Graph& scopes)
      : places_(scopes.size()), wheels_(variables.size()) {
    for (std::size_t i = 0; i < variables.size(); ++i) {
      wheels_[i].size = layout.states[variables[i]].size();
    }
    for (std::size_t table = 0; table < scopes.size(); ++table) {
      std::size_t stride = 1;
      for (std::size_t i = scopes[table].size(); i-- > 0;) {
        const auto wheel = std::ranges::find(variables, scopes[table][i]);
        if (wheel != variables.end()) {
          wheels_[static_cast<std::size_t>(wheel - variables.begin())].strides.emplace_back(table,
                                                                                            stride);
        }
        stride *= layout.states[scopes[table][i]].size();
      }
    }
  }

  [[nodiscard]] std::size_t place(std::size_t table) const { return places_[table]; }

  void advance() {
    for (Wheel& wheel : wheels_ | std::views::reverse) {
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
inline Factor sum_product(const Layout& layout, const std::vector<Factor>& factors, Indices scope,
                          const Indices& summed) {
  Graph scopes;
  for (const Factor& factor : factors) {
    scopes.push_back(factor.scope);
  }
  Indices all = scope;
  all.insert(all.end(), summed.begin(), summed.end());
  Odometer odometer{layout, all, scopes};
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

/// One question to a network: P(kept variables, findings), for each configuration of the former.
class Elimination {
 public:
  /// It throws if the answer would take too much, before any factor exists.
  Elimination(std::string_view context, const Layout& layout, Indices kept, Findings findings)
      : layout_{&layout}, kept_{std::move(kept)}, findings_{std::move(findings)} {
    // The tables of all but the ancestors of these would sum to 1.
    Indices asked = kept_;
    for (const auto& [variable, state] : findings_) {
      asked.push_back(variable);
    }
    const std::vector<bool> matters = ancestral_set(layout.parents, asked);
    Indices hidden;
    for (const std::size_t i : topological_order(layout.parents)) {
      if (matters[i]) {
        tables_.push_back(i);
        scopes_.push_back(layout.family(i));
        std::erase_if(scopes_.back(), [this](std::size_t j) -> bool { return is_fixed(j); });
        if (!is_fixed(i) && !contains(kept_, i)) {
          hidden.push_back(i);
        }
      }
    }
    plan_ = plan_elimination(layout, scopes_, hidden);
    require_at_most(context, "the number of cells in one step of the query",
                    std::max(plan_.largest, layout.configurations(kept_)), most_cells);
    require_at_most(context, "the number of cells in all steps of the query", plan_.products,
                    most_query_products);
  }

  /// `table_of(i)` gives the conditional probabilities of variable i.
  template <std::invocable<std::size_t> TableOf>
  [[nodiscard]] std::vector<TinyProbability> run(TableOf table_of) const {
    const Indices& order = plan_.order;
    Indices turn(layout_->size(), order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      turn[order[i]] = i;
    }
    std::vector<std::vector<Factor>> buckets(order.size() + 1);
    const auto file = [&](Factor factor) -> void {
      std::size_t first = order.size();
      for (const std::size_t variable : factor.scope) {
        first = std::min(first, turn[variable]);
      }
      buckets[first].push_back(std::move(factor));
    };
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      file(restricted(tables_[i], table_of(tables_[i]), scopes_[i]));
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::vector<Factor> bucket = std::move(buckets[i]);
      std::set<std::size_t> scope;
      for (const Factor& factor : bucket) {
        scope.insert(factor.scope.begin(), factor.scope.end());
      }
      scope.erase(order[i]);
      file(sum_product(*layout_, bucket, {scope.begin(), scope.end()}, {order[i]}));
    }
    return sum_product(*layout_, buckets.back(), kept_, {}).values;
  }

 private:
  [[nodiscard]] bool is_fixed(std::size_t variable) const {
    return layout_->states[variable].size() == 1 || findings_.contains(variable);
  }

  /// The part of a variable's table that agrees with the findings.
  [[nodiscard]] Factor restricted(std::size_t variable, std::span<const double> table,
                                  const Indices& scope) const {
    const Indices family = layout_->family(variable);
    std::size_t first = 0;
    for (const std::size_t member : family) {
      const auto finding = findings_.find(member);
      first = first * layout_->states[member].size() +
              (finding == findings_.end() ? 0 : finding->second);
    }
    Odometer odometer{*layout_, scope, {family}};
    Factor factor{scope, {}};
    factor.values.resize(static_cast<std::size_t>(layout_->configurations(scope)));
    for (TinyProbability& value : factor.values) {
      value = TinyProbability{table[first + odometer.place(0)]};
      odometer.advance();
    }
    return factor;
  }

  const Layout* layout_;
  Indices kept_;
  Findings findings_;
  Indices tables_;
  Graph scopes_;
  EliminationPlan plan_;
};

}  // namespace conjugate::network::detail
