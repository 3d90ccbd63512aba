/// \file
/// The evidence that a query conditions on.
#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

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

}  // namespace conjugate::network
