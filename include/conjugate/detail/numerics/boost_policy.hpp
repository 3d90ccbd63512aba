/// \file
/// The policy with which Boost.Math is called.
#pragma once

#include <limits>

#include <boost/math/policies/policy.hpp>

#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail {

namespace policies = boost::math::policies;

/// Arguments are checked before they reach Boost, so it need never throw. Promotion to
/// `long double` is off: it is slow, and gains nothing where `long double` is `double`.
///
/// These are the members that Boost's Policy Class Reference lists. They override any default that
/// the program has changed, and compile far faster than the arguments of `policy<…>` would.
struct BoostPolicy : policies::policy<> {
  using domain_error_type = policies::domain_error<policies::ignore_error>;
  using pole_error_type = policies::pole_error<policies::ignore_error>;
  using overflow_error_type = policies::overflow_error<policies::ignore_error>;
  using underflow_error_type = policies::underflow_error<policies::ignore_error>;
  using denorm_error_type = policies::denorm_error<policies::ignore_error>;
  using evaluation_error_type = policies::evaluation_error<policies::ignore_error>;
  using rounding_error_type = policies::rounding_error<policies::ignore_error>;
  using indeterminate_result_error_type =
      policies::indeterminate_result_error<policies::ignore_error>;
  using precision_type = policies::digits2<0>;  // all the digits of the type
  using promote_float_type = policies::promote_float<false>;
  using promote_double_type = policies::promote_double<false>;
  using max_series_iterations_type = policies::max_series_iterations<1'000'000>;
  using max_root_iterations_type = policies::max_root_iterations<200>;
};

/// Boost's constants follow the program's default, whatever the policy, and its incomplete gamma
/// and beta functions use them.
template <class Real>
inline constexpr bool boost_has_all_digits =
    BOOST_MATH_DIGITS10_POLICY == 0 ||
    BOOST_MATH_DIGITS10_POLICY > std::numeric_limits<Real>::digits10;

}  // namespace conjugate::detail

namespace boost::math::policies {

/// Boost's functions first turn off promotion, which this policy has already done.
template <>
struct normalise<conjugate::detail::BoostPolicy, promote_float<false>, promote_double<false>,
                 discrete_quantile<>, assert_undefined<>> {
  using type = conjugate::detail::BoostPolicy;
};

}  // namespace boost::math::policies
