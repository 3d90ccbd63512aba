/// \file
/// E[f(X)] by quadrature or by summation, and the moments and entropies that rest on it.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include <conjugate/core/error.hpp>
#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/quadrature/quantile_integral.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/distributions/algorithms/detail/heavy_tails.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>

namespace conjugate::detail {

template <std::floating_point Real, class Function, Number Point>
Real value_of(Function& f, Point x) {
  const auto value = static_cast<Real>(std::invoke(f, x));
  refuse_if(is_nan(value), "expectation", "x", x, "the function gives NaN there");
  return value;
}

inline constexpr Status beyond_real_type{
    "too much of the result comes from beyond the limit of the real type"};

template <class D>
using OptionsFor = ExpectationOptions<Wide<typename D::real_type>>;

/// The number next to an end of a support, on the side of `other`. Subnormal numbers are left out.
template <std::floating_point Real>
Real just_inside(Real bound, Real other) noexcept {
  return bound == 0 ? std::copysign(std::numeric_limits<Real>::min(), other)
                    : std::nextafter(bound, other);
}

/// It refers to `d`.
template <ContinuousDistribution D, class Real = typename D::real_type, class Sum = Wide<Real>>
HalfDistribution<Sum> half_of(const D& d, Side side) {
  const Interval<Real> support = d.support();
  const Real first = just_inside(support.lower, support.upper);
  const Real last = std::max(first, just_inside(support.upper, support.lower));
  const Real bound = side == Side::lower ? support.lower : support.upper;
  const Real end = side == Side::lower ? first : last;
  return {.quantile = [&d, side, first, last](Sum mass) -> Sum {
            return std::clamp(side == Side::lower ? d.quantile(mass) : d.upper_quantile(mass),
                              first, last);
          },
          .log_tail = [&d, side](Sum point) -> Sum {
            const auto x = static_cast<Real>(point);
            return side == Side::lower ? d.log_cdf(x) : d.log_sf(x);
          },
          .end = end,
          .before_end = std::clamp(is_finite(bound) ? end + (end - bound) : end / 2, first, last),
          .precision = epsilon<Real>,
          .is_costly = DistributionAccess::has_costly_quantiles<D>()};
}

/// The sum over the two sides of the median. It throws unless that has about six digits.
template <std::floating_point Real>
PartialExpectation<Real> whole_expectation(const std::array<HalfDistribution<Real>, 2>& halves,
                                           const std::function<Real(Real)>& f,
                                           const ExpectationOptions<Real>& options) {
  PartialExpectation<Real> whole;
  for (const HalfDistribution<Real>& half : halves) {
    const PartialExpectation<Real> part = QuantileIntegral<Real>{half, f, options}.result();
    whole.integral += part.integral;
    whole.truncation_error += part.truncation_error;
    whole.jumps.insert(whole.jumps.end(), part.jumps.begin(), part.jumps.end());
  }
  const Real allowed = std::max(Real{1e-6}, 1000 * halves[0].precision) * whole.integral.absolute;
  if (is_finite(whole.integral.value) && whole.truncation_error > allowed) {
    beyond_real_type.require("expectation");
  }
  if (is_nan(whole.integral.error) ||
      (is_finite(whole.integral.value) && whole.integral.error > allowed)) {
    refuse("expectation",
           "the function is too irregular for the quadrature, or has too much rounding error");
  }
  return whole;
}

/// Adds to `jumps`, if that is given, the ranges in which f was found to jump.
template <ContinuousDistribution D, class Function, class Real = typename D::real_type>
  requires(!Mixed<D>)
Real expected_value(const D& d, Function& f, const OptionsFor<D>& options = {},
                    Jumps<Wide<Real>>* jumps = nullptr) {
  using Sum = Wide<Real>;
  const PartialExpectation<Sum> whole = whole_expectation<Sum>(
      {half_of(d, Side::lower), half_of(d, Side::upper)},
      [&f](Sum x) -> Sum { return value_of<Sum>(f, static_cast<Real>(x)); }, options);
  if (jumps != nullptr) {
    jumps->insert(jumps->end(), whole.jumps.begin(), whole.jumps.end());
  }
  return static_cast<Real>(whole.integral.value);
}

/// The remainder of a sum that must stop because the mass underflows or f overflows, from its last
/// three terms. It is infinite if they do not fall, and their ratio is steady as for a power of k.
template <std::floating_point Real>
Real rest_of_sum(const std::array<Real, 3>& terms, std::int64_t k) {
  const Real ratio = terms[2] / terms[1];
  const Real slowing = terms[1] / terms[0] / ratio - 1;
  constexpr Real noise = 4096 * epsilon<Real>;
  if (!is_finite(slowing) || ratio < 1 - noise || slowing > 1 / (4 * static_cast<Real>(k))) {
    beyond_real_type.require("expectation");
  }
  return terms[2] * plus_infinity<Real>();
}

/// Sums over all but 1e-20 of the mass, and then onwards while the terms still matter.
template <DiscreteDistribution D, class Function, class Real = typename D::real_type>
  requires(!Mixed<D>)
Real expected_value(const D& d, Function& f, const OptionsFor<D>& /*options*/ = {},
                    Jumps<Wide<Real>>* /*jumps*/ = nullptr) {
  constexpr std::int64_t most_terms = 10'000'000;
  const auto [first, last] = d.support();
  const bool short_support = last - first < 1024;
  const std::int64_t low = short_support ? first : d.quantile(static_cast<Real>(1e-20));
  const std::int64_t high = short_support ? last : d.upper_quantile(static_cast<Real>(1e-20));
  const auto require_few = [](std::int64_t terms) -> void {
    refuse_if(terms > most_terms, "expectation",
              "the sum is longer than the limit of 10,000,000 terms");
  };
  require_few(high - low);
  DoubleDouble<Real> sum;
  Real absolute = 0;
  Real infinite = 0;
  std::array<Real, 3> recent{};
  // Whether the sum should go on past k.
  const auto add = [&](std::int64_t k) -> bool {
    const Real mass = std::exp(d.log_pdf(k));
    const Real term = mass > 0 ? mass * value_of<Real>(f, k) : 0;
    // Far out, the terms may still matter where they can no longer be computed.
    if (k > high && (underflows(mass) || !is_finite(term))) {
      const Real floor =
          std::sqrt(epsilon<Real>) * absolute + std::sqrt(std::numeric_limits<Real>::min());
      infinite += magnitude(recent[2]) > floor ? rest_of_sum(recent, k) : term;
      return false;
    }
    if (!is_finite(term)) {
      infinite += term;
      return false;
    }
    recent = {recent[1], recent[2], term};
    sum += term;
    absolute += magnitude(term);
    return mass > 0 && (absolute == 0 || magnitude(term) > epsilon<Real> / 1024 * absolute);
  };
  for (std::int64_t k = low; k <= high; ++k) {
    add(k);
  }
  for (std::int64_t k = high; k < last && is_finite(infinite) && add(k + 1); ++k) {
    require_few(k - high);
  }
  for (std::int64_t k = low; k > first && add(k - 1); --k) {
    require_few(low - k);
  }
  return sum.value() + infinite;
}

/// A window that one component finds may hold too little of another's mass to be found there. So if
/// f has jumps, the sum is taken again with breakpoints at them.
template <Mixed D, class Function, class Real = typename D::real_type>
Real expected_value(const D& d, Function& f, OptionsFor<D> options = {},
                    Jumps<Wide<Real>>* jumps = nullptr) {
  Jumps<Wide<Real>> found;
  options.interpolates = options.interpolates || d.components().size() > few_components;
  const auto weighted_sum = [&]() -> Real {
    const auto own = [&](const typename D::component_type& part) -> Real {
      return expected_value(part, f, options, &found);
    };
    return options.is_moment ? moment_average<Real>("expectation", "result", d, own)
                             : component_average<Real>(d, own);
  };
  const Real sum = weighted_sum();
  if (jumps != nullptr) {
    jumps->insert(jumps->end(), found.begin(), found.end());
  }
  if (!options.scans || found.empty()) {
    return sum;
  }
  // Ranges that overlap are taken to hold the same jump.
  std::ranges::sort(found);
  for (std::size_t i = 0; i < found.size();) {
    auto [from, to] = found[i];
    for (; i < found.size() && found[i].first <= to; ++i) {
      from = found[i].first;
      to = std::min(to, found[i].second);
    }
    options.breakpoints.insert(options.breakpoints.end(), {from, to});
  }
  return weighted_sum();
}

/// For a function of the log density, which is sharp where a mixture has a narrow component, and
/// whose errors are measured relative to 1.
template <ScalarDistribution D>
OptionsFor<D> log_density_options([[maybe_unused]] const D& d) {
  OptionsFor<D> options{.unit = 1};
  if constexpr (ListsBreakpoints<D>) {
    const std::vector<typename D::real_type> points = breakpoints_of(d);
    options.breakpoints.assign(points.begin(), points.end());
  }
  return options;
}

template <ScalarDistribution D, std::floating_point Real = typename D::real_type>
Real numerical_entropy(const D& d) {
  const auto surprisal = [&](typename D::value_type x) -> Real {
    const Real height = d.log_pdf(x);
    return is_finite(height) ? -height : 0;
  };
  return expected_value(d, surprisal, log_density_options(d));
}

/// E[f(X)], which must not diverge both ways. With the default options f must be smooth.
template <ScalarDistribution D, class Function>
typename D::real_type defined_expectation(const D& d, Function f,
                                          const OptionsFor<D>& options = {}) {
  typename D::real_type result = 0;
  if constexpr (Mixed<D> && ContinuousDistribution<D>) {
    const typename D::component_type* const limit = limit_of(d);
    OptionsFor<D> own = options;
    own.is_moment = limit != nullptr && (growth_order(*limit, f, Side::lower) > 0 ||
                                         growth_order(*limit, f, Side::upper) > 0);
    if (own.is_moment && !is_finite(expected_value(*limit, f))) {
      checked_moment("expectation", "result", Convergence::unknown, 0.0);
    }
    result = expected_value(d, f, own);
  } else {
    result = expected_value(d, f, options);
  }
  refuse_if(is_nan(result), "expectation",
            "it is undefined, as it diverges both to +inf and to -inf");
  if constexpr (requires { d.require_light_tails(f, result); }) {
    d.require_light_tails(f, result);
  }
  return result;
}

}  // namespace conjugate::detail
