/// \file
/// The adaptive choice of the panels on which a log density is interpolated. The panel that may
/// hold the most mass is refined first, so none is refined that turns out not to matter.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/breakpoints.hpp>
#include <conjugate/detail/numerics/quadrature/chebyshev.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>

namespace conjugate::detail {

/// Where a table must stop, and the length of line beyond that which may still hold mass.
template <std::floating_point Real>
struct TableEnd {
  Real place;
  Real beyond;
};

template <std::floating_point Real>
struct TableRequest {
  TableEnd<Real> lower;
  TableEnd<Real> upper;
  std::vector<Real> seeds;  // every mode lies among them, and each narrow one is bracketed
  Real depth;               // shares of the mass under e^−depth are left out
  Real tolerance;           // of the log density
};

/// The panels of a `TabulatedDensity`.
template <std::floating_point Real>
class LogDensityPanels {
 public:
  using Series = Chebyshev<Real>;
  using Values = typename Series::Values;

  struct Panel {
    Real from;
    Real to;
    int halvings = 0;
    Real error = 0;
    Real earlier_error = 0;  // of the panel that it is half of
    Real top = 0;            // the greatest of the values
    Real log_bound = 0;      // on its mass
    Values values{};
    Series series{};  // of the values less the top

    [[nodiscard]] Real below_top(Real x) const noexcept {
      return std::min(series((x - from) / (to - from)), Real{2});
    }

    /// The steepest slope, times the width.
    [[nodiscard]] Real steepness() const noexcept {
      Real most = 0;
      for (std::size_t j = 1; j <= Series::degree; ++j) {
        most = std::max(most, magnitude(values[j] - values[j - 1]) / spacing(j));
      }
      return most;
    }
  };

  LogDensityPanels(const std::function<Real(Real)>& log_f, TableRequest<Real> request)
      : log_f_{&log_f}, request_{std::move(request)} {
    std::vector<Real>& seeds = request_.seeds;
    for (Real& seed : seeds) {
      seed = std::clamp(seed, request_.lower.place, request_.upper.place);
    }
    sort_distinct(seeds);
    if (seeds.size() < 2) {
      seeds = {request_.lower.place, request_.upper.place};
    }
    std::array<Panel, 2> outermost{};
    for (std::size_t i = 1; i < seeds.size(); ++i) {
      outermost[1] = pending_.emplace_back(sampled(seeds[i - 1], seeds[i]));
      outermost[0] = pending_.front();
    }
    refine();
    extend(outermost[0], Side::lower);
    extend(outermost[1], Side::upper);
    std::ranges::sort(accepted_, {}, &Panel::from);
  }

  [[nodiscard]] std::vector<Panel> take() && { return std::move(accepted_); }

  /// Whether it gave up, or met a NaN or a pole.
  [[nodiscard]] bool has_failed() const noexcept { return has_failed_; }

 private:
  /// It stands for the log of 0.
  static constexpr Real nothing = -1e250;

  /// Between nodes j − 1 and j of a panel of width 1.
  static Real spacing(std::size_t j) noexcept {
    static const Values nodes = Series::sample([](Real x) -> Real { return x; }, 0, 1);
    return nodes[j] - nodes[j - 1];
  }

  /// The density may have a pole or a zero at an end of the table, so that is approached only.
  Panel sampled(Real from, Real to) {
    const Real inset = Real{1e-13} * (to - from);
    const auto at = [&](Real x) -> Real {
      const Real value = (*log_f_)(
          std::min(std::max(x, request_.lower.place + inset), request_.upper.place - inset));
      has_failed_ = has_failed_ || is_nan(value) || (!is_finite(value) && value > 0);
      return is_finite(value) ? std::max(value, nothing) : nothing;
    };
    Panel panel{.from = from, .to = to, .values = Series::sample(at, from, to)};
    panel.top = std::ranges::max(panel.values);
    panel.log_bound = highest_possible(panel.values) + std::log(to - from);
    return panel;
  }

