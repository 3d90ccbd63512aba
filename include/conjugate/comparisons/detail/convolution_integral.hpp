/// \file
/// Convolutions: integrals along the curve on which A − B, A/B or A × B has a given value z.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

#include <conjugate/detail/numerics/quadrature/ray_integral.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>

namespace conjugate::detail {

enum class Operation : std::uint8_t { difference, quotient, product };

/// The image of two intervals under the operation.
template <std::floating_point Real>
Interval<Real> image(Operation operation, Interval<Real> a, Interval<Real> b) noexcept {
  const Real infinity = plus_infinity<Real>();
  if (operation == Operation::difference) {
    return {a.lower - b.upper, a.upper - b.lower};
  }
  if (operation == Operation::quotient) {
    b = b.lower < 0 && b.upper > 0 ? Interval{-infinity, infinity}
                                   : Interval{b.upper == 0 ? -infinity : 1 / b.upper,
                                              b.lower == 0 ? infinity : 1 / b.lower};
  }
  const auto times = [](Real x, Real y) -> Real { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [least, greatest] = std::minmax({times(a.lower, b.lower), times(a.lower, b.upper),
                                              times(a.upper, b.lower), times(a.upper, b.upper)});
  return {least, greatest};
}

/// The variable of integration is b, and a = z + b, zb or z/b. It refers to the two distributions.
template <std::floating_point Real>
class ConvolutionIntegral {
 public:
  ConvolutionIntegral(Operation operation, const AnyDistribution<Real>& a,
                      const AnyDistribution<Real>& b, Real z)
      : operation_{operation}, a_{&a}, b_{&b}, z_{z} {
    a.require_resolved(context);
    b.require_resolved(context);
  }

  /// log ∫ f_B(b) f_A(a) |da/dz| db.
  [[nodiscard]] Real log_density() const {
    return log_integral(b_->support(), [&](const Place<Real>& a, const Place<Real>& b) -> Real {
      const Real both = b_->at(b, Quantity::density) + a_->at(a, Quantity::density);
      if (operation_ == Operation::difference) {
        return both;
      }
      return operation_ == Operation::quotient ? both + size_of(b).log : both - size_of(b).log;
    });
  }

  /// log ∫ f_B(b) × (a tail probability of A at a) db. A negative b reverses the tail.
  [[nodiscard]] Real log_tail(Side side) const {
    return log_integral(b_->support(), [&](const Place<Real>& a, const Place<Real>& b) -> Real {
      const bool is_reversed = operation_ != Operation::difference && sign_of(b) < 0;
      return b_->at(b, Quantity::density) + a_->at(a, tail_on(is_reversed ? opposite(side) : side));
    });
  }

  /// For a difference at z = 0, log E[max(A − B, 0)] = log ∫ P(B ≤ x) P(A > x) dx.
  [[nodiscard]] Real log_excess() const {
    const Interval<Real> range{b_->support().lower, a_->support().upper};
    if (range.lower >= range.upper) {
      return -plus_infinity<Real>();
    }
    return log_integral(range, [&](const Place<Real>& a, const Place<Real>& b) -> Real {
      return b_->at(b, Quantity::lower_tail) + a_->at(a, Quantity::upper_tail);
    });
  }

 private:
  static constexpr std::string_view context = "comparison";

  /// A point of the curve at which the integrand may be singular.
  struct Anchor {
    DoubleDouble<Real> a;
    DoubleDouble<Real> b;
  };

  static Real sign_of(const Place<Real>& b) noexcept {
    return b.anchor.high == 0 ? b.sign : std::copysign(Real{1}, b.anchor.high);
  }

  static Distance<Real> size_of(const Place<Real>& b) noexcept {
    return b.anchor.high == 0 || b.is_far() ? b.distance : Distance<Real>::of(b.above(0));
  }

  [[nodiscard]] DoubleDouble<Real> a_at(Real b) const noexcept {
    if (operation_ == Operation::difference) {
      return DoubleDouble<Real>::sum(z_, b);
    }
    return operation_ == Operation::quotient || b == 0 ? DoubleDouble<Real>::product(z_, b)
                                                       : DoubleDouble<Real>{z_} / b;
  }

  /// The b that goes with a. It is not finite if there is none.
  [[nodiscard]] DoubleDouble<Real> b_at(Real a) const noexcept {
    if (operation_ == Operation::difference) {
      return DoubleDouble<Real>::sum(a, -z_);
    }
    return operation_ == Operation::quotient ? DoubleDouble<Real>{a} / z_
                                             : DoubleDouble<Real>{z_} / a;
  }

  /// The a that goes with b, as an offset from the same anchor, which keeps its digits.
  [[nodiscard]] Place<Real> place_of_a(const Anchor& anchor, const Place<Real>& b) const noexcept {
    if (operation_ == Operation::difference) {
      return {anchor.a, b.sign, b.distance};
    }
    const Real sign = std::copysign(Real{1}, z_);
    const auto z = Distance<Real>::of(z_);
    // Outside the normal floating-point range, only a distance from 0 has a reliable log.
    const bool is_plain = Distance<Real>::of(anchor.a).is_plain();
    if (operation_ == Operation::quotient) {
      return is_plain ? Place<Real>{anchor.a, sign * b.sign, z * b.distance}
                      : Place<Real>{0, sign * sign_of(b), z * size_of(b)};
    }
    if (b.distance.value.high >= magnitude(anchor.b.high) / 2 || !is_plain) {
      return {0, sign * sign_of(b), z / size_of(b)};
    }
    return {anchor.a, -sign * b.sign, Distance<Real>::of(anchor.a) * (b.distance / size_of(b))};
  }

  [[nodiscard]] std::vector<Anchor> anchors_in(Interval<Real> range) const {
    std::vector<Anchor> anchors;
    const auto add = [&](Anchor anchor) -> void {
      const auto beyond = [&](Real end) -> Real {
        return is_finite(end) ? (anchor.b - end).high : -end;
      };
      if (is_finite(anchor.b.high) && beyond(range.lower) >= 0 && beyond(range.upper) <= 0 &&
          std::ranges::find(anchors, anchor.b, &Anchor::b) == anchors.end()) {
        anchors.push_back(anchor);
      }
    };
    for (const Real a : std::array{a_->support().lower, a_->support().upper}) {
      if (operation_ == Operation::difference || z_ != 0) {
        add({a, b_at(a)});
      }
    }
    for (const Real b : std::array{b_->support().lower, b_->support().upper}) {
      add({a_at(b), b});
    }
    if (operation_ != Operation::difference) {
      add({0, 0});
    }
    if (anchors.empty()) {
      add({a_at(b_->centre()), b_->centre()});
    }
    // A mode that is narrow relative to its distance from every anchor becomes an anchor too.
    const auto add_if_remote = [&](Anchor peak, Real width,
                                   DoubleDouble<Real> Anchor::* coordinate) -> void {
      if (is_finite(peak.a.high) && std::ranges::all_of(anchors, [&](const Anchor& other) -> bool {
            return magnitude((peak.*coordinate - other.*coordinate).high) > Real{1e6} * width;
          })) {
        add(peak);
      }
    };
    for (const auto& [b, width] : b_->cores()) {
      add_if_remote({a_at(b), b}, width, &Anchor::b);
    }
    for (const auto& [a, width] : a_->cores()) {
      if (operation_ == Operation::difference || z_ != 0) {
        add_if_remote({a, b_at(a)}, width, &Anchor::a);
      }
    }
    std::ranges::sort(
        anchors, [](const Anchor& x, const Anchor& y) -> bool { return (x.b - y.b).high < 0; });
    return anchors;
  }

  template <class Function>
  [[nodiscard]] Real log_integral(Interval<Real> range, Function log_f) const {
    const std::vector<Anchor> anchors = anchors_in(range);
    std::vector<DoubleDouble<Real>> starts(anchors.size());
    std::ranges::transform(anchors, starts.begin(), &Anchor::b);
    BreakpointLists<Real> breakpoints{{b_->breakpoints().begin(), b_->breakpoints().end()}, {}};
    for (const Real a : a_->breakpoints()) {
      breakpoints.back().push_back(b_at(a));
    }
    if (operation_ == Operation::product) {  // two light tails meet about here, if z is far out
      const Real root = std::sqrt(magnitude(z_));
      if (const auto [lower, upper] = b_->within(AnyDistribution<Real>::tails[1]);
          root > std::max(-lower, upper)) {
        breakpoints.push_back({-root, root});
      }
    }
    const auto along = [&](const Ray<Real>& ray, const Distance<Real>& distance) -> Real {
      return log_f(place_of_a(anchors[ray.index], ray.at(distance)), ray.at(distance));
    };
    return RayIntegral<Real>{context, along, rays_from(starts, range.lower, range.upper),
                             breakpoints}
        .log_value(Real{0.004});
  }

  Operation operation_;
  const AnyDistribution<Real>* a_;
  const AnyDistribution<Real>* b_;
  Real z_;
};

/// The tail probability of the result at z, on the side where it is not close to 1.
template <std::floating_point Real>
Tail<Real> convolution_tail(Operation operation, const AnyDistribution<Real>& a,
                            const AnyDistribution<Real>& b, Real z) {
  const Real centre =
      image<Real>(operation, {a.centre(), a.centre()}, {b.centre(), b.centre()}).upper;
  const ConvolutionIntegral<Real> integral{operation, a, b, z};
  return precise_tail([&](Side side) -> Real { return integral.log_tail(side); }, Real{-0.1},
                      z < centre ? Side::lower : Side::upper);
}

}  // namespace conjugate::detail
