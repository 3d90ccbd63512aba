/// \file
/// P(X > Y) for independent Betas, which also gives the tails of a BetaBinomial.
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/incomplete.hpp>
#include <conjugate/detail/numerics/special/logit_beta_distribution.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/double_double.hpp>

namespace conjugate::detail {

/// Integrates the density of the narrower distribution times a tail of the wider, over the logit.
/// That product is smooth and log-concave, so the trapezoid rule converges geometrically. Its peak
/// and width are close to those of Beta(a + a′, b + b′), however far apart the two distributions
/// are.
template <std::floating_point Real>
class BetaComparison {
 public:
  using LogitBeta = LogitBetaDistribution<Real>;

  BetaComparison(std::string_view context, const LogitBeta& narrow, const LogitBeta& wide)
      : narrow_{context, narrow},
        wide_{context, wide},
        narrow_shift_{shift_to_pooled_mode(narrow, wide)},
        wide_shift_{shift_to_pooled_mode(wide, narrow)} {
    const Real a = narrow.a() + wide.a();
    const Real b = narrow.b() + wide.b();
    step_ = Real{0.65} / std::sqrt(1 / (1 / a + 1 / b) + 8);
    left_bend_ = std::min(log_ratio(b, a) - std::log1p(b), Real{0}) - margin;
    right_bend_ = std::max(log_ratio(b, a) + std::log1p(a), Real{0}) + margin;
  }

  /// The tail of wide − narrow at 0.
  Tail<Real> tail() {
    const Side side = wide_shift_ < 0 ? Side::lower : Side::upper;
    const Tail<Real> likely_smaller = integrate(side);
    return likely_smaller.mass(side) <= Real{0.7} ? likely_smaller : integrate(opposite(side));
  }

 private:
  static constexpr Real margin = 6;

  /// log((a + a′) b/((b + b′) a)).
  static Real shift_to_pooled_mode(const LogitBeta& own, const LogitBeta& other) noexcept {
    const Real a = own.a() + other.a();
    const Real b = own.b() + other.b();
    const Real excess = cross_difference(other.alpha, own.beta, own.alpha, other.beta, b) / own.a();
    return magnitude(excess) < Real{0.5} ? std::log1p(excess)
                                         : log_ratio(a, own.a()) - log_ratio(b, own.b());
  }

  /// Outside the two `bend` points the integrand is exponential, which a tiny shape makes very
  /// long. The nodes spread out exponentially there.
  Tail<Real> term(int index, Side side) {
    Real offset = index * step_;
    Real weight = step_;
    if (narrow_.distribution().least_shape() < 1) {
      const Real left = std::exp((left_bend_ - offset) / 2);
      const Real right = std::exp((offset - right_bend_) / 2);
      offset += right - left;
      weight *= 1 + (left + right) / 2;
    }
    const auto from = [offset](Real shift) -> DoubleDouble<Real> {
      return DoubleDouble<Real>::sum(shift, offset);
    };
    const Real log_density =
        narrow_.log_density(narrow_.distribution().at_offset(from(narrow_shift_)));
    const Tail<Real> tail = wide_.at(wide_.distribution().at_offset(from(wide_shift_)));
    return tail.side == side ? Tail<Real>{side, weight * tail.factor, log_density + tail.log_scale}
                             : Tail<Real>{side, weight * tail.mass(side), log_density};
  }

  Tail<Real> integrate(Side side) {
    const Tail<Real> central = term(0, side);
    // Below this the logs of the terms have no fractional digits, and the peak alone gives the
    // result.
    if (!(central.log_scale * epsilon<Real> > Real{-0.01})) {
      return central;
    }
    Real log_scale = central.log_mass(side);
    DoubleDouble<Real> sum = central.factor * std::exp(central.log_scale - log_scale);
    for (const int direction : {-1, 1}) {
      Real previous = 1;
      for (int index = direction; index * direction < 20'000; index += direction) {
        const Tail<Real> next = term(index, side);
        const Real value = next.factor * std::exp(next.log_scale - log_scale);
        sum += value;
        if (value <= previous && value < epsilon<Real> / 16 * sum.high) {
          break;
        }
        previous = value;
      }
    }
    return {side, sum.value(), log_scale};
  }

  Tails<LogitBeta> narrow_;
  Tails<LogitBeta> wide_;
  Real narrow_shift_;
  Real wide_shift_;
  Real step_;
  Real left_bend_;
  Real right_bend_;
};

/// The tail of X − Y at 0: its upper side is P(X > Y).
template <std::floating_point Real>
Tail<Real> compare_betas(std::string_view context, const LogitBetaDistribution<Real>& x,
                         const LogitBetaDistribution<Real>& y) {
  if ((x.alpha == y.alpha && x.beta == y.beta) || (x.alpha == x.beta && y.alpha == y.beta)) {
    return {Side::upper, Real{0.5}};
  }
  return x.least_shape() < y.least_shape() ? BetaComparison<Real>{context, y, x}.tail()
                                           : BetaComparison<Real>{context, x, y}.tail().flipped();
}

}  // namespace conjugate::detail
