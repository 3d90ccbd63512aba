/// \file
/// What the queries of a discrete network return.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/network/dag.hpp>
#include <conjugate/network/evidence.hpp>

namespace conjugate::network {

namespace detail {

template <class List>
void require_probabilities(std::string_view context, const List& probabilities, double wanted) {
  if (static_cast<double>(probabilities.size()) != wanted) {
    refuse<ErrorKind::size>(context, "there are ", probabilities.size(),
                            " probabilities, but there must be ", to_text(wanted));
  }
  for (const double probability : probabilities) {
    require_probability<double>(context, "a probability", probability);
  }
}

}  // namespace detail

/// The distribution of one variable: a range of (state, probability) pairs, in the order of its
/// states.
template <class Entry = std::pair<std::string, double>>
class BasicStateProbabilities {
 public:
  static constexpr std::string_view name = "StateProbabilities";
  using value_type = Entry;
  using const_iterator = std::vector<value_type>::const_iterator;

  BasicStateProbabilities(std::string_view variable, const std::vector<std::string>& states,
                          const std::vector<double>& probabilities)
      : variable_{variable}, states_{name, "state", states} {
    detail::require_probabilities(name, probabilities, static_cast<double>(states.size()));
    for (std::size_t i = 0; i < states.size(); ++i) {
      entries_.emplace_back(states[i], probabilities[i]);
    }
  }

  [[nodiscard]] std::string variable() const { return variable_; }

  [[nodiscard]] double at(std::string_view state) const {
    return entries_[states_.state("query", variable_, state)].second;
  }

  /// The first of the most probable states.
  [[nodiscard]] std::string mode() const {
    return entries_.empty() ? "" : std::ranges::max_element(entries_, {}, probability_of)->first;
  }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] const_iterator begin() const noexcept { return entries_.begin(); }
  [[nodiscard]] const_iterator end() const noexcept { return entries_.end(); }

  [[nodiscard]] Fields<Field<"variable", std::string>, Field<"states", std::vector<std::string>>,
                       ComputedField<"probabilities", std::vector<double>>>
  fields() const {
    return {variable_, states_.list(), detail::collect(entries_, probability_of)};
  }

  /// Prints as `Cancer(no = 0.9, yes = 0.1)`.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const BasicStateProbabilities& distribution) {
    const char* separator = "(";
    stream << distribution.variable_;
    for (const auto& [state, probability] : distribution) {
      stream << std::exchange(separator, ", ") << state << " = " << probability;
    }
    return stream << ')';
  }

 private:
  static double probability_of(const value_type& entry) noexcept { return entry.second; }

  std::string variable_;
  detail::Names<> states_;
  std::vector<value_type> entries_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using StateProbabilities = BasicStateProbabilities<>;

/// The distribution of each variable: a range of (variable, distribution) pairs, in the network's
/// order.
template <class Distribution = StateProbabilities>
class BasicMarginals {
 public:
  static constexpr std::string_view name = "Marginals";
  using value_type = std::pair<std::string, Distribution>;
  using const_iterator = std::vector<value_type>::const_iterator;

  explicit BasicMarginals(std::vector<Distribution> distributions)
      : variables_{name, "variable",
                   detail::collect(distributions, [](const auto& each) -> std::string {
                     return each.variable();
                   })} {
    for (Distribution& distribution : distributions) {
      entries_.emplace_back(variables_[entries_.size()], std::move(distribution));
    }
  }

  [[nodiscard]] const Distribution& at(std::string_view variable) const& {
    return entries_[variables_.variable(name, variable)].second;
  }
  [[nodiscard]] Distribution at(std::string_view variable) const&& { return at(variable); }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] const_iterator begin() const noexcept { return entries_.begin(); }
  [[nodiscard]] const_iterator end() const noexcept { return entries_.end(); }

  [[nodiscard]] Fields<ComputedField<"distributions", std::vector<Distribution>>> fields() const {
    return {detail::collect(entries_,
                            [](const value_type& entry) -> Distribution { return entry.second; })};
  }

 private:
  detail::Names<> variables_;
  std::vector<value_type> entries_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Marginals = BasicMarginals<>;

