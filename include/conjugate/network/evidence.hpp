/// \file
/// The evidence that a query conditions on, and the distribution that it returns.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/network/detail/names.hpp>

namespace conjugate::network {

/// States of some variables, as in `{{"Smoking", "yes"}, {"Age", "old"}}`.
template <class = void>
class BasicEvidence {
 public:
  using value_type = std::pair<std::string_view, std::string_view>;
  using const_iterator = std::map<std::string, std::string, std::less<>>::const_iterator;

  BasicEvidence() = default;

  BasicEvidence(std::initializer_list<value_type> findings) {
    for (const auto& [variable, state] : findings) {
      add(variable, state);
    }
  }

  /// From a map, or any range of (variable, state) pairs.
  template <std::ranges::input_range Range>
    requires(!std::same_as<std::remove_cvref_t<Range>, BasicEvidence> &&
             std::convertible_to<std::ranges::range_reference_t<Range>, value_type>)
  BasicEvidence(
      Range&& findings) {  // NOLINT(bugprone-forwarding-reference-overload): it is constrained
    for (const auto& [variable, state] : findings) {
      add(variable, state);
    }
  }

  /// It throws if the variable already has another state.
  void add(std::string_view variable, std::string_view state) {
    if (const std::string& held = states_.emplace(variable, state).first->second; held != state) {
      detail::refuse("Evidence", detail::in_quotes(variable), " cannot be both ",
                     detail::in_quotes(held), " and ", detail::in_quotes(state));
    }
  }

  [[nodiscard]] const_iterator begin() const noexcept { return states_.begin(); }
  [[nodiscard]] const_iterator end() const noexcept { return states_.end(); }

 private:
  std::map<std::string, std::string, std::less<>> states_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using Evidence = BasicEvidence<>;

/// The distribution of one variable: a range of (state, probability) pairs, in the order of its
/// states.
template <class = void>
class BasicStateProbabilities {
 public:
  using value_type = std::pair<std::string, double>;
  using const_iterator = std::vector<value_type>::const_iterator;

  [[nodiscard]] double at(std::string_view state) const {
    return entries_[states_.state("query", variable_, state)].second;
  }

  /// The first of the most probable states.
  [[nodiscard]] std::string mode() const {
    const auto probability = [](const value_type& entry) -> double { return entry.second; };
    return entries_.empty() ? "" : std::ranges::max_element(entries_, {}, probability)->first;
  }

  [[nodiscard]] std::size_t size() const noexcept { return entries_.size(); }
  [[nodiscard]] const_iterator begin() const noexcept { return entries_.begin(); }
  [[nodiscard]] const_iterator end() const noexcept { return entries_.end(); }

  friend bool operator==(const BasicStateProbabilities& a, const BasicStateProbabilities& b) {
    return a.variable_ == b.variable_ && a.entries_ == b.entries_;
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
  template <class>
  friend class BasicNetwork;

  BasicStateProbabilities(std::string_view variable, detail::Names<> states,
                          const double* probabilities)
      : variable_{variable}, states_{std::move(states)} {
    for (std::size_t i = 0; i < states_.size(); ++i) {
      entries_.emplace_back(states_[i], probabilities[i]);
    }
  }

  std::string variable_;
  detail::Names<> states_;
  std::vector<value_type> entries_;
};

/// The name to use. The class is a template only so that it is not compiled until it is used.
using StateProbabilities = BasicStateProbabilities<>;

}  // namespace conjugate::network
