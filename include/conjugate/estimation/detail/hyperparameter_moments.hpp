/// \file
/// Posterior means of functions of the hyperparameters, and whether they converge.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>

#include <conjugate/estimation/detail/hyperposterior.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
struct Moment {
  Convergence convergence;
  Real value;
};

/// The mean is measured from the origin of the link.
template <std::floating_point Real>
struct MeanAndVariance {
  Moment<Real> mean;
  Moment<Real> variance;
};

/// An integral over some tables. It is unknown if a millionth of it comes from their far ends.
template <std::floating_point Real>
class MomentSum {
 public:
  /// The far ends are the tails of mass `edge`. `f` may grow as e^(2u) unless the link is the
  /// identity.
  void add(const TabulatedDensity<Real>& table, Link link, Real weight, Real edge,
           const std::function<Real(Real)>& f) {
    for (const auto& piece : table.pieces()) {
      const Real length = link == Link::identity ? 0 : piece.to - piece.from;
      Real passed = 0;
      table.for_each_node(piece, 1 + static_cast<int>(length / 4), [&](Real u, Real mass) -> void {
        const Real term = weight * mass * f(u);
        sum_ += term;
        absolute_ += magnitude(term);
        const Real beyond = piece.above + std::max(piece.mass - passed, mass);
        passed += mass;
        far_ +=
            weight < 1e-27 || std::min(piece.below + passed, beyond) < edge ? magnitude(term) : 0;
      });
    }
  }

  /// `beyond` is what the tails outside the tables do to it.
  [[nodiscard]] Moment<Real> result(Convergence beyond) const noexcept {
    const bool is_known = is_finite(absolute_) && far_ <= 1e-6 * absolute_;
    return {std::max(beyond, is_known ? Convergence::finite : Convergence::unknown),
            is_known ? sum_ : 0};
  }

 private:
  Real sum_ = 0;
  Real absolute_ = 0;
  Real far_ = 0;
};

/// E[f(u, v)].
template <std::floating_point Real>
Moment<Real> joint_moment(const Hyperposterior<Real>& posterior, Convergence beyond,
                          const Exactly<std::function<Real(Real, Real)>>& f) {
  MomentSum<Real> sum;
  for (const Slice<Real>& slice : posterior.slices()) {
    sum.add(slice.density, posterior.link(), slice.weight, Real{1e-24},
            [&](Real u) -> Real { return f(u, slice.v); });
  }
  return sum.result(beyond);
}

/// Of the population's mean.
template <std::floating_point Real>
MeanAndVariance<Real> moments_of_mean(const Hyperposterior<Real>& posterior) {
  const LinkScale<Real> scale = posterior.mean_prior().scale();
  Moment<Real> mean = joint_moment(posterior, posterior.mean_tail(1),
                                   [&](Real u, Real /*v*/) -> Real { return scale.offset(u); });
  if (scale.link == Link::identity) {  // it would diverge both ways
    mean.convergence = std::min(mean.convergence, Convergence::unknown);
  }
  return {mean, joint_moment(posterior, std::max(mean.convergence, posterior.mean_tail(2)),
                             [&](Real u, Real /*v*/) -> Real {
                               const Real gap = scale.offset(u) - mean.value;
                               return gap * gap;
                             })};
}

template <std::floating_point Real>
MeanAndVariance<Real> moments_of_spread(const Hyperposterior<Real>& posterior) {
  const auto moment = [&](Convergence beyond, Real centre, bool is_squared) -> Moment<Real> {
    MomentSum<Real> sum;
    sum.add(posterior.spread_density(), Link::log, 1, Real{1e-31}, [&](Real v) -> Real {
      const Real gap = std::exp(v) - centre;
      return is_squared ? gap * gap : gap;
    });
    return sum.result(beyond);
  };
  const Moment<Real> mean = moment(posterior.spread_tail(1), 0, false);
  return {mean, moment(std::max(mean.convergence, posterior.spread_tail(2)), mean.value, true)};
}

}  // namespace conjugate::detail
