/// \file
/// The marginal likelihood of many means x, each of variance v, under one Normal, as a profile
/// likelihood in its precision 1/τ².
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/solvers/profile_search.hpp>
#include <conjugate/kernels/normal_mean.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class NormalProfile {
 public:
  using real_type = Real;
  static constexpr bool may_level_off = false;

  struct Group {
    Real mean;
    Real variance;
  };

  struct Groups : std::vector<Group> {
    DoubleDouble<Real> within;  // the sum of squares within the groups, in units of their variances

    template <std::floating_point R>
    void add(const NormalMeanKernel<R>& kernel) {
      if (kernel.precision() > 0) {
        this->push_back(
            {static_cast<Real>(kernel.mean()), static_cast<Real>(1 / kernel.precision())});
        within += static_cast<Real>(kernel.squares());
      }
    }
  };

  explicit NormalProfile(Groups groups) : groups_{std::move(groups)} {}

  [[nodiscard]] bool is_empty() const noexcept { return groups_.empty(); }
  [[nodiscard]] static bool lacks_events() noexcept { return false; }

  [[nodiscard]] SizeRange<Real> range() const {
    const auto [least, greatest] = std::ranges::minmax(groups_, {}, &Group::mean);
    const Real spread = greatest.mean - least.mean;
    const Real finest = std::ranges::min(groups_, {}, &Group::variance).variance;
    const Real widest =
        require_finite<Real>("empirical_bayes", "the squared range of the means", spread * spread);
    return {-std::log(std::max(widest, finest)), -std::log(finest), std::ssize(groups_)};
  }

  /// The precision of all the data is Σ 1/v.
  [[nodiscard]] std::optional<DataSize<Real>> data_size(Real /*log_size*/) const {
    DataSize<Real> size{0, 0};
    for (const Group& group : groups_) {
      size.total += 1 / group.variance;
      size.largest = std::max(size.largest, 1 / group.variance);
    }
    return size;
  }

  /// The derivative in log(1/τ²), with w = 1/(τ² + v):
  ///     ½ τ² Σ w − w² (x − μ)².
  [[nodiscard]] Slope<Real> slope(Real log_size) const {
    const Real between = std::exp(-log_size);
    const DoubleDouble<Real> centre = fit_mean(between);
    Slope<Real> slope;
    for (const auto [x, variance] : groups_) {
      const Real weight = 1 / (between + variance);
      const Real gap = (x - centre.high) - centre.low;
      slope.add(between * weight / 2 * (1 - weight * gap * gap));
    }
    return slope;
  }

  [[nodiscard]] DoubleDouble<Real> height(Real log_size) const {
    const Normal<Real> fitted = prior(log_size);
    DoubleDouble<Real> sum;
    for (const auto [x, variance] : groups_) {
      NormalMeanKernel<Real> kernel;
      static_cast<void>(kernel.multiply(NormalMeanFactor<Real>{x, 1 / variance}));
      sum += kernel.log_evidence(fitted);
    }
    return sum;
  }

  /// With the constant that the search leaves out.
  [[nodiscard]] DoubleDouble<Real> fitted_height(Real log_size) const {
    return height(log_size) - groups_.within * Real{0.5};
  }

  [[nodiscard]] Normal<Real> prior(Real log_size) const {
    const Real between = std::exp(-log_size);
    return {fit_mean(between).high, Variance{between}};
  }

 private:
  /// μ = Σ wx/Σ w.
  [[nodiscard]] DoubleDouble<Real> fit_mean(Real between) const {
    DoubleDouble<Real> weighted;
    DoubleDouble<Real> total;
    for (const auto [x, variance] : groups_) {
      const Real weight = between / (between + variance);
      weighted += DoubleDouble<Real>::product(weight, x);
      total += weight;
    }
    return weighted / total;
  }

  Groups groups_;
};

}  // namespace conjugate::detail
