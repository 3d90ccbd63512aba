/// \file
/// The exact queries of a network, given evidence.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/answers.hpp>
#include <conjugate/network/detail/inference/propagation.hpp>

namespace conjugate::network::detail {

template <class = void>
class Inference {
 public:
  /// An `order` of all the variables, if there is one, spares the search for it.
  Inference(const Layout<>& layout, const std::vector<Node>& nodes, const Evidence& evidence,
            MemoryLimit limit, const Indices* order = nullptr)
      : layout_{&layout},
        nodes_{&nodes},
        limit_{limit},
        order_{order},
        states_(layout.size()),
        is_observed_(layout.size()) {
    for (const auto& [variable, state] : evidence) {
      const std::size_t i = layout.variables.variable(context, variable);
      states_[i] = layout.states[i].state(context, variable, state);
      is_observed_[i] = true;
    }
  }

  /// P(variables, evidence) for each configuration of the former, the last varying fastest.
  [[nodiscard]] std::vector<TinyProbability> joint(const Indices& variables) const {
    require_memory(context, 64 * layout_->configurations(variables), limit_);
    Indices kept = variables;
    std::erase_if(kept, [&](std::size_t i) -> bool { return is_observed_[i]; });
    std::vector<TinyProbability> masses;
    run(relevant_tree(kept), Sum{}, [&](const auto& passed) -> void { masses = passed.joint(); });

    // An observed variable has all its mass at its own state.
    auto stride = static_cast<std::size_t>(layout_->configurations(variables));
    std::vector<TinyProbability> all(stride);
    Indices cells{0};
    std::size_t first = 0;
    for (const std::size_t i : variables) {
      stride /= layout_->states[i].size();
      first += states_[i] * stride;
      append_axis(cells, is_observed_[i] ? 1 : layout_->states[i].size(), stride);
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      all[first + cells[i]] = masses[i];
    }
    return all;
  }

  [[nodiscard]] double probability() const { return joint({}).front().over(TinyProbability{1}); }

  [[nodiscard]] double log_probability() const { return joint({}).front().log(); }

  [[nodiscard]] StateProbabilities query(std::string_view variable) const {
    const std::size_t i = layout_->variables.variable(context, variable);
    return {variable, layout_->states[i].list(), conditional({i})};
  }

  [[nodiscard]] JointProbabilities query_all(const Names<>& variables) const {
    const Indices numbers = layout_->variables.variables(context, variables.list());
    return {variables.list(),
            collect(numbers,
                    [&](std::size_t i) -> std::vector<std::string> {
                      return layout_->states[i].list();
                    }),
            conditional(numbers)};
  }

  [[nodiscard]] Marginals marginals() const {
    std::vector<std::vector<double>> rows(layout_->size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].resize(layout_->states[i].size());
      rows[i][states_[i]] = 1;
    }
    run(whole_tree(), Sum{}, [&](auto& passed) -> void {
      require_possible(passed.joint());
      std::move(passed).for_each_marginal([&](std::size_t i, std::vector<double> marginal) -> void {
        rows[i] = std::move(marginal);
      });
    });
    std::vector<StateProbabilities> all;
    all.reserve(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      all.emplace_back(layout_->variables[i], layout_->states[i].list(), rows[i]);
    }
    return Marginals{std::move(all)};
  }

  /// Max-propagation (Dawid 1992).
  [[nodiscard]] Explanation most_probable() const {
    const CliqueTree<> tree = whole_tree();
    Explanation best;
    TinyProbability greatest;
    run(tree, Maximum{}, [&](auto& passed) -> void {
      require_possible(passed.joint());
      greatest = passed.joint().front();
      const Indices states = passed.trace_back(most_probable_state);
      for (std::size_t k = 0; k < states.size(); ++k) {
        const std::size_t i = tree.variables[k];
        best.states.emplace(layout_->variables[i], layout_->states[i][states[k]]);
      }
    });
    TinyProbability total;
    run(tree, Sum{}, [&](const auto& passed) -> void { total = passed.joint().front(); });
    best.probability = greatest.over(total);
    greatest /= total;
    best.log_probability = greatest.log();
    return best;
  }

  /// The tree of all the variables.
  [[nodiscard]] CliqueTree<> whole_tree() const {
    return tree_of(std::vector<bool>(layout_->size(), true), {});
  }

 private:
  static constexpr std::string_view context = "Network";

  static void require_possible(const std::vector<TinyProbability>& masses) {
    refuse_if(std::ranges::all_of(masses, &TinyProbability::is_zero), context,
              "the evidence is impossible: its probability is 0");
  }

  [[nodiscard]] std::vector<double> conditional(const Indices& variables) const {
    const std::vector<TinyProbability> masses = joint(variables);
    require_possible(masses);
    return normalized(masses);
  }

  /// Variables outside the ancestral set are barren: their tables sum to 1.
  [[nodiscard]] CliqueTree<> relevant_tree(const Indices& kept) const {
    Indices queried = kept;
    for (std::size_t i = 0; i < layout_->size(); ++i) {
      if (is_observed_[i]) {
        queried.push_back(i);
      }
    }
    return tree_of(ancestral_set(layout_->parents, queried), kept);
  }

  [[nodiscard]] CliqueTree<> tree_of(const std::vector<bool>& is_relevant,
                                     const Indices& kept) const {
    Indices owners = topological_order(layout_->parents);
    std::erase_if(owners, [&](std::size_t i) -> bool { return !is_relevant[i]; });
    const bool has_order = order_ != nullptr && kept.empty();
    Indices hidden = has_order ? *order_ : owners;
    std::erase_if(hidden, [&](std::size_t i) -> bool {
      return !is_relevant[i] || is_observed_[i] || contains(kept, i);
    });
    return {*layout_, owners,
            has_order ? hidden : elimination_order(context, *layout_, owners, hidden, kept), kept};
  }

  template <class Add, class Use>
  void run(const CliqueTree<>& tree, Add add, Use use) const {
    const Indices starts = collect(tree.tables, [&](const auto& slice) -> std::size_t {
      return layout_->cell_at(slice.owner, states_);
    });
    propagate({context, &tree, nodes_, &starts, limit_}, add, use);
  }

  const Layout<>* layout_;
  const std::vector<Node>* nodes_;
  MemoryLimit limit_;
  const Indices* order_;
  Indices states_;  // 0 where a variable is not observed
  std::vector<bool> is_observed_;
};

}  // namespace conjugate::network::detail
