/// \file
/// The integrals of convolution_integral.hpp, over tables of A and B: along the curve on which
/// A − B, A/B or A × B has a given value.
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
#include <conjugate/detail/numerics/quadrature/product_integral.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class CurveIntegral {
 public:
  using Pointer = typename Tabulated<Real>::Pointer;
  using Result = ProductIntegral<Real>;
  static constexpr Real tolerance = Result::full_tolerance;

  /// The points at which the result is z. Between logarithmic axes, A's offset may be B's, or its
  /// negative, plus a shift.
  struct Curve {
    DoubleDouble<Real> z;
    std::optional<Real> shift{};
  };

  CurveIntegral() = default;

  /// The variable of integration is B. In a product that is the positive factor, or the narrower.
  CurveIntegral(Operation operation, Pointer a, Pointer b)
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

  [[nodiscard]] bool are_positive() const noexcept {
    return exists() && a_->axis.is_logarithmic && b_->axis.is_logarithmic;
  }

  [[nodiscard]] Real lost() const noexcept { return a_->table.lost() + b_->table.lost(); }

  [[nodiscard]] Operation operation() const noexcept { return operation_; }
  [[nodiscard]] const Tabulated<Real>& a() const noexcept { return *a_; }
  [[nodiscard]] const Tabulated<Real>& b() const noexcept { return *b_; }

  /// The axis of the result, and roughly its standard deviation on that axis.
  [[nodiscard]] Axis<Real> axis() const noexcept { return axis_; }
  [[nodiscard]] Real width() const noexcept { return width_; }

  [[nodiscard]] Curve logarithmic_curve(Real v) const noexcept {
    const Real rounding = a_->axis.offset(a_at(axis_.origin, b_->axis.origin));
    return {{}, v + rounding};
  }

  [[nodiscard]] Curve curve_through(Real z) const noexcept {
    return axis_.is_logarithmic ? logarithmic_curve(axis_.offset(z)) : Curve{z};
  }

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

  /// The density of the result's offset. Given a side, the tail, with that density as companion.
  [[nodiscard]] Result integrate(const Curve& curve, std::optional<Side> side,
                                 Real wanted = tolerance) const {
    const auto factors = [&]<std::size_t N>(const std::array<Real, N>& u) -> FactorValues<Real, N> {
      return factors_at(curve, side, u);
    };
    return Result::of(factors, breakpoints(curve), wanted);
  }

 private:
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

  /// One offset and slope of `a_offsets`, on a curve with no shift.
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

  Operation operation_ = Operation::difference;
  Pointer a_;
  Pointer b_;
  Axis<Real> axis_{0, false};
  Real width_ = 0;
};

}  // namespace conjugate::detail
