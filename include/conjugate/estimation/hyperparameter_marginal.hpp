/// \file
/// The marginal posterior of one hyperparameter of a hierarchical model.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/estimation/detail/hyperparameter_moments.hpp>

namespace conjugate {

/// It has the members of any continuous distribution. Tails of under about 1e-20 are left out.
template <std::floating_point Real = double>
class HyperparameterMarginal : public detail::Continuous<HyperparameterMarginal<Real>, Real> {
 public:
  static constexpr std::string_view name = "HyperparameterMarginal";

  /// \cond
  static HyperparameterMarginal of_spread(const detail::Hyperposterior<Real>& posterior) {
    const detail::Hyperprior<Real>& prior = posterior.spread_prior();
    HyperparameterMarginal marginal{posterior.spread_density(), prior,
                                    detail::moments_of_spread(posterior)};
    // No data rules out equal groups, so on that side the posterior ends as the prior does. A great
    // standard deviation is ruled out by a power, so only what outgrows any power is sure to
    // diverge.
    const auto power = [&](Real far) -> Real {
      const Real fall = (prior.log_density(far) - prior.log_density(2 * far)) / 100;
      return detail::is_finite(fall) && fall < 1e6 ? fall : detail::plus_infinity<Real>();
    };
    marginal.powers_[1] = power(100);
    if (posterior.link() == detail::Link::identity) {
      marginal.powers_ = {power(-100), power(100) + 1e6};
    }
    return marginal;
  }

  static HyperparameterMarginal of_mean(const detail::Hyperposterior<Real>& posterior) {
    std::vector<const detail::Slice<Real>*> slices;
    for (const detail::Slice<Real>& slice : posterior.slices()) {
      slices.push_back(&slice);
    }
    Table table = posterior.mean_density(slices, 48);
    detail::refuse_if(!(table.error() < 2e-6) || !(detail::magnitude(table.log_mass()) < 1e-6),
                      name, "the density of the mean cannot be had to six digits");
    return {std::move(table), posterior.mean_prior(), detail::moments_of_mean(posterior)};
  }
  /// \endcond

  [[nodiscard]] Interval<Real> support() const noexcept { return support_; }
  [[nodiscard]] Real mean() const {
    return scale_.origin +
           detail::checked_moment(name, "mean", moments_.mean.convergence, moments_.mean.value);
  }

  [[nodiscard]] Real variance() const {
    return detail::checked_moment(name, "variance", moments_.variance.convergence,
                                  moments_.variance.value);
  }

  /// \cond
  [[nodiscard]] detail::LeftOutTails left_out_tails() const noexcept {
    return {moments_.mean.convergence, moments_.variance.convergence};
  }

  /// Throws if f grows so fast that the tails beyond the table may add a millionth to its mean.
  template <class Function>
  void require_light_tails(Function& f, Real mean) const {
    for (const detail::Side side :
         std::array<detail::Side, 2>{detail::Side::lower, detail::Side::upper}) {
      const auto order = static_cast<Real>(detail::growth_order(*this, f, side));
      const auto size_at = [&](Real mass) -> Real {
        return mass * detail::magnitude(static_cast<Real>(f(inverse({side, mass}))));
      };
      const Real power = powers_[side == detail::Side::lower ? 0 : 1];
      const bool diverges = detail::is_finite(power) && order > power - 1e-6;
      if (order > 0 &&
          (diverges || size_at(1e-20) > 1e-7 * std::max(detail::magnitude(mean), size_at(0.1)))) {
        detail::checked_moment("expectation", "result", detail::Convergence::unknown, mean);
      }
    }
  }
  /// \endcond

  /// The highest mode.
  [[nodiscard]] Real mode() const { return detail::highest_mode(*this); }
  [[nodiscard]] Real entropy() const { return detail::numerical_entropy(*this); }

 private:
  friend detail::DistributionAccess;
  using Table = detail::TabulatedDensity<Real>;

  HyperparameterMarginal(Table table, const detail::Hyperprior<Real>& prior,
                         detail::MeanAndVariance<Real> moments)
      : table_{std::move(table)},
        scale_{prior.scale()},
        support_{prior.support()},
        moments_{moments} {}

  /// Between the table and a near end of the support, the density goes on as it ends.
  [[nodiscard]] Real log_density(Real x) const {
    const Table& table = *table_;
    const Real u = std::clamp<Real>(scale_.coordinate(x), -limit(), limit());
    const bool is_low = u < table.lower();
    if (!is_low && u <= table.upper()) {
      return table.log_pdf(u) - scale_.log_slope(u);
    }
    const Real end = is_low ? table.lower() : table.upper();
    const auto& panel =
        table.panels()[(is_low ? table.pieces().front() : table.pieces().back()).panel];
    Real slope = table.slope_and_bend(panel, end)[0];
    if (scale_.link != detail::Link::identity &&
        detail::magnitude(detail::magnitude(slope) - 1) < 1e-4) {
      slope = std::round(slope);  // the density has a finite limit
    }
    return table.log_pdf(panel, end) - detail::magnitude(slope * (u - end)) - scale_.log_slope(u);
  }

  [[nodiscard]] Real limit() const noexcept {
    return scale_.link == detail::Link::identity ? Real{1e306} : 750;
  }

  [[nodiscard]] detail::Tail<Real> tail(Real x) const { return table_->tail(scale_.coordinate(x)); }

  [[nodiscard]] Real inverse(detail::TailProbability<Real> level) const {
    return scale_.value(table_->quantile(level));
  }

  template <class Source>
  Real draw(Source& source) const {
    return scale_.value(table_->draw(source));
  }

  [[nodiscard]] std::vector<Real> breakpoints() const {
    std::vector<Real> points = detail::quantile_grid(*this);
    for (const auto& piece : table_->pieces()) {
      if (piece.mass > 1e-12) {
        points.insert(points.end(), {scale_.value(piece.from), scale_.value(piece.to)});
      }
    }
    detail::sort_distinct(points);
    return points;
  }

  detail::Stored<Table, HyperparameterMarginal> table_;
  detail::LinkScale<Real> scale_;
  Interval<Real> support_;
  detail::MeanAndVariance<Real> moments_;
  /// The orders from which moments diverge in the lower and the upper tail, where the prior tells.
  std::array<Real, 2> powers_{detail::plus_infinity<Real>(), detail::plus_infinity<Real>()};
};

}  // namespace conjugate
