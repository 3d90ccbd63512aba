/// \file
/// Bernoulli(p): 1 with probability p, and otherwise 0.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>
#include <conjugate/distributions/detail/discrete.hpp>
#include <conjugate/distributions/detail/points.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Bernoulli : public detail::Discrete<Bernoulli<Real>, Real> {
 public:
  static constexpr std::string_view name = "Bernoulli";

  template <Number P>
  constexpr explicit Bernoulli(P probability)
      : probability_{detail::require_probability<Real>(name, "probability", probability)},
        complement_{1 - probability_} {}

  template <std::floating_point Other>
  constexpr explicit Bernoulli(const Bernoulli<Other>& other)
      : probability_{static_cast<Real>(other.pdf(1))},
        complement_{static_cast<Real>(other.pdf(0))} {}

  /// The odds `success` to `failure`. Both masses keep their digits, even if one rounds to 1.
  template <Number A, Number B>
  static constexpr Bernoulli from_odds(A success, B failure) {
    const auto a = detail::require_nonnegative<Wide>(name, "success", success);
    const auto b = detail::require_nonnegative<Wide>(name, "failure", failure);
    const auto total = detail::require_positive<Wide>(name, "success + failure", a + b);
    Bernoulli result{a / total};
    result.complement_ = static_cast<Real>(b / total);
    return result;
  }

  [[nodiscard]] constexpr Real probability() const noexcept { return probability_; }
  [[nodiscard]] constexpr Fields<Field<"probability", Real>, HiddenField<"complement", Real>>
  fields() const {
    return {probability_, complement_};
  }

  template <Number T>
  [[nodiscard]] constexpr Real pdf(T x) const {
    if (this->require_point(x) == T{1}) {
      return probability_;
    }
    return x == T{0} ? complement_ : 0;
  }

  [[nodiscard]] constexpr Interval<std::int64_t> support() const noexcept { return {0, 1}; }
  [[nodiscard]] constexpr Real mean() const noexcept { return probability_; }
  [[nodiscard]] constexpr Real variance() const noexcept { return probability_ * complement_; }
  [[nodiscard]] constexpr std::int64_t mode() const noexcept {
    return probability_ > complement_ ? 1 : 0;
  }

  [[nodiscard]] Real entropy() const noexcept {
    return variance() == 0
               ? 0
               : static_cast<Real>(-probability_ * log_density(1) - complement_ * log_density(0));
  }

 private:
  friend detail::Restorer;
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  static Bernoulli from_fields(Real probability, Real complement) {
    Bernoulli result{probability};
    result.complement_ = detail::require_probability<Real>(name, "complement", complement);
    detail::require_saved(detail::is_one<Real, float>(Wide{probability} + complement), "complement",
                          "be 1 less the probability");
    return result;
  }

  [[nodiscard]] detail::Tail<Wide> tail(detail::DoubleDouble<Wide> /*zero*/) const noexcept {
    return detail::smaller_tail<Wide>(complement_, probability_);
  }

  [[nodiscard]] Wide log_density(detail::DoubleDouble<Wide> k) const noexcept {
    return tail(0).log_mass(k.high == 0 ? detail::Side::lower : detail::Side::upper);
  }

  template <class Source>
  bool draw(Source& source) const {
    return source.uniform() < probability_;
  }

  Real probability_;
  Real complement_;
};

template <Number P>
Bernoulli(P) -> Bernoulli<detail::DeducedReal<P>>;

/// KL(p ‖ q).
template <std::floating_point Real>
Real kl_divergence(const Bernoulli<Real>& p, const Bernoulli<Real>& q) {
  using Wide = detail::Wide<Real>;
  const Wide gap = p.mode() == 0 ? Wide{p.pdf(1)} - q.pdf(1) : Wide{q.pdf(0)} - p.pdf(0);
  return static_cast<Real>(detail::deviance<Wide>(p.pdf(1), q.pdf(1), gap) +
                           detail::deviance<Wide>(p.pdf(0), q.pdf(0), -gap));
}

}  // namespace conjugate
