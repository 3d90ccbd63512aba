/// \file
/// A posterior as a `DensityTable`, for the fast rules: of its log if it is positive.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/density_table.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

namespace conjugate::detail {

/// A point x is origin + u or origin × eᵘ. The offset u keeps the digits of a narrow distribution,
/// and stays in range where x does not.
template <std::floating_point Real>
struct Axis {
  /// Origins and arguments stay within this, so that their products are in range.
  static constexpr Real limit = static_cast<Real>(1e50);

  Real origin;
  bool is_logarithmic;

  static bool is_moderate(Real x) noexcept {
    return is_finite(x) && (x == 0 || (magnitude(x) < limit && magnitude(x) > 1 / limit));
  }

  /// It stops at e^±400.
  [[nodiscard]] DoubleDouble<Real> point(Real u) const noexcept {
    if (is_logarithmic && magnitude(u) > Real{0.5}) {
      return origin * std::exp(std::clamp(u, Real{-400}, Real{400}));
    }
    return DoubleDouble<Real>::sum(origin, is_logarithmic ? origin * std::expm1(u) : u);
  }

  [[nodiscard]] Real offset(DoubleDouble<Real> x) const noexcept {
    const Real gap = as_rounded(x.high - origin) + x.low;
    if (!is_logarithmic) {
      return gap;
    }
    if (magnitude(gap) < origin / 2) {
      return std::log1p(gap / origin);
    }
    return x.high > 0 ? log_ratio(x.high, origin) : Real{-1e300};
  }
};

template <std::floating_point Real>
struct Tabulated {
  /// Tables never change, so copies of a distribution share them.
  using Pointer = std::shared_ptr<const Tabulated>;

  Axis<Real> axis;
  DensityTable<Real> table;

  /// Null unless the table's mass is 1, which shows that no peak was missed.
  static Pointer of(Axis<Real> axis, const DensitySource<Real>& source) {
    if (!Axis<Real>::is_moderate(axis.origin) || !Axis<Real>::is_moderate(source.width) ||
        source.width <= Real{1e-9} * (axis.is_logarithmic ? 1 : magnitude(axis.origin))) {
      return nullptr;
    }
    std::optional<DensityTable<Real>> table = DensityTable<Real>::of(source);
    if (!table || !(magnitude(table->mass() - 1) < Real{3e-12})) {
      return nullptr;
    }
    return std::make_shared<const Tabulated>(Tabulated{axis, std::move(*table)});
  }

