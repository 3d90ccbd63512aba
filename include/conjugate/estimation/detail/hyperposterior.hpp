/// \file
/// The posterior of the two hyperparameters of a population. The density of v is an integral over
/// u, and a Gaussian rule for that density picks the slices p(u | v) that are kept.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/estimation/detail/far_tail.hpp>
#include <conjugate/estimation/detail/slice.hpp>

namespace conjugate::detail {

/// Whether a rule is right to within an absolute error, or also relative to the mass of its tails,
/// as a prior must be that may meet surprising data.
enum class TailAccuracy : std::uint8_t { absolute, relative };

template <std::floating_point Real>
class Hyperposterior {
 public:
  /// The table of v leaves out shares of the mass under e^−depth.
  static constexpr Real depth = 80;

  explicit Hyperposterior(const HierarchicalModel<Real>& model)
      : mean_{model.mean},
        spread_{model.spread},
        tolerance_{model.tolerance},
        density_{[&](Real v) -> Real { return log_spread_density(model, v); },
                 spread_request(model)} {
    require_accurate(model.context, density_.error(), density_.lost());
    typical_ = density_.quantile({Side::lower, Real{0.5}});
    for (slices_ = slices_of(model, tolerance_); !slices_overlap();
         slices_ = slices_of(model, tolerance_)) {
      refinement_ *= 2;
      refuse_if(refinement_ > 16, model.context,
                "the mean and the spread are too strongly dependent for the quadrature");
    }
    if (link() != Link::identity) {
      coarse_slices_ = slices_of(model, coarse_tolerance());
    }
    examine_far_tails(model);
  }

  [[nodiscard]] const Hyperprior<Real>& mean_prior() const noexcept { return mean_; }
  [[nodiscard]] const Hyperprior<Real>& spread_prior() const noexcept { return spread_; }
  [[nodiscard]] Link link() const noexcept { return mean_.scale().link; }
  [[nodiscard]] Real tolerance() const noexcept { return tolerance_; }
  [[nodiscard]] const TabulatedDensity<Real>& spread_density() const noexcept { return density_; }
  [[nodiscard]] const std::vector<Slice<Real>>& slices() const noexcept { return slices_; }

  /// Slices of the same model, with `relative` accuracy.
  [[nodiscard]] std::vector<Slice<Real>> slices_into_tails(
      const HierarchicalModel<Real>& model) const {
    return slices_of(model, tolerance_, TailAccuracy::relative);
  }

  /// Comparisons of Betas or Gammas are quadratures themselves, so they get a coarser rule.
  [[nodiscard]] Real coarse_tolerance() const noexcept {
    return tolerance_ * (link() == Link::identity ? 1 : 1000);
  }
  [[nodiscard]] const std::vector<Slice<Real>>& coarse_slices() const noexcept {
    return link() == Link::identity ? slices_ : coarse_slices_;
  }

  /// How much more than a typical one a population at v adds to a variance.
  [[nodiscard]] Real variance_inflation(Real v) const noexcept {
    if (link() == Link::logit) {
      return 1;
    }
    const Real power = link() == Link::identity ? 2 * (v - typical_) : typical_ - v;
    return 1 + std::exp(std::min(power, Real{46}));
  }

  /// What the tails beyond the tables do to E[spreadʳ] and E[meanʳ], for an order r of 1 or 2.
  [[nodiscard]] Convergence spread_tail(std::size_t order) const { return spread_tail_[order - 1]; }
  [[nodiscard]] Convergence mean_tail(std::size_t order) const { return mean_tail_[order - 1]; }

  /// The log of the integral of prior × likelihood. It throws under an improper hyperprior.
  [[nodiscard]] Real log_evidence(std::string_view context) const {
    refuse_if(spread_.is_power() || (mean_.is_power() && link() != Link::logit), context,
              "there is no evidence under a Flat or PowerLaw hyperprior, which is improper");
    return density_.log_mass();
  }

