/// \file
/// One step of a dynamic linear model's states, θ(t) = G θ(t − 1) + noise:
///
///     a = Gm,   P = G C G′,   R = P + W.
///
/// W is block diagonal. Each block has a known noise, or (1/δ − 1) times its own part of P.
/// Covariances are in units of the variance of the observations.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/linear_algebra/square_root_covariance.hpp>
#include <conjugate/sequential/detail/wind_up_guard.hpp>
#include <conjugate/sequential/dynamic_blocks.hpp>

namespace conjugate::detail {

inline constexpr std::string_view dynamic_model = "DynamicLinearModel";

/// Some consecutive states.
struct StateRange {
  std::int64_t first;
  std::int64_t size;

  [[nodiscard]] constexpr std::int64_t end() const noexcept { return first + size; }
};

template <std::floating_point Real>
class StateEvolution {
 public:
  using Factor = SquareRootCovariance<Real>;
  using RankOneTerms = typename Factor::RankOneTerms;

  /// A term w x x′ of a known noise, where x is 0 but for the states of one block.
  struct NoiseTerm {
    StateRange states;
    Vector<Real> x;
    Real weight;
  };

  template <std::floating_point Given>
  static std::vector<DynamicBlock<Real>> list_of(const dynamic::Blocks<Given>& blocks) {
    std::vector<DynamicBlock<Real>> list;
    for (const DynamicBlock<Given>& block : blocks.blocks_) {
      list.push_back({std::nullopt, block.transition.template cast<Real>(),
                      static_cast<Real>(block.discount)});
      if (block.design) {
        list.back().design = block.design->template cast<Real>();
      }
      if (block.noise) {
        list.back().noise = block.noise->template cast<Real>();
      }
    }
    return list;
  }

  /// A known noise is divided by `unit`.
  StateEvolution(std::vector<DynamicBlock<Real>> blocks, Real unit) : blocks_{std::move(blocks)} {
    std::int64_t size = 0;
    for (const DynamicBlock<Real>& block : blocks_) {
      ranges_.push_back({std::exchange(size, size + block.size()), block.size()});
    }
    require_states(dynamic_model, size);
    transition_ = Matrix<Real>::Zero(size, size);
    design_ = Vector<Real>::Zero(PaddedRows<Real, Eigen::Dynamic>::width(size));
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      place(blocks_[b], ranges_[b], unit);
    }
    for_each_diagonal_block(transition_, [&](std::int64_t first, std::int64_t length) -> void {
      moving_.push_back({first, length});
    });
  }

  [[nodiscard]] std::int64_t size() const noexcept { return transition_.rows(); }
  [[nodiscard]] const std::vector<DynamicBlock<Real>>& blocks() const noexcept { return blocks_; }
  [[nodiscard]] const std::vector<StateRange>& ranges() const noexcept { return ranges_; }
  [[nodiscard]] const Matrix<Real>& transition() const noexcept { return transition_; }
  [[nodiscard]] const std::vector<NoiseTerm>& known_noise() const noexcept { return known_noise_; }

  /// F as a padded row, with 0 for each predictor.
  [[nodiscard]] const Vector<Real>& design() const noexcept { return design_; }

  /// The states that are coefficients of predictors.
  [[nodiscard]] const std::vector<std::int64_t>& coefficients() const noexcept {
    return coefficients_;
  }

  /// The diagonal blocks of G, but for the states that stay.
  [[nodiscard]] const std::vector<StateRange>& moving() const noexcept { return moving_; }

  /// Overwrites x by Mx, for a matrix with the diagonal blocks of G, such as G′ or G⁻¹.
  template <class Square>
  void multiply(const Square& map, Vector<Real>& x, Vector<Real>& scratch) const {
    scratch = x;
    for (const StateRange states : moving_) {
      for (std::int64_t j = states.first; j < states.end(); ++j) {
        Real sum = 0;
        for (std::int64_t k = states.first; k < states.end(); ++k) {
          sum += map(j, k) * scratch[k];
        }
        x[j] = sum;
      }
    }
  }

