/// \file
/// Marginal likelihoods under a Gamma or Dirichlet prior, which are also the mass functions of the
/// predictives. The log-gammas are written as deviances from the posterior mean, so that no large
/// terms are subtracted.
#pragma once

#include <concepts>
#include <ranges>

#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/detail/support/double_double.hpp>
#include <conjugate/detail/support/real_types.hpp>

namespace conjugate::detail {

/// The marginal likelihood of the kernel λ^k e^(−λt) under Gamma(a, rate b). The prior and the data
/// each contribute a deviance from the posterior mean m = (a + k)/(b + t).
template <std::floating_point Real>
class GammaMarginal {
 public:
  GammaMarginal(Real a, Real b, DoubleDouble<Real> k, DoubleDouble<Real> t) noexcept
      : a_{a},
        b_{b},
        k_{k.value()},
        t_{t.value()},
        deviation_{cross_difference<Real>(a, t, k, b, b + t_)} {}

  [[nodiscard]] Real log_mean() const noexcept { return log_ratio(a_ + k_, b_ + t_); }

  /// m × exposure.
  [[nodiscard]] Real expected_count(Real exposure) const noexcept {
    const Real share = exposure / (b_ + t_);
    if (in_normal_range(share)) {
      return (a_ + k_) * share;
    }
    const Real mean = (a_ + k_) / (b_ + t_);
    return is_finite(mean) ? mean * exposure : (a_ + k_) * exposure / (b_ + t_);
  }

  /// The log of the prior density over the posterior density, at m.
  [[nodiscard]] Real log_occam_factor() const {
    return log_gamma_remainder_step(a_, k_) - deviance_from_mean(a_, b_, deviation_);
  }

  /// The maximum of the log kernel, less its value at m.
  [[nodiscard]] Real misfit() const noexcept { return deviance_from_mean(k_, t_, -deviation_); }

 private:
  [[nodiscard]] Real deviance_from_mean(Real count, Real exposure, Real deviation) const noexcept {
    return deviance(count, expected_count(exposure), deviation,
                    [&]() -> Real { return log_mean() + std::log(exposure); });
  }

  Real a_;
  Real b_;
  Real k_;
  Real t_;
  Real deviation_;  // a − m b, which is also m t − k
};

/// log E[λ^k e^(−λt)] for λ ~ Gamma(a, rate b).
template <std::floating_point Real>
Real log_gamma_marginal(Real a, Exactly<Real> b, Exactly<DoubleDouble<Real>> k, Exactly<Real> t) {
  if (k.value() == 0) {
    return 0 - a * log1p_ratio(t, b);
  }
  const GammaMarginal<Real> marginal{a, b, k, t};
  return marginal.log_occam_factor() + k.value() * marginal.log_mean() - marginal.expected_count(t);
}

/// The same less the kernel's maximum over λ, k log(k/t) − k. It needs t > 0 unless k = 0.
template <std::floating_point Real>
Real log_gamma_marginal_ratio(Real a, Exactly<Real> b, Exactly<DoubleDouble<Real>> k,
                              Exactly<DoubleDouble<Real>> t) {
  if (k.value() == 0) {
    return log_gamma_marginal(a, b, k, t.value());
  }
  const GammaMarginal<Real> marginal{a, b, k, t};
  return marginal.log_occam_factor() - marginal.misfit();
}

/// A category's pseudo-count and count. Categories with no count may be lumped into one cell.
template <std::floating_point Real>
struct PolyaCell {
  using real_type = Real;
  DoubleDouble<Real> alpha;
  DoubleDouble<Real> count;
};

/// log E[Π θᵢ^kᵢ] for θ ~ Dirichlet(α), less the kernel's maximum over θ, Σ kᵢ log(kᵢ/n).
template <std::ranges::forward_range Cells,
          std::floating_point Real = typename std::ranges::range_value_t<Cells>::real_type>
Real log_polya_ratio(Cells&& cells) {
  DoubleDouble<Real> concentration;
  DoubleDouble<Real> trials;
  DoubleDouble<Real> unseen;
  for (const PolyaCell<Real> cell : cells) {
    concentration += cell.alpha;
    if (cell.count.value() == 0) {
      unseen += cell.alpha;
    } else {
      trials += cell.count;
    }
  }
  const Real prior_size = concentration.value();
  const Real data_size = trials.value();
  if (data_size == 0) {
    return 0;
  }
  const Real total = prior_size + data_size;
  DoubleDouble<Real> sum = -log_gamma_remainder_step(prior_size, data_size);
  sum += -unseen.value() * log1p_ratio(data_size, prior_size);
  for (const PolyaCell<Real> cell : cells) {
    const Real count = cell.count.value();
    if (count == 0) {
      continue;
    }
    const Real alpha = cell.alpha.value();
    const auto deviance_from_mean = [&](Real part, Real size, Real deviation) -> Real {
      return deviance(part, size / total * (alpha + count), deviation,
                      [&]() -> Real { return std::log(size) + log_ratio(alpha + count, total); });
    };
    const Real excess = cross_difference(cell.count, concentration, trials, cell.alpha, total);
    sum += log_gamma_remainder_step(alpha, count) - deviance_from_mean(alpha, prior_size, -excess) -
           deviance_from_mean(count, data_size, excess);
  }
  return sum.value();
}

/// log E[Π θᵢ^kᵢ] itself. The maximum is in double-double, so that combinatorial factors can cancel
/// it.
template <std::ranges::forward_range Cells,
          std::floating_point Real = typename std::ranges::range_value_t<Cells>::real_type>
DoubleDouble<Real> log_polya(Cells&& cells) {
  DoubleDouble<Real> trials;
  DoubleDouble<Real> seen;
  DoubleDouble<Real> unseen;
  int categories_seen = 0;
  for (const PolyaCell<Real> cell : cells) {
    trials += cell.count;
    (cell.count.high == 0 ? unseen : seen) += cell.alpha;
    categories_seen += cell.count.high == 0 ? 0 : 1;
  }
  if (categories_seen == 1 && trials == 1) {
    return -log1p_ratio(unseen.value(), seen.value());
  }
  DoubleDouble<Real> sum = log_polya_ratio(cells);
  if (categories_seen > 1) {
    for (const PolyaCell<Real> cell : cells) {
      const bool shows = in_normal_range(cell.count.high / trials.high);
      sum += shows ? x_log_y(cell.count, cell.count / trials) : 0;
    }
  }
  return sum;
}

}  // namespace conjugate::detail
