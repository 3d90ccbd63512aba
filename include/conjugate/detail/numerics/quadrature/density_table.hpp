/// \file
/// A smooth density and its tails as piecewise polynomials, to about twelve digits of their own
/// values.
///
/// Panels run outwards from a centre at u = 0. Each holds the log density ℓ, and Mills' ratio R of
/// the outer tail to the density. That solves R′ + ℓ′R = −1, so no tail is ever evaluated.
/// A density whose peaks are yet to be found takes the slower `TabulatedDensity`.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/chebyshev.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct DensitySource {
  /// It need not be normalised. A value that is not finite means a point that is out of reach.
  std::function<Real(Real)> log_density;
  /// About a standard deviation.
  Real width;
  /// The distances to the lower and the upper end of the support.
  std::array<Real, 2> reaches{1e300, 1e300};
  /// Points at which panels must end, in increasing order.
  std::vector<Real> breakpoints{};
  /// The mass that the function itself leaves out.
  Real lost = 0;
};

template <std::floating_point Real>
class DensityTable {
 public:
  template <std::size_t N>
  using Batch = std::array<Real, N>;

  /// Nothing if the density is too rough, or if over 1e-12 of its mass is out of reach.
  static std::optional<DensityTable> of(const DensitySource<Real>& source) {
    DensityTable table{source};
    const std::optional<Real> lower = table.add_side(source, -1);
    const std::optional<Real> upper = lower ? table.add_side(source, 1) : std::nullopt;
    if (!lower || !upper || !(std::min(*lower, *upper) > (*lower + *upper) / 100)) {
      return std::nullopt;
    }
    table.mass_ = *lower + *upper;
    table.log_mass_ = std::log(table.mass_);
    table.lost_ = source.lost + table.lost_ / table.mass_;
    std::ranges::sort(table.panels_, {}, &Panel::lower);
    for (const Panel& panel : table.panels_) {
      table.edges_.push_back(panel.lower());
    }
    table.edges_.push_back(table.panels_.back().outer);
    return table.lost_ < Real{1e-12} ? std::optional{std::move(table)} : std::nullopt;
  }

  /// The integral of the source, by which the table has been divided.
  [[nodiscard]] Real mass() const noexcept { return mass_; }

  /// A bound on the absolute error of a tail.
  [[nodiscard]] Real lost() const noexcept { return lost_; }

  [[nodiscard]] Real width() const noexcept { return width_; }

  /// The ends of the panels, in increasing order.
  [[nodiscard]] const std::vector<Real>& edges() const noexcept { return edges_; }

  /// All the points must lie in the panel of the last one. Beyond the table the values are −1e300.
  template <std::size_t N>
  [[nodiscard]] Batch<N> log_densities(const Batch<N>& u) const noexcept {
    const Panel* const panel = panel_at(u.back());
    Batch<N> values = panel == nullptr ? Batch<N>{} : panel->log_density(panel->shares(u));
    const Real offset = panel == nullptr ? Real{1e300} : log_mass_;
    for (Real& value : values) {
      value -= offset;
    }
    return values;
  }

  template <std::size_t N>
  [[nodiscard]] Batch<N> densities(const Batch<N>& u) const noexcept {
    Batch<N> values = log_densities(u);
    for (Real& value : values) {
      value = value > -700 ? std::exp(value) : 0;
    }
    return values;
  }

  /// The tails on `side` of the same points, given their densities.
  template <std::size_t N>
  [[nodiscard]] Batch<N> tails(const Batch<N>& u, const Batch<N>& density,
                               Side side) const noexcept {
    const Panel* const panel = panel_at(u.back());
    Batch<N> values = panel == nullptr ? Batch<N>{} : panel->ratio(panel->shares(u));
    const bool is_outer = (u.back() < 0) == (side == Side::lower);
    for (std::size_t k = 0; k < N; ++k) {
      values[k] = is_outer ? values[k] * density[k] : 1 - values[k] * density[k];
    }
    return values;
  }

  [[nodiscard]] Real density(Real u) const noexcept { return densities(Batch<1>{u})[0]; }

  [[nodiscard]] Real tail(Real u, Side side) const noexcept {
    return tails(Batch<1>{u}, Batch<1>{density(u)}, side)[0];
  }

