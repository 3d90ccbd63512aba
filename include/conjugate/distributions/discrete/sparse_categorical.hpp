/// \file
/// SparseCategorical(values, Categorical(p)): the count `values[i]` with probability pᵢ.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class SparseCategorical
    : public detail::Discrete<SparseCategorical<Real>, Real, detail::Mass::pointwise> {
 public:
  static constexpr std::string_view name = "SparseCategorical";

  /// The values are counts in increasing order, and `places` is the distribution of the index.
  SparseCategorical(std::vector<std::int64_t> values, Categorical<Real> places)
      : values_{std::move(values)}, places_{std::move(places)} {
    detail::check_size("the number of values", std::ssize(*values_), places_.size()).require(name);
    for (std::int64_t i = 0; i < std::ssize(*values_); ++i) {
      if (value(i) <= (i == 0 ? -1 : value(i - 1))) {
        Status{value(i), "the values must rise, from 0 up"}.in("value").at(i).require(name);
      }
    }
  }

  [[nodiscard]] const std::vector<std::int64_t>& values() const& { return *values_; }
  [[nodiscard]] std::vector<std::int64_t> values() const&& { return *values_; }
  [[nodiscard]] const std::vector<Real>& probabilities() const& { return places_.probabilities(); }
  [[nodiscard]] std::vector<Real> probabilities() const&& { return places_.probabilities(); }
  [[nodiscard]] Fields<Field<"values", std::vector<std::int64_t>>,
                       Field<"places", Categorical<Real>>>
  fields() const {
    return {*values_, places_};
  }

  [[nodiscard]] Interval<std::int64_t> support() const {
    return {values_->front(), values_->back()};
  }
  [[nodiscard]] std::int64_t mode() const { return value(places_.mode()); }
  [[nodiscard]] Real entropy() const { return places_.entropy(); }

  [[nodiscard]] Real mean() const {
    return expectation(places_,
                       [this](std::int64_t i) -> Real { return static_cast<Real>(value(i)); });
  }

  [[nodiscard]] Real variance() const {
    return expectation(places_, [this, centre = mean()](std::int64_t i) -> Real {
      const Real gap = static_cast<Real>(value(i)) - centre;
      return gap * gap;
    });
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] std::int64_t value(std::int64_t place) const { return values_->begin()[place]; }

  /// Of the greatest value that is at most k.
  [[nodiscard]] std::int64_t place_of(detail::DoubleDouble<Wide> k) const {
    const auto reached = [k](std::int64_t own) -> bool {
      return (detail::DoubleDouble<Wide>::from_count(own) - k).high <= 0;
    };
    return std::ranges::partition_point(*values_, reached) - values_->begin() - 1;
  }

  [[nodiscard]] Wide log_density(detail::DoubleDouble<Wide> k) const {
    const std::int64_t place = place_of(k);
    return detail::DoubleDouble<Wide>::from_count(value(place)) == k
               ? places_.log_pdf(place)
               : -detail::plus_infinity<Wide>();
  }

  [[nodiscard]] detail::Tail<Wide> tail(detail::DoubleDouble<Wide> k) const {
    return detail::DistributionAccess::tail(places_,
                                            detail::DoubleDouble<Wide>::from_count(place_of(k)));
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    return value(detail::DistributionAccess::draw(places_, source));
  }

  detail::Stored<std::vector<std::int64_t>, SparseCategorical> values_;
  Categorical<Real> places_;
};

}  // namespace conjugate
