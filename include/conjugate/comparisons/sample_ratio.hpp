/// \file
/// Whether the arms of an experiment got the shares of users that were planned. If not, the
/// assignment or the logging is at fault, and no comparison can be trusted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/detail/mixture/mixture_weights.hpp>

namespace conjugate {

struct SampleRatioMismatch {
  /// Of Pearson's χ² test. It holds for one look, with five or more users expected in each arm.
  double p_value;
  /// For shares that are uniform on the simplex, against the planned ones. With no mismatch, the
  /// chance that the factor ever passes 1/α is at most α, however often it is looked at.
  double log_bayes_factor;
};

/// The planned shares need not add up to 1.
template <NumberRange Users = std::initializer_list<double>,
          NumberRange Planned = std::initializer_list<double>>
[[nodiscard]] SampleRatioMismatch sample_ratio_mismatch(Users&& users, Planned&& planned) {
  using Real = detail::Dependent<double, Users>;
  constexpr std::string_view context = "sample_ratio_mismatch";
  const std::vector<Real> shares =
      detail::Shares<Real>::from_weights(context, "planned share", planned).values;
  std::vector<Real> alpha;
  Real total = 0;
  for (const detail::Element<Users> count : users) {
    check_count(count).in("users").at(std::ssize(alpha)).require(context);
    alpha.push_back(1 + static_cast<Real>(count));
    total += static_cast<Real>(count);
  }
  detail::check_size("the number of planned shares", std::ssize(shares), std::ssize(alpha))
      .require(context);
  detail::refuse_if(alpha.size() < 2, context, "there must be at least two arms");
  Real chi_square = 0;
  for (std::size_t i = 0; i < alpha.size(); ++i) {
    check_positive(shares[i]).in("planned share").at(static_cast<std::int64_t>(i)).require(context);
    const Real gap = alpha[i] - 1 - total * shares[i];
    chi_square += total > 0 ? gap * gap / (total * shares[i]) : 0;
  }
  // The factor is the ratio of the prior to the posterior density at the plan (Savage–Dickey).
  return {Gamma<Real>{static_cast<Real>(alpha.size() - 1) / 2, Rate{0.5}}.sf(chi_square),
          detail::dirichlet_log_density<Real>(std::vector<Real>(alpha.size(), 1), shares) -
              detail::dirichlet_log_density<Real>(alpha, shares)};
}

}  // namespace conjugate
