/// \file
/// Poisson(μ): the mass e^(−μ) μᵏ/k! at each count k. A mean of 0 puts all the mass at 0.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/random/count_variates.hpp>
#include <conjugate/detail/numerics/special/count_masses.hpp>
#include <conjugate/detail/numerics/special/incomplete.hpp>
#include <conjugate/detail/numerics/special/log_gamma_distribution.hpp>
#include <conjugate/distributions/detail/discrete.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Poisson : public detail::Discrete<Poisson<Real>, Real> {
 public:
  static constexpr std::string_view name = "Poisson";

  template <Number M>
  constexpr explicit Poisson(M mean)
      : mean_{detail::require_nonnegative<Real>(name, "mean", mean)} {
    detail::require_within_limit(name, "mean", mean_);
  }

  [[nodiscard]] constexpr Real mean() const noexcept { return mean_; }
  [[nodiscard]] constexpr Fields<Field<"mean", Real>> fields() const { return {mean_}; }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept {
    return {0, mean_ == 0 ? 0 : detail::unbounded};
  }
  [[nodiscard]] constexpr Real variance() const noexcept { return mean_; }
  [[nodiscard]] std::int64_t mode() const { return detail::require_floor(name, "the mode", mean_); }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  [[nodiscard]] Wide log_density(Count k) const { return detail::poisson_log_mass(k, mean_); }

  /// K ≤ k exactly when the time of event k + 1, which is Gamma(k + 1), exceeds μ.
  [[nodiscard]] detail::Tail<Wide> tail(Count k) const {
    const detail::LogGammaDistribution<Wide> log_of_gamma{k + 1};
    return detail::Tails{name, log_of_gamma}.at(log_of_gamma.at_product(1, mean_)).flipped();
  }

  template <class Source>
  std::int64_t draw(Source& source) const {
    return detail::poisson_variate(name, source, static_cast<double>(mean_));
  }

  [[nodiscard]] detail::simd::PoissonForm simd_form() const {
    return {{detail::simd::are_moderate(mean_),
             -(detail::log_two_pi<Wide> + std::log(Wide{mean_})) / 2},
            mean_};
  }

  Real mean_;
};

template <Number M>
Poisson(M) -> Poisson<detail::DeducedReal<M>>;

/// KL(p ‖ q).
template <std::floating_point Real>
Real kl_divergence(const Poisson<Real>& p, const Poisson<Real>& q) {
  using Wide = detail::Wide<Real>;
  return static_cast<Real>(detail::deviance<Wide>(p.mean(), q.mean(), Wide{p.mean()} - q.mean()));
}

}  // namespace conjugate