  /// Tells the guard the predictors in an observation's F.
  void show_predictors(const Vector<Real>& design, WindUpGuard<Real>& guard) const noexcept {
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      if (!blocks_[b].design) {
        for (std::int64_t j = ranges_[b].first; j < ranges_[b].end(); ++j) {
          guard.observe(j, magnitude(design[j]), blocks_[b].discount);
        }
      }
    }
  }

  // Below, a covariance may have further variables after the states. Those do not evolve.

  /// C becomes P.
  void transform(Factor& covariance, RankOneTerms& terms) const noexcept {
    for (const StateRange states : moving_) {
      covariance.transform(transition_, states.first, states.size, terms);
    }
  }

  /// P becomes R.
  void add_noise(Factor& covariance, const WindUpGuard<Real>& guard,
                 RankOneTerms& terms) const noexcept {
    for (std::size_t b = blocks_.size(); b-- > 0;) {
      discount(b, covariance, guard, terms);
    }
    add_known_noise(covariance, terms);
    covariance.keep_from_underflow(size(), terms);
  }

  /// W, from P.
  [[nodiscard]] Factor noise(const Factor& moved, const WindUpGuard<Real>& guard) const {
    Factor sum{size()};
    RankOneTerms terms{size()};
    for (std::int64_t j = 0; j < size(); ++j) {
      if (!guard.holds(j, moved.pivots()[j])) {
        discount_pieces(moved, j, 0, sum, terms);
      }
    }
    add_known_noise(sum, terms);
    return sum;
  }

 private:
  void place(const DynamicBlock<Real>& block, StateRange states, Real unit) {
    transition_.block(states.first, states.first, states.size, states.size) = block.transition;
    for (std::int64_t j = 0; j < states.size; ++j) {
      if (block.design) {
        design_[states.first + j] = (*block.design)[j];
      } else {
        coefficients_.push_back(states.first + j);
      }
    }
    if (block.noise) {
      for_each_noise_term<Real, Eigen::Dynamic>(
          dynamic_model, Covariance{*block.noise}, states.size,
          [&](const Vector<Real>& x, Real weight) -> void {
            known_noise_.push_back({states, x, weight / unit});
          });
    }
  }

  /// Adds the known part of W, with any terms that are waiting.
  void add_known_noise(Factor& sum, RankOneTerms& terms) const noexcept {
    for (const NoiseTerm& term : known_noise_) {
      std::copy_n(term.x.data(), term.states.size,
                  sum.new_term(terms, term.weight) + term.states.first);
    }
    sum.add(terms);
  }

  /// For the term d u u′ of row j of P, and each block from `first` on, adds (1/δ − 1) d v v′ to
  /// `sum`, where v is that block's piece of u.
  void discount_pieces(const Factor& moved, std::int64_t j, std::size_t first, Factor& sum,
                       RankOneTerms& terms) const noexcept {
    for (std::size_t b = first; b < blocks_.size(); ++b) {
      if (const Real delta = blocks_[b].discount; delta < 1 && j < ranges_[b].end()) {
        Real* const v = sum.new_term(terms, (1 - delta) / delta * moved.pivots()[j]);
        std::copy_n(&moved.rows()(j, ranges_[b].first), ranges_[b].size, v + ranges_[b].first);
      }
    }
  }

  /// Discounts the terms d u u′ of block b's rows, which changes only later rows. With u = v + h,
  /// where v is the block's own piece, that piece needs no rotation:
  ///
  ///     u u′ + (1/δ − 1) v v′ = (v + δh)(v + δh)′/δ + (1 − δ) h h′.
  void discount(std::size_t b, Factor& covariance, const WindUpGuard<Real>& guard,
                RankOneTerms& terms) const noexcept {
    const Real delta = blocks_[b].discount;
    const Real inflation = 1 / delta;
    const std::int64_t end = ranges_[b].end();
    for (std::int64_t j = ranges_[b].first; j < end; ++j) {
      Real& pivot = covariance.pivots()[j];
      if (guard.holds(j, pivot)) {
        continue;
      }
      discount_pieces(covariance, j, b + 1, covariance, terms);
      if (delta < 1 && end < covariance.size()) {
        Real* const h = covariance.new_term(terms, (1 - delta) * pivot);
        Real* const u = &covariance.rows()(j, 0);
        for (std::int64_t k = end; k < covariance.size(); ++k) {
          h[k] = std::exchange(u[k], delta * u[k]);
        }
      }
      pivot *= inflation;
    }
    covariance.add(terms, end);
  }

  std::vector<DynamicBlock<Real>> blocks_;
  std::vector<StateRange> ranges_;
  Matrix<Real> transition_;
  Vector<Real> design_;
  std::vector<std::int64_t> coefficients_;
  std::vector<StateRange> moving_;
  std::vector<NoiseTerm> known_noise_;
};

}  // namespace conjugate::detail
