/// \file
/// Whether a tail has an infinite mean, told from the parts of a distribution with no quadrature.
#pragma once

#include <conjugate/comparisons/combinations.hpp>

namespace conjugate::detail {

template <Comparable D>
bool reaches_sign(const D& d, Side side) {
  const auto end = tail_quantile<Wide<RealOf<D>>>(d, {side, 0});
  return side == Side::lower ? end < 0 : end > 0;
}

template <Comparable D>
bool diverges(const D& d, Side side);

/// Whether a tail that a quadrature has left out has an infinite mean. It throws if that is
/// unknown.
template <Comparable D>
bool left_out_tail_diverges(const D& d, Side side) {
  if constexpr (Mixed<D>) {
    // The mixture's mean throws if it rests on the light components.
    if (limit_of(d) != nullptr && (diverges(*limit_of(d), side) ||
                                   (side == Side::upper && has_infinite_mean<D, RealOf<D>>(d)))) {
      return true;
    }
  }
  const Convergence mean = left_out_tails(d).mean;
  return mean != Convergence::finite && reaches_sign(d, side) &&
         !is_finite(checked_moment("expected_loss", "loss", mean, 0.0));
}

/// The rules for a distribution with no parts.
template <Comparable D>
struct DivergentTails {
  /// Whether E[max(±X, 0)] is known to be infinite.
  static bool has(const D& d, [[maybe_unused]] Side side) {
    if constexpr (requires { d.dof() + d.location(); }) {
      return d.dof() <= 1 && !is_finite(d.support().lower);
    } else {
      return side == Side::upper && has_infinite_mean<D, RealOf<D>>(d);
    }
  }

  /// Whether E[1/|X|] is known to be infinite, through values on `side` of 0. A change of sign
  /// with a chance under 1e-15 does not count.
  static bool has_pole(const D& d, Side side) {
    using Real = Wide<RealOf<D>>;
    const Interval<Real> support = central_interval<Real>(d, 0);
    if (!reaches_sign(d, side) || support.lower > 0 || support.upper < 0) {
      return false;
    }
    if (support.lower == 0 || support.upper == 0) {
      const Real log_density = d.log_pdf(RealOf<D>{0});
      return is_finite(log_density) || log_density > 0;
    }
    const Tail<Real> tail = wide_tail(d, support, Real{0});
    const Real log_density = d.log_pdf(RealOf<D>{0});
    return std::min(tail.mass(Side::lower), tail.mass(Side::upper)) > Real{1e-15} &&
           (is_finite(log_density) || log_density > 0);
  }
};

template <Comparable D>
bool diverges(const D& d, Side side) {
  if (left_out_tail_diverges(d, side)) {
    return true;
  }
  if constexpr (Mixed<D>) {
    bool any = false;
    for_each_component(
        d,
        [&](const typename D::component_type& part, RealOf<D> /*weight*/,
            RealOf<D> /*log_weight*/) -> void { any = any || diverges(part, side); });
    return any;
  } else {
    return DivergentTails<D>::has(d, side);
  }
}

template <Comparable D>
bool has_pole(const D& d, Side side) {
  if constexpr (Mixed<D>) {
    if (limit_of(d) != nullptr && has_pole(*limit_of(d), side)) {
      return true;
    }
  }
  return DivergentTails<D>::has_pole(d, side);
}

/// The side of 0 on which a product lies.
constexpr Side times(Side a, Side b) noexcept { return a == b ? Side::upper : Side::lower; }

template <Comparable A, Comparable B>
struct DivergentTails<Product<A, B>> {
  static bool has(const Product<A, B>& d, Side side) {
    const auto through = [&](Side own) -> bool {
      return (reaches_sign(d.first(), own) && diverges(d.second(), times(side, own))) ||
             (reaches_sign(d.second(), own) && diverges(d.first(), times(side, own)));
    };
    return through(Side::upper) || through(Side::lower);
  }

  static bool has_pole(const Product<A, B>& d, Side side) {
    const auto through = [&](Side own) -> bool {
      return (reaches_sign(d.first(), own) && detail::has_pole(d.second(), times(side, own))) ||
             (reaches_sign(d.second(), own) && detail::has_pole(d.first(), times(side, own)));
    };
    return through(Side::upper) || through(Side::lower);
  }
};

template <Comparable A, Comparable B>
struct DivergentTails<Quotient<A, B>> {
  static bool has(const Quotient<A, B>& d, Side side) {
    const auto through = [&](Side own) -> bool {
      return (reaches_sign(d.second(), own) && diverges(d.first(), times(side, own))) ||
             (reaches_sign(d.first(), own) && detail::has_pole(d.second(), times(side, own)));
    };
    return through(Side::upper) || through(Side::lower);
  }

  static bool has_pole(const Quotient<A, B>& d, Side side) {
    const auto through = [&](Side own) -> bool {
      return (reaches_sign(d.second(), own) && detail::has_pole(d.first(), times(side, own))) ||
             (reaches_sign(d.first(), own) && diverges(d.second(), times(side, own)));
    };
    return through(Side::upper) || through(Side::lower);
  }
};

template <Comparable A, Comparable B>
struct DivergentTails<Difference<A, B>> {
  static bool has(const Difference<A, B>& d, Side side) {
    return diverges(d.first(), side) || diverges(d.second(), opposite(side));
  }

  static bool has_pole(const Difference<A, B>& d, Side /*side*/) {
    return std::min(d.cdf(0), d.sf(0)) > RealOf<Difference<A, B>>{1e-15F};
  }
};

template <Comparable D>
struct DivergentTails<Affine<D>> {
  static bool has(const Affine<D>& d, Side side) {
    return diverges(d.base(), d.factor() > 0 ? side : opposite(side));
  }

  static bool has_pole(const Affine<D>& d, Side side) {
    if (d.shift() == 0) {
      return detail::has_pole(d.base(), d.factor() > 0 ? side : opposite(side));
    }
    return std::min(d.cdf(0), d.sf(0)) > RealOf<D>{1e-15F};
  }
};

template <Comparable D>
struct DivergentTails<Reciprocal<D>> {
  static bool has(const Reciprocal<D>& d, Side side) { return detail::has_pole(d.base(), side); }
  static bool has_pole(const Reciprocal<D>& d, Side side) { return diverges(d.base(), side); }
};

/// Whether it divides by something of either sign. If that does not count as a pole, its tails
/// must be cut off somewhere.
template <Comparable D>
bool has_signed_divisor(const D& /*d*/) {
  return false;
}

template <Comparable A, Comparable B>
bool has_signed_divisor(const Quotient<A, B>& d) {
  return reaches_sign(d.second(), Side::lower) && reaches_sign(d.second(), Side::upper);
}

template <Comparable D>
bool has_signed_divisor(const Reciprocal<D>& d) {
  return reaches_sign(d.base(), Side::lower) && reaches_sign(d.base(), Side::upper);
}

}  // namespace conjugate::detail
