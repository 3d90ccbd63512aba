/// \file
/// The arms of a bandit, and how often each has been removed. Of two servers' views of an arm, the
/// later has more removals or, with as many, has the arm: a causal-length set (Yu and Rostad 2020).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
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

  /// The same, but it throws unless the arm is here or has been removed.
  template <class Key>
  [[nodiscard]] std::optional<std::size_t> find_known(const Key& key) const {
    const std::optional<std::size_t> place = find(key);
    if (!place && !(fits(key) && removals_.contains(Arm(key)))) {
      refuse_arm(key, " is unknown");
    }
    return place;
  }

  template <class Key>
  [[nodiscard]] std::size_t place_of(const Key& key) const {
    if (const std::optional<std::size_t> place = find_known(key)) {
      return *place;
    }
    refuse_arm(key, " has been removed");
  }

  /// Where an arm is, which is likely to be at `guess`.
  [[nodiscard]] std::optional<std::size_t> find(const Arm& arm, std::size_t guess) const {
    return guess < list_.size() && list_[guess] == arm ? guess : find(arm);
  }

  [[nodiscard]] const std::map<Arm, std::int64_t>& removal_counts() const noexcept {
    return removals_;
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

  /// The last arm takes its place.
  void remove(std::size_t place) {
    ++removals_[list_[place]];  // nothing after this can fail
    places_.find(list_.back())->second = place;
    places_.erase(list_[place]);
    std::swap(list_[place], list_.back());
    list_.pop_back();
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

/// The arms after a merge, and what a table with a row for each must do to follow.
template <class Arm, std::unsigned_integral Index>
struct ArmMerge {
  std::optional<ArmSet<Arm>> changed;  // nothing if they stay as they are
  std::vector<Index> removed;          // places, each as it is when its turn comes
  std::size_t added = 0;
  /// Of each of the other's arms, or the greatest index if that arm is out of date.
  std::vector<Index> places;

  ArmMerge(const ArmSet<Arm>& own, const ArmSet<Arm>& other) {
    const auto now = [&]() -> const ArmSet<Arm>& { return changed ? *changed : own; };
    const auto edit = [&]() -> ArmSet<Arm>& { return changed ? *changed : changed.emplace(own); };
    for (const auto& [arm, count] : other.removal_counts()) {
      if (count > own.removals_of(arm)) {
        if (const std::optional<std::size_t> place = now().find(arm)) {
          edit().remove(*place);
          removed.push_back(static_cast<Index>(*place));
        }
        edit().set_removals({arm, count});
      }
    }
    places.reserve(other.list().size());
    const bool has_later_removals = now().removal_counts() != other.removal_counts();
    for (const Arm& arm : other.list()) {
      std::optional<std::size_t> place = now().find(arm, places.size());
      if (has_later_removals && now().removals_of(arm) > other.removals_of(arm)) {
        place = std::numeric_limits<Index>::max();
      } else if (!place) {
        place = now().list().size();
        edit().add(arm);
        ++added;
      }
      places.push_back(static_cast<Index>(*place));
    }
  }
};

}  // namespace conjugate::detail
