/// \file
/// A type-erased `Comparable` distribution for the quadratures: its support and breakpoints, and
/// its log density and log tails at any `Place`.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/rays.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/distributions/comparable.hpp>
#include <conjugate/distributions/detail/breakpoints.hpp>

namespace conjugate::detail {

enum class Quantity : std::uint8_t { density, lower_tail, upper_tail };

constexpr Quantity tail_on(Side side) noexcept {
  return side == Side::lower ? Quantity::lower_tail : Quantity::upper_tail;
}

/// What the quantity becomes under a decreasing map.
constexpr Quantity reflected(Quantity quantity) noexcept {
  if (quantity == Quantity::density) {
    return quantity;
  }
  return quantity == Quantity::lower_tail ? Quantity::upper_tail : Quantity::lower_tail;
}

/// Whether to find the far quantiles and the breakpoints, or only the centre and the support.
enum class Survey : std::uint8_t { full, coarse };

/// The median, or a point near it.
template <std::floating_point Real, Comparable D>
Real centre_of(const D& d) {
  if constexpr (requires { DistributionAccess::rough_median(d); }) {
    return static_cast<Real>(DistributionAccess::rough_median(d));
  } else {
    return tail_quantile<Real>(d, {Side::lower, Real{0.5}});
  }
}

/// The median of a distribution, and the width of its peak.
template <std::floating_point Real>
struct CentreAndWidth {
  Real centre;
  Real width;

  /// `bulk` holds nearly all the mass. Heavy tails make it far wider than the peak, so the density
  /// at the median also bounds the width.
  template <Comparable D>
  static CentreAndWidth of(const D& d, Real median, Interval<Real> bulk) {
    const auto log_height = static_cast<Real>(d.log_pdf(static_cast<RealOf<D>>(median)));
    const Real width = bulk.upper - bulk.lower;
    return {median, is_finite(log_height) ? std::min(width, 3 * std::exp(-log_height)) : width};
  }

  [[nodiscard]] bool is_narrower(Real share) const noexcept {
    return is_finite(centre) && width < share * magnitude(centre);
  }
};

/// One component of a mixture, or a whole distribution. Near an end of its support a tail is a
/// power of the distance, so it can be extrapolated from the nearest representable number.
template <std::floating_point Real>
class AnyComponent {
 public:
  template <Comparable D>
  AnyComponent(const D& d, Interval<Real> support, CentreAndWidth<Real> core)
      : support_{support},
        is_narrow_{std::same_as<RealOf<D>, Real> && core.is_narrower(Real{1e-5})},
        is_resolved_{!is_narrow_ || !core.is_narrower(4096 * epsilon<Real>)},
        evaluate_{[d](Real x, Quantity quantity) -> Real {
          if (quantity == Quantity::density) {
            return static_cast<Real>(d.log_pdf(static_cast<RealOf<D>>(x)));
          }
          return log_tail(d, x, quantity == Quantity::lower_tail ? Side::lower : Side::upper);
        }} {}

  [[nodiscard]] bool is_narrow() const noexcept { return is_narrow_; }

  /// Whether the mass is spread over enough numbers for interpolation to give six digits.
  [[nodiscard]] bool is_resolved() const noexcept { return is_resolved_; }

  /// The log of the quantity.
  [[nodiscard]] Real at(const Place<Real>& place, Quantity quantity) const {
    if (place.is_far()) {
      return far_out(place, quantity);
    }
    const Real x = place.above(0).high;
    const Side side = x - support_.lower <= support_.upper - x ? Side::lower : Side::upper;
    const Real end = end_on(side);
    if (is_narrow_) {
      if (const std::optional<Real> value = interpolated(place.above(0), end, quantity)) {
        return *value;
      }
    }
    if (!is_finite(end)) {
      return evaluate_(x, quantity);
    }
    const Real inward = side == Side::lower ? 1 : -1;
    const bool from_end = place.anchor == end;
    const Real gap = inward * place.above(end).high;
    if (gap > std::max(magnitude(end) / 1024, 1 / Place<Real>::edge)) {
      return evaluate_(x, quantity);
    }
    const Distance<Real> distance = from_end ? place.distance : Distance<Real>::of(gap);
    if (!is_finite(distance.log) && quantity == Quantity::density) {
      return evaluate_(end, quantity);
    }
    if (!is_finite(distance.log) || (from_end ? place.sign != inward : gap < 0)) {
      return outside(side, quantity);
    }
    const Real rounded = end + inward * std::max(gap, 1 / Place<Real>::edge);
    const Real nearest = rounded != end ? rounded : std::nextafter(end, end_on(opposite(side)));
    return extrapolated(nearest, Distance<Real>::of(nearest - end), distance, side, quantity);
  }

