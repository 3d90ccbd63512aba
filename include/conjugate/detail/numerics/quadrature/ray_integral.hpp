/// \file
/// The integral of a positive function over some half-lines or segments, to full relative
/// precision.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/adaptive.hpp>
#include <conjugate/detail/numerics/quadrature/rays.hpp>
#include <conjugate/detail/support/failure.hpp>

namespace conjugate::detail {

/// The `breakpoints` must bracket every sharp feature. Beyond them the function must decay at
/// least as a power of the distance, or the integral is +∞.
template <std::floating_point Real>
class RayIntegral {
 public:
  using LogFunction = std::function<Real(const Ray<Real>&, const Distance<Real>&)>;

  /// Errors are reported in the name of `context`.
  RayIntegral(std::string_view context, LogFunction log_f, std::vector<Ray<Real>> rays,
              const BreakpointLists<Real>& breakpoints)
      : context_{context}, log_f_{std::move(log_f)}, rays_{std::move(rays)}, nodes_(rays_.size()) {
    for (std::size_t r = 0; r < rays_.size(); ++r) {
      for (const Distance<Real>& stop : rays_[r].stops(breakpoints)) {
        nodes_[r].push_back(probe(r, stop));
      }
    }
    for (std::size_t r = 0; r < rays_.size(); ++r) {
      extend(r, -1);
      if (!rays_[r].reach) {
        extend(r, 1);
      }
    }
    for (std::size_t r = 0; r < rays_.size() && is_finite(top_); ++r) {
      if (top_ < rounding_floor) {
        search_plateau(r);
      }
      frame_peak(r);
    }
  }

  /// `inherited` is that of `integrate_panels`.
  [[nodiscard]] Real log_value(Real inherited = 0) const {
    if (!is_finite(top_) || top_ < rounding_floor) {
      return top_;
    }
    const std::vector<Panel> panels = live_panels();
    const auto integrand = [&](std::size_t i, Real share) -> Real {
      const Panel& panel = panels[i];
      return panel.span.width *
             std::exp(std::min(height(panel.ray, panel.span.at(share)) - top_, Real{600}));
    };
    // The relative error from rounding a node grows as the panel narrows.
    Real noise = 0;
    for (const Panel& panel : panels) {
      noise = std::max(noise, std::min(16 * epsilon<Real> / panel.span.width, Real{1e-11}));
    }
    const Real tolerance = Real{1e-12} + noise + 64 * epsilon<Real> * magnitude(top_);
    const Integral<Real> integral =
        integrate_panels<Real>(integrand, panels.size(), tolerance, 0, {}, inherited);
    // Where the result underflows, only its log need have six digits.
    if (integral.error > Real{1e-6} * integral.value * (top_ < -750 ? -top_ : 1)) {
      refuse(context_,
             "rounding error in the distributions leaves the quadrature under six digits");
    }
    return top_ + std::log(integral.value);
  }

 private:
  /// Below this log, the width of a peak is lost in the rounding of its height.
  static constexpr Real rounding_floor = -1e14;

  struct Node {
    Distance<Real> distance;
    Real height;
  };

  struct Panel {
    std::size_t ray;
    Span<Real> span;
  };

  [[nodiscard]] Real height(std::size_t r, const Distance<Real>& distance) const {
    const Real value = log_f_(rays_[r], distance) + distance.log;
    return is_nan(value) ? -plus_infinity<Real>() : value;
  }

  Node probe(std::size_t r, const Distance<Real>& distance) {
    const Node node{distance, height(r, distance)};
    top_ = std::max(top_, node.height);
    return node;
  }

  void extend(std::size_t r, Real direction) {
    std::vector<Node>& nodes = nodes_[r];
    for (Real step = 4; step < Real{1e10}; step *= 3) {
      const Node last = direction < 0 ? nodes.front() : nodes.back();
      const Node next = probe(r, last.distance.stretched(direction * step));
      nodes.insert(direction < 0 ? nodes.begin() : nodes.end(), next);
      if (!is_finite(top_) && top_ < 0) {
        continue;  // the integrand has underflowed everywhere so far
      }
      if (!is_finite(next.height) || (next.height < top_ - 60 && next.height <= last.height)) {
        return;
      }
    }
    top_ = top_ < rounding_floor ? top_ : plus_infinity<Real>();
  }

  /// Values that are equal to within rounding do not locate the peak, so every wide panel next to
  /// one is bisected.
  void search_plateau(std::size_t r) {
    std::vector<Node>& nodes = nodes_[r];
    for (std::size_t i = 1; i < nodes.size();) {
      const Span<Real> span{nodes[i - 1].distance, nodes[i].distance};
      const bool is_level =
          std::max(nodes[i - 1].height, nodes[i].height) >= top_ * (1 + Real{1e-12});
      if (is_level && span.width > 16 && span.outer.log > -710 && span.inner.log < 710) {
        nodes.insert(nodes.begin() + static_cast<std::ptrdiff_t>(i), probe(r, span.at(Real{0.5})));
      } else {
        ++i;
      }
    }
  }

  /// The product of two far tails peaks between the breakpoints. Bisection finds that peak, and its
  /// width.
  void frame_peak(std::size_t r) {
    std::vector<Node>& nodes = nodes_[r];
    for (int round = 0; round < 100; ++round) {
      const auto best = std::ranges::max_element(nodes, {}, &Node::height);
      const Real floor = best->height - 12;
      const bool before = best != nodes.begin() && floor > best[-1].height;
      const bool after = best + 1 != nodes.end() && floor > best[1].height;
      if (!is_finite(best->height) || (!before && !after) ||
          (top_ - 60 > best->height && top_ > -50)) {
        return;
      }
      // The peak may be on the flatter side, so the two sides are bisected in turn.
      const bool outwards = best == nodes.begin() || (best + 1 != nodes.end() && round % 2 == 0);
      const auto outer = outwards ? best + 1 : best;
      nodes.insert(outer, probe(r, Span<Real>{outer[-1].distance, outer->distance}.at(Real{0.5})));
    }
  }

  /// The panels whose upper bound is not negligible relative to the greatest lower bound.
  [[nodiscard]] std::vector<Panel> live_panels() const {
    std::vector<std::pair<Panel, Real>> bounded;
    Real sure = -plus_infinity<Real>();
    for (std::size_t r = 0; r < rays_.size(); ++r) {
      for (std::size_t i = 1; i < nodes_[r].size(); ++i) {
        const Span<Real> span{nodes_[r][i - 1].distance, nodes_[r][i].distance};
        const auto [low, high] = std::minmax(nodes_[r][i - 1].height, nodes_[r][i].height);
        if (span.width > 0 && is_finite(high)) {
          sure = std::max(sure, low + std::log(span.width));
          bounded.push_back({{r, span}, high + std::log(span.width)});
        }
      }
    }
    std::vector<Panel> panels;
    for (const auto& [panel, most] : bounded) {
      if (most > sure - 28) {
        panels.push_back(panel);
      }
    }
    return panels;
  }

  std::string_view context_;
  LogFunction log_f_;
  std::vector<Ray<Real>> rays_;
  std::vector<std::vector<Node>> nodes_;
  Real top_ = -plus_infinity<Real>();
};

}  // namespace conjugate::detail
