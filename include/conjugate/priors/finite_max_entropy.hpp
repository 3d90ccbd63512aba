/// \file
/// The distribution on a finite set with the greatest entropy under given expectations (Jaynes
/// 1957). It is pᵢ ∝ exp(λ′fᵢ), where the Lagrange multipliers λ minimise the convex dual
///     log Σ exp(λ′(fᵢ − mean)).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <Eigen/Cholesky>

#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>

namespace conjugate {

/// A function of the categories, by its value at each, and the mean that it is to have.
struct Expectation {
  std::vector<double> values;
  double mean;
};

namespace detail {

/// The dual problem, with each feature centred on its required mean.
template <std::floating_point Real>
class EntropyDual {
 public:
  static constexpr std::string_view context = "max_entropy";

  EntropyDual(std::int64_t size, const std::vector<Expectation>& expectations)
      : features_(size, std::ssize(expectations)), log_base_{Vector<Real>::Zero(size)} {
    for (std::int64_t j = 0; j < features_.cols(); ++j) {
      set_feature(j, expectations[static_cast<std::size_t>(j)]);
    }
  }

  /// Newton's method, with a backtracking line search.
  [[nodiscard]] Vector<Real> solve() const {
    State state = at(Vector<Real>::Zero(features_.cols()));
    // The dual is at least the entropy of any solution, so there is none once it is negative.
    for (int round = 0; round < 500 && state.error > 8 * epsilon<Real> && state.dual > -1;
         ++round) {
      if (!improve(state)) {
        break;
      }
    }
    if (!(state.gradient.norm() <= Real{1e-10})) {
      Status{"no distribution has all these expectations, though each is possible alone"}.require(
          context);
    }
    return state.probabilities;
  }

 private:
  struct State {
    Vector<Real> multipliers;
    Vector<Real> probabilities;
    Vector<Real> gradient;
    Real dual;
    Real error;  // of the means, relative to the size of their terms
  };

  /// A mean at an end of its range rules out every other category.
  void set_feature(std::int64_t j, const Expectation& given) {
    check_size("the number of values", std::ssize(given.values), features_.rows()).require(context);
    for (std::int64_t i = 0; i < features_.rows(); ++i) {
      features_(i, j) = given.values[static_cast<std::size_t>(i)];
      check_finite(features_(i, j)).in("value").at(i).require(context);
    }
    const Real least = features_.col(j).minCoeff();
    const Real greatest = features_.col(j).maxCoeff();
    features_.col(j).array() -= given.mean;
    if (is_nan(given.mean) || given.mean < least || given.mean > greatest) {
      fail(ErrorKind::domain, std::string{context} + ": mean " + to_text(j) + " is " +
                                  to_text(given.mean) + ", but it must be from " + to_text(least) +
                                  " to " + to_text(greatest));
    }
    if (given.mean == least || given.mean == greatest) {
      log_base_ = (features_.col(j).array() == 0).select(log_base_, Real{-1e30});
    }
    if (least < greatest) {
      features_.col(j) /= features_.col(j).cwiseAbs().maxCoeff();
    }
  }

  [[nodiscard]] State at(Vector<Real> multipliers) const {
    const Vector<Real> logs = log_base_ + features_ * multipliers;
    const Real greatest = logs.maxCoeff();
    Vector<Real> p = logs.unaryExpr([&](Real x) -> Real { return std::exp(x - greatest); });
    const Real total = p.sum();
    p /= total;
    Vector<Real> gradient = features_.transpose() * p;
    const Vector<Real> sizes = features_.cwiseAbs().transpose() * p;
    const Real error = (gradient.array() / sizes.array().max(Real{1e-300})).matrix().norm();
    return {std::move(multipliers), std::move(p), std::move(gradient), greatest + std::log(total),
            error};
  }

  bool improve(State& state) const {
    const Matrix<Real> centred = features_.rowwise() - state.gradient.transpose();
    Matrix<Real> covariance = centred.transpose() * state.probabilities.asDiagonal() * centred;
    covariance.diagonal() *= 1 + 64 * epsilon<Real>;  // some expectations may repeat others
    Vector<Real> step = covariance.ldlt().solve(state.gradient);
    step /= std::max(Real{1}, (centred * step).minCoeff() / -30);
    const Real noise = 8 * epsilon<Real> * (1 + magnitude(state.dual) + state.multipliers.norm());
    for (int halvings = 0; halvings < 60; ++halvings, step /= 2) {
      State next = at(state.multipliers - step);
      if (next.dual < state.dual - noise ||
          (next.dual <= state.dual + noise &&
           next.gradient.stableNorm() < state.gradient.stableNorm())) {
        state = std::move(next);
        return true;
      }
    }
    return false;
  }

  Matrix<Real> features_;
  Vector<Real> log_base_;
};

}  // namespace detail

/// Over the categories 0 to size − 1. With no expectations it is uniform.
template <std::integral Size, std::floating_point Real = double>
[[nodiscard]] Categorical<Real> max_entropy(Size size,
                                            const std::vector<Expectation>& expectations = {}) {
  using Dual = detail::EntropyDual<detail::Wide<Real>>;
  detail::refuse_if(size < 1 || std::cmp_greater(size, 100'000'000), Dual::context, "the size",
                    size, "it must be from 1 to 100,000,000");
  return Categorical<Real>::from_weights(
      Dual{static_cast<std::int64_t>(size), expectations}.solve());
}

}  // namespace conjugate