 private:
  /// Rounding x would move it by an appreciable fraction of a narrow distribution's width. So the
  /// value is interpolated between the numbers on each side, in the log of the distance from a
  /// finite end.
  [[nodiscard]] std::optional<Real> interpolated(DoubleDouble<Real> x, Real end,
                                                 Quantity quantity) const {
    const Real other = std::nextafter(x.high, std::copysign(plus_infinity<Real>(), x.low));
    if (x.low == 0 || std::min(x.high, other) <= support_.lower ||
        std::max(x.high, other) >= support_.upper) {
      return std::nullopt;
    }
    const Real step = other - x.high;
    const Real gap = x.high - end;
    const Real share = magnitude(step) > epsilon<Real> * magnitude(gap)
                           ? std::log1p(x.low / gap) / std::log1p(step / gap)
                           : x.low / step;
    const Real from = evaluate_(x.high, quantity);
    const Real rise = evaluate_(other, quantity) - from;
    return is_finite(rise) ? from + share * rise : from;
  }

  [[nodiscard]] Real end_on(Side side) const noexcept {
    return side == Side::lower ? support_.lower : support_.upper;
  }

  static Real outside(Side side, Quantity quantity) noexcept {
    return quantity == tail_on(opposite(side)) ? 0 : -plus_infinity<Real>();
  }

  [[nodiscard]] Real far_out(const Place<Real>& place, Quantity quantity) const {
    const Side side = place.sign > 0 ? Side::upper : Side::lower;
    if (is_finite(end_on(side))) {
      return outside(side, quantity);
    }
    constexpr Real edge = Place<Real>::edge;
    return extrapolated(place.sign * edge, Distance<Real>::of(edge), place.distance, side,
                        quantity);
  }

  /// Extrapolates a power from x, which is at a distance `own` from the end on `side`, or from 0 if
  /// that end is infinite.
  [[nodiscard]] Real extrapolated(Real x, const Distance<Real>& own, const Distance<Real>& wanted,
                                  Side side, Quantity quantity) const {
    const Real step = own.log_span_to(wanted);
    const Real tail = evaluate_(x, tail_on(side));
    const Real density = evaluate_(x, Quantity::density);
    if (quantity == tail_on(side) && !is_finite(end_on(side)) && is_finite(tail) &&
        !is_finite(density)) {
      // The density has underflowed, so the power comes from the tail itself.
      return tail + (tail - evaluate_(x / 2, quantity)) / std::log(Real{2}) * step;
    }
    if (!is_finite(tail) || !is_finite(density) || (tail < -1e6 && magnitude(step) > 1e-6)) {
      return outside(side, quantity);
    }
    const Real power = std::exp(own.log + density - tail) * (is_finite(end_on(side)) ? 1 : -1);
    if (quantity != tail_on(opposite(side))) {
      return quantity == Quantity::density ? density + (power - 1) * step : tail + power * step;
    }
    const Real rest = evaluate_(x, quantity);
    const Real change =
        rest > -30 ? -std::exp(tail - rest) * std::expm1(std::min(power * step, Real{1})) : 0;
    return rest + std::log1p(std::max(change, Real{-1}));
  }

  Interval<Real> support_;
  bool is_narrow_;
  bool is_resolved_;
  std::function<Real(Real, Quantity)> evaluate_;
};

template <std::floating_point Real>
class AnyDistribution {
 public:
  /// The tails at normal scores of 3.5 and 8, and the ends of the support.
  static constexpr std::array<double, 3> tails{2.3e-4, 6e-16, 0};

  template <class D>
    requires(!std::same_as<D, AnyDistribution>)
  explicit AnyDistribution(const D& d, Survey survey = Survey::full) : survey_{survey} {
    std::vector<std::vector<Real>> lists;
    add(d, 0, lists);
    breakpoints_ = merge_breakpoints(lists);
  }

  /// Becomes the distribution of −X.
  void negate() noexcept {
    is_negated_ = !is_negated_;
    centre_ = -centre_;
    std::ranges::reverse(breakpoints_);
    std::ranges::transform(breakpoints_, breakpoints_.begin(), std::negate{});
    for (Interval<Real>& span : spans_) {
      span = {-span.upper, -span.lower};
    }
    for (CentreAndWidth<Real>& core : cores_) {
      core.centre = -core.centre;
    }
  }

  /// The log of the quantity.
  [[nodiscard]] Real at(Place<Real> place, Quantity quantity) const {
    if (is_negated_) {
      place = {-place.anchor, -place.sign, place.distance};
      quantity = reflected(quantity);
    }
    if (parts_.size() == 1) {
      return parts_[0].at(place, quantity);
    }
    LogSum<Real> sum;
    for (const Part& part : parts_) {
      sum.add(part.log_weight + part.at(place, quantity));
    }
    return sum.value();
  }

