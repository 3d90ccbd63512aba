/// \file
/// The policy with which Boost.Math is called.
#pragma once

#include <limits>
#include <type_traits>

#include <boost/math/policies/policy.hpp>

#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail {

namespace policies = boost::math::policies;

/// Arguments are checked before they reach Boost, so it need never throw. Promotion to
/// `long double` is off: it is slow, and gains nothing where `long double` is `double`.
/// The list is the one that Boost itself would forward, in its order. Any other makes it build a
/// second policy, which is slow to compile.
template <class... More>
using PolicyWith =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>,
                     policies::rounding_error<policies::ignore_error>,
                     policies::promote_float<false>, policies::promote_double<false>, More...>;

/// Whether the program has left alone those of Boost's defaults that the list does not name.
// NOLINTBEGIN(misc-redundant-expression): the terms are alike only by default
inline constexpr bool boost_has_defaults =
    BOOST_MATH_DIGITS10_POLICY == 0 && BOOST_MATH_MAX_SERIES_ITERATION_POLICY >= 1'000'000 &&
    BOOST_MATH_MAX_ROOT_ITERATION_POLICY >= 200 &&
    policies::underflow_error<>::value == policies::ignore_error &&
    policies::denorm_error<>::value == policies::ignore_error &&
    policies::indeterminate_result_error<>::value == policies::ignore_error;
// NOLINTEND(misc-redundant-expression)

/// Boost's constants follow the program's default, whatever the policy, and its incomplete gamma
/// and beta functions use them.
template <class Real>
inline constexpr bool boost_has_all_digits =
    BOOST_MATH_DIGITS10_POLICY == 0 ||
    BOOST_MATH_DIGITS10_POLICY > std::numeric_limits<Real>::digits10;

using BoostPolicy = std::conditional_t<
    boost_has_defaults, PolicyWith<>,
    PolicyWith<policies::digits2<128>, policies::max_series_iterations<1'000'000>,
               policies::max_root_iterations<200>,
               policies::underflow_error<policies::ignore_error>,
               policies::denorm_error<policies::ignore_error>,
               policies::indeterminate_result_error<policies::ignore_error>>>;

}  // namespace conjugate::detail
