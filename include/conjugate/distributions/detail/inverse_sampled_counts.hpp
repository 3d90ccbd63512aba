/// \file
/// The base of the distributions of inverse sampling: the counts of categories 1 to K − 1 before
/// the rth occurrence of category 0. Count i is that of category i + 1.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/distributions/detail/discrete.hpp>
#include <conjugate/distributions/detail/multivariate.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate::detail {

/// `Derived` has `size()`, `marginal(i)`, `total()` and `log_mass_of_trials(counts)`. Given their
/// total, the counts have a mass of Π wᵢ(kᵢ)/w(Σ kᵢ); `log_weight(i, k)` gives log wᵢ, and log w
/// for an i of −1.
template <class Derived, std::floating_point Real>
class InverseSampledCounts : public Multivariate<Derived, Real, std::int64_t> {
  using Base = Multivariate<Derived, Real, std::int64_t>;

 public:
  using typename Base::value_type;

  /// It is −∞ unless the point holds counts.
  template <NumberRange Point = std::initializer_list<std::int64_t>>
  [[nodiscard]] Real log_pdf(Point&& point) const {
    Vector<Element<Point>> given(self().size());
    read_point(Derived::name, point, given);
    Vector<Wide<Real>> counts(given.size() + 1);
    counts[0] = self().successes();
    for (std::int64_t i = 0; i < given.size(); ++i) {
      if (!is_count(given[i])) {
        return -plus_infinity<Real>();
      }
      counts[i + 1] = static_cast<Wide<Real>>(given[i]);
    }
    // The mass for a fixed number of trials, times the probability that the last is of category 0.
    return static_cast<Real>(self().log_mass_of_trials(counts) -
                             log1p_ratio(counts.tail(given.size()).sum(), counts[0]));
  }

  [[nodiscard]] Real entropy() const {
    const auto mean_log_weight = [this]<class D>(const D& d, std::int64_t i) -> Wide<Real> {
      return smooth_average(Derived::name, d,
                            [&](Wide<Real> /*log_mass*/, DoubleDouble<Wide<Real>> k) -> Wide<Real> {
                              return self().log_weight(i, k);
                            });
    };
    Wide<Real> sum = self().total().entropy() + mean_log_weight(self().total(), -1);
    for (std::int64_t i = 0; i < self().size(); ++i) {
      sum -= mean_log_weight(widened(self().marginal(i)), i);
    }
    return static_cast<Real>(sum);
  }

 private:
  friend Derived;
  using Base::self;

  InverseSampledCounts() = default;

  /// Poisson counts over the Gamma waiting time of category 0, given the logs of the probabilities.
  template <RandomGenerator Generator>
  value_type wait(const Vector<Real>& log_shares, Generator& generator) const {
    Variates source{generator};
    const double log_time = source.gamma(static_cast<double>(self().successes())).log() -
                            static_cast<double>(log_shares[0]);
    return tabulate<std::int64_t>(self().size(), [&](std::int64_t i) -> std::int64_t {
      return poisson_variate(Derived::name, source,
                             std::exp(log_time + static_cast<double>(log_shares[i + 1])));
    });
  }
};

}  // namespace conjugate::detail
