/// \file
/// The fast rule for A − B, A/B and A × B: tails, densities, quantiles and losses from tables of A
/// and B. Each result is nothing unless its estimated error is under 1e-10 of it.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/comparisons/detail/curve_integral.hpp>
#include <conjugate/comparisons/detail/tabulated_loss.hpp>
#include <conjugate/detail/numerics/special/normal_quantile.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class TabulatedConvolution {
 public:
  using Pointer = typename Tabulated<Real>::Pointer;

  TabulatedConvolution() = default;

  TabulatedConvolution(Operation operation, Pointer a, Pointer b)
      : curves_{operation, std::move(a), std::move(b)} {}

  [[nodiscard]] bool exists() const noexcept { return curves_.exists(); }

  [[nodiscard]] std::optional<Real> tail(Real z, Side side) const {
    if (!takes(z)) {
      return std::nullopt;
    }
    Curve curve = curves_.curve_through(z);
    if (curves_.operation() == Operation::difference && z == 0 && curves_.are_positive()) {
      curve.shift = curves_.a().axis.offset(curves_.b().axis.origin);
    }
    const Result integral = curves_.integrate(curve, side);
    if (is_precise(integral)) {
      return std::min(integral.value, Real{1});
    }
    return std::nullopt;
  }

  /// The tail that is not close to 1.
  [[nodiscard]] std::optional<Tail<Real>> tail(Real z) const {
    Side side = z < curves_.axis().origin ? Side::lower : Side::upper;
    std::optional<Real> mass = tail(z, side);
    if (mass && *mass > Real{0.9}) {
      side = opposite(side);
      mass = tail(z, side);
    }
    return mass ? std::optional{Tail<Real>{side, *mass}} : std::nullopt;
  }

  /// The tails must be known too, or what the tables leave out might lie at z. At 0 poles may meet.
  [[nodiscard]] std::optional<Real> log_density(Real z) const {
    if ((z == 0 && curves_.are_positive()) || !tail(z)) {
      return std::nullopt;
    }
    // Rounding B's offset must not move A's by an appreciable share of its width.
    const Curve curve = curves_.curve_through(z);
    const Real peak = curves_.b_offset(curve, 0);
    if (magnitude(peak) < Real{1e299} &&
        magnitude(peak) >
            4000 * magnitude(curves_.b_offset(curve, curves_.a().table.width()) - peak)) {
      return std::nullopt;
    }
    const Result integral = curves_.integrate(curve, std::nullopt);
    if (!integral.is_within() || integral.value * curves_.width() < Real{1e13} * curves_.lost()) {
      return std::nullopt;
    }
    return std::log(integral.value) - (curves_.axis().is_logarithmic ? std::log(z) : 0);
  }

  /// By Newton's method on the normal score, which is nearly linear in the offset.
  [[nodiscard]] std::optional<Real> quantile(TailProbability<Real> level) const {
    if (!exists() || level.mass < std::max(Real{1e11} * curves_.lost(), Real{1e-250})) {
      return std::nullopt;
    }
    const Real wanted = normal_quantile(level);
    Interval<Real> bracket{-1e300, 1e300};
    Real v = wanted * curves_.width();
    for (int round = 0; round < 80; ++round) {
      const std::optional<Curve> curve = curve_at(v);
      if (!curve) {
        break;
      }
      const Result integral =
          curves_.integrate(*curve, level.side, round == 0 ? Real{1e-3} : tolerance);
      const Real mass = std::clamp(integral.value, Real{1e-280}, 1 - Real{1e-15});
      const Real score = normal_quantile(TailProbability<Real>{level.side, mass}.smaller());
      const Real slope = integral.companion * std::exp((log_two_pi<Real> + score * score) / 2);
      const Real next = slope > Real{1e-200} ? v - (score - wanted) / slope : Real{2e300};
      const bool trusts_slope =
          slope > Real{1e-200} && integral.companion_error < Real{1e-6} * integral.companion;
      if (round > 0 && magnitude(score - wanted) < (trusts_slope ? Real{5e-7} : Real{1e-12})) {
        return precise_point(integral, trusts_slope ? next : v, slope);
      }
      if (round > 0) {
        (score < wanted ? bracket.lower : bracket.upper) = v;
      }
      v = safeguarded(v, next, score < wanted ? 1 : -1, bracket);
    }
    return std::nullopt;
  }

  /// The table of the result, or null.
  [[nodiscard]] Pointer table() const {
    if (!exists()) {
      return nullptr;
    }
    DensitySource<Real> source{[this](Real v) -> Real { return log_density_at(v); },
                               curves_.width()};
    source.lost = curves_.lost();
    const Real log_height = source.log_density(0);
    source.width = is_finite(log_height) ? Real{0.4} * std::exp(-log_height) : 0;
    return Tabulated<Real>::of(curves_.axis(), source);
  }

  /// The mean distance by which the result lies on `side` of z, counting 0 for the other side.
  [[nodiscard]] std::optional<Real> excess(Real z, Side side) const {
    if (!exists()) {
      return std::nullopt;
    }
    std::optional<Real> value;
    if (curves_.operation() == Operation::difference) {
      value = tabulated_excess<Real>({&curves_.a()}, {&curves_.b(), 1, z}, side);
    } else if (const std::optional<Tabulated<Real>> tilted = tilted_divisor()) {
      // z − A/B = (z|B| ∓ A)/|B|, and the factor 1/|B| goes into the density of B.
      const Real sign = std::copysign(Real{1}, curves_.b().axis.origin);
      value = tabulated_excess<Real>({&curves_.a(), sign}, {&*tilted, sign * z}, side);
      value = value ? *value * tilted->table.mass() / magnitude(curves_.b().axis.origin) : value;
    }
    if (!value && side == Side::lower && curves_.axis().is_logarithmic && z > 0) {
      value = integral_of_cdf(z);
    }
    return value ? value
                 : tabulated_excess<Real>({table().get()}, ScaledTable<Real>::number(z), side);
  }

 private:
  using Curve = typename CurveIntegral<Real>::Curve;
  using Result = ProductIntegral<Real>;
  static constexpr Real tolerance = Result::full_tolerance;

  [[nodiscard]] bool is_precise(const Result& integral) const noexcept {
    return integral.is_within() && curves_.lost() < Real{2e-11} * integral.value;
  }

  [[nodiscard]] bool takes(Real z) const noexcept {
    if (curves_.axis().is_logarithmic) {
      return exists() && z > 0;
    }
    return exists() && Axis<Real>::is_moderate(z) &&
           (z != 0 || curves_.operation() != Operation::product);
  }

  [[nodiscard]] Real exact_point(Real v) const noexcept {
    return curves_.axis().is_logarithmic && magnitude(v) > 400
               ? std::exp(v + std::log(curves_.axis().origin))
               : curves_.axis().point(v).high;
  }

  /// The point at an offset, if it and its tail have their digits. Far closer to 0 than to the
  /// origin, an offset has too few.
  [[nodiscard]] std::optional<Real> precise_point(const Result& tail, Real v, Real slope) const {
    const Real z = exact_point(v);
    const bool is_coarse = !curves_.axis().is_logarithmic && 4 * magnitude(z) < magnitude(v) &&
                           slope * magnitude(v) > 1000;
    return is_precise(tail) && !is_coarse ? std::optional{z} : std::nullopt;
  }

  /// Newton's step, unless it leaves the bracket or leaps too far.
  [[nodiscard]] Real safeguarded(Real v, Real next, Real direction,
                                 Interval<Real> bracket) const noexcept {
    const Real stride = 4 * (curves_.width() + magnitude(v));
    if (next > bracket.lower && next < bracket.upper && magnitude(next - v) < stride) {
      return next;
    }
    const Real room = direction > 0 ? bracket.upper - v : v - bracket.lower;
    return v + direction * std::min(room / 2, stride);
  }

  [[nodiscard]] std::optional<Curve> curve_at(Real v) const noexcept {
    if (curves_.axis().is_logarithmic) {
      return curves_.logarithmic_curve(v);
    }
    // At 0 itself a product's curve is two lines, and positive variables may be out of range.
    const DoubleDouble<Real> z =
        curves_.axis().point(v).high == 0 ? curves_.width() * Real{1e-30} : curves_.axis().point(v);
    return takes(z.high) ? std::optional{Curve{z}} : std::nullopt;
  }

  [[nodiscard]] Real log_density_at(Real v) const {
    const std::optional<Curve> curve = curve_at(v);
    const Result integral = curve ? curves_.integrate(*curve, std::nullopt) : Result{};
    return integral.is_within() ? std::log(integral.value) : -plus_infinity<Real>();
  }

  /// ∫ F(x) dx from 0 to z, over log(x/z). It needs no table of the result, whose tails may be too
  /// heavy for one.
  [[nodiscard]] std::optional<Real> integral_of_cdf(Real z) const {
    const Real end = curves_.axis().offset(z);
    std::vector<Real> points{-40, -20, -10, -5, 0};
    for (const int score : {-24, -12, -6, -3, 0, 3, 6, 12}) {
      for (const Real from : {-end, Real{0}}) {
        points.push_back(
            std::clamp(from + static_cast<Real>(score) * curves_.width(), Real{-40}, Real{0}));
      }
    }
    sort_distinct(points);
    Real error = curves_.lost();
    const auto factors = [&]<std::size_t N>(const std::array<Real, N>& s) -> FactorValues<Real, N> {
      FactorValues<Real, N> values{};
      for (std::size_t k = 0; k < N; ++k) {
        const Result cdf = curves_.integrate(curves_.logarithmic_curve(end + s[k]), Side::lower);
        values.first[k] = std::exp(s[k]);
        values.second[k] = cdf.value;
        error += cdf.is_within() ? 0 : cdf.error;
      }
      return values;
    };
    const Result integral = Result::of(factors, points);
    return integral.is_within() && error < Real{2e-11} * integral.value
               ? std::optional{z * integral.value}
               : std::nullopt;
  }

  /// The density of B times |origin/B|. It stops short of a pole at 0.
  [[nodiscard]] std::optional<Tabulated<Real>> tilted_divisor() const {
    const auto log_density = [this](Real u) -> Real {
      const Real density = curves_.b().table.density(u);
      const Real share = curves_.b().axis.is_logarithmic ? 0 : u / curves_.b().axis.origin;
      if (density <= 0 || share < Real{-0.95}) {
        return -plus_infinity<Real>();
      }
      return std::log(density) - (curves_.b().axis.is_logarithmic ? u : std::log1p(share));
    };
    if (curves_.operation() != Operation::quotient || curves_.b().axis.origin == 0) {
      return std::nullopt;
    }
    DensitySource<Real> source{log_density, curves_.b().table.width()};
    source.lost = curves_.b().table.lost();
    std::optional<DensityTable<Real>> table = DensityTable<Real>::of(source);
    return table ? std::optional{Tabulated<Real>{curves_.b().axis, std::move(*table)}}
                 : std::nullopt;
  }

  CurveIntegral<Real> curves_;
};

}  // namespace conjugate::detail
