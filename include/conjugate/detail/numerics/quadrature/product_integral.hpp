/// \file
/// Adaptive Gauss–Kronrod quadrature of a product of two functions, each monotone between the
/// breakpoints. Their values there bound each panel, so one that cannot matter is never sampled.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <vector>

#include <conjugate/detail/numerics/quadrature/gauss_kronrod.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate::detail {

/// Two factors at N points. The `companion` is integrated in place of the second, on the same
/// panels.
template <std::floating_point Real, std::size_t N>
struct FactorValues {
  std::array<Real, N> first;
  std::array<Real, N> second;
  std::array<Real, N> companion{};
};

template <std::floating_point Real>
struct ProductIntegral {
  /// The rule's 21 nodes. The middle one comes last, and twice, so that loops run in pairs.
  static constexpr std::size_t batch = 22;

  /// For the error of the Gauss rule. That of the Kronrod rule, which is used, is far less.
  static constexpr Real full_tolerance = static_cast<Real>(3e-11);

  Real value = 0;
  Real companion = 0;
  Real error = 0;
  Real companion_error = 0;

  [[nodiscard]] bool is_within(Real tolerance = full_tolerance) const noexcept {
    return is_finite(value + error) && value > Real{1e-280} && error <= tolerance * value;
  }

  /// `factors` takes a `std::array` of one point, or of `batch` points of one panel.
  template <class Factors>
  static ProductIntegral of(const Factors& factors, const std::vector<Real>& points,
                            Real tolerance = full_tolerance) {
    std::vector<Piece> pieces;
    pieces.reserve(points.size() + 8);
    FactorValues<Real, 1> before{};
    for (std::size_t i = 0; i < points.size(); ++i) {
      const FactorValues<Real, 1> own = factors(std::array{points[i]});
      if (i > 0) {
        const Real bound = (points[i] - points[i - 1]) * std::max(before.first[0], own.first[0]) *
                           std::max(before.second[0], own.second[0]);
        pieces.push_back({points[i - 1], points[i], false, {0, 0, 300 * bound}});
      }
      before = own;
    }
    for (int halvings = 0;;) {
      ProductIntegral total;
      std::size_t worst = 0;
      for (std::size_t i = 0; i < pieces.size(); ++i) {
        const ProductIntegral& own = pieces[i].integral;
        total = {total.value + own.value, total.companion + own.companion, total.error + own.error,
                 total.companion_error + own.companion_error};
        worst = own.error > pieces[worst].integral.error ? i : worst;
      }
      if (!is_finite(total.error) || total.error <= tolerance * total.value || halvings > 150) {
        return total;
      }
      const Piece whole = pieces[worst];
      const Real end = whole.is_sampled ? (whole.from + whole.to) / 2 : whole.to;
      pieces[worst] = sampled(factors, whole.from, end);
      if (whole.is_sampled) {
        pieces.push_back(sampled(factors, end, whole.to));
        ++halvings;
      }
    }
  }

 private:
  struct Piece;

  template <class Factors>
  static Piece sampled(const Factors& factors, Real from, Real to) {
    using Rule = GaussKronrod<Real>;
    const Real half = (to - from) / 2;
    std::array<Real, batch> points{};
    for (std::size_t k = 0; k < Rule::nodes.size(); ++k) {
      points[2 * k] = from + half * (1 - Rule::nodes[k]);
      points[2 * k + 1] = to - half * (1 - Rule::nodes[k]);
    }
    const FactorValues<Real, batch> values = factors(points);
    ProductIntegral sum;
    for (std::size_t j = 0; j + 1 < batch; ++j) {
      const Real weight = half * Rule::kronrod_weights[j / 2];
      const Real term = values.first[j] * values.second[j];
      sum.value += weight * term;
      const Real other = values.first[j] * values.companion[j];
      const Real gap = weight - half * Rule::gauss_weights[j / 2];
      sum.companion += weight * other;
      sum.companion_error += gap * other;
      sum.error += gap * term;
    }
    return {from,
            to,
            true,
            {sum.value, sum.companion, magnitude(sum.error), magnitude(sum.companion_error)}};
  }
};

template <std::floating_point Real>
struct ProductIntegral<Real>::Piece {
  Real from;
  Real to;
  bool is_sampled;
  ProductIntegral integral;
};

}  // namespace conjugate::detail
