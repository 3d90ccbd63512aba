/// \file
/// The part of E[f(X)] that comes from one side of the median, as ∫ f(x(t)) e^(−t)/2 dt, where the
/// tail beyond x(t) holds e^(−t)/2. On that scale no peak of the density is too sharp to find.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/numerics/breakpoints.hpp>
#include <conjugate/numerics/monotone_interpolant.hpp>
#include <conjugate/numerics/quadrature.hpp>
#include <conjugate/numerics/tail_extrapolation.hpp>

namespace conjugate::detail {

/// One side of a continuous distribution.
template <std::floating_point Real>
struct HalfDistribution {
  std::function<Real(Real)> quantile;  // of a tail probability, kept inside the support
  std::function<Real(Real)> log_tail;
  Real end;           // the last number inside the support
  Real before_end;    // twice as far from the bound, or half as large if there is none
  Real precision;     // the epsilon of its real type
  bool interpolated;  // whether quantiles cost too much to be computed at every node
};

template <std::floating_point Real>
struct ExpectationOptions {
  std::vector<Real> breakpoints{};  // values of x at which panels end
  Real unit = 0;                    // errors are judged beside this + E|f|
  bool scans = false;               // whether nodes must lie under 0.1% of the mass apart
};

template <std::floating_point Real>
struct PartialExpectation {
  Integral<Real> integral{};
  Real truncation_error = 0;  // from what lies beyond the last number
  std::vector<Real> jumps{};  // values of x on each side of where f was found to be rough
};

template <std::floating_point Real>
class QuantileIntegral {
 public:
  /// It refers to its arguments.
  QuantileIntegral(const HalfDistribution<Real>& half, const std::function<Real(Real)>& f,
                   const ExpectationOptions<Real>& options)
      : half_{&half}, f_{&f}, options_{&options} {
    find_range();
  }

  /// The value is ±∞ if the integral diverges.
  [[nodiscard]] PartialExpectation<Real> result() const {
    const Probe& last = probes_.back();
    if (!is_finite(last.value)) {
      return {{last.value}};
    }
    // By default the mass beyond the range is given the last value of f, so f must have settled.
    const Real inner = last.x == half_->end ? half_->before_end : point(last.t * Real{0.99});
    const Real doubt = mass(last.t) * magnitude(last.value - (*f_)(inner));
    if (doubt > 64 * half_->precision * scale()) {
      const Real cut = last.t * Real{0.6};
      const std::optional<Extrapolation<Real>> rest = extrapolate_from(cut);
      if (rest && !is_finite(rest->value)) {
        return {{rest->value}};
      }
      if (rest && rest->error < doubt) {
        return up_to(cut, rest->value, rest->error);
      }
    }
    return up_to(needed_range(), last.term(), 16 * doubt);
  }

 private:
  struct Probe {
    Real t;
    Real x;
    Real value;

    [[nodiscard]] Real term() const noexcept { return mass(t) * value; }
  };

  static constexpr std::array<Real, 13> panel_ends{0,  1,  2,  4,   8,   16, 24,
                                                   32, 48, 64, 128, 320, 690};

  static Real mass(Real t) noexcept { return std::exp(-t) / 2; }
  [[nodiscard]] Real point(Real t) const { return half_->quantile(mass(t)); }

  [[nodiscard]] Real t_at(Real x) const { return -std::numbers::ln2_v<Real> - half_->log_tail(x); }

  [[nodiscard]] Probe probe(Real t) const {
    const Real x = point(t);
    return {t, x, (*f_)(x)};
  }

  /// The range ends where the tail probability underflows, x reaches its last number, or f
  /// overflows. An f that is infinite on more than 1e-14 of the mass has an infinite expectation.
  void find_range() {
    for (const Real t : panel_ends) {
      Probe next = probe(t);
      if (next.x == half_->end && t > 0) {
        next.t = std::clamp(t_at(next.x), probes_.back().t, t);
      }
      if (!is_finite(next.value) && t > 0 && (t > 32 || next.x == half_->end)) {
        probes_.push_back(last_finite(probes_.back(), next.t));
        return;
      }
      probes_.push_back(next);
      if (!is_finite(next.value) || next.x == half_->end) {
        return;
      }
    }
  }

  [[nodiscard]] Probe last_finite(Probe good, Real bad) const {
    for (int halvings = 0; halvings < 10; ++halvings) {
      if (const Probe middle = probe((good.t + bad) / 2); is_finite(middle.value)) {
        good = middle;
      } else {
        bad = middle.t;
      }
    }
    return good;
  }