  /// Throws, in the name of `context`, unless values have about six digits.
  void require_resolved(std::string_view context) const {
    refuse_if(parts_.empty(), context,
              "a distribution has been moved from, so assign to it before using it");
    refuse_if(!is_resolved_, context,
              "a distribution is too narrow beside its distance from 0: the limit is a width of "
              "1e-12 of that distance, so shift the data");
    refuse_if(has_sharp_pole_, context,
              "a density has so sharp a pole within its support that rounding leaves under six "
              "digits; in a Dirichlet, the shapes of the other categories must add up to 0.44");
  }

  /// One for each component, and one of no width at each cusp.
  [[nodiscard]] const std::vector<CentreAndWidth<Real>>& cores() const noexcept { return cores_; }

  /// An interval that leaves at most this much in each tail.
  [[nodiscard]] Interval<Real> within(Real tail) const noexcept {
    return spans_[(tail < tails[0] ? 1U : 0U) + (tail < tails[1] ? 1U : 0U)];
  }

  [[nodiscard]] Interval<Real> support() const noexcept { return spans_.back(); }

  /// The median of the heaviest component.
  [[nodiscard]] Real centre() const noexcept { return centre_; }

  /// Breakpoints that bracket each mode, in increasing order.
  [[nodiscard]] const std::vector<Real>& breakpoints() const noexcept { return breakpoints_; }

 private:
  struct Part {
    Real log_weight;
    AnyComponent<Real> component;
    std::optional<AnyComponent<Real>> mirror{};
    Real upper = 0;

    [[nodiscard]] Real at(const Place<Real>& place, Quantity quantity) const {
      if (!mirror || place.is_far() || place.above(upper).high < -upper / 2) {
        return component.at(place, quantity);
      }
      return mirror->at({upper - place.anchor, -place.sign, place.distance}, reflected(quantity));
    }
  };

  template <Mixed D>
  void add(const D& d, Real log_weight, std::vector<std::vector<Real>>& lists) {
    for_each_component(d, [&](const auto& component, Real /*weight*/, Real own) -> void {
      this->add(component, log_weight + own, lists);
    });
  }

  template <class D>
  void add(const D& given, Real log_weight, std::vector<std::vector<Real>>& lists) {
    const auto& d = widened(given);
    const Real centre = centre_of<Real>(d);
    if (parts_.empty() || log_weight > greatest_log_weight_) {
      centre_ = centre;
      greatest_log_weight_ = log_weight;
    }
    std::vector<Real> breakpoints{centre};
    Interval<Real> own{};
    Interval<Real> bulk{};
    for (std::size_t i = 0; i < tails.size(); ++i) {
      own = central_interval<Real>(d, survey_ == Survey::full ? tails[i] : 0);
      bulk = i == 0 ? own : bulk;
      breakpoints.insert(breakpoints.end(), {own.lower, own.upper});
      spans_[i] = parts_.empty() ? own : hull(own, spans_[i]);
    }
    if constexpr (ListsBreakpoints<D>) {
      if (survey_ == Survey::full) {
        std::ranges::copy(breakpoints_of(given), std::back_inserter(breakpoints));
      }
    }
    sort_distinct(breakpoints);
    lists.push_back(std::move(breakpoints));
    const CentreAndWidth<Real> core =
        cores_.emplace_back(CentreAndWidth<Real>::of(d, centre, bulk));
    if constexpr (requires { DistributionAccess::cusps(d); }) {
      for (const auto& [x, power] : DistributionAccess::cusps(d)) {
        cores_.push_back({static_cast<Real>(x), 0});
        has_sharp_pole_ = has_sharp_pole_ || power < 0.44;  // 1e-7 lies within one rounding
      }
    }
    Part& part = parts_.emplace_back(Part{log_weight, {d, own, core}});
    bool is_resolved = part.component.is_resolved();
    if constexpr (requires { DistributionAccess::mirrored(d); }) {
      const auto image = DistributionAccess::mirrored(d);
      // Near the upper end a narrow distribution may have a wide mirror image.
      const bool needs_image = part.component.is_narrow() && centre > own.upper / 2;
      part.mirror.emplace(image, Interval<Real>{0, own.upper - own.lower},
                          needs_image
                              ? CentreAndWidth<Real>::of(
                                    image, tail_quantile<Real>(image, {Side::lower, Real{0.5}}),
                                    central_interval<Real>(image, tails[0]))
                              : core);
      part.upper = own.upper;
      is_resolved = part.mirror->is_resolved();
    }
    is_resolved_ = is_resolved_ && is_resolved;
  }

  std::vector<Part> parts_;
  std::vector<Real> breakpoints_;
  std::array<Interval<Real>, tails.size()> spans_{};
  std::vector<CentreAndWidth<Real>> cores_;
  Real centre_ = 0;
  Real greatest_log_weight_ = 0;
  Survey survey_;
  bool is_resolved_ = true;
  bool has_sharp_pole_ = false;
  bool is_negated_ = false;
};

}  // namespace conjugate::detail
