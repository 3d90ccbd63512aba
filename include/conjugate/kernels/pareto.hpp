/// \file
/// The kernel θ^(−n), for θ from the greatest value up, whose conjugate prior is a Pareto. A
/// maximum cannot be undone, so the kernel has no `divide`.
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include <conjugate/core/detail/exact_sum.hpp>
#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/distributions/continuous/pareto.hpp>

namespace conjugate {

/// `count` values, of which `greatest` is the greatest.
template <Number T = double, Number Count = bool>
struct ParetoFactor {
  T greatest{};
  Count count = 1;
};

template <std::floating_point Real = double>
class ParetoKernel {
 public:
  [[nodiscard]] constexpr Real count() const noexcept { return count_.value(); }
  [[nodiscard]] constexpr Real greatest() const noexcept { return greatest_; }

  template <Number T, Number Count>
  constexpr Status multiply(ParetoFactor<T, Count> factor) noexcept {
    if (const Status status = detail::check_exponent(factor.count); !status) {
      return status;
    }
    if (!detail::is_finite(static_cast<Real>(factor.greatest)) || !count_.can_add(factor.count)) {
      return detail::summary_overflow;
    }
    count_ += factor.count;
    greatest_ = std::max(greatest_, static_cast<Real>(factor.greatest));
    return {};
  }

  constexpr Status multiply(const ParetoKernel& other) noexcept {
    count_ += other.count_;
    greatest_ = std::max(greatest_, other.greatest_);
    return {};
  }

  /// Any weight above 0 rules out the bounds below a value just as firmly.
  constexpr Status raise(Real power) noexcept {
    count_ = count_.times(power);
    greatest_ = count() > 0 ? greatest_ : 0;
    return {};
  }

  template <std::floating_point P>
  [[nodiscard]] constexpr Pareto<P> posterior(const Pareto<P>& prior) const {
    return {prior.shape() + count(), Scale{std::max(static_cast<Real>(prior.scale()), greatest_)}};
  }

  /// log(a mᵃ/((a + n) m′^(a + n))), where m′ is the posterior's minimum.
  template <std::floating_point P>
  [[nodiscard]] Real log_evidence(const Pareto<P>& prior) const {
    const auto shape = static_cast<Real>(prior.shape());
    const Real least = std::max(static_cast<Real>(prior.scale()), greatest_);
    return Pareto<Real>{prior}.log_sf(least) - detail::log1p_ratio(count(), shape) -
           count() * std::log(least);
  }

  /// −n E[log θ], or −∞ if θ may lie below a value.
  template <std::floating_point P>
  [[nodiscard]] Real expected_log(const Pareto<P>& posterior) const {
    const auto least = static_cast<Real>(posterior.scale());
    return static_cast<P>(greatest_) > posterior.scale()
               ? -detail::plus_infinity<Real>()
               : -count() * std::log(least) - count() / static_cast<Real>(posterior.shape());
  }

  /// The kernel times an improper prior, θ^(−count), as a distribution.
  [[nodiscard]] constexpr Pareto<Real> normalized(std::string_view context,
                                                  ParetoFactor<double, double> prior = {0,
                                                                                        0}) const {
    if (count() <= 1 - prior.count) {
      Status{count(), "the posterior is improper until there are more than {}", 1 - prior.count}
          .in("the number of observations")
          .require(context);
    }
    detail::refuse_if(greatest_ == 0, context,
                      "the posterior is improper until an observation is above 0");
    return {count() - (1 - prior.count), Scale{greatest_}};
  }

  [[nodiscard]] constexpr Real peak(std::string_view context) const {
    detail::refuse_if(greatest_ == 0, context,
                      "there is no estimate without an observation above 0");
    return greatest_;
  }

  friend constexpr bool operator==(const ParetoKernel&, const ParetoKernel&) noexcept = default;

  [[nodiscard]] Fields<Field<"count", detail::ExactSum<Real>>, Field<"greatest", Real>> fields()
      const {
    return {count_, greatest_};
  }

 private:
  friend detail::Restorer;

  void resume(const detail::ExactSum<Real>& count, Real greatest) {
    count_ = count;
    greatest_ = detail::saved_nonnegative("greatest", greatest);
  }

  detail::ExactSum<Real> count_;
  Real greatest_ = 0;
};

}  // namespace conjugate
