/// \file
/// The three forms that the Fisher information of one observation takes, as a likelihood's
/// `unit_information()` states them.
#pragma once

#include <concepts>
#include <utility>

#include <conjugate/core/likelihood.hpp>
#include <conjugate/core/parameters.hpp>

namespace conjugate::detail {

template <class L>
using UnitInformation = decltype(std::declval<const L&>().unit_information());

/// t/λ, for counts over an exposure t.
template <class L>
concept CountsEvents = NamedAs<UnitInformation<L>, Exposure>;

/// k/λ², where k is 1 for a lifetime, and ½ for a normal value about a known mean.
template <class L>
concept MeasuresRate = Number<UnitInformation<L>>;

/// A constant precision, for a mean.
template <class L>
concept MeasuresMean = NamedAs<UnitInformation<L>, Precision>;

template <std::floating_point Real, MeasuresRate L>
Real shape_per_observation(const L& likelihood) {
  return static_cast<Real>(likelihood.unit_information());
}

template <std::floating_point Real, MeasuresMean L>
Real precision_per_observation(const L& likelihood) {
  return static_cast<Real>(likelihood.unit_information().value);
}

}  // namespace conjugate::detail