  /// The order of magnitude of the result.
  [[nodiscard]] Real scale() const noexcept {
    Real greatest = options_->unit;
    for (const Probe& own : probes_) {
      greatest = std::max(greatest, magnitude(own.term()));
    }
    return greatest;
  }

  /// Costly quantiles are spared the far panels that add nothing.
  [[nodiscard]] Real needed_range() const noexcept {
    std::size_t last = probes_.size() - 1;
    if (half_->interpolated && options_->breakpoints.empty()) {
      const auto negligible = [floor = Real{1e-15} * scale()](const Probe& own) -> bool {
        return own.t >= 8 && magnitude(own.term()) <= floor;
      };
      while (last > 0 && negligible(probes_[last]) && negligible(probes_[last - 1])) {
        --last;
      }
    }
    return probes_[last].t;
  }

  /// Each sample takes its tail probability from the rounded x, so that the two agree exactly.
  [[nodiscard]] std::optional<Extrapolation<Real>> extrapolate_from(Real cut) const {
    const Probe& last = probes_.back();
    const std::array<Probe, 4> probes{probe(cut), probe(std::lerp(cut, last.t, Real{0.5})),
                                      probe(std::lerp(cut, last.t, Real{0.75})), last};
    const Real sign = last.value < 0 ? -1 : 1;
    std::array<TailSample<Real>, 4> samples{};
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (sign * probes[i].value <= 0) {
        return std::nullopt;
      }
      const Real log_tail = half_->log_tail(probes[i].x);
      samples[i] = {-log_tail, log_tail + std::log(sign * probes[i].value)};
    }
    const Real size = 1 + samples.back().s + magnitude(std::log(sign * last.value));
    Real noise = (half_->interpolated ? 256 : 16) * half_->precision * size;
    // Near a bound other than 0, the powers have corrections of the order of the distance from it.
    if (magnitude(half_->end - half_->before_end) < magnitude(half_->end) / 4) {
      noise += std::min(4 * magnitude(probes[0].x / half_->end - 1), Real{1e-8});
    }
    std::optional<Extrapolation<Real>> rest = extrapolate_tail(samples, noise);
    if (rest) {
      const Real sliver = samples[0].s + std::log(mass(cut));
      rest->value = sign * rest->value + sliver * probes[0].term();
    }
    return rest;
  }

  /// The integral from 0 to `limit`, and the given rest.
  [[nodiscard]] PartialExpectation<Real> up_to(Real limit, Real rest, Real rest_error) const {
    std::vector<Real> ends(panel_ends.begin(), panel_ends.end());
    for (const Real x : options_->breakpoints) {
      ends.push_back(t_at(x));
    }
    confine(ends, limit);
    MonotoneInterpolant<Real> curve{[this](Real t) -> Real { return point(t); }, ends};
    if (options_->scans) {  // the nodes of a panel are at most 5% of it apart
      for (int eightieths = 1; eightieths < 40; ++eightieths) {
        ends.push_back(std::log(40 / static_cast<Real>(eightieths)));
      }
      ends.push_back(5);
      confine(ends, limit);
    }
    const auto [lowest, highest] = std::minmax(probes_.front().x, probes_.back().x);
    const auto point_in = [&, from = lowest, to = highest](std::size_t i, Real share) -> Real {
      const Real t = std::lerp(ends[i], ends[i + 1], share);
      return half_->interpolated ? std::clamp(curve(t), from, to) : point(t);
    };
    const auto integrand = [&](std::size_t i, Real share) -> Real {
      return (ends[i + 1] - ends[i]) * mass(std::lerp(ends[i], ends[i + 1], share)) *
             (*f_)(point_in(i, share));
    };
    PartialExpectation<Real> result{{rest, magnitude(rest)}, rest_error};
    const auto note_jump = [&](std::size_t i, Real from, Real to) -> void {
      if (to - from == Real{0x1p-10} && from > 0 && to < 1) {
        result.jumps.insert(result.jumps.end(), {point_in(i, from), point_in(i, to)});
      }
    };
    const Real tolerance =
        std::max(half_->interpolated ? Real{1e-12} : 256 * epsilon<Real>, half_->precision);
    result.integral +=
        integrate_panels<Real>(integrand, ends.size() - 1, tolerance, options_->unit, note_jump);
    return result;
  }

  static void confine(std::vector<Real>& ends, Real limit) {
    for (Real& t : ends) {
      t = std::clamp(t, Real{0}, limit);
    }
    sort_distinct(ends);
  }

  const HalfDistribution<Real>* half_;
  const std::function<Real(Real)>* f_;
  const ExpectationOptions<Real>* options_;
  std::vector<Probe> probes_;
};

}  // namespace conjugate::detail
