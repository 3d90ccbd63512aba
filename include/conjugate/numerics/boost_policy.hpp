/// \file
/// The policy with which Boost.Math is called.
#pragma once

#include <boost/math/policies/policy.hpp>

namespace conjugate::detail {

namespace policies = boost::math::policies;

/// Arguments are checked before they reach Boost, so it need never throw. Promotion to
/// `long double` is off: it is slow, and gains nothing where `long double` is `double`.
/// The list is the one that Boost itself would forward, in its order. Any other makes it build a
/// second policy, which is slow to compile.
using BoostPolicy =
    policies::policy<policies::domain_error<policies::ignore_error>,
                     policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>,
                     policies::rounding_error<policies::ignore_error>,
                     policies::promote_float<false>, policies::promote_double<false>>;

}  // namespace conjugate::detail
