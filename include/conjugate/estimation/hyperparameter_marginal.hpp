/// \file
/// The marginal posterior of one hyperparameter of a hierarchical model.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/estimation/detail/hyperposterior.hpp>

namespace conjugate {

/// It has the members of any continuous distribution. Tails of under about 1e-20 are left out.
template <std::floating_point Real = double>
class HyperparameterMarginal : public detail::Continuous<HyperparameterMarginal<Real>, Real> {
 public:
  static constexpr std::string_view name = "HyperparameterMarginal";

  /// \cond
  static HyperparameterMarginal of_spread(const detail::Hyperposterior<Real>& posterior) {
    HyperparameterMarginal marginal{posterior.spread_density(), posterior.spread_prior()};
    marginal.find_moments({{&posterior.spread_density(), 1}}, posterior.spread_tail_index());
    return marginal;
  }

  /// Under a flat prior, the mean of a normal population has the tails of its standard deviation.
  static HyperparameterMarginal of_mean(const detail::Hyperposterior<Real>& posterior) {
    std::vector<const detail::Slice<Real>*> slices;
    Parts parts;
    for (const detail::Slice<Real>& slice : posterior.slices()) {
      slices.push_back(&slice);
      parts.emplace_back(&slice.density, slice.weight);
    }
    HyperparameterMarginal marginal{posterior.pooled(slices, 48), posterior.mean_prior()};
    detail::refuse_if(!(marginal.table_->error() < 2e-6) ||
                          !(detail::magnitude(marginal.table_->log_mass()) < 1e-6),
                      name, "the density of the mean cannot be had to six digits");
    const bool follows_spread =
        posterior.mean_prior().is_flat() && posterior.link() == detail::Link::identity;
    marginal.find_moments(parts, follows_spread ? posterior.spread_tail_index() : std::nullopt);
    return marginal;
  }
  /// \endcond

  [[nodiscard]] Interval<Real> support() const noexcept { return support_; }
  [[nodiscard]] Real mean() const { return known(mean_); }
  [[nodiscard]] Real variance() const { return known(variance_); }

  /// The highest mode.
  [[nodiscard]] Real mode() const { return detail::highest_mode(*this); }
  [[nodiscard]] Real entropy() const { return detail::numerical_entropy(*this); }

 private:
  friend detail::DistributionAccess;
  using Table = detail::TabulatedDensity<Real>;
  using Parts = std::vector<std::pair<const Table*, Real>>;

  HyperparameterMarginal(Table table, const detail::Hyperprior<Real>& prior)
      : table_{std::move(table)}, scale_{prior.scale()}, support_{prior.support()} {}

  static Real known(const std::optional<Real>& moment) {
    detail::refuse_if(!moment, name,
                      "the tail is so heavy that this moment is undefined, or cannot be had to six "
                      "digits; use quantiles");
    return moment.value_or(0);
  }

  /// E[(X − origin − centre)^order], for an order of 1 or 2, under a weighted sum of tables. It is
  /// unknown if a millionth of it comes from their faint edges.
  [[nodiscard]] std::optional<Real> moment(const Parts& parts, Real centre, int order) const {
    const Real edge = parts.size() == 1 ? Real{1e-29} : Real{1e-22};
    Real sum = 0;
    Real size = 0;
    Real faint = 0;
    for (const auto& [table, weight] : parts) {
      for (const auto& piece : table->pieces()) {
        const Real length = scale_.link == detail::Link::identity ? 0 : piece.to - piece.from;
        Real own = 0;
        table->for_each_node(piece, 1 + static_cast<int>(length / 4),
                             [&](Real u, Real mass) -> void {
                               const Real gap = scale_.offset(u) - centre;
                               own += mass * gap * (order == 2 ? gap : 1);
                             });
        sum += weight * own;
        size += weight * detail::magnitude(own);
        if (weight < 1e-27 || std::min(piece.below, piece.above) + piece.mass < edge) {
          faint += weight * detail::magnitude(own);
        }
      }
    }
    return detail::is_finite(sum) && faint <= 1e-6 * size ? std::optional{sum} : std::nullopt;
  }

  void find_moments(const Parts& parts, std::optional<Real> index) {
    const auto diverges = [&](Real order) -> bool { return index && *index < order + Real{1e-3}; };
    if (const std::optional<Real> offset = moment(parts, 0, 1); offset && !diverges(1)) {
      mean_ = scale_.origin + *offset;
      variance_ = moment(parts, *offset, 2);
    }
    if (diverges(1) && scale_.link == detail::Link::log) {
      mean_ = detail::plus_infinity<Real>();
    }
    if (diverges(2)) {
      variance_ = detail::plus_infinity<Real>();
    }
  }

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
  std::optional<Real> mean_;
  std::optional<Real> variance_;
};

}  // namespace conjugate
