/// \file
/// E[f(X)] for any law on numbers, by quadrature or by summation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <span>
#include <string_view>
#include <vector>

#include <conjugate/core/compensated.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/landmarks.hpp>
#include <conjugate/numerics/quadrature.hpp>
#include <conjugate/numerics/tail.hpp>

namespace conjugate {
namespace detail {

template <std::floating_point Real, class Function, Number Point>
Real value_of(Function& f, Point x) {
  const auto value = static_cast<Real>(std::invoke(f, x));
  if (is_nan(value)) {
    Status{x, "the function gives NaN there"}.in("x").require("expectation");
  }
  return value;
}

/// Mass that lies beyond the last number `end` is given the value of f there, so f must have
/// settled since `inner`, or the mass must be small.
template <std::floating_point Real, class Function>
void require_settled(Function& f, Real mass_beyond, Real end, Real inner) {
  constexpr Real allowed = std::max(static_cast<Real>(1e-6), 10'000 * epsilon<Real>);
  if (mass_beyond > allowed) {
    const Real change = magnitude(value_of<Real>(f, end) - value_of<Real>(f, inner));
    if (is_finite(change) && mass_beyond * change > allowed) {
      Status{"too much of the law lies beyond the limit of its real type"}.require("expectation");
    }
  }
}

/// The part of E[f(X)] from one half of the law. The variable is t, where the tail beyond x holds
/// e^−t/2, so no peak is too sharp to find and no tail too long. It is ±∞ if it diverges. Errors
/// are judged beside `unit` + E|f|. Panels also end at the `features`, where f may be sharp.
template <ContinuousDistribution D, class Function>
typename D::real_type half_expectation(const D& d, Function& f, Side side, int unit,
                                       std::span<const typename D::real_type> features) {
  using Real = typename D::real_type;
  using Sum = Wide<Real>;
  const Interval<Real> support = d.support();
  const Real first = support.lower == 0 ? std::numeric_limits<Real>::min()
                                        : std::nextafter(support.lower, support.upper);
  const Real last = std::nextafter(support.upper, support.lower);
  const auto inward = [](Real end, Real bound) -> Real {
    return is_finite(bound) ? end + (end - bound) : end / 2;
  };
  if (side == Side::lower) {
    require_settled(f, d.cdf(first), first, inward(first, support.lower));
  } else {
    require_settled(f, d.sf(last), last, inward(last, support.upper));
  }
  bool cut_short = false;
  const auto integrand = [&](Sum t) -> Sum {
    const Sum mass = std::exp(-t) / 2;
    const Real x = side == Side::lower ? d.quantile(mass) : d.upper_quantile(mass);
    cut_short = cut_short || !is_finite(x);
    return mass * value_of<Sum>(f, std::clamp(x, first, last));
  };
  // The range ends where x or f overflows. By then the integrand must have died away.
  constexpr std::array<Sum, 13> breaks{0, 1, 2, 4, 8, 16, 24, 32, 48, 64, 128, 320, 690};
  std::size_t reach = 0;
  Sum edge = 0;
  for (; reach < breaks.size(); ++reach) {
    const Sum value = integrand(breaks[reach]);
    if (!is_finite(value) && (reach == 0 || breaks[reach] <= 32)) {
      return static_cast<Real>(value);
    }
    if (!is_finite(value) || (cut_short && breaks[reach] > 32)) {
      break;
    }
    edge = value;
  }
  std::vector<Sum> ends(breaks.begin(), breaks.begin() + reach);
  for (const Real x : features) {
    const Sum t = -std::numbers::ln2_v<Sum> - (side == Side::lower ? d.log_cdf(x) : d.log_sf(x));
    ends.push_back(std::clamp<Sum>(t, 0, breaks[reach - 1]));
  }
  sort_distinct(ends);
  const Integral<Sum> integral =
      integrate<Sum>(integrand, ends, std::max<Sum>(256 * epsilon<Sum>, epsilon<Real>), unit);
  if (!is_finite(integral.value) || integral.error > Sum{1e-4} * integral.absolute) {
    Status{"the function is too irregular for the quadrature to settle"}.require("expectation");
  }
  const bool diverges = magnitude(edge) > Sum{1e-9} * integral.absolute;
  return static_cast<Real>(diverges ? edge * plus_infinity<Sum>() : integral.value);
}

template <class D>
using Features = std::span<const typename D::real_type>;

template <ContinuousDistribution D, class Function>
  requires(!Mixed<D>)
typename D::real_type expected_value(const D& d, Function& f, int unit = 0,
                                     Features<D> features = {}) {
  return half_expectation(d, f, Side::lower, unit, features) +
         half_expectation(d, f, Side::upper, unit, features);
}

/// Sums over all but 1e-20 of the mass, and then onwards while the terms still matter.
template <DiscreteDistribution D, class Function>
  requires(!Mixed<D>)
typename D::real_type expected_value(const D& d, Function& f, int /*unit*/ = 0,
                                     Features<D> /*features*/ = {}) {
  using Real = typename D::real_type;
  constexpr std::int64_t most_terms = 10'000'000;
  const auto [first, last] = d.support();
  const bool short_support = last - first < 1024;
  const std::int64_t low = short_support ? first : d.quantile(static_cast<Real>(1e-20));
  const std::int64_t high = short_support ? last : d.upper_quantile(static_cast<Real>(1e-20));
  const auto require_few = [](std::int64_t terms) -> void {
    if (terms > most_terms) {
      Status{"the sum is longer than the limit of 10,000,000 terms"}.require("expectation");
    }
  };
  require_few(high - low);
  Compensated<Real> sum;
  Real absolute = 0;
  Real infinite = 0;
  // Whether the sum should go on past k.
  const auto add = [&](std::int64_t k) -> bool {
    const Real mass = std::exp(d.log_pdf(k));
    const Real term = mass > 0 ? mass * value_of<Real>(f, k) : 0;
    if (!is_finite(term)) {
      infinite += term;
      return false;
    }
    sum += term;
    absolute += magnitude(term);
    return mass > 0 && (absolute == 0 || magnitude(term) > epsilon<Real> / 1024 * absolute);
  };
  for (std::int64_t k = low; k <= high; ++k) {
    add(k);
  }
  for (std::int64_t k = low; k > first && add(k - 1); --k) {
    require_few(low - k);
  }
  for (std::int64_t k = high; k < last && add(k + 1); ++k) {
    require_few(k - high);
  }
  return sum.value() + infinite;
}

template <Mixed D, class Function, std::floating_point Real = typename D::real_type>
Real expected_value(const D& d, Function& f, int unit = 0, Features<D> features = {}) {
  Real sum = 0;
  for_each_component(d, [&](const auto& component, Real weight, Real /*log_weight*/) -> void {
    sum += weight > 0 ? weight * expected_value(component, f, unit, features) : 0;
  });
  return sum;
}

/// Where a function of a law's density may be sharp, if that is not just at its one peak.
template <ScalarDistribution D>
std::vector<typename D::real_type> features_of([[maybe_unused]] const D& d) {
  if constexpr (ListsLandmarks<D>) {
    return landmarks_of(d);
  } else {
    return {};
  }
}

template <ScalarDistribution D, std::floating_point Real = typename D::real_type>
Real numerical_entropy(const D& d) {
  const auto surprise = [&](typename D::value_type x) -> Real {
    const Real height = d.log_pdf(x);
    return is_finite(height) ? -height : 0;
  };
  return expected_value(d, surprise, 1, features_of(d));
}

}  // namespace detail

/// E[f(X)] for X ~ d. The function may jump. An expectation that diverges is ±∞, and one that does
/// so both ways throws.
template <ScalarDistribution D, std::invocable<typename D::value_type> Function>
typename D::real_type expectation(const D& d, Function f) {
  const auto result = detail::expected_value(d, f);
  if (detail::is_nan(result)) {
    Status{"it is undefined, as it diverges both to +inf and to -inf"}.require("expectation");
  }
  return result;
}

namespace detail {

template <ContinuousDistribution D, std::floating_point Real = typename D::real_type>
Real numerical_variance(const D& d) {
  const Real centre = d.mean();
  return is_finite(centre)
             ? expectation(d, [centre](Real x) -> Real { return (x - centre) * (x - centre); })
             : plus_infinity<Real>();
}

}  // namespace detail
}  // namespace conjugate
