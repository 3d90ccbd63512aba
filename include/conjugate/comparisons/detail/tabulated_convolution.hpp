/// \file
/// The fast rule for A − B, A/B and A × B: the integrals of convolution_integral.hpp, over tables
/// of A and B. Each result is nothing unless its estimated error is under 1e-10 of it.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <conjugate/comparisons/detail/convolution_integral.hpp>
#include <conjugate/comparisons/detail/tabulated.hpp>
#include <conjugate/comparisons/detail/tabulated_loss.hpp>
#include <conjugate/detail/numerics/quadrature/product_integral.hpp>
#include <conjugate/detail/numerics/special/normal_quantile.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class TabulatedConvolution {
 public:
  using Pointer = typename Tabulated<Real>::Pointer;

  TabulatedConvolution() = default;

  /// The variable of integration is B. In a product that is the positive factor, or the narrower.
  TabulatedConvolution(Operation operation, Pointer a, Pointer b)
      : operation_{operation}, a_{std::move(a)}, b_{std::move(b)} {
    if (!exists()) {
      return;
    }
    if (operation == Operation::product && a_->axis.is_logarithmic &&
        (!b_->axis.is_logarithmic || a_->table.width() < b_->table.width())) {
      std::swap(a_, b_);
    }
    const Real x = a_->axis.origin;
    const Real y = b_->axis.origin;
    const Real size = std::max(magnitude(y), b_->spread());
    if (operation == Operation::difference) {
      axis_ = {x - y, false};
      width_ = std::hypot(a_->spread(), b_->spread());
    } else if (are_positive()) {
      axis_ = {operation == Operation::quotient ? x / y : x * y, true};
      width_ = std::hypot(a_->table.width(), b_->table.width());
    } else if (operation == Operation::quotient) {
      axis_ = {x * y / (size * size), false};
      width_ = std::hypot(a_->spread(), x * b_->spread() / size) / size;
    } else {
      axis_ = {x * y, false};
      width_ = std::hypot(a_->spread() * size, x * b_->spread());
    }
  }

  [[nodiscard]] bool exists() const noexcept { return a_ && b_; }

  [[nodiscard]] std::optional<Real> tail(Real z, Side side) const {
    if (!takes(z)) {
      return std::nullopt;
    }
    Curve curve = curve_through(z);
    if (operation_ == Operation::difference && z == 0 && are_positive()) {
      curve.shift = a_->axis.offset(b_->axis.origin);
    }
    const Result integral = integrate(curve, side);
    if (is_precise(integral)) {
      return std::min(integral.value, Real{1});
    }
    return std::nullopt;
  }

  /// The tail that is not close to 1.
  [[nodiscard]] std::optional<Tail<Real>> tail(Real z) const {
    Side side = z < axis_.origin ? Side::lower : Side::upper;
    std::optional<Real> mass = tail(z, side);
    if (mass && *mass > Real{0.9}) {
      side = opposite(side);
      mass = tail(z, side);
    }
    return mass ? std::optional{Tail<Real>{side, *mass}} : std::nullopt;
  }

  /// The tails must be known too, or what the tables leave out might lie at z. At 0 poles may meet.
  [[nodiscard]] std::optional<Real> log_density(Real z) const {
    if ((z == 0 && are_positive()) || !tail(z)) {
      return std::nullopt;
    }
    // Rounding B's offset must not move A's by an appreciable share of its width.
    const Curve curve = curve_through(z);
    const Real peak = b_offset(curve, 0);
    if (magnitude(peak) < Real{1e299} &&
        magnitude(peak) > 4000 * magnitude(b_offset(curve, a_->table.width()) - peak)) {
      return std::nullopt;
    }
    const Result integral = integrate(curve, std::nullopt);
    if (!integral.is_within() || integral.value * width_ < Real{1e13} * lost()) {
      return std::nullopt;
    }
    return std::log(integral.value) - (axis_.is_logarithmic ? std::log(z) : 0);
  }

  /// The point at an offset, if it and its tail have their digits. Far closer to 0 than to the
  /// origin, an offset has too few.
  template <class Tail>
  [[nodiscard]] std::optional<Real> precise_point(const Tail& tail, Real v, Real slope) const {
    const Real z = exact_point(v);
    const bool is_coarse =
        !axis_.is_logarithmic && 4 * magnitude(z) < magnitude(v) && slope * magnitude(v) > 1000;
    return is_precise(tail) && !is_coarse ? std::optional{z} : std::nullopt;
  }

  /// By Newton's method on the normal score, which is nearly linear in the offset.
  [[nodiscard]] std::optional<Real> quantile(TailProbability<Real> level) const {
    if (!exists() || level.mass < std::max(Real{1e11} * lost(), Real{1e-250})) {
      return std::nullopt;
    }
    const Real wanted = normal_quantile(level);
    Interval<Real> bracket{-1e300, 1e300};
    Real v = wanted * width_;
    for (int round = 0; round < 80; ++round) {
      const std::optional<Curve> curve = curve_at(v);
      if (!curve) {
        break;
      }
      const Result integral = integrate(*curve, level.side, round == 0 ? Real{1e-3} : tolerance);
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
    DensitySource<Real> source{[this](Real v) -> Real { return log_density_at(v); }, width_};
    source.lost = lost();
    const Real log_height = source.log_density(0);
    source.width = is_finite(log_height) ? Real{0.4} * std::exp(-log_height) : 0;
    return Tabulated<Real>::of(axis_, source);
  }

  /// The mean distance by which the result lies on `side` of z, counting 0 for the other side.
  [[nodiscard]] std::optional<Real> excess(Real z, Side side) const {
    if (!exists()) {
      return std::nullopt;
    }
    std::optional<Real> value;
    if (operation_ == Operation::difference) {
      value = tabulated_excess<Real>({a_.get()}, {b_.get(), 1, z}, side);
    } else if (const std::optional<Tabulated<Real>> tilted = tilted_divisor()) {
      // z − A/B = (z|B| ∓ A)/|B|, and the factor 1/|B| goes into the density of B.
      const Real sign = std::copysign(Real{1}, b_->axis.origin);
      value = tabulated_excess<Real>({a_.get(), sign}, {&*tilted, sign * z}, side);
      value = value ? *value * tilted->table.mass() / magnitude(b_->axis.origin) : value;
    }
    if (!value && side == Side::lower && axis_.is_logarithmic && z > 0) {
      value = integral_of_cdf(z);
    }
    return value ? value
                 : tabulated_excess<Real>({table().get()}, ScaledTable<Real>::number(z), side);
  }

 private:
  using Result = ProductIntegral<Real>;
  static constexpr Real tolerance = Result::full_tolerance;

  /// The points at which the result is z. Between logarithmic axes, A's offset may be B's, or its
  /// negative, plus a shift.
  struct Curve {
    DoubleDouble<Real> z;
    std::optional<Real> shift{};
  };

  [[nodiscard]] bool are_positive() const noexcept {
    return exists() && a_->axis.is_logarithmic && b_->axis.is_logarithmic;
  }

  [[nodiscard]] Real lost() const noexcept { return a_->table.lost() + b_->table.lost(); }

  [[nodiscard]] bool is_precise(const Result& integral) const noexcept {
    return integral.is_within() && lost() < Real{2e-11} * integral.value;
  }

  [[nodiscard]] bool takes(Real z) const noexcept {
    if (axis_.is_logarithmic) {
      return exists() && z > 0;
    }
    return exists() && Axis<Real>::is_moderate(z) && (z != 0 || operation_ != Operation::product);
  }

  [[nodiscard]] Real exact_point(Real v) const noexcept {
    return axis_.is_logarithmic && magnitude(v) > 400 ? std::exp(v + std::log(axis_.origin))
                                                      : axis_.point(v).high;
  }

  /// Newton's step, unless it leaves the bracket or leaps too far.
  [[nodiscard]] Real safeguarded(Real v, Real next, Real direction,
                                 Interval<Real> bracket) const noexcept {
    const Real stride = 4 * (width_ + magnitude(v));
    if (next > bracket.lower && next < bracket.upper && magnitude(next - v) < stride) {
      return next;
    }
    const Real room = direction > 0 ? bracket.upper - v : v - bracket.lower;
    return v + direction * std::min(room / 2, stride);
  }

  [[nodiscard]] Curve logarithmic_curve(Real v) const noexcept {
    const Real rounding = a_->axis.offset(a_at(axis_.origin, b_->axis.origin));
    return {{}, v + rounding};
  }

  [[nodiscard]] Curve curve_through(Real z) const noexcept {
    return axis_.is_logarithmic ? logarithmic_curve(axis_.offset(z)) : Curve{z};
  }

  [[nodiscard]] std::optional<Curve> curve_at(Real v) const noexcept {
    if (axis_.is_logarithmic) {
      return logarithmic_curve(v);
    }
    // At 0 itself a product's curve is two lines, and positive variables may be out of range.
    const DoubleDouble<Real> z = axis_.point(v).high == 0 ? width_ * Real{1e-30} : axis_.point(v);
    return takes(z.high) ? std::optional{Curve{z}} : std::nullopt;
  }

  [[nodiscard]] Real log_density_at(Real v) const {
    const std::optional<Curve> curve = curve_at(v);
    const Result integral = curve ? integrate(*curve, std::nullopt) : Result{};
    return integral.is_within() ? std::log(integral.value) : -plus_infinity<Real>();
  }

  /// ∫ F(x) dx from 0 to z, over log(x/z). It needs no table of the result, whose tails may be too
  /// heavy for one.
  [[nodiscard]] std::optional<Real> integral_of_cdf(Real z) const {
    const Real end = axis_.offset(z);
    std::vector<Real> points{-40, -20, -10, -5, 0};
    for (const int score : {-24, -12, -6, -3, 0, 3, 6, 12}) {
      for (const Real from : {-end, Real{0}}) {
        points.push_back(std::clamp(from + static_cast<Real>(score) * width_, Real{-40}, Real{0}));
      }
    }
    sort_distinct(points);
    Real error = lost();
    const auto factors = [&]<std::size_t N>(const std::array<Real, N>& s) -> FactorValues<Real, N> {
      FactorValues<Real, N> values{};
      for (std::size_t k = 0; k < N; ++k) {
        const Result cdf = integrate(logarithmic_curve(end + s[k]), Side::lower);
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
      const Real density = b_->table.density(u);
      const Real share = b_->axis.is_logarithmic ? 0 : u / b_->axis.origin;
      if (density <= 0 || share < Real{-0.95}) {
        return -plus_infinity<Real>();
      }
      return std::log(density) - (b_->axis.is_logarithmic ? u : std::log1p(share));
    };
    if (operation_ != Operation::quotient || b_->axis.origin == 0) {
      return std::nullopt;
    }
    DensitySource<Real> source{log_density, b_->table.width()};
    source.lost = b_->table.lost();
    std::optional<DensityTable<Real>> table = DensityTable<Real>::of(source);
    return table ? std::optional{Tabulated<Real>{b_->axis, std::move(*table)}} : std::nullopt;
  }

  static DoubleDouble<Real> nonzero(DoubleDouble<Real> x) noexcept {
    return magnitude(x.high) > Real{1e-230} ? x : std::copysign(Real{1e-230}, x.high);
  }

  [[nodiscard]] DoubleDouble<Real> a_at(DoubleDouble<Real> z, DoubleDouble<Real> b) const noexcept {
    if (operation_ == Operation::difference) {
      return z + b;
    }
    return operation_ == Operation::quotient ? z * b : z / nonzero(b);
  }

  /// Whether both are so great that their difference z does not show in their logs.
  [[nodiscard]] bool is_remote(Real u) const noexcept { return u > 300 && are_positive(); }

  /// The offset of B that goes with one of A.
  [[nodiscard]] Real b_offset(const Curve& curve, Real u) const noexcept {
    if (curve.shift) {
      return operation_ == Operation::product ? *curve.shift - u : u - *curve.shift;
    }
    if (is_remote(u)) {
      return u + b_->axis.offset(a_->axis.origin);
    }
    const DoubleDouble<Real> a = a_->axis.point(u);
    if (operation_ == Operation::difference) {
      return b_->axis.offset(a - curve.z);
    }
    if (operation_ == Operation::product) {
      return b_->axis.offset(curve.z / nonzero(a));
    }
    return curve.z.high == 0 ? 0 : b_->axis.offset(a / curve.z);
  }

  /// One pair of `a_offsets`, on a curve with no shift.
  [[nodiscard]] std::pair<Real, Real> a_offset(const Curve& curve, Real u) const noexcept {
    if (is_remote(u)) {
      return {u + a_->axis.offset(b_->axis.origin), 0};
    }
    const DoubleDouble<Real> b = b_->axis.point(u);
    const DoubleDouble<Real> a = a_at(curve.z, b);
    Real slope = operation_ == Operation::difference ? 1 : magnitude(nonzero(b).high);
    if (operation_ == Operation::product) {  // an offset cannot resolve b so close to 0
      slope = b_->axis.is_logarithmic || slope > Real{1e-14} * magnitude(u) ? 1 / slope : 0;
    }
    if (a_->axis.is_logarithmic) {
      slope = a.high > slope * Real{1e-250} ? slope / a.high : 0;
    }
    return {a_->axis.offset(a), slope};
  }

  [[nodiscard]] std::vector<Real> breakpoints(const Curve& curve) const {
    const std::vector<Real>& own = b_->table.edges();
    std::vector<Real> points;
    points.reserve(own.size() + a_->table.edges().size() + 7);
    points.assign(own.begin(), own.end());
    const auto add = [&](Real u) -> void {
      if (is_finite(u) && u > own.front() && u < own.back()) {
        points.push_back(u);
      }
    };
    for (const Real u : a_->table.edges()) {
      add(b_offset(curve, u));
    }
    if (operation_ != Operation::difference && !b_->axis.is_logarithmic) {
      add(-b_->axis.origin);
    } else if (!curve.shift && b_->axis.is_logarithmic && b_->table.width() > Real{0.25}) {
      // The curve bends where B is as great as z, and a panel may be far longer than the bend.
      const Real size = operation_ == Operation::difference ? magnitude(curve.z.high) : 0;
      for (const int step : {-40, -16, -4, 0, 4, 16, 40}) {
        add((size > 0 ? b_->axis.offset(size) : 0) + static_cast<Real>(step));
      }
    }
    sort_distinct(points);
    return points;
  }

  /// The offsets of A that go with some of B, and their slopes in the offset of the result.
  template <std::size_t N>
  [[nodiscard]] std::array<std::array<Real, N>, 2> a_offsets(
      const Curve& curve, const std::array<Real, N>& u) const noexcept {
    std::array<Real, N> offsets = u;
    std::array<Real, N> slopes{};
    if (curve.shift) {
      const Real shift = *curve.shift;
      const Real sign = operation_ == Operation::product ? -1 : 1;
      for (Real& offset : offsets) {
        offset = shift + sign * offset;
      }
      slopes.fill(1);
    } else {
      for (std::size_t k = 0; k < N; ++k) {
        std::tie(offsets[k], slopes[k]) = a_offset(curve, u[k]);
      }
    }
    return {offsets, slopes};
  }

  /// The density of B, and that of A or its tail on a side.
  template <std::size_t N>
  [[nodiscard]] FactorValues<Real, N> factors_at(const Curve& curve, std::optional<Side> side,
                                                 const std::array<Real, N>& u) const noexcept {
    auto [offsets, slopes] = a_offsets(curve, u);
    if (N > 1 && !side) {  // within a panel only the product matters, which takes one exponential
      FactorValues<Real, N> values{b_->table.log_densities(u), slopes};
      const std::array<Real, N> logs = a_->table.log_densities(offsets);
      for (std::size_t k = 0; k < N; ++k) {
        const Real sum = values.first[k] + logs[k];
        values.first[k] = sum > -700 ? std::exp(sum) : 0;
      }
      return values;
    }
    const std::array<Real, N> density = a_->table.densities(offsets);
    for (std::size_t k = 0; k < N; ++k) {
      slopes[k] *= density[k];
    }
    FactorValues<Real, N> values{b_->table.densities(u), slopes, slopes};
    const bool may_reverse = operation_ != Operation::difference && !b_->axis.is_logarithmic;
    const Real b = may_reverse ? b_->axis.origin + u.back() : 1;
    if (side) {
      values.second = a_->table.tails(offsets, density, b < 0 ? opposite(*side) : *side);
    }
    if (N == 1 && b == 0) {  // the integrand may jump here, so both panels are to be sampled
      values.second.fill(side ? 1 : 1 / width_);
    }
    return values;
  }

  /// The density of the result's offset. Given a side, the tail, with that density as companion.
  [[nodiscard]] Result integrate(const Curve& curve, std::optional<Side> side,
                                 Real wanted = tolerance) const {
    const auto factors = [&]<std::size_t N>(const std::array<Real, N>& u) -> FactorValues<Real, N> {
      return factors_at(curve, side, u);
    };
    return Result::of(factors, breakpoints(curve), wanted);
  }

  Operation operation_ = Operation::difference;
  Pointer a_;
  Pointer b_;
  Axis<Real> axis_{0, false};
  Real width_ = 0;
};

}  // namespace conjugate::detail