  /// The density of u in a sum of some slices, down to e^−`reach` of it.
  [[nodiscard]] TabulatedDensity<Real> mean_density(const std::vector<const Slice<Real>*>& slices,
                                                    Real reach) const {
    TableRequest<Real> request = mean_.request(reach, 4 * tolerance_);
    std::vector<std::vector<Real>> lists;
    Interval<Real> range{slices[0]->mean, slices[0]->mean};
    for (const Slice<Real>* slice : slices) {
      range = hull(range, {slice->density.lower(), slice->density.upper()});
    }
    for (const Slice<Real>* slice : slices) {
      std::vector<Real>& list = lists.emplace_back(1, range.lower);
      for (const auto& panel : slice->density.panels()) {
        list.push_back(std::clamp(panel.from, range.lower, range.upper));
        list.push_back(std::clamp(panel.to, range.lower, range.upper));
      }
      list.push_back(range.upper);
      sort_distinct(list);
    }
    request.seeds = merge_breakpoints(lists);
    request.lower = {range.lower, 0};
    request.upper = {range.upper, 0};
    return {[&](Real u) -> Real {
              LogSum<Real> sum;
              for (const Slice<Real>* slice : slices) {
                sum.add(std::log(slice->weight) + slice->density.log_pdf(u));
              }
              return sum.value();
            },
            request};
  }

  /// A draw of (u, v). Given v, the density of u is a polynomial interpolant of the nearest slices,
  /// Σ ℓᵢ(v) pᵢ(u). Some ℓ are negative, so the others make a proposal for rejection.
  template <class Source>
  std::array<Real, 2> draw(Source& source) const {
    const Real v = density_.draw(source);
    const std::size_t count = std::min<std::size_t>(6, slices_.size());
    const auto next = std::ranges::lower_bound(slices_, v, {}, &Slice<Real>::v) - slices_.begin();
    const Slice<Real>* const nearer = &slices_[std::min(
        std::max<std::size_t>(static_cast<std::size_t>(next), 3) - 3, slices_.size() - count)];
    const Real inside = std::clamp(v, slices_.front().v, slices_.back().v);
    std::array<Real, 6> basis{};
    Real total = 0;
    for (std::size_t i = 0; i < count; ++i) {
      basis[i] = 1;
      for (std::size_t j = 0; j < count; ++j) {
        basis[i] *= i == j ? 1 : (inside - nearer[j].v) / (nearer[i].v - nearer[j].v);
      }
      total += std::max(basis[i], Real{0});
    }
    for (;;) {
      std::size_t chosen = 0;
      for (Real left = total * source.uniform(); chosen + 1 < count; ++chosen) {
        left -= std::max(basis[chosen], Real{0});
        if (left < 0) {
          break;
        }
      }
      const Real u = nearer[chosen].density.draw(source);
      Real wanted = 0;
      Real proposed = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const Real term = basis[i] * std::exp(nearer[i].density.log_pdf(u));
        wanted += term;
        proposed += std::max(term, Real{0});
      }
      if (source.uniform() * proposed <= wanted) {
        return {u, v};
      }
    }
  }

 private:
  using Model = HierarchicalModel<Real>;

  static void require_accurate(std::string_view context, Real error, Real lost) {
    refuse_if(!(lost < 1e-7), context,
              "too much of the posterior of a hyperparameter lies at the limits of double; give it "
              "a prior that is wider, or has less mass at the extremes");
    refuse_if(!(error < 2e-6), context,
              "rounding leaves the posterior under six digits, as it does when a hyperprior is "
              "extremely narrow or extremely far from the data");
  }

  static TableRequest<Real> spread_request(const Model& model) {
    TableRequest<Real> request = model.spread.request(depth, 2 * model.tolerance);
    for (const Real v : {model.spread_modes.lower - 1, model.spread_modes.upper + 1}) {
      if (std::ranges::none_of(request.seeds,
                               [v](Real seed) -> bool { return magnitude(seed - v) < 1; })) {
        request.seeds.push_back(v);
      }
    }
    return request;
  }

