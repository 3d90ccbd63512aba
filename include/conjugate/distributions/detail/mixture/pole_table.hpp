/// \file
/// A table of a large mixture whose density has a pole at an end of its support. No polynomial in x
/// follows that, so this one is of the log density of log(x − lower), or of its logit.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/quadrature/tabulated_density.hpp>
#include <conjugate/detail/numerics/solvers/maximum.hpp>
#include <conjugate/distributions/detail/any_distribution.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class PoleTable {
 public:
  /// There is none without a pole, or unless a few thousand values give about seven digits.
  template <Mixed M>
  static std::optional<PoleTable> of(const M& mixture) {
    const UnconstrainingTransform<Real> range{mixture.support().lower, mixture.support().upper};
    if (mixture.components().size() <= 100 || !is_finite(range.lower)) {
      return std::nullopt;
    }
    const std::array<Real, 2> ends{mixture.log_pdf(mixture.support().lower),
                                   mixture.log_pdf(mixture.support().upper)};
    if (const Real top = std::max(ends[0], ends[1]); is_finite(top) || top < 0) {
      return std::nullopt;
    }
    PoleTable table{AnyDistribution<Real>{mixture}, range, ends};
    const Real total = table.beyond_[0] + table.inside_ + table.beyond_[1];
    const bool is_whole = table.density_.error() < 1e-6 && magnitude(total - 1) < 3e-7;
    return is_whole ? std::optional{std::move(table)} : std::nullopt;
  }

  [[nodiscard]] Real log_pdf(Real x) const {
    if (x <= range_.lower || x >= range_.upper) {
      return ends_[x <= range_.lower ? 0 : 1];
    }
    const Real u = coordinate(range_, x);
    return density_.log_mass() + density_.log_pdf(u) - range_.log_slope(u);
  }

  [[nodiscard]] Real mass(Real x, Side side) const {
    if (x <= range_.lower || x >= range_.upper) {
      return (x <= range_.lower) == (side == Side::lower) ? 0 : 1;
    }
    return beyond_[side == Side::lower ? 0 : 1] +
           inside_ * density_.tail(coordinate(range_, x)).mass(side);
  }

  [[nodiscard]] Real quantile(TailProbability<Real> level) const {
    const Real rest = level.mass - beyond_[level.side == Side::lower ? 0 : 1];
    if (rest <= 0) {
      return level.side == Side::lower ? range_.lower : range_.upper;
    }
    return range_.point(density_.quantile({level.side, rest / inside_}));
  }

  [[nodiscard]] std::vector<Real> breakpoints() const {
    std::vector<Real> points{range_.lower, range_.upper};
    for (const auto& piece : density_.pieces()) {
      for (int i = 0; i < 6; ++i) {
        points.push_back(range_.point(std::lerp(piece.from, piece.to, i / Real{6})));
      }
    }
    sort_distinct(points);
    return points;
  }

 private:
  PoleTable(const AnyDistribution<Real>& mixture, UnconstrainingTransform<Real> range,
            std::array<Real, 2> ends)
      : range_{range},
        ends_{ends},
        density_{tabulate(mixture, range)},
        inside_{std::exp(density_.log_mass())},
        beyond_{std::exp(mixture.at(place(range, -reach), Quantity::lower_tail)),
                std::exp(mixture.at(place(range, reach), Quantity::upper_tail))} {}

  /// Further out, x rounds to an end of the support.
  static constexpr Real reach = 700;

  static Place<Real> place(UnconstrainingTransform<Real> range, Real u) noexcept {
    if (!is_finite(range.upper)) {
      return {range.lower, 1, Distance<Real>::from_log(u)};
    }
    const auto inset = Distance<Real>::from_log(std::log(range.upper - range.lower) - magnitude(u) -
                                                std::log1p(std::exp(-magnitude(u))));
    return u > 0 ? Place<Real>{range.upper, -1, inset} : Place<Real>{range.lower, 1, inset};
  }

  static Real coordinate(UnconstrainingTransform<Real> range, Real x) noexcept {
    return std::log(x - range.lower) - (is_finite(range.upper) ? std::log(range.upper - x) : 0);
  }

  static TabulatedDensity<Real> tabulate(const AnyDistribution<Real>& mixture,
                                         UnconstrainingTransform<Real> range) {
    const Real centre = mixture.centre() > range.lower && mixture.centre() < range.upper
                            ? coordinate(range, mixture.centre())
                            : 0;
    int calls = 0;
    const auto log_f = [&](Real u) -> Real {
      if (++calls > 4000) {  // it gives up, as at any other pole
        return plus_infinity<Real>();
      }
      return mixture.at(place(range, u), Quantity::density) + range.log_slope(u);
    };
    return {log_f, {{-reach, 0}, {reach, 0}, {centre - 16, centre, centre + 16}, 32, 1e-8}};
  }

  UnconstrainingTransform<Real> range_;
  std::array<Real, 2> ends_;  // the log density at each
  TabulatedDensity<Real> density_;
  Real inside_;                 // the mass in the table
  std::array<Real, 2> beyond_;  // and on each side of it
};

}  // namespace conjugate::detail