 private:
  using Series = Chebyshev<Real>;
  using Values = typename Series::Values;
  static constexpr std::size_t last = Series::degree;

  struct Panel {
    Real inner;
    Real outer;
    Series log_density;
    Series ratio;

    [[nodiscard]] Real lower() const noexcept { return std::min(inner, outer); }

    template <std::size_t N>
    [[nodiscard]] Batch<N> shares(Batch<N> u) const noexcept {
      const Real scale = 1 / (outer - inner);
      for (Real& value : u) {
        value = std::min(std::max((value - inner) * scale, Real{0}), Real{1});
      }
      return u;
    }
  };

  /// The log density at the Chebyshev points of a panel, and the rounding error of those points.
  struct Samples {
    Real inner;
    Real outer;
    Values logs;
    Real noise = 0;

    [[nodiscard]] Real length() const noexcept { return magnitude(outer - inner); }
    [[nodiscard]] Real drop() const noexcept { return logs.front() - logs.back(); }
  };

  explicit DensityTable(const DensitySource<Real>& source) : width_{source.width} {}

  [[nodiscard]] const Panel* panel_at(Real u) const noexcept {
    if (u < edges_.front() || u > edges_.back()) {
      return nullptr;
    }
    const auto next = std::upper_bound(edges_.begin() + 1, edges_.end() - 1, u);
    return &panels_[static_cast<std::size_t>(next - edges_.begin() - 1)];
  }

  /// Mills' ratio at the outer end, if the density goes on as a power: of the distance from the
  /// centre, or of that to the end of the support.
  static Real outer_ratio(const Samples& samples, Real reach) noexcept {
    const Real decay = -Series::slope(samples.logs, last) / samples.length();
    const Real distance = magnitude(samples.outer);
    const Real rate = std::max(decay - 1 / distance,
                               reach < 4 * distance ? decay + 1 / (reach - distance) : Real{0});
    return rate * distance > Real{0.05} ? 1 / rate : Real{1e100};
  }

  /// The error of the interpolant, over what is allowed. Far tails need fewer digits.
  static Real misfit(const Samples& samples, Real log_peak) noexcept {
    if (!std::ranges::all_of(samples.logs, [](Real x) -> bool { return is_finite(x); }) ||
        log_peak - samples.logs.back() > 620) {
      return 1e6;
    }
    const Real depth = std::max(log_peak - samples.logs.front(), Real{0});
    return Series::error(samples.logs) / (Real{2e-12} + Real{5e-14} * depth + samples.noise);
  }

  /// The log of the tail at which a side with so many panels may end. A light tail is cheap to
  /// follow far.
  static Real log_depth(std::size_t panels) noexcept {
    if (panels < 4) {
      return -200;
    }
    return panels < 24 ? -92 : -60;
  }

  /// Panels grow while they are resolved, and halve on the way to an end of the support.
  std::vector<Samples> march(const DensitySource<Real>& source, Real sign, Real reach,
                             std::vector<Real>& breakpoints) {
    std::vector<Samples> all;
    const Real log_peak = source.log_density(0);
    Real distance = 0;
    Real step = Real{1.9} * source.width;
    Real log_tail = 0;
    for (int failures = 0, in_a_row = 0; in_a_row < 7 && failures < 60 && all.size() < 250;) {
      const Real room = reach - distance;
      const Real end = std::min(distance + std::min(step, room / 2),
                                breakpoints.empty() ? reach : breakpoints.back());
      Samples samples{sign * distance, sign * end,
                      Series::sample(source.log_density, sign * distance, sign * end)};
      if (room < distance / 16 && is_finite(samples.drop())) {
        samples.noise = 16 * epsilon<double> * distance / room * magnitude(samples.drop());
      }
      const Real error = misfit(samples, log_peak);
      if (!(error <= 1)) {
        step = samples.length() / 2;
        ++failures;
        in_a_row += breakpoints.empty() && log_tail < -92 ? 7 : 1;
        continue;
      }
      in_a_row = 0;
      lost_ += samples.noise * samples.length() * std::exp(std::ranges::max(samples.logs));
      log_tail = samples.logs.back() - log_peak + std::log(outer_ratio(samples, reach) / width_);
      all.push_back(samples);
      distance = end;
      if (!breakpoints.empty() && end == breakpoints.back()) {
        breakpoints.pop_back();
      } else {
        step = samples.length() * (error < Real{0.03} ? Real{1.8} : Real{1.2});
      }
      const bool is_deep =
          log_tail < log_depth(all.size()) || std::exp(log_tail) < 1000 * source.lost;
      if ((breakpoints.empty() && is_deep) || room < 64 * epsilon<double> * distance) {
        break;
      }
    }
    return all;
  }

