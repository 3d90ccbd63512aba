/// \file
/// The arms of a comparison, with equal posteriors taken together.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/comparisons/better.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>

namespace conjugate::detail {

/// Mixes the numbers among a value's fields into a hash.
template <class T>
void add_to_hash([[maybe_unused]] std::uint64_t& hash, [[maybe_unused]] const T& value) {
  if constexpr (Number<T>) {
    hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(static_cast<double>(value))) *
           0x9E37'79B9'7F4A'7C15U;
  } else if constexpr (ListsFields<T>) {
    for_each_field(value.fields(),
                   [&]<class F>(const F& field) -> void { add_to_hash(hash, field.value); });
  } else if constexpr (PlainRange<T>) {
    for (const auto& element : value) {
      add_to_hash(hash, element);
    }
  }
}

/// Arm i is `distinct[groups[i]]`, and `counts` says how many arms share each.
template <Comparable D>
struct Arms {
  using Real = Wide<RealOf<D>>;

  std::vector<D> distinct;
  std::vector<Real> counts;
  std::vector<Dependent<std::size_t, D>> groups;

  template <std::ranges::input_range Range>
  static Arms of(std::string_view context, Range& posteriors) {
    std::vector<D> all;
    std::ranges::copy(posteriors, std::back_inserter(all));
    refuse_if(all.empty(), context, "there must be at least one posterior");
    for (const D& group : all) {
      for (std::size_t i = 0; left_out_tails(group).group > 0 && i < all.size(); ++i) {
        require_independent(context, group, all[i]);
      }
    }
    std::vector<std::pair<std::uint64_t, Dependent<std::size_t, D>>> order(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      add_to_hash(order[i].first, all[i]);
      order[i].second = i;
    }
    std::ranges::sort(order);
    Arms arms{{}, {}, std::vector<Dependent<std::size_t, D>>(all.size())};
    for (const auto& [hash, i] : order) {
      if (!arms.ends_with(all[i])) {
        arms.distinct.push_back(std::move(all[i]));
        arms.counts.push_back(0);
      }
      ++arms.counts.back();
      arms.groups[i] = arms.distinct.size() - 1;
    }
    return arms;
  }

  [[nodiscard]] const D& operator[](std::size_t arm) const { return distinct[groups[arm]]; }

  /// From a value for each group, one for each arm.
  [[nodiscard]] std::vector<RealOf<D>> for_each_arm(const std::vector<Real>& values) const {
    std::vector<RealOf<D>> result;
    result.reserve(groups.size());
    for (const std::size_t group : groups) {
      result.push_back(static_cast<RealOf<D>>(values[group]));
    }
    return result;
  }

 private:
  [[nodiscard]] bool ends_with([[maybe_unused]] const D& d) const {
    if constexpr (HasFields<D> && std::equality_comparable<D>) {
      return !distinct.empty() && distinct.back() == d;
    } else {
      return false;
    }
  }
};

/// The posteriors with their types erased, and negated if less is better.
template <std::floating_point Real, Comparable D>
std::vector<AnyDistribution<Real>> erased(const std::vector<D>& posteriors, Better better,
                                          Survey survey) {
  std::vector<AnyDistribution<Real>> result;
  result.reserve(posteriors.size());
  for (const D& d : posteriors) {
    result.emplace_back(d, survey);
    if (better == Better::less) {
      result.back().negate();
    }
  }
  return result;
}

}  // namespace conjugate::detail
