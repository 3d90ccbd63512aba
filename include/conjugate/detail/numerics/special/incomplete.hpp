/// \file
/// The incomplete gamma and beta functions, as the tails of `LogGammaDistribution` and
/// `LogitBetaDistribution`.
///
/// Boost.Math serves small shapes. It loses digits at large ones and has no log tails, so there the
/// tail is the density times a ratio: from a series near the mode, and a continued fraction beyond.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/boost_policy.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/support/failure.hpp>

namespace conjugate::detail {

/// Temme's uniform expansion. With η²/2 the fall of the log density from its mode, the tail is the
/// integral of e^(−η²/2) η/w, where w is the standardised deviation. Since
/// w dw/dη = η (1 + αw)(1 − βw), the series of w/η follows by recurrence, and that of its
/// reciprocal integrates term by term.
template <std::floating_point Real>
class UniformExpansion {
 public:
  UniformExpansion(Real inverse_a, Real inverse_b) noexcept
      : width_{std::sqrt(inverse_a + inverse_b)},
        skew_{(inverse_a - inverse_b) / width_},
        product_{inverse_a / width_ * (inverse_b / width_)} {
    ratio_[0] = square_[0] = reciprocal_[0] = 1;
  }

  /// tail/density, for the tail that lies away from the mode.
  Real tail_over_density(Side side, Real drop) noexcept {
    const Real eta = std::sqrt(2 * drop);
    const Real sign = side == Side::upper ? 1 : -1;
    // Mₖ = e^(η²/2) ∫ tᵏ e^(−t²/2) dt from η up, which is η^(k−1) + (k − 1) Mₖ₋₂.
    const Real root = std::sqrt(drop);
    Real even = std::sqrt(std::numbers::pi_v<Real> / 2) * std::erfc(root) * std::exp(root * root);
    Real odd = 1;
    Real power = 1;
    const Real first = even;
    Real rest = 0;
    for (std::size_t k = 1; k + 1 < most_terms; k += 2) {
      extend_to(k + 1);
      even = power * eta + static_cast<Real>(k) * even;
      const Real odd_term = sign * reciprocal_[k] * odd;
      const Real even_term = reciprocal_[k + 1] * even;
      rest += odd_term + even_term;
      if (magnitude(odd_term) + magnitude(even_term) < epsilon<Real> * first) {
        break;
      }
      power *= 2 * drop;
      odd = power + static_cast<Real>(k + 1) * odd;
    }
    return (first + rest) * width_;
  }

 private:
  static constexpr std::size_t most_terms = std::numeric_limits<Real>::digits / 2;

  void extend_to(std::size_t last) noexcept {
    for (; known_ <= last; ++known_) {
      const std::size_t k = known_;
      square_[k] = 2 * reciprocals<Real>[k + 2] *
                   (skew_ * ratio_[k - 1] - (k > 1 ? product_ * square_[k - 2] : 0));
      Real ratio = square_[k];
      Real reciprocal = 0;
      for (std::size_t j = 1; j < k; ++j) {
        ratio -= ratio_[j] * ratio_[k - j];
        reciprocal -= ratio_[j] * reciprocal_[k - j];
      }
      ratio_[k] = ratio / 2;
      reciprocal_[k] = reciprocal - ratio_[k];
    }
  }

  Real width_;
  Real skew_;     // α − β
  Real product_;  // αβ
  std::size_t known_ = 1;
  std::array<Real, most_terms> ratio_;       // of w/η
  std::array<Real, most_terms> square_;      // of (w/η)²
  std::array<Real, most_terms> reciprocal_;  // of η/w
};

/// The tail probabilities of one distribution. It caches what does not depend on the point.
template <class D>
class Tails {
 public:
  using Real = typename D::real_type;
  using Point = typename D::Point;

  /// Throws, in the name of `context`, if the shapes are beyond what the methods here reach.
  Tails(std::string_view context, const D& d) : distribution_{d} {
    const Real least = d.least_shape();
    const Real greatest = d.greatest_shape();
    if (least < Real{1e-100}) {
      refuse(context, "a shape", least, "tails and quantiles have a limit of 1e-100");
    }
    if (greatest > (least < 1 ? Real{1e100} : Real{1e300})) {
      refuse(context, "a shape", greatest,
             "tails and quantiles have a limit of 1e300, or 1e100 beside a shape under 1");
    }
  }

  [[nodiscard]] const D& distribution() const noexcept { return distribution_; }

  [[nodiscard]] Real log_density(const Point& point) {
    return log_peak() - distribution_.drop(point);
  }

