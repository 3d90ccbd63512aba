/// \file
/// The marginal likelihood of many groups, each of k events in an exposure t, under one Gamma, as a
/// profile likelihood in its shape a.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/profile_search.hpp>
#include <conjugate/detail/numerics/special/count_histogram.hpp>
#include <conjugate/kernels/gamma.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class GammaProfile {
 public:
  using real_type = Real;
  using Group = GammaFactor<Real>;
  static constexpr bool may_level_off = false;

  struct Groups : std::vector<Group> {
    template <std::floating_point R>
    void add(const GammaKernel<R>& kernel) {
      this->push_back({static_cast<Real>(kernel.count()), static_cast<Real>(kernel.exposure())});
    }
  };

  explicit GammaProfile(std::vector<Group> groups)
      : groups_{std::move(groups)}, counts_{counts_of(groups_)} {
    for (const Group& group : groups_) {
      exposure_ += group.exposure;
    }
  }

  [[nodiscard]] bool is_empty() const noexcept { return exposure_ == 0; }
  [[nodiscard]] bool lacks_events() const noexcept { return counts_.total() == 0; }

  [[nodiscard]] SizeRange<Real> range() const {
    return {0, std::log(std::max(counts_.greatest(), Real{1})), std::ssize(groups_)};
  }

  /// The shape is at most Σ k, and the rate at most Σ t.
  [[nodiscard]] std::optional<DataSize<Real>> data_size(Real log_size) {
    const Real total = std::min(events(), fit_mean(std::exp(log_size)) * exposure_);
    const Real longest = std::ranges::max(groups_, {}, &Group::exposure).exposure;
    return DataSize<Real>{total, total * (longest / exposure_)};
  }

  /// The derivative in log a, for the prior mean m:
  ///     a Σ ψ(a + k) − ψ(a) − log(1 + mt/a) − (k − mt)/(a + mt).
  [[nodiscard]] Slope<Real> slope(Real log_size) {
    Slope<Real> slope;
    if (lacks_events()) {
      return slope;
    }
    const Real a = std::exp(log_size);
    const Real mean = fit_mean(a);
    slope.add(a * counts_.remainder(a));
    for (const auto [k, t] : groups_) {
      const Real inverse = 1 / (a + mean * t);
      slope.add(-a * deviance(Real{1}, (a + k) * inverse, (mean * t - k) * inverse));
    }
    return slope;
  }

  [[nodiscard]] DoubleDouble<Real> height(Real log_size) {
    const Gamma<Real> fitted = prior(log_size);
    DoubleDouble<Real> sum;
    for (const Group& group : groups_) {
      GammaKernel<Real> kernel;
      static_cast<void>(kernel.multiply(group));
      sum += kernel.log_evidence(fitted);
    }
    return sum;
  }

  [[nodiscard]] DoubleDouble<Real> fitted_height(Real log_size) { return height(log_size); }

  [[nodiscard]] Gamma<Real> prior(Real log_size) {
    const Real a = std::exp(log_size);
    return {a, Rate{a / fit_mean(a)}};
  }

 private:
  static std::vector<Real> counts_of(const std::vector<Group>& groups) {
    std::vector<Real> counts;
    for (const Group& group : groups) {
      if (group.count > 0) {
        counts.push_back(group.count);
      }
    }
    return counts;
  }

  /// No event at all counts as half of one, as under Jeffreys' prior.
  [[nodiscard]] Real events() const noexcept {
    return lacks_events() ? Real{0.5} : counts_.total();
  }

  /// The prior mean m that maximises it is the root of Σ (mt − k)/(a + mt).
  Real fit_mean(Real a) {
    const Real pooled = events() / exposure_;
    if (lacks_events()) {
      return pooled;
    }
    const auto excess = [&](Real log_ratio) -> Real {
      const Real mean = pooled * std::exp(log_ratio);
      DoubleDouble<Real> sum;
      for (const auto [k, t] : groups_) {
        sum += (mean * t - k) / (a + mean * t);
      }
      return sum.value();
    };
    log_ratio_ = solve_outward<Real>(excess, log_ratio_, 300);
    return pooled * std::exp(log_ratio_);
  }

  std::vector<Group> groups_;
  CountHistogram<Real> counts_;
  Real exposure_ = 0;
  Real log_ratio_ = 0;  // of the last mean to the pooled rate, from which the next search starts
};

}  // namespace conjugate::detail
