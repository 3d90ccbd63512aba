/// \file
/// E[f(X)] for any distribution on numbers, by quadrature or by summation.
#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <iterator>

#include <conjugate/distributions/algorithms/detail/expected_value.hpp>
#include <conjugate/distributions/algorithms/detail/window_search.hpp>
#include <conjugate/distributions/detail/univariate.hpp>

namespace conjugate {
/// E[f(X)] for X ~ d. The function may jump, and any window that holds 0.1% of the mass is found,
/// or a millionth if f is constant outside it. For a narrower one, give its ends as `breakpoints`.
/// An expectation that diverges is ±∞. It throws if that happens both ways, or if the result cannot
/// be had to about six digits.
template <ScalarDistribution D, std::invocable<typename D::value_type> Function,
          NumberRange Points = std::initializer_list<double>>
typename D::real_type expectation(const D& d, Function f, Points&& breakpoints = {}) {
  detail::OptionsFor<D> options{.scans = true};
  for (const detail::Element<Points> x : breakpoints) {
    detail::check_point(x)
        .in("breakpoint")
        .at(std::ssize(options.breakpoints))
        .require("expectation");
    options.breakpoints.push_back(static_cast<detail::Wide<typename D::real_type>>(x));
  }
  if constexpr (requires { d.left_out_tails(); }) {
    detail::require_slow_growth("expectation", d, f);
  }
  if constexpr (ContinuousDistribution<D>) {
    if (options.breakpoints.empty()) {
      options.breakpoints = detail::windows_of(d, f);
    }
  }
  const typename D::real_type result = detail::defined_expectation(d, std::ref(f), options);
  return detail::is_finite(result) ? result + detail::far_tail_terms("expectation", d, f) : result;
}

}  // namespace conjugate
