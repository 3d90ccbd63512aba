/// \file
/// X − Y, where X and Y come from two mixtures of Betas or of Gammas with the same weights, and
/// always from the components of the same index. Two groups of a hierarchical model are such a
/// pair.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/comparisons/detail/difference_integral.hpp>
#include <conjugate/distributions/derived/mixture.hpp>

namespace conjugate {

/// It has the members of any continuous distribution. Tails of under about 1e-280 are left out.
template <class Member>
class PairedDifference
    : public detail::Continuous<PairedDifference<Member>, detail::RealOf<Member>> {
  using Real = detail::RealOf<Member>;
  static_assert(std::same_as<Member, Beta<>> || std::same_as<Member, Gamma<>>,
                "the components are Betas or Gammas, in double");

 public:
  static constexpr std::string_view name = "PairedDifference";

  PairedDifference(Mixture<Member> first, Mixture<Member> second)
      : first_{std::move(first)}, second_{std::move(second)} {
    detail::require_independent(name, first_, second_);
    detail::refuse_if(first_.weights() != second_.weights(), name,
                      "the two mixtures must have the same weights");
    for (std::size_t k = 0; k < first_.weights().size(); ++k) {
      const Member& x = first_.components()[k];
      const Member& y = second_.components()[k];
      pairs_.push_back({Part{x}, Part{y}, first_.weights()[k], x.mean() - y.mean()});
      centre_ += pairs_.back().weight * pairs_.back().mean;
    }
  }

  [[nodiscard]] Fields<Field<"first", Mixture<Member>>, Field<"second", Mixture<Member>>> fields()
      const {
    return {first_, second_};
  }

  [[nodiscard]] Interval<Real> support() const {
    const Real end = first_.components().front().support().upper;
    return {-end, end};
  }

  [[nodiscard]] Real mean() const {
    return detail::checked_moment(name, "mean", left_out_tails().mean, centre_);
  }

  [[nodiscard]] Real variance() const {
    Real sum = 0;
    for (std::size_t k = 0; k < first_.weights().size(); ++k) {
      const Real gap = pairs_[k].mean - centre_;
      sum += pairs_[k].weight *
             (first_.components()[k].variance() + second_.components()[k].variance() + gap * gap);
    }
    return detail::checked_moment(name, "variance", left_out_tails().variance, sum);
  }

  /// The highest mode.
  [[nodiscard]] Real mode() const { return detail::highest_mode(*this); }

  template <RandomGenerator Generator>
  Real sample(Generator& generator) const {
    const std::size_t k = detail::index_at(first_.weights(), detail::Variates{generator}.uniform());
    const Real x = first_.components()[k].sample(generator);
    return x - second_.components()[k].sample(generator);
  }

  /// \cond
  [[nodiscard]] detail::LeftOutTails left_out_tails() const noexcept {
    const detail::LeftOutTails x = first_.left_out_tails();
    const detail::LeftOutTails y = second_.left_out_tails();
    return {std::min(std::max(x.mean, y.mean), detail::Convergence::unknown),
            std::max(x.variance, y.variance)};
  }

  using pair_member = Member;

  /// The weighted mean of f(x, y) over the pairs of components.
  template <std::invocable<const Member&, const Member&> Function>
  [[nodiscard]] Real mean_over_pairs(Function f) const {
    Real sum = 0;
    for (std::size_t k = 0; k < pairs_.size(); ++k) {
      sum += pairs_[k].weight * f(first_.components()[k], second_.components()[k]);
    }
    return sum;
  }
  /// \endcond

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;
  using Part = detail::OnLinkScale<Member>;
  using Side = detail::Side;
  using Sum = detail::MassAndDensity<Real>;

  struct Pair {
    Part x;
    Part y;
    Real weight;
    Real mean;
  };

  /// Each pair may add `tolerance` to the error of the mass, so a light one is cheap.
  [[nodiscard]] Sum beyond(Real z, Side side, Real tolerance) const {
    Sum sum;
    for (const auto& [x, y, weight, mean] : pairs_) {
      if (weight > tolerance) {
        const bool is_upper = side == Side::upper;
        const Sum own = detail::DifferenceIntegral<Member>{is_upper ? x : y, is_upper ? y : x,
                                                           is_upper ? z : -z, tolerance / weight}
                            .result();
        sum = {sum.mass + weight * own.mass, sum.density + weight * own.density};
      }
    }
    return sum;
  }

  /// The same, with a tolerance in proportion to the mass.
  [[nodiscard]] Sum beyond(Real z, Side side) const {
    for (Real tolerance = 1e-12;;) {
      const Sum sum = beyond(z, side, tolerance);
      if (sum.mass > 1e9 * tolerance || tolerance < 1e-290) {
        return sum;
      }
      tolerance =
          std::max(1e-10 * (sum.mass > tolerance ? sum.mass : tolerance * tolerance), 1e-300);
    }
  }

  [[nodiscard]] Side side_of(Real z) const noexcept {
    return z < centre_ ? Side::lower : Side::upper;
  }

  /// At an end of the support, it is the value one rounding error away.
  [[nodiscard]] Real log_density(Real z) const {
    const Real inside = std::nextafter(support().upper, Real{0});
    return std::log(beyond(std::clamp(z, -inside, inside), side_of(z)).density);
  }

  [[nodiscard]] detail::Tail<Real> tail(Real z) const {
    const auto log_mass = [&](Side side) -> Real { return std::log(beyond(z, side).mass); };
    return detail::precise_tail(log_mass, Real{-0.1}, side_of(z));
  }

  /// A rough root, from the heavier pairs, is polished by Newton's method on the log of the tail.
  [[nodiscard]] Real inverse(detail::TailProbability<Real> given) const {
    const detail::TailProbability<Real> level{given.side, std::max(given.mass, Real{1e-280})};
    const Real end = support().upper;
    Real z = root(level, 1e-4);
    for (int round = 0; round < 6 && detail::magnitude(z) < end; ++round) {
      const auto [gap, step] = residual_and_step(z, level, 1e-11);
      if (!detail::is_finite(step) || step == 0) {
        return gap == 0 ? z : root(level, 1e-11);
      }
      z += step;
      // The density may have a pole at 0, and at each end.
      const Real room = std::min(detail::magnitude(z), end - detail::magnitude(z));
      if (detail::magnitude(gap) < 2e-5 && detail::magnitude(gap * step) < 1e-9 * room) {
        return z;
      }
    }
    return root(level, 1e-11);
  }

  /// The log of the ratio of the tail to the level, signed to rise with z, and Newton's step. The
  /// first is 0 if the tolerance or the rounding of z allows no better.
  [[nodiscard]] std::pair<Real, Real> residual_and_step(Real z, detail::TailProbability<Real> level,
                                                        Real tolerance) const {
    const Sum sum = beyond(z, level.side, tolerance * level.mass);
    const Real gap = std::log(sum.mass / level.mass + 1e-30) * (level.side == Side::lower ? 1 : -1);
    const Real step = -gap * sum.mass / sum.density;
    // A tail far below the level has no digits, and nor has its step.
    const bool is_rounded =
        sum.mass > level.mass / 2 &&
        detail::magnitude(step) < detail::epsilon<Real> * detail::magnitude(z) / 2;
    const bool is_root = is_rounded || detail::magnitude(gap) < 30 * tolerance;
    return is_root ? std::pair<Real, Real>{0, 0} : std::pair{gap, step};
  }

  /// For Betas, the search runs over atanh z, which resolves the ends.
  [[nodiscard]] Real root(detail::TailProbability<Real> level, Real tolerance) const {
    constexpr bool is_bounded = Part::link == detail::Link::logit;
    const auto point = [](Real s) -> Real { return is_bounded ? std::tanh(s) : s; };
    const auto coordinate = [](Real z) -> Real {
      constexpr Real inside = 1 - detail::epsilon<Real>;
      return is_bounded ? std::atanh(std::clamp(z, -inside, inside)) : z;
    };
    const auto [lower, upper] = bracket(level.mass);
    return point(detail::solve_between(
        [&](Real s) -> Real { return residual_and_step(point(s), level, tolerance).first; },
        coordinate(lower), coordinate(upper)));
  }

  /// It holds every quantile whose tail has this mass.
  [[nodiscard]] Interval<Real> bracket(Real mass) const {
    const detail::LinkScale<Real> scale{Part::link};
    const Real share = mass / static_cast<Real>(4 * pairs_.size());
    Interval<Real> all{centre_, centre_};
    for (const Pair& pair : pairs_) {
      if (pair.weight > share) {
        const Interval<Real> x = pair.x.bounds(std::log(pair.weight / share));
        const Interval<Real> y = pair.y.bounds(std::log(pair.weight / share));
        all = detail::hull(all, {scale.value(x.lower) - scale.value(y.upper),
                                 scale.value(x.upper) - scale.value(y.lower)});
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<Real> breakpoints() const {
    std::vector<Real> points = detail::quantile_grid(*this);
    points.push_back(0);
    detail::sort_distinct(points);
    return points;
  }

  Mixture<Member> first_;
  Mixture<Member> second_;
  std::vector<Pair> pairs_;
  Real centre_ = 0;  // the mean of the quadrature
};

}  // namespace conjugate
