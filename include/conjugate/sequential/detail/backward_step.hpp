/// \file
/// The states at one time, given those at the next and the data up to the first. Smoothing and the
/// drawing of paths both go backwards by this (Rauch, Tung and Striebel 1965):
///
///     θ(t) = m + B (θ(t + 1) − a) + noise of covariance H,   B = C G′R⁻¹,   H = C − B R B′.
///
/// B and H are read off the joint factor of θ(t + 1) and θ(t), so nothing is inverted or
/// subtracted.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <utility>

#include <conjugate/sequential/detail/dynamic_filter.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class BackwardStep {
  using Factor = SquareRootCovariance<Real>;
  using Padded = PaddedRows<Real, Eigen::Dynamic>;

 public:
  explicit BackwardStep(const DynamicFilter<Real>& filter)
      : filter_{&filter},
        size_{filter.evolution().size()},
        gain_{Padded::Rows::Zero(size_, Padded::width(size_))},
        noise_{size_},
        spare_{size_},
        joint_{2 * size_},
        terms_{size_},
        joint_terms_{2 * size_} {}

  /// Makes it the step back to this state's time.
  void set(const FilteredState<Real>& state) {
    state.information ? set_flat(*state.information) : set_proper(state);
  }

  /// H.
  [[nodiscard]] const Factor& noise() const noexcept { return noise_; }

  /// Overwrites θ(t + 1) by the mean of θ(t).
  void move_mean(Vector<Real>& theta) {
    theta -= from_;
    scratch_.setZero(gain_.cols());
    add_product(theta.data(), 0, scratch_.data());
    theta = to_ + scratch_.head(size_);
  }

  /// Overwrites the covariance of θ(t + 1) by `scale` × H + B (that) B′.
  void move_covariance(Factor& covariance, Real scale) {
    spare_ = noise_;
    spare_.pivots() *= scale;
    for (std::int64_t j = 0; j < size_; ++j) {
      add_product(&covariance.rows()(j, 0), j, spare_.new_term(terms_, covariance.pivots()[j]));
    }
    spare_.add(terms_);
    std::swap(covariance, spare_);
  }

 private:
  /// Adds `sign` × Bx to a padded row, for an x that is 0 before `first`.
  void add_product(const Real* x, std::int64_t first, Real* sum, Real sign = 1) const noexcept {
    for (std::int64_t k = 0; k < gain_.cols(); k += Padded::lanes) {
      typename Padded::Chunk part = Padded::Chunk::Zero();
      const Real* row = gain_.data() + first * gain_.cols();
      for (std::int64_t j = first; j < size_; ++j, row += gain_.cols()) {
        part += x[j] * Padded::chunk(row + k);
      }
      Padded::chunk(sum + k) += sign * part;
    }
  }

  void set_proper(const FilteredState<Real>& state) {
    const StateEvolution<Real>& evolution = filter_->evolution();
    from_ = to_ = state.mean;
    evolution.multiply(evolution.transition(), from_, scratch_);
    // The states twice over, of which the first copy then takes its step.
    joint_.rows().bottomRows(size_).setZero();
    joint_.rows().diagonal().setOnes();
    joint_.pivots().setZero();
    joint_.pivots().head(size_) = state.covariance.pivots();
    for (std::int64_t j = 0; j < size_; ++j) {
      std::copy_n(&state.covariance.rows()(j, 0), size_, &joint_.rows()(j, 0));
      std::copy_n(&state.covariance.rows()(j, 0), size_, &joint_.rows()(j, size_));
    }
    evolution.transform(joint_, joint_terms_);
    // The guard bounds a variance, but the state still moves, so its noise is not left out here.
    // Only a coefficient that is still flat stays as it is.
    guard_ = state.guard;
    for (std::int64_t j = 0; j < size_; ++j) {
      if (state.flat_coefficients == 0 || !FlatStart<Real>::is_flat(state.covariance.pivots()[j])) {
        guard_.release(j);
      }
    }
    evolution.add_noise(joint_, guard_, joint_terms_);
    // With the factor's upper rows (U₁, U₂), B′ = U₁⁻¹U₂. Its lower rows are H's.
    noise_.pivots() = joint_.pivots().tail(size_);
    for (std::int64_t j = size_ - 1; j >= 0; --j) {
      std::copy_n(&joint_.rows()(size_ + j, size_), size_, &noise_.rows()(j, 0));
      std::copy_n(&joint_.rows()(j, size_), size_, &gain_(j, 0));
      add_product(&joint_.rows()(j, 0), j + 1, &gain_(j, 0), -1);
    }
  }

  /// During a flat start θ(t) = G⁻¹(θ(t + 1) − Σ ξₖ xₖ), and the noises ξ are a regression on
  /// θ(t + 1).
  void set_flat(const typename FlatStart<Real>::Information& information) {
    const StateEvolution<Real>& evolution = filter_->evolution();
    const std::int64_t noises = std::ssize(evolution.known_noise());
    const auto joint = filter_->start().with_noise(evolution, information);
    const auto back = [&](Vector<Real> theta, const Vector<Real>& xi) -> Vector<Real> {
      for (std::int64_t k = 0; const auto& term : evolution.known_noise()) {
        theta.segment(term.states.first, term.states.size) -= xi[k++] * term.x;
      }
      evolution.multiply(filter_->start().inverse(), theta, scratch_);
      return theta;
    };
    from_.setZero(size_);
    to_ = back(from_, joint.coefficients(noises, noises + size_).high);
    for (std::int64_t j = 0; j < size_; ++j) {
      gain_.row(j).head(size_) =
          back(Vector<Real>::Unit(size_, j), -joint.coefficients(noises, noises + j).high)
              .transpose();
    }
    noise_ = Factor{size_};
    PositiveDefinite<Real, Eigen::Dynamic>{joint, 0, noises}.inverse().for_each_term(
        [&](const Vector<Real>& xi, Real weight) -> void {
          const Vector<Real> x = back(from_, xi);
          std::copy_n(x.data(), size_, noise_.new_term(terms_, weight));
        });
    noise_.add(terms_);
  }

  const DynamicFilter<Real>* filter_;
  std::int64_t size_;
  Vector<Real> from_;           // a
  Vector<Real> to_;             // m
  typename Padded::Rows gain_;  // B′
  Factor noise_;
  Factor spare_;
  Factor joint_;
  typename Factor::RankOneTerms terms_;
  typename Factor::RankOneTerms joint_terms_;
  WindUpGuard<Real> guard_;
  Vector<Real> scratch_;
};

}  // namespace conjugate::detail
