/// \file
/// The base of the distributions that divide a fixed number of trials among categories.
///
/// Each is the distribution of independent counts, given their total. That yields the entropy and
/// the divergence from the marginals alone.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/random/count_variates.hpp>
#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/distributions/detail/discrete.hpp>
#include <conjugate/distributions/detail/multivariate.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate::detail {

/// `Derived` has `trials()`, `size()`, `marginal(i)` and `wide_marginal(i)`. It also gives
/// `independent(i)` and `total()`, the distributions of those independent counts and of their sum,
/// and `wide_log_pdf(counts)`.
template <class Derived, std::floating_point Real>
class CountVector : public Multivariate<Derived, Real, std::int64_t> {
  using Base = Multivariate<Derived, Real, std::int64_t>;

 public:
  using typename Base::value_type;

  /// It is −∞ unless the point holds counts that add up to the trials.
  template <NumberRange Point = std::initializer_list<std::int64_t>>
  [[nodiscard]] Real log_pdf(Point&& point) const {
    Vector<Element<Point>> given(self().size());
    read_point(Derived::name, point, given);
    std::int64_t remaining = self().trials();
    for (const Element<Point> count : given) {
      if (!is_count(count) || static_cast<std::int64_t>(count) > remaining) {
        return -plus_infinity<Real>();
      }
      remaining -= static_cast<std::int64_t>(count);
    }
    return remaining == 0
               ? static_cast<Real>(self().wide_log_pdf(given.template cast<std::int64_t>()))
               : -plus_infinity<Real>();
  }

  [[nodiscard]] Real entropy() const {
    if (self().trials() == 0) {
      return 0;
    }
    return static_cast<Real>(std::max(-mean_log_pdf(self()), Wide<Real>{0}));
  }

 private:
  friend Derived;
  using Base::self;
  CountVector() = default;

  /// E[other.log_pdf(X)], for another distribution with the same trials, which must not be 0.
  [[nodiscard]] Wide<Real> mean_log_pdf(const Derived& other) const {
    Wide<Real> sum = -other.total().log_pdf(self().trials());
    for (std::int64_t i = 0; i < self().size(); ++i) {
      sum += average_of_log_masses(
          Derived::name, self().wide_marginal(i), other.independent(i),
          [](Wide<Real> /*own*/, Wide<Real> others) -> Wide<Real> { return others; });
    }
    return sum;
  }

  /// The counts that maximise Π wᵢ(kᵢ), where wᵢ(k)/wᵢ(k − 1) is a constant + `pull(i)`/k. Trials
  /// go to the largest ratios, as seats do under D'Hondt's rule, so a category gets at least its
  /// quota.
  template <std::invocable<std::int64_t> Pull>
  [[nodiscard]] value_type apportion(Pull pull) const {
    const Vector<Wide<Real>> pulls = tabulate<Wide<Real>>(self().size(), pull);
    const Wide<Real> quota = static_cast<Wide<Real>>(self().trials()) /
                             compensated_sum<Wide<Real>>(pulls).high *
                             (1 - 4 * epsilon<Wide<Real>>);
    value_type counts = (pulls * quota).template cast<std::int64_t>();
    std::vector<std::pair<Wide<Real>, std::int64_t>> claims;  // a heap
    const auto claim = [&](std::int64_t i) -> void {
      claims.emplace_back(pulls[i] / static_cast<Wide<Real>>(counts[i] + 1), -i);
      std::ranges::push_heap(claims);
    };
    for (std::int64_t i = 0; i < self().size(); ++i) {
      claim(i);
    }
    for (std::int64_t left = self().trials() - counts.sum(); left > 0; --left) {
      std::ranges::pop_heap(claims);
      const std::int64_t i = -claims.back().second;
      claims.pop_back();
      ++counts[i];
      claim(i);
    }
    return counts;
  }

  /// The conditional method: each count is binomial, given those before it.
  template <RandomGenerator Generator, class Weights = Vector<Dependent<double, Real>>>
  value_type share_out(const Exactly<Weights>& weights, Generator& generator) const {
    Weights later = Weights::Zero(weights.size());
    for (std::int64_t i = weights.size() - 1; i > 0; --i) {
      later[i - 1] = later[i] + weights[i];
    }
    Variates source{generator};
    value_type counts = value_type::Zero(weights.size());
    std::int64_t remaining = self().trials();
    for (std::int64_t i = 0; remaining > 0; ++i) {
      const double total = weights[i] + later[i];
      counts[i] = binomial_variate(source, remaining, weights[i] / total, later[i] / total);
      remaining -= counts[i];
    }
    return counts;
  }
};

}  // namespace conjugate::detail
