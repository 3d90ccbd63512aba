/// \file
/// The future of a dynamic linear model. Every step adds the noise W of the first, so with
/// v(i) = (G′)ⁱF, the observation k steps on has the mean v(k − 1)′a and, in units of S, the
/// variance
///
///     v(k − 1)′P v(k − 1) + Σ v(i)′W v(i) + 1,   for i from 0 to k − 1.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/sequential/detail/dynamic_filter.hpp>

namespace conjugate::detail {

/// Adds to x a normal draw whose covariance is `deviation`² times the given one.
template <std::floating_point Real, class Source>
void add_draw(const SquareRootCovariance<Real>& covariance, Real deviation, Source& source,
              Vector<Real>& x) {
  const std::int64_t size = covariance.size();
  for (std::int64_t j = 0; j < size; ++j) {
    const Real z =
        deviation * std::sqrt(covariance.pivots()[j]) * static_cast<Real>(source.normal());
    x.tail(size - j) += z * covariance.rows().row(j).segment(j, size - j).transpose();
  }
}

template <std::floating_point Real>
class DynamicForecast {
 public:
  DynamicForecast(const DynamicFilter<Real>& filter, const FilteredState<Real>& state)
      : evolution_{&filter.evolution()},
        state_{&state},
        mean_{state.mean},
        moved_{state.covariance},
        noise_{mean_.size()},
        carried_{evolution_->design()},
        loadings_{mean_} {
    state.require_determined();
    dof_ = state.dof ? std::optional{*state.dof * filter.variance_discount(state)} : std::nullopt;
    typename SquareRootCovariance<Real>::RankOneTerms terms{evolution_->size()};
    evolution_->multiply(evolution_->transition(), mean_, scratch_);
    evolution_->transform(moved_, terms);
    noise_ = evolution_->noise(moved_, state.guard);
  }

  [[nodiscard]] std::optional<Real> dof() const noexcept { return dof_; }

  /// Looks one step further on.
  void advance() {
    if (steps_++ > 0) {
      evolution_->multiply(evolution_->transition().transpose(), carried_, scratch_);
    }
    noise_so_far_ += noise_.loadings(carried_, loadings_);
  }

  /// The forecast's location and squared scale. `predictors` is F with 0 for the other states.
  [[nodiscard]] std::pair<Real, Real> at(const Vector<Real>& predictors) {
    scratch_ = carried_ + predictors;
    const Real q = 1 + noise_so_far_ +
                   static_cast<Real>(steps_) * noise_.loadings(predictors, loadings_) +
                   DynamicFilter<Real>::variance_of(scratch_, moved_, state_->flat_coefficients > 0,
                                                    loadings_);
    state_->require_proper(q);
    return {scratch_.head(mean_.size()).dot(mean_), q * state_->variance};
  }

  /// Draws the variance and then each step, and calls `visit(step, θ, the observation's noise)`.
  template <RandomGenerator Generator, class Visit>
  void sample(std::int64_t steps, Generator& generator, Visit visit) {
    state_->require_proper(moved_.pivots().maxCoeff());
    const Real precision = dof_ ? Gamma<Real>{*dof_ / 2, Rate{*dof_ / 2}}.sample(generator) : 1;
    const Real deviation = std::sqrt(state_->variance / precision);
    Variates source{generator};
    Vector<Real> theta = mean_;
    add_draw(moved_, deviation, source, theta);
    for (std::int64_t k = 0; k < steps; ++k) {
      add_draw(noise_, deviation, source, theta);
      visit(k, theta, deviation * static_cast<Real>(source.normal()));
      evolution_->multiply(evolution_->transition(), theta, scratch_);
    }
  }

 private:
  const StateEvolution<Real>* evolution_;
  const FilteredState<Real>* state_;
  std::optional<Real> dof_;
  Vector<Real> mean_;                 // a
  SquareRootCovariance<Real> moved_;  // P
  SquareRootCovariance<Real> noise_;  // W
  Vector<Real> carried_;              // v, with 0 for each predictor
  Real noise_so_far_ = 0;
  std::int64_t steps_ = 0;
  Vector<Real> loadings_;
  Vector<Real> scratch_;
};

}  // namespace conjugate::detail