/// The joint distribution of a few variables.
template <class = void>
class BasicJointProbabilities {
 public:
  static constexpr std::string_view name = "JointProbabilities";

  BasicJointProbabilities(const std::vector<std::string>& variables,
                          const std::vector<std::vector<std::string>>& states,
                          std::vector<double> probabilities)
      : variables_{name, "variable", variables}, probabilities_{std::move(probabilities)} {
    detail::check_size("the number of lists of states", std::ssize(states), std::ssize(variables))
        .require(name);
    double cells = 1;
    for (const std::vector<std::string>& own : states) {
      cells *= static_cast<double>(states_.emplace_back(name, "state", own).size());
    }
    detail::require_probabilities(name, probabilities_, cells);
  }

  [[nodiscard]] std::vector<std::string> variables() const { return variables_.list(); }
  [[nodiscard]] std::vector<std::string> states(std::string_view variable) const {
    return states_[variables_.variable(name, variable)].list();
  }

  /// One for each configuration, the last variable varying fastest.
  [[nodiscard]] const std::vector<double>& probabilities() const& noexcept {
    return probabilities_;
  }
  [[nodiscard]] std::vector<double> probabilities() const&& { return probabilities_; }

  /// The probability of a state for each variable, in their order.
  template <detail::TextRange Range = std::initializer_list<detail::NameView>>
  [[nodiscard]] double at(Range&& states) const {
    std::size_t cell = 0;
    std::size_t given = 0;
    for (const auto& state : states) {
      if (given < states_.size()) {
        cell = cell * states_[given].size() + states_[given].state(name, variables_[given], state);
      }
      ++given;
    }
    detail::check_size("the number of states", static_cast<std::int64_t>(given),
                       std::ssize(states_))
        .require(name);
    return probabilities_.at(cell);
  }

  /// The first of the most probable configurations.
  [[nodiscard]] std::vector<std::string> mode() const {
    std::size_t cell = detail::index_of_greatest(probabilities_);
    std::vector<std::string> best(probabilities_.empty() ? 0 : states_.size());
    for (std::size_t i = best.size(); i-- > 0; cell /= states_[i].size()) {
      best[i] = states_[i][cell % states_[i].size()];
    }
    return best;
  }

  [[nodiscard]] Fields<Field<"variables", std::vector<std::string>>,
                       ComputedField<"states", std::vector<std::vector<std::string>>>,
                       Field<"probabilities", std::vector<double>>>
  fields() const {
    return {variables_.list(),
            detail::collect(states_,
                            [](const auto& own) -> std::vector<std::string> { return own.list(); }),
            probabilities_};
  }

 private:
  detail::Names<> variables_;
  std::vector<detail::Names<>> states_;
  std::vector<double> probabilities_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using JointProbabilities = BasicJointProbabilities<>;

/// The most probable explanation of some evidence.
template <class States = std::map<std::string, std::string>>
struct BasicExplanation {
  static constexpr std::string_view name = "Explanation";

  States states;               ///< Of every variable that was not observed
  double probability = 0;      ///< Given the evidence
  double log_probability = 0;  ///< It stays finite where that underflows.

  [[nodiscard]] Fields<ComputedField<"variables", std::vector<std::string>>,
                       ComputedField<"states", std::vector<std::string>>,
                       Field<"probability", double>, Field<"log_probability", double>>
  fields() const {
    return {detail::keys_of(states), detail::mapped_values_of(states), probability,
            log_probability};
  }

  static BasicExplanation from_fields(const std::vector<std::string>& variables,
                                      const std::vector<std::string>& chosen, double share,
                                      double log_share) {
    return {detail::zipped<States>(name, variables, chosen),
            detail::require_probability<double>(name, "the probability", share), log_share};
  }
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Explanation = BasicExplanation<>;

}  // namespace conjugate::network
