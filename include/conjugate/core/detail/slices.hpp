/// \file
/// Any data as a sequence of observations, to be taken one at a time or in stretches.
#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <vector>

#include <conjugate/core/likelihood.hpp>

namespace conjugate::detail {

template <class Data, bool is_one>
struct OneOf : std::type_identity<Observed<Data>> {};

template <class Range>
struct OneOf<Range, false> : std::type_identity<Element<Range>> {};

/// A checked copy of one observation or of a range. row_slices.hpp specialises it for tables.
template <Likelihood L, class Data, std::floating_point Real, bool is_one = ObservationOf<Data, L>>
class Slices {
  using Value = typename OneOf<Data, is_one>::type;
  using Values = std::vector<Value>;

 public:
  template <class Given>
  Slices(const L& likelihood, Given& data) {
    const auto add = [&](const Value& x) -> void {
      likelihood.check(x).for_observation(size()).require(L::name);
      values_.push_back(x);
    };
    if constexpr (is_one) {
      add(data);
    } else {
      for (auto&& x : data) {
        add(x);
      }
    }
  }

  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(values_); }
  [[nodiscard]] typename Values::const_reference one(std::int64_t i) const {
    return values_.begin()[i];
  }

  [[nodiscard]] std::ranges::subrange<typename Values::const_iterator> slice(
      std::int64_t first, std::int64_t count) const {
    return {values_.begin() + first, values_.begin() + first + count};
  }

 private:
  Values values_;
};

/// Calls `visit` with each observation, or each row of a table, and returns their number. Only a
/// table is checked first.
template <std::floating_point Real, Likelihood L, class Data, class Visit>
std::int64_t for_each_observation(const L& likelihood, Data& data, Visit visit) {
  std::int64_t count = 0;
  if constexpr (ObservationOf<Data, L>) {
    const Slices<L, std::remove_const_t<Data>, Real> all{likelihood, data};
    for (; count < all.size(); ++count) {
      visit(all.one(count));
    }
  } else {
    for (auto&& element : data) {
      const Element<Data>& x = element;
      visit(x);
      ++count;
    }
  }
  return count;
}

}  // namespace conjugate::detail