  /// What depends on v changes on the scale of the population's width, or of the posterior itself.
  [[nodiscard]] std::vector<Slice<Real>> slices_of(
      const Model& model, Real tolerance, TailAccuracy tails = TailAccuracy::absolute) const {
    const Real coarsest = link() == Link::identity ? Real{0.4} : Real{0.7};
    std::vector<Atom<Real>> atoms;
    for (const auto& piece : density_.pieces()) {
      const auto& panel = density_.panels()[piece.panel];
      const auto resolution = [&](Real v) -> Real {
        return coarsest /
               std::max(Real{1}, coarsest * density_.slope_and_bend(panel, v)[1] / Real{1.25}) /
               refinement_;
      };
      const Real finest = std::min(resolution(piece.from), resolution(piece.to));
      const Real parts = std::min((piece.to - piece.from) / finest / 2, Real{200});
      density_.for_each_node(piece, 1 + static_cast<int>(parts), [&](Real v, Real mass) -> void {
        atoms.push_back({v, mass, mass * variance_inflation(v), resolution(v)});
      });
    }
    if (tails == TailAccuracy::relative) {
      emphasize_tails(atoms);
    }
    std::vector<Slice<Real>> slices;
    Real error = 0;
    Real lost = 0;
    for (const WeightedPoint<Real> node : gauss_rule(std::move(atoms), tolerance)) {
      Slice<Real> slice = slice_at(model, node);
      error += node.weight * slice.density.error();
      lost += node.weight * slice.density.lost();
      if (!slice.density.pieces().empty()) {
        slices.push_back(std::move(slice));
      }
    }
    require_accurate(model.context, error, lost);
    return slices;
  }

  /// Whether each slice that matters lies within a standard deviation of the one before.
  [[nodiscard]] bool slices_overlap() const {
    for (std::size_t i = 1; i < slices_.size(); ++i) {
      const Slice<Real>& a = slices_[i - 1];
      const Slice<Real>& b = slices_[i];
      const bool is_gap = density_.log_pdf((a.v + b.v) / 2) + std::log(b.v - a.v) < -16;
      if (!is_gap && std::min(a.weight, b.weight) > 1e4 * tolerance_ &&
          magnitude(a.mean - b.mean) > Real{0.8} * std::max(a.stddev, b.stddev)) {
        return false;
      }
    }
    return true;
  }

  /// Under a flat prior, the mean of a normal population has the tails of its standard deviation.
  /// That of a Gamma has its heaviest tail at the small shapes.
  void examine_far_tails(const Model& model) {
    const Real log_mass = density_.log_mass();
    const auto of_spread = [&](Real v) -> Real { return log_spread_density(model, v) - log_mass; };
    const auto of_mean = [&](Real u) -> Real {
      const Real least = std::max(spread_.limits().lower, std::min(typical_, Real{0}) - 16);
      LogSum<Real> sum;
      for (int step = 0; least + static_cast<Real>(step) <= typical_; ++step) {
        const Real v = least + static_cast<Real>(step);
        sum.add(spread_.log_density(v) + model.likelihood(v).at(u));
      }
      return sum.value() + mean_.log_density(u) - log_mass;
    };
    const Real centre = std::ranges::max_element(slices_, {}, &Slice<Real>::weight)->mean;
    for (std::size_t i = 0; i < 2; ++i) {
      const auto order = static_cast<Real>(i + 1);
      spread_tail_[i] = far_tail(spread_, typical_, model.spread_decay, order, of_spread);
      if (link() == Link::log) {
        mean_tail_[i] = far_tail(mean_, centre, model.mean_decay, order, of_mean);
      } else if (link() == Link::identity && mean_.is_power()) {
        mean_tail_[i] = spread_tail_[i];
      }
    }
  }

  Hyperprior<Real> mean_;
  Hyperprior<Real> spread_;
  Real tolerance_;
  TabulatedDensity<Real> density_;
  Real typical_ = 0;  // the median of v
  Real refinement_ = 1;
  std::vector<Slice<Real>> slices_;
  std::vector<Slice<Real>> coarse_slices_;
  std::array<Convergence, 2> spread_tail_{};
  std::array<Convergence, 2> mean_tail_{};
};

}  // namespace conjugate::detail