  /// A concave function lies below each chord, extended to the next node.
  static Real highest_possible(const Values& values) noexcept {
    Real highest = std::ranges::max(values);
    const auto extended = [&](std::size_t nearer, std::size_t farther, std::size_t gap) -> Real {
      const Real rise =
          values[farther] > nothing ? std::max(values[nearer] - values[farther], Real{0}) : 0;
      return values[nearer] + rise * spacing(gap) / spacing(std::max(nearer, farther));
    };
    for (std::size_t j = 1; j <= Series::degree; ++j) {
      const Real from_left = j > 1 ? extended(j - 1, j - 2, j) : -nothing;
      const Real from_right = j < Series::degree ? extended(j, j + 1, j) : -nothing;
      highest = std::max(highest, std::min(from_left, from_right));
    }
    return highest;
  }

  [[nodiscard]] Real log_share(Real log_mass) const noexcept {
    return accepted_.empty() ? 0 : log_mass - mass_.value();
  }

  void refine() {
    while (!pending_.empty() && !has_failed_) {
      std::iter_swap(std::ranges::max_element(pending_, {}, &Panel::log_bound), pending_.end() - 1);
      Panel panel = pending_.back();
      pending_.pop_back();
      if (panel.top <= nothing || log_share(panel.log_bound) < -request_.depth) {
        pending_.clear();
      } else if (is_settled(panel)) {
        accept(panel);
      } else {
        const Real middle = panel.from + (panel.to - panel.from) / 2;
        for (Panel half : {sampled(panel.from, middle), sampled(middle, panel.to)}) {
          half.halvings = panel.halvings + 1;
          half.earlier_error = panel.error;
          pending_.push_back(half);
        }
        has_failed_ = has_failed_ || ++splits_ > 5000;
      }
    }
  }

  /// A sliver around a jump or a pole settles as a constant.
  bool is_settled(Panel& panel) const {
    Values lowered = panel.values;
    for (Real& value : lowered) {
      value -= panel.top;
    }
    const Real fall = -std::ranges::min(lowered);
    const Real share = log_share(panel.log_bound);
    const Real grain = epsilon<Real> * std::max(-panel.from, panel.to) / (panel.to - panel.from);
    const Real rounding = 16 * epsilon<Real> * magnitude(panel.top);
    panel.error = Series::error(lowered);
    if (fall < 200 + 1000 * rounding) {
      const Real allowed = request_.tolerance * std::exp(std::clamp<Real>(-share / 2, 0, 7)) +
                           rounding + std::min(grain * fall, Real{1e-3});
      const bool is_noise =
          panel.halvings > 0 && panel.error < Real{2e-6} && panel.error > panel.earlier_error / 4;
      if (panel.error <= allowed || is_noise) {
        panel.series = Series{lowered};
        return true;
      }
    }
    if (grain > Real{0.1} || (panel.halvings >= 30 && share < -30)) {
      panel.error = std::min(fall, Real{1});
      panel.values.fill(panel.top);
      return true;
    }
    return false;
  }

  void accept(const Panel& panel) {
    Real area = 0;
    for (std::size_t j = 1; j <= Series::degree; ++j) {
      area += spacing(j) * std::exp(std::max(panel.values[j - 1], panel.values[j]) - panel.top);
    }
    mass_.add(panel.top + std::log(area * (panel.to - panel.from)));
    accepted_.push_back(panel);
  }

  /// Adds ever wider panels, while the density at the end matters or is still rising.
  void extend(Panel last, Side side) {
    const bool is_lower = side == Side::lower;
    const Real limit = is_lower ? request_.lower.place : request_.upper.place;
    Real step = (request_.seeds.back() - request_.seeds.front()) / 2;
    for (; (is_lower ? last.from : last.to) != limit && !has_failed_; step *= 2) {
      const Real end = last.values[is_lower ? 0 : Series::degree];
      const Real rise = end - last.values[is_lower ? 1 : Series::degree - 1];
      if (log_share(end + std::log(step)) < -request_.depth &&
          rise <= Real{1e-6} * magnitude(end)) {
        return;
      }
      last = is_lower ? sampled(std::max(last.from - step, limit), last.from)
                      : sampled(last.to, std::min(last.to + step, limit));
      pending_.push_back(last);
      refine();
    }
  }

  const std::function<Real(Real)>* log_f_;
  TableRequest<Real> request_;
  std::vector<Panel> pending_;
  std::vector<Panel> accepted_;
  LogSum<Real> mass_;  // a rough one, of the accepted panels
  int splits_ = 0;
  bool has_failed_ = false;
};

}  // namespace conjugate::detail