  [[nodiscard, gnu::noinline]] Tail<Real> at(const Point& point) {
    const Side side = outer_side(point);
    if (const auto [inverse_a, inverse_b] = distribution_.inverse_shapes();
        point.deviation == 0 && inverse_a == inverse_b) {
      return {side, Real{0.5}};
    }
    if (distribution_.greatest_shape() <= large_shape ||
        (distribution_.least_shape() < 1 && magnitude(point.deviation) < 8)) {
      if constexpr (!boost_has_all_digits<Real>) {
        return by_nearer_fraction(point, side);
      } else if (const std::optional<Tail<Real>> tail = by_boost(point, side)) {
        return *tail;
      }
    }
    return by_density(point);
  }

  /// The same without Boost, for large shapes or a point well away from the mode.
  [[nodiscard]] Tail<Real> by_density(const Point& point) {
    const Side side = outer_side(point);
    const Real drop = distribution_.drop(point);
    if (!is_finite(drop)) {
      return {side, 1, -plus_infinity<Real>()};
    }
    const bool central = distribution_.least_shape() >= large_shape &&
                         drop <= std::min(distribution_.least_shape() / 20, Real{18});
    return {side, central ? expansion().tail_over_density(side, drop) : 1 / fraction(point, side),
            log_peak() - drop};
  }

 private:
  static constexpr Real large_shape = 100;

  static Side outer_side(const Point& point) noexcept {
    return point.deviation > 0 ? Side::lower : Side::upper;
  }

  Real log_peak() {
    if (!log_peak_) {
      log_peak_ = distribution_.log_peak();
    }
    return *log_peak_;
  }

  UniformExpansion<Real>& expansion() noexcept {
    if (!expansion_) {
      const auto [inverse_a, inverse_b] = distribution_.inverse_shapes();
      expansion_.emplace(inverse_a, inverse_b);
    }
    return *expansion_;
  }

  /// Nothing where the tail is too small for Boost.
  [[nodiscard]] std::optional<Tail<Real>> by_boost(const Point& point, Side side) const {
    const auto [inner, log_shrinkage] = distribution_.away_from_end(point, Real{1e-150});
    Tail<Real> tail{side, distribution_.boost_tail(inner, side)};
    if (!(tail.factor > Real{1e-150})) {
      return std::nullopt;
    }
    if (tail.factor > Real{0.7}) {  // a small shape puts most of the mass on one side of the mode
      tail = {opposite(side), distribution_.boost_tail(inner, opposite(side))};
    }
    return log_shrinkage == 0 ? tail
                              : Tail<Real>::from_log(side, tail.log_mass(side) + log_shrinkage);
  }

  /// In place of Boost. Close to the end at which a small shape has its mass, only the fraction for
  /// the tail at that end converges quickly. The other tail is then its complement.
  [[nodiscard]] Tail<Real> by_nearer_fraction(const Point& point, Side side) {
    const bool is_close =
        distribution_.least_shape() < 1 && distribution_.curvature(point) < Real{0.1};
    const Side nearer = is_close ? distribution_.nearer_end(point) : side;
    const Tail<Real> tail = nearer == side ? by_density(point)
                                           : Tail<Real>{nearer, 1 / fraction(point, nearer),
                                                        log_peak() - distribution_.drop(point)};
    if (tail.log_mass(tail.side) > Real{-1e-9}) {
      refuse("conjugate", "a shape this small needs BOOST_MATH_DIGITS10_POLICY to be left alone");
    }
    return tail;
  }

  /// density/tail, summed by Steed's method. It takes under 100 terms wherever it is used.
  [[nodiscard]] Real fraction(const Point& point, Side side) const noexcept {
    const Real head = distribution_.fraction_term(point, side, 0).second;
    const auto [first_numerator, first_denominator] = distribution_.fraction_term(point, side, 1);
    Real ratio = 1 / first_denominator;
    Real change = first_numerator * ratio;
    Real rest = change;
    for (int n = 2; n < 2000 && magnitude(change) > epsilon<Real> / 4 * (head + rest); ++n) {
      const auto [numerator, denominator] =
          distribution_.fraction_term(point, side, static_cast<Real>(n));
      const Real carried = numerator * ratio;
      ratio = 1 / (denominator + carried);
      change *= -carried * ratio;
      rest += change;
    }
    return head + rest;
  }

  D distribution_;
  std::optional<Real> log_peak_;
  std::optional<UniformExpansion<Real>> expansion_;
};

}  // namespace conjugate::detail