  /// Collocates R′ + ℓ′R = −1. Without a value at the outer end, it finds the smooth solution
  /// (Levin's method), which is the right one if the density falls steeply.
  static Values solve_ratio(const Samples& samples, std::optional<Real> outer) noexcept {
    std::array<std::array<Real, last + 2>, last + 1> rows{};
    for (std::size_t i = 0; i <= last; ++i) {
      std::ranges::copy(Series::derivative_weights(i), rows[i].begin());
      rows[i][i] += Series::slope(samples.logs, i);
      rows[i].back() = -samples.length();
    }
    if (outer) {
      rows[last] = {};
      rows[last][last] = 1;
      rows[last].back() = *outer;
    }
    for (std::size_t j = 0; j < last; ++j) {
      std::size_t pivot = j;
      for (std::size_t i = j + 1; i <= last; ++i) {
        pivot = magnitude(rows[i][j]) > magnitude(rows[pivot][j]) ? i : pivot;
      }
      const std::array<Real, last + 2> leading = std::exchange(rows[pivot], rows[j]);
      rows[j] = leading;
      const Real inverse = 1 / leading[j];
      for (std::size_t i = j + 1; i <= last; ++i) {
        const Real multiplier = rows[i][j] * inverse;
        for (std::size_t k = 0; k < leading.size(); ++k) {
          rows[i][k] -= multiplier * leading[k];
        }
      }
    }
    Values ratios{};
    for (std::size_t j = last + 1; j-- > 0;) {
      Real sum = rows[j].back();
      for (std::size_t k = j + 1; k <= last; ++k) {
        sum -= rows[j][k] * ratios[k];
      }
      ratios[j] = sum / rows[j][j];
    }
    return ratios;
  }

  /// Returns the mass on that side. Ratios are solved inwards, on panels that are halved as needed.
  std::optional<Real> add_side(const DensitySource<Real>& source, Real sign) {
    const Real reach = source.reaches[sign < 0 ? 0 : 1];
    std::vector<Real> breakpoints;
    for (const Real point : source.breakpoints) {
      if (sign * point > width_ / 1024 && sign * point < Real{0.99} * reach) {
        breakpoints.push_back(sign * point);
      }
    }
    std::ranges::sort(breakpoints, std::greater{});
    std::vector<Samples> pending = march(source, sign, reach, breakpoints);
    if (pending.empty() || !breakpoints.empty()) {
      return std::nullopt;
    }
    Real ratio = outer_ratio(pending.back(), reach);
    lost_ += 2 * ratio * std::exp(pending.back().logs.back());
    const std::size_t first = panels_.size();
    Real mass = 0;
    for (int halvings = 0; !pending.empty();) {
      const Samples samples = pending.back();
      pending.pop_back();
      const Series logs{samples.logs};
      const bool is_free = panels_.size() == first && samples.drop() > 40;
      const Values ratios = solve_ratio(samples, is_free ? std::nullopt : std::optional{ratio});
      const Real error = Series::error(ratios);
      if (is_finite(error) && error < (Real{1e-11} + samples.noise) * std::ranges::min(ratios)) {
        panels_.push_back({samples.inner, samples.outer, logs, Series{ratios}});
        ratio = ratios.front();
        mass = ratio * std::exp(samples.logs.front());
      } else if (++halvings > 200 || ratio > Real{1e99}) {
        return std::nullopt;
      } else {
        const Real middle = (samples.inner + samples.outer) / 2;
        const Real share = (middle - samples.inner) / (samples.outer - samples.inner);
        pending.push_back({samples.inner, middle, Series::sample(logs, 0, share), samples.noise});
        pending.push_back({middle, samples.outer, Series::sample(logs, share, 1), samples.noise});
      }
    }
    return mass;
  }

  std::vector<Panel> panels_;
  std::vector<Real> edges_;
  Real width_;
  Real mass_ = 1;
  Real log_mass_ = 0;
  Real lost_ = 0;
};

}  // namespace conjugate::detail
