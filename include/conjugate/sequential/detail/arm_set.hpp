/// \file
/// The arms of a bandit, and how often each has been removed. Of two servers' views of an arm, the
/// later has more removals or, with as many, has the arm: a causal-length set (Yu and Rostad 2020).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <conjugate/core/detail/all_or_nothing.hpp>
#include <conjugate/core/detail/restoring.hpp>

namespace conjugate::detail {

template <class Key>
using ArmNamedBy = std::conditional_t<std::convertible_to<Key, std::string_view>, std::string, Key>;

/// An arm, or a number or some text that stands for one.
template <class Key, class Arm>
concept NamesArm = (std::integral<Arm> && std::integral<Key>) ||
                   (!std::integral<Arm> && std::constructible_from<Arm, const Key&>);

template <class Arm>
struct Removal {
  Arm arm;
  std::int64_t count;

  [[nodiscard]] Fields<Field<"arm", Arm>, Field<"count", std::int64_t>> fields() const {
    return {arm, count};
  }
};

/// A member that throws changes nothing.
template <class Arm>
class ArmSet {
 public:
  [[nodiscard]] const std::vector<Arm>& list() const noexcept { return list_; }

  template <class Key>
  [[nodiscard]] std::optional<std::size_t> find(const Key& key) const {
    const auto found = fits(key) ? places_.find(Arm(key)) : places_.end();
    return found == places_.end() ? std::nullopt : std::optional{found->second};
  }

  template <class Key>
  [[nodiscard]] std::size_t place_of(const Key& key) const {
    if (const std::optional<std::size_t> place = find(key)) {
      return *place;
    }
    refuse_arm(key, " is unknown");
  }

  /// One above any arm so far, removed or not.
  [[nodiscard]] Arm next_number() const {
    const auto after = []<class Map>(const Map& arms) -> Arm {
      return arms.empty() ? Arm{0} : static_cast<Arm>(arms.rbegin()->first + 1);
    };
    return removals_.empty() ? after(places_) : std::max(after(places_), after(removals_));
  }

  template <class Key>
  void add(const Key& key) {
    if (!fits(key) || find(key)) {
      refuse_arm(key, fits(key) ? " is there already" : " is outside the range of the arms' type");
    }
    auto arm = Arm(key);
    make_room(list_, list_.size() + 1);
    places_.emplace(arm, list_.size());
    list_.push_back(std::move(arm));
  }

  void remove(std::size_t place) {
    ++removals_[list_[place]];  // nothing after this can fail
    places_.erase(list_[place]);
    list_.erase(list_.begin() + static_cast<std::ptrdiff_t>(place));
    for (auto& entry : places_) {
      entry.second -= entry.second > place ? 1 : 0;
    }
  }

  [[nodiscard]] std::int64_t removals_of(const Arm& arm) const {
    const auto found = removals_.find(arm);
    return found == removals_.end() ? 0 : found->second;
  }

  [[nodiscard]] std::vector<Removal<Arm>> removals() const {
    std::vector<Removal<Arm>> all;
    all.reserve(removals_.size());
    for (const auto& [arm, count] : removals_) {
      all.push_back({arm, count});
    }
    return all;
  }

  void set_removals(const Removal<Arm>& removal) { removals_[removal.arm] = removal.count; }

 private:
  template <class Key>
  static bool fits([[maybe_unused]] const Key& key) noexcept {
    if constexpr (std::integral<Arm>) {
      return std::in_range<Arm>(+key);
    } else {
      return true;
    }
  }

  template <class Key>
  [[noreturn]] static void refuse_arm(const Key& arm, const char* reason) {
    std::string text = "the arm";
    if constexpr (Number<Key>) {
      text += " " + to_text(static_cast<long double>(arm));
    } else if constexpr (std::convertible_to<const Key&, std::string_view>) {
      text.append(" \"").append(arm).append("\"");
    }
    refuse("Bandit", text + reason);
  }

  std::vector<Arm> list_;
  std::map<Arm, std::size_t> places_;
  std::map<Arm, std::int64_t> removals_;
};

}  // namespace conjugate::detail
