/// \file
/// A piecewise Chebyshev interpolant of a continuous mixture, for the searches for modes and
/// intervals. Those evaluate it at a number of points that grows with the number K of components,
/// so direct sums would cost K². Here the line is halved recursively, and each component joins the
/// polynomial of the largest cells on which it is smooth, which costs K log K in all.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/chebyshev.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>
#include <conjugate/distributions/detail/mixture/pole_table.hpp>

namespace conjugate::detail {

/// P(lower < X ≤ upper), as a difference of the smaller tails.
template <ContinuousDistribution D, std::floating_point Real>
Real mass_within(const D& d, Interval<Real> range) {
  const auto lower = static_cast<typename D::real_type>(range.lower);
  const auto upper = static_cast<typename D::real_type>(range.upper);
  const Real below = d.cdf(lower);
  return below < Real{0.5} ? d.cdf(upper) - below : d.sf(lower) - d.sf(upper);
}

/// It has about twelve digits, and leaves out masses under 1e-30. With a `PoleTable` it has seven.
template <std::floating_point Real>
class TabulatedMixture {
 public:
  using real_type = Real;
  using value_type = Real;

  template <Mixed M>
  explicit TabulatedMixture(const M& mixture)
      : support_{mixture.support().lower, mixture.support().upper},
        pole_{PoleTable<Real>::of(mixture)} {
    if (pole_) {
      breakpoints_ = pole_->breakpoints();
      return;
    }
    std::vector<std::vector<Real>> lists;
    for_each_component(mixture, [&](const auto& d, Real /*weight*/, Real log_weight) -> void {
      this->add_component(widened(d), log_weight);
      lists.push_back(components_.back().breakpoints);
    });
    breakpoints_ = merge_breakpoints(lists);
    tabulate();
    for (std::size_t i = 1; i < cells_.size(); ++i) {
      cells_[i].below = cells_[i - 1].below + cells_[i - 1].mass;
      const std::size_t j = cells_.size() - i;
      cells_[j - 1].above = cells_[j].above + cells_[j].mass;
    }
  }

  [[nodiscard]] Interval<Real> support() const noexcept { return support_; }

  [[nodiscard]] Real log_pdf(Real x) const {
    if (!is_finite(x) || x < support_.lower || x > support_.upper) {
      return -plus_infinity<Real>();
    }
    if (pole_) {
      return pole_->log_pdf(x);
    }
    const Cell& cell = cell_at(x);
    Real sum = std::max(cell.density(cell.share_at(x)), Real{0});
    for (const std::size_t k : cell.rough) {
      sum += components_[k].density(x);
    }
    return std::log(sum);
  }

  [[nodiscard]] Real cdf(Real x) const { return mass(x, Side::lower); }
  [[nodiscard]] Real sf(Real x) const { return mass(x, Side::upper); }
  [[nodiscard]] Real log_cdf(Real x) const { return std::log(cdf(x)); }
  [[nodiscard]] Real log_sf(Real x) const { return std::log(sf(x)); }
  [[nodiscard]] Real quantile(Real p) const { return inverse({Side::lower, p}); }
  [[nodiscard]] Real upper_quantile(Real p) const { return inverse({Side::upper, p}); }
  [[nodiscard]] std::vector<Real> breakpoints() const { return breakpoints_; }

 private:
  using Series = Chebyshev<Real>;
  using Values = typename Series::Values;

  /// Its density and masses include its weight.
  struct Component {
    std::function<Real(Real)> density;
    std::function<Real(Interval<Real>)> mass;
    std::vector<Real> breakpoints;
    Real tolerance;
  };

  struct Cell {
    Interval<Real> range;
    std::vector<std::size_t> rough;  // the components that the polynomial leaves out
    Series density{};
    Series integral{};
    int halvings = 0;  // since it lay between two neighbouring breakpoints
    Real mass = 0;
    Real below = 0;
    Real above = 0;

    /// It is 0 for an unbounded cell, which has no polynomial.
    [[nodiscard]] Real width() const noexcept {
      return is_finite(range.upper - range.lower) ? range.upper - range.lower : 0;
    }

    [[nodiscard]] Real share_at(Real x) const noexcept {
      return width() > 0 ? (x - range.lower) / width() : 0;
    }
  };

  template <ContinuousDistribution D>
  void add_component(const D& d, Real log_weight) {
    using Own = typename D::real_type;
    const std::vector<Own> points = breakpoints_of(d);
    components_.push_back({[d, log_weight](Real x) -> Real {
                             return std::exp(log_weight + d.log_pdf(static_cast<Own>(x)));
                           },
                           [d, weight = std::exp(log_weight)](Interval<Real> range) -> Real {
                             return weight * mass_within(d, range);
                           },
                           {points.begin(), points.end()},
                           std::max<Real>(Real{1e-12}, 64 * epsilon<Own>)});
  }

