/// \file
/// The part of E[f(X)] from one side of the median. With x(t) the quantile whose tail probability
/// is e^(−t)/2, it is
///
///     ∫ f(x(t)) e^(−t)/2 dt.
///
/// The density does not appear, so no peak of it is too sharp.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/adaptive.hpp>
#include <conjugate/detail/numerics/quadrature/breakpoints.hpp>
#include <conjugate/detail/numerics/quadrature/monotone_interpolant.hpp>
#include <conjugate/detail/numerics/quadrature/tail_extrapolation.hpp>

namespace conjugate::detail {

/// One side of a continuous distribution.
template <std::floating_point Real>
struct HalfDistribution {
  std::function<Real(Real)> quantile;  // of a tail probability, kept inside the support
  std::function<Real(Real)> log_tail;
  Real end;         // the last number inside the support
  Real before_end;  // twice as far from the bound, or half as large if there is none
  Real precision;   // the epsilon of its real type
  bool is_costly;   // whether a quantile takes a root search
};

template <std::floating_point Real>
struct ExpectationOptions {
  std::vector<Real> breakpoints{};  // values of x at which panels end
  Real unit = 0;                    // errors are judged beside this + E|f|
  bool scans = false;               // whether nodes must lie under 0.1% of the mass apart
  bool interpolates = false;        // whether to interpolate quantiles even if they are cheap
  bool is_moment = false;           // whether f grows, so that a mixture's light tails may matter
};

/// Short ranges of x in which f appears to jump.
template <std::floating_point Real>
using Jumps = std::vector<std::pair<Real, Real>>;

template <std::floating_point Real>
struct PartialExpectation {
  Integral<Real> integral{};
  Real truncation_error = 0;  // from what lies beyond the last number
  Jumps<Real> jumps{};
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
    // By default the mass beyond the range is given the last value of f, so f must be nearly
    // constant there.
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

  /// The greatest finite value of the integrand, and where it is greatest or infinite.
  struct Spike {
    Real t = 0;
    Real height = 0;
    bool is_infinite = false;

    void note(Real at, Real term) noexcept {
      if (!is_finite(term)) {
        t = at;
        is_infinite = true;
      } else if (magnitude(term) > height) {
        t = is_infinite ? t : at;
        height = magnitude(term);
      }
    }
  };

  static constexpr std::array<Real, 13> panel_ends{0,  1,  2,  4,   8,   16, 24,
                                                   32, 48, 64, 128, 320, 690};

  static constexpr Real pole_step = static_cast<Real>(1e-7);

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
      if (t == 0 && !is_finite(next.value) && is_finite(probe(pole_step).value)) {
        next.value = 0;  // a pole at the median
      }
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

  [[nodiscard]] bool interpolates() const noexcept {
    return half_->is_costly || options_->interpolates;
  }

  /// The order of magnitude of the result.
  [[nodiscard]] Real scale() const noexcept {
    Real greatest = options_->unit;
    for (const Probe& own : probes_) {
      greatest = std::max(greatest, magnitude(own.term()));
    }
    return greatest;
  }

  /// Where speed matters, negligible outer panels are dropped.
  [[nodiscard]] Real needed_range() const noexcept {
    std::size_t last = probes_.size() - 1;
    if (interpolates()) {
      Real needed = 8;
      for (const Real x : options_->breakpoints) {
        const Real t = t_at(x);
        needed = is_finite(t) ? std::max(needed, t) : needed;
      }
      const auto negligible = [needed, floor = Real{1e-15} * scale()](const Probe& own) -> bool {
        return own.t >= needed && magnitude(own.term()) <= floor;
      };
      while (last > 0 && negligible(probes_[last]) && negligible(probes_[last - 1])) {
        --last;
      }
    }
    return probes_[last].t;
  }

  /// Each sample's tail probability is computed from the rounded x, so that the pair is consistent.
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
    Real noise = (half_->is_costly ? 256 : 16) * half_->precision * size;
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
    MonotoneInterpolant<Real> curve{[this](Real t) -> Real { return point(t); }, ends,
                                    half_->precision};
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
      return interpolates() ? std::clamp(curve(t), from, to) : point(t);
    };
    Spike spike;
    const auto integrand = [&](std::size_t i, Real share) -> Real {
      const Real t = std::lerp(ends[i], ends[i + 1], share);
      const Real term = mass(t) * (*f_)(point_in(i, share));
      spike.note(t, term);
      return is_finite(term) ? (ends[i + 1] - ends[i]) * term : 0;
    };
    PartialExpectation<Real> result{{rest, magnitude(rest)}, rest_error};
    const auto note_jump = [&](std::size_t i, Real from, Real to) -> void {
      if (to - from == Real{0x1p-10} && from > 0 && to < 1) {
        result.jumps.push_back(std::minmax({point_in(i, from), point_in(i, to)}));
      }
    };
    const Real tolerance =
        std::max(interpolates() ? Real{1e-12} : 256 * epsilon<Real>, half_->precision);
    result.integral +=
        integrate_panels<Real>(integrand, ends.size() - 1, tolerance, options_->unit, note_jump);
    const Real unresolved = spike.height * epsilon<Real> * (1 + spike.t);
    result.integral.error += unresolved;
    if (spike.is_infinite || unresolved > Real{1e-9} * result.integral.absolute) {
      result.integral.value += divergence_at(spike.t, limit);
    }
    return result;
  }

  /// ±∞ if f has a pole of order 1 or more at t, or is infinite beside it, and otherwise 0.
  [[nodiscard]] Real divergence_at(Real t, Real limit) const {
    const Real pole = point(t);
    Real sum = 0;
    for (const Real step : {-pole_step, pole_step}) {
      if (t + 2 * step > 0 && t + 2 * step < limit) {
        const Probe inner = probe(t + step);
        const Probe outer = probe(t + 2 * step);
        const Real order =
            std::log(inner.value / outer.value) / std::log((outer.x - pole) / (inner.x - pole));
        const bool diverges =
            !is_finite(inner.value) || (is_finite(order) && order > Real{0.99999});
        sum += diverges ? inner.value * plus_infinity<Real>() : 0;
      }
    }
    return sum;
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
