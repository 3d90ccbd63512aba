/// \file
/// A density known up to a factor, as a piecewise Chebyshev interpolant of its logarithm. On that
/// scale a sharp peak shows from far away, and a tail keeps its relative accuracy.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/gauss_rule.hpp>
#include <conjugate/detail/numerics/quadrature/log_density_panels.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class TabulatedDensity {
 public:
  using Panel = typename LogDensityPanels<Real>::Panel;

  /// A part of a panel, on which one Gauss–Legendre rule integrates the density itself.
  struct Piece {
    Real from;
    Real to;
    std::size_t panel;
    Real mass = 0;
    Real below = 0;
    Real above = 0;
  };

  TabulatedDensity(const std::function<Real(Real)>& log_f, const TableRequest<Real>& request) {
    LogDensityPanels<Real> panels{log_f, request};
    const bool has_failed = panels.has_failed();
    panels_ = std::move(panels).take();
    if (panels_.empty()) {
      return;
    }
    top_ = std::ranges::max(panels_, {}, &Panel::top).top;
    integrate(request.depth);
    if (!has_failed && !pieces_.empty()) {
      error_ = 0;
      for (const Piece& piece : pieces_) {
        error_ += piece.mass * panels_[piece.panel].error;
      }
      lost_ = request.lower.beyond * std::exp(log_pdf(request.lower.place)) +
              request.upper.beyond * std::exp(log_pdf(request.upper.place));
    }
  }

  /// The log of the integral, which may be −∞.
  [[nodiscard]] Real log_mass() const noexcept { return top_ + log_area_; }

  /// The relative error of interpolation, which includes the rounding of the function.
  [[nodiscard]] Real error() const noexcept { return error_; }

  /// An estimate of the share of the mass that lies beyond the limits.
  [[nodiscard]] Real lost() const noexcept { return lost_; }

  [[nodiscard]] const std::vector<Panel>& panels() const noexcept { return panels_; }
  [[nodiscard]] const std::vector<Piece>& pieces() const noexcept { return pieces_; }
  [[nodiscard]] Real lower() const noexcept { return pieces_.front().from; }
  [[nodiscard]] Real upper() const noexcept { return pieces_.back().to; }

  /// Normalised, and −∞ where the mass is left out.
  [[nodiscard]] Real log_pdf(Real x) const noexcept {
    const auto panel = std::partition_point(panels_.begin(), panels_.end(),
                                            [x](const Panel& own) -> bool { return own.to < x; });
    return panel == panels_.end() || x < panel->from ? -plus_infinity<Real>() : log_pdf(*panel, x);
  }

  [[nodiscard]] Real log_pdf(const Panel& panel, Real x) const noexcept {
    return (panel.top - top_) - log_area_ + panel.below_top(x);
  }

  /// The slope of the log density, and the root of the size of its second derivative.
  [[nodiscard]] std::array<Real, 2> slope_and_bend(const Panel& panel, Real x) const noexcept {
    const Real step = (panel.to - panel.from) / 512;
    const Real centre = std::clamp(x, panel.from + step, panel.to - step);
    const Real left = panel.below_top(centre) - panel.below_top(centre - step);
    const Real right = panel.below_top(centre + step) - panel.below_top(centre);
    return {((left + right) / 2 + (right - left) * ((x - centre) / step)) / step,
            std::sqrt(magnitude(right - left)) / step};
  }

  /// Calls `visit(x, mass)` at the nodes of a rule on each of so many equal parts of a piece.
  template <class Visit>
  void for_each_node(const Piece& piece, int parts, Visit visit) const {
    const Real width = (piece.to - piece.from) / static_cast<Real>(parts);
    for (int i = 0; i < parts; ++i) {
      const Real from = piece.from + width * static_cast<Real>(i);
      for_each_legendre_node<15>(from, from + width, [&](Real x, Real weight) -> void {
        visit(x, weight * std::exp(log_pdf(panels_[piece.panel], x)));
      });
    }
  }

  [[nodiscard]] Tail<Real> tail(Real point) const {
    const Piece& piece = piece_where([point](const Piece& own) -> bool { return own.to < point; });
    const Real x = std::clamp(point, piece.from, piece.to);
    const Real below = piece.below + mass_of({piece.from, x, piece.panel});
    return below <= Real{0.5}
               ? Tail<Real>{Side::lower, below}
               : Tail<Real>{Side::upper, piece.above + mass_of({x, piece.to, piece.panel})};
  }

  [[nodiscard]] Real quantile(TailProbability<Real> level) const {
    const bool from_lower = level.side == Side::lower;
    const Piece& piece = piece_where([&](const Piece& own) -> bool {
      return from_lower ? own.below + own.mass < level.mass : own.above > level.mass;
    });
    const auto excess = [&](Real x) -> Real {
      return from_lower ? (piece.below + mass_of({piece.from, x, piece.panel})) / level.mass - 1
                        : 1 - (piece.above + mass_of({x, piece.to, piece.panel})) / level.mass;
    };
    return RootFinder<Real>{excess, piece.to - piece.from}.between(piece.from, piece.to).place();
  }

  /// By rejection within a piece.
  template <class Source>
  Real draw(Source& source) const {
    const Real level = source.uniform();
    const Piece& piece =
        piece_where([level](const Piece& own) -> bool { return own.below + own.mass < level; });
    const Panel& panel = panels_[piece.panel];
    Real ceiling = panel.below_top(piece.from);
    for (int i = 1; i <= 8; ++i) {
      ceiling = std::max(ceiling, panel.below_top(std::lerp(piece.from, piece.to, i / Real{8})));
    }
    for (;;) {
      const Real x = std::lerp(piece.from, piece.to, Real{source.uniform()});
      if (source.uniform() < std::exp(panel.below_top(x) - ceiling - Real{0.25})) {
        return x;
      }
    }
  }

 private:
  /// The first piece that is not `too_low`, or the last.
  template <class Predicate>
  [[nodiscard]] const Piece& piece_where(Predicate too_low) const {
    return *std::partition_point(pieces_.begin(), pieces_.end() - 1, too_low);
  }

  [[nodiscard]] Real mass_of(const Piece& piece) const {
    Real sum = 0;
    for_each_node(piece, 1, [&](Real /*x*/, Real mass) -> void { sum += mass; });
    return sum;
  }

  void integrate(Real depth) {
    Real area = 0;
    for (std::size_t k = 0; k < panels_.size(); ++k) {
      const Panel& panel = panels_[k];
      const int parts = 2 + static_cast<int>(std::min(panel.steepness() / 16, Real{60}));
      for (int i = 0; i < parts; ++i) {
        Piece piece{std::lerp(panel.from, panel.to, i / static_cast<Real>(parts)),
                    std::lerp(panel.from, panel.to, (i + 1) / static_cast<Real>(parts)), k};
        piece.mass = mass_of(piece);
        area += piece.mass;
        pieces_.push_back(piece);
      }
    }
    std::erase_if(pieces_, [least = area * std::exp(-depth)](const Piece& piece) -> bool {
      return !(piece.mass > least);
    });
    log_area_ = std::log(area);
    Real below = 0;
    for (Piece& piece : pieces_) {
      piece.mass /= area;
      piece.below = std::exchange(below, below + piece.mass);
    }
    for (std::size_t i = pieces_.size(); i-- > 1;) {
      pieces_[i - 1].above = pieces_[i].above + pieces_[i].mass;
    }
  }

  std::vector<Panel> panels_;
  std::vector<Piece> pieces_;
  Real top_ = -plus_infinity<Real>();
  Real log_area_ = 0;  // of the integral over e^top
  Real error_ = 1;
  Real lost_ = 0;
};

}  // namespace conjugate::detail