  /// Cells are split at their middle breakpoint. Between two breakpoints they are bisected only to
  /// avoid many directly summed terms, as in tails that are powers.
  void tabulate() {
    std::vector<Cell> pending{{support_, std::vector<std::size_t>(components_.size())}};
    std::iota(pending[0].rough.begin(), pending[0].rough.end(), std::size_t{0});
    int spare_halvings = 1024;
    while (!pending.empty()) {
      Cell cell = std::move(pending.back());
      pending.pop_back();
      absorb_smooth_components(cell);
      const auto [lower, upper] = cell.range;
      const auto first = std::ranges::upper_bound(breakpoints_, lower);
      const auto last = std::ranges::lower_bound(breakpoints_, upper);
      Real middle = lower;
      if (first < last && !cell.rough.empty()) {
        middle = first[(last - first) / 2];
      } else if (cell.rough.size() > 4 && cell.halvings++ < 8 && spare_halvings-- > 0) {
        middle = lower + cell.width() / 2;
      }
      if (middle > lower && middle < upper) {
        pending.push_back(part_of(cell, {middle, upper}));
        pending.push_back(part_of(cell, {lower, middle}));
      } else {
        cell.integral = cell.density.antiderivative();
        cell.mass = mass_in(cell, cell.range);
        cells_.push_back(std::move(cell));
      }
    }
  }

  static Values sample(const Cell& cell, Interval<Real> range) {
    return Series::sample(cell.density, cell.share_at(range.lower), cell.share_at(range.upper));
  }

  static Cell part_of(const Cell& cell, Interval<Real> range) {
    return {range, cell.rough, Series{sample(cell, range)}, {}, cell.halvings};
  }

  void absorb_smooth_components(Cell& cell) const {
    if (cell.width() == 0) {
      return;
    }
    const Interval<Real> range = cell.range;
    // Rounding a node moves it by this fraction of the cell.
    const Real rounding = epsilon<Real> * std::max(-range.lower, range.upper) / cell.width();
    Values sum = sample(cell, range);
    std::erase_if(cell.rough, [&](std::size_t k) -> bool {
      const Component& own = components_[k];
      const auto inside = std::ranges::upper_bound(own.breakpoints, range.upper) -
                          std::ranges::lower_bound(own.breakpoints, range.lower);
      if (inside > 12) {  // its peak might fall between the nodes
        return false;
      }
      const Values values = Series::sample(own.density, range.lower, range.upper);
      const Real top = std::ranges::max(values);
      if (top * cell.width() < Real{1e-30}) {
        return true;
      }
      const Real tolerance = own.tolerance + std::min(4 * rounding, Real{1e-7});
      if (!is_finite(top) || Series::error(values) > tolerance * top) {
        return false;
      }
      std::ranges::transform(sum, values, sum.begin(), std::plus{});
      return true;
    });
    cell.density = Series{sum};
  }

  [[nodiscard]] const Cell& cell_at(Real x) const {
    return *std::partition_point(cells_.begin(), std::prev(cells_.end()),
                                 [x](const Cell& cell) -> bool { return cell.range.upper < x; });
  }

  [[nodiscard]] Real mass_in(const Cell& cell, Interval<Real> range) const {
    Real sum = cell.width() * (cell.integral(cell.share_at(range.upper)) -
                               cell.integral(cell.share_at(range.lower)));
    for (const std::size_t k : cell.rough) {
      sum += components_[k].mass(range);
    }
    return std::max(sum, Real{0});
  }

  [[nodiscard]] Real tail(const Cell& cell, Real point, Side side) const {
    const Real x = std::clamp(point, cell.range.lower, cell.range.upper);
    return side == Side::lower ? cell.below + mass_in(cell, {cell.range.lower, x})
                               : cell.above + mass_in(cell, {x, cell.range.upper});
  }

  [[nodiscard]] Real mass(Real x, Side side) const {
    return pole_ ? pole_->mass(x, side) : tail(cell_at(x), x, side);
  }

  [[nodiscard]] Real inverse(TailProbability<Real> given) const {
    const TailProbability<Real> level = given.smaller();
    const bool from_lower = level.side == Side::lower;
    if (level.mass <= 0) {
      return from_lower ? support_.lower : support_.upper;
    }
    if (pole_) {
      return pole_->quantile(level);
    }
    const Cell& cell = *std::partition_point(
        cells_.begin(), std::prev(cells_.end()), [&](const Cell& own) -> bool {
          return from_lower ? own.below + own.mass < level.mass : own.above > level.mass;
        });
    const auto excess = [&](Real x) -> Real {
      const Real surplus = tail(cell, x, level.side) / level.mass - 1;
      return from_lower ? surplus : -surplus;
    };
    return solve_between(excess, cell.range.lower, cell.range.upper);
  }

  Interval<Real> support_;
  std::optional<PoleTable<Real>> pole_;  // in place of the cells
  std::vector<Component> components_;
  std::vector<Real> breakpoints_;
  std::vector<Cell> cells_;
};

/// Whether a search over a continuous mixture is faster on a table.
template <Mixed M>
bool is_worth_tabulating(const M& mixture) {
  return mixture.components().size() > few_components;
}

}  // namespace conjugate::detail