  /// About a standard deviation of x.
  [[nodiscard]] Real spread() const noexcept {
    return axis.is_logarithmic ? axis.origin * std::min(table.width(), Real{1}) : table.width();
  }
};

template <class D>
concept BuildsTable = requires(const D& d) { DistributionAccess::fast_rule(d); };

/// Its own tails are double integrals, or have mass beyond the range of its real type.
template <class D>
concept NeedsTable = BuildsTable<D> || requires(const D& d, Wide<RealOf<D>> x) {
  DistributionAccess::log_density_of_log(d, x, x);
};

/// One of the library's densities, which has no peak but the one near its centre.
template <class D>
concept Unimodal =
    !BuildsTable<D> && !Mixed<D> &&
    !requires(const D& d) { DistributionAccess::fast_rule(d.base()); } &&
    requires(const D& d, Wide<RealOf<D>> x) { DistributionAccess::log_density(d, x); } &&
    (!ListsBreakpoints<D> || requires(const D& d) { DistributionAccess::rough_median(d); });

/// The log density of the offset. Where rounding x would show, it is interpolated between the
/// numbers on each side.
template <std::floating_point Real, Unimodal D>
Real log_density_on(Axis<Real> axis, const D& d, Real u, Real width) {
  using Own = Wide<RealOf<D>>;
  if constexpr (requires { DistributionAccess::log_density_of_log(d, Own{}, Own{}); }) {
    return DistributionAccess::log_density_of_log(d, static_cast<Own>(axis.origin),
                                                  static_cast<Own>(u));
  } else {
    const DoubleDouble<Real> exact = axis.point(u);
    const auto x = static_cast<Own>(exact.high);
    const Interval<Own> support{d.support().lower, d.support().upper};
    if (x <= support.lower || x >= support.upper ||
        (axis.is_logarithmic ? magnitude(u) > 400 : magnitude(x) > 1e60)) {
      return -plus_infinity<Real>();
    }
    Real value = DistributionAccess::log_density(d, x);
    const Real scale = std::min<Real>(
        {axis.is_logarithmic ? width * x : width, x - support.lower, support.upper - x});
    if (const Real rest = (exact.high - x) + exact.low; rest != 0 && 256 * scale < magnitude(x)) {
      const Own next = std::nextafter(x, rest > 0 ? support.upper : support.lower);
      value += (DistributionAccess::log_density(d, next) - value) * (rest / (next - x));
    }
    return axis.is_logarithmic ? value + std::log(exact.high) : value;
  }
}

/// The standard deviation of a normal density that is as high as this one is at u.
template <std::floating_point Real, Unimodal D>
Real width_on(Axis<Real> axis, const D& d, Real u) {
  const Real log_height = log_density_on(axis, d, u, Real{1});
  return is_finite(log_height) ? Real{0.4} * std::exp(-log_height) : 0;
}

/// The axis of a distribution, and a source that lacks only its density and width.
template <std::floating_point Real, ContinuousDistribution D>
std::pair<Axis<Real>, DensitySource<Real>> axis_and_source(const D& d) {
  const auto [lower, upper] = d.support();
  const Real centre = centre_of<Real>(widened(d));
  const Axis<Real> axis{centre, lower >= 0};
  DensitySource<Real> source{{}, 0};
  if (Axis<Real>::is_moderate(centre) && centre > lower && centre < upper) {
    source.width = 1;
    source.reaches = {is_finite(lower) ? -axis.offset(Real{lower}) : source.reaches[0],
                      is_finite(upper) ? axis.offset(Real{upper}) : source.reaches[1]};
  }
  return {axis, std::move(source)};
}

/// A few components have their peaks bracketed by breakpoints. Many are taken to overlap, as those
/// of a quadrature do; if they do not, the table's mass shows it.
template <std::floating_point Real, Mixed D>
typename Tabulated<Real>::Pointer tabulate_mixture(const D& d) {
  using Part = typename D::component_type;
  auto frame = axis_and_source<Real>(d);
  const Axis<Real> axis = frame.first;
  DensitySource<Real>& source = frame.second;
  bool is_sound = source.width > 0;
  source.width = Axis<Real>::limit;
  source.log_density = [&](Real u) -> Real {
    LogSum<Real> sum;
    Real total = 0;
    for_each_component(d, [&](const Part& part, Real weight, Real log_weight) -> void {
      sum.add(log_weight + log_density_on(axis, part, u, source.width));
      total += weight;
    });
    return sum.value() - std::log(total);
  };
  if (d.components().size() > few_components) {
    source.width = is_sound ? Real{0.4} * std::exp(-source.log_density(0)) : 0;
    return is_sound ? Tabulated<Real>::of(axis, source) : nullptr;
  }
  for_each_component(d, [&](const Part& part, Real /*weight*/, Real /*log_weight*/) -> void {
    const Real centre = is_sound ? axis.offset(centre_of<Real>(widened(part))) : 0;
    const Real width = is_sound ? width_on(axis, part, centre) : 0;
    is_sound = is_finite(centre + width) && width > 0;
    source.width = std::min(source.width, width);
    source.breakpoints.insert(source.breakpoints.end(),
                              {centre - 3 * width, centre, centre + 3 * width});
  });
  if (is_sound) {
    sort_distinct(source.breakpoints);
  }
  return is_sound ? Tabulated<Real>::of(axis, source) : nullptr;
}

/// Null for a distribution that the general quadrature must take.
template <std::floating_point Real, Comparable D>
typename Tabulated<Real>::Pointer tabulated([[maybe_unused]] const D& d) {
  if constexpr (BuildsTable<D>) {
    if constexpr (std::same_as<Wide<RealOf<D>>, Real>) {
      return DistributionAccess::fast_rule(d).table();
    }
  } else if constexpr (Unimodal<D>) {
    auto frame = axis_and_source<Real>(d);
    DensitySource<Real>& source = frame.second;
    source.width = source.width > 0 ? width_on(frame.first, d, Real{0}) : 0;
    source.log_density = [&](Real u) -> Real {
      return log_density_on(frame.first, d, u, source.width);
    };
    typename Tabulated<Real>::Pointer table = Tabulated<Real>::of(frame.first, source);
    if constexpr (ListsBreakpoints<D>) {  // the density may have kinks at some of them
      if (!table && source.width > 0) {
        for (const Real x : breakpoints_of(d)) {
          source.breakpoints.push_back(frame.first.offset(x));
        }
        std::erase_if(source.breakpoints,
                      [&](Real u) -> bool { return magnitude(u) > 16 * source.width; });
        table = Tabulated<Real>::of(frame.first, source);
      }
    }
    return table;
  } else if constexpr (requires { requires Mixed<D> && Unimodal<typename D::component_type>; }) {
    return tabulate_mixture<Real>(d);
  }
  return nullptr;
}

/// The distribution of offset + shift, whose tails have an absolute error of 1e-12.
template <std::floating_point Real>
class TabulatedOffset : public OnRealLine<TabulatedOffset<Real>, Real> {
 public:
  static constexpr std::string_view name = "comparison";

  TabulatedOffset(typename Tabulated<Real>::Pointer tabulated, Real shift)
      : tabulated_{std::move(tabulated)}, shift_{shift} {}

 private:
  friend DistributionAccess;

  [[nodiscard]] Real log_density(Real x) const {
    const Real density = tabulated_->table.density(x - shift_);
    return density > 0 ? std::log(density) : -plus_infinity<Real>();
  }

  [[nodiscard]] Tail<Real> tail(Real x) const {
    const Side side = x < shift_ ? Side::lower : Side::upper;
    return {side, tabulated_->table.tail(x - shift_, side)};
  }

  [[nodiscard]] Real rough_median() const noexcept { return shift_; }

  typename Tabulated<Real>::Pointer tabulated_;
  Real shift_;
};

/// The offsets of all the posteriors on one axis, which keeps their order. It is empty unless each
/// has a table, of the same kind.
template <std::floating_point Real, Comparable D>
std::vector<TabulatedOffset<Real>> on_common_axis(const std::vector<D>& posteriors) {
  std::vector<TabulatedOffset<Real>> offsets;
  std::optional<Axis<Real>> axis;
  for (const D& d : posteriors) {
    const typename Tabulated<Real>::Pointer own = tabulated<Real>(d);
    if (!own || (axis && axis->is_logarithmic != own->axis.is_logarithmic)) {
      return {};
    }
    axis = axis.value_or(own->axis);
    offsets.emplace_back(own, axis->offset(own->axis.origin));
  }
  return offsets;
}

}  // namespace conjugate::detail
