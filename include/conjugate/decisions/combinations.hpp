/// \file
/// The laws of A − B, A/B and A × B for independent posteriors. They are laws like any other, so
/// they have intervals, and can be combined and compared in turn.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/decisions/pairing.hpp>
#include <conjugate/distributions/beta_prime.hpp>
#include <conjugate/distributions/continuous.hpp>
#include <conjugate/distributions/expectation.hpp>
#include <conjugate/distributions/gamma.hpp>
#include <conjugate/distributions/inverse_gamma.hpp>
#include <conjugate/distributions/normal.hpp>
#include <conjugate/distributions/regions.hpp>
#include <conjugate/numerics/roots.hpp>

namespace conjugate {
namespace detail {

template <Operation operation, Comparable A, Comparable B>
class Combination : public Continuous<Combination<operation, A, B>, CommonReal<A, B>> {
  using Real = CommonReal<A, B>;

 public:
  static constexpr std::string_view name =
      std::array{"Difference", "Quotient", "Product"}[static_cast<std::size_t>(operation)];

  Combination(A first, B second)
      : first_{std::move(first)}, second_{std::move(second)}, a_{first_}, b_{second_} {}

  [[nodiscard]] const A& first() const noexcept { return first_; }
  [[nodiscard]] const B& second() const noexcept { return second_; }
  [[nodiscard]] Fields<Field<"first", A>, Field<"second", B>> fields() const {
    return {first_, second_};
  }

  [[nodiscard]] Interval<Real> support() const noexcept {
    const auto [lower, upper] = image(operation, a_.support(), b_.support());
    return {static_cast<Real>(lower), static_cast<Real>(upper)};
  }

  [[nodiscard]] Real mean() const {
    const Real a = first_.mean();
    const Real b = other_mean();
    const Real mean = operation == Operation::difference ? a - b : a * b;
    if (is_nan(mean)) {
      fail_undefined(name, "the mean is undefined");
    }
    return mean;
  }

  [[nodiscard]] Real variance() const {
    const Real a = first_.variance();
    const Real b = other_variance();
    if (operation == Operation::difference || !is_finite(a + b)) {
      return a + b;
    }
    return a * b + a * other_mean() * other_mean() + b * first_.mean() * first_.mean();
  }

  /// The highest peak.
  [[nodiscard]] Real mode() const { return highest_mode(*this); }

  template <RandomGenerator Generator>
  Real sample(Generator& generator) const {
    const Real a = first_.sample(generator);
    const Real b = second_.sample(generator);
    const Real value = image<Real>(operation, {a, a}, {b, b}).upper;
    return is_nan(value) ? this->quantile(Variates{generator}.uniform()) : value;
  }

 private:
  friend DistributionAccess;
  using Wide = detail::Wide<Real>;

  // The moments of B, or for a quotient those of 1/B.

  [[nodiscard]] Real other_mean() const {
    if constexpr (operation == Operation::quotient) {
      if (b_.support().lower < 0 && b_.support().upper > 0) {
        fail_undefined(name, "there are no moments where the divisor may have either sign");
      }
      return expectation(second_, [](Real x) -> Real { return 1 / x; });
    } else {
      return second_.mean();
    }
  }

  [[nodiscard]] Real other_variance() const {
    if constexpr (operation == Operation::quotient) {
      const Real centre = other_mean();
      const auto square = [centre](Real x) -> Real { return (1 / x - centre) * (1 / x - centre); };
      return is_finite(centre) ? expectation(second_, square) : plus_infinity<Real>();
    } else {
      return second_.variance();
    }
  }

  [[nodiscard]] Wide log_density(Wide z) const {
    return Pairing<Wide>{operation, a_, b_, z}.log_density();
  }

  [[nodiscard]] Grid<Wide> grid(Wide z) const noexcept { return {z}; }
  [[nodiscard]] Tail<Wide> tail(Wide z) const { return paired_tail(operation, a_, b_, z); }

  /// With a quarter of the mass left in each of the four tails, the quantile is in the image of the
  /// rest. The search is on normal scores, which are nearly straight.
  [[nodiscard]] Wide inverse(Level<Wide> level) const {
    const auto [first, last] = image(operation, a_.support(), b_.support());
    const auto [lower, upper] =
        image(operation, a_.within(level.mass / 4), b_.within(level.mass / 4));
    const Wide wanted = normal_quantile(level);
    const auto excess = [&](Wide z) -> Wide {
      if (z <= first || z >= last) {
        return z <= first ? -100 : 100;
      }
      const Tail<Wide> own = tail(z);
      const Wide mass = std::max(own.mass(own.side), std::numeric_limits<Wide>::min());
      const Wide gap = normal_quantile(Level<Wide>{own.side, mass}.smaller()) - wanted;
      return magnitude(gap) < Wide{2e-14} ? 0 : gap;  // the quadrature has no more digits
    };
    return solve_between(excess, is_nan(lower) ? first : lower, is_nan(upper) ? last : upper);
  }

  [[nodiscard]] std::vector<Real> landmarks() const
    requires ListsLandmarks<A> || ListsLandmarks<B>
  {
    return quantile_grid(*this);
  }

  A first_;
  B second_;
  Outline<Wide> a_;
  Outline<Wide> b_;
};

}  // namespace detail

template <Comparable A, Comparable B>
using Difference = detail::Combination<detail::Operation::difference, A, B>;

template <Comparable A, Comparable B>
using Quotient = detail::Combination<detail::Operation::quotient, A, B>;

template <Comparable A, Comparable B>
using Product = detail::Combination<detail::Operation::product, A, B>;

/// The law of A − B.
template <Comparable A, Comparable B>
[[nodiscard]] Difference<A, B> difference(const A& a, const B& b) {
  return {a, b};
}

template <std::floating_point Real>
[[nodiscard]] Normal<Real> difference(const Normal<Real>& a, const Normal<Real>& b) {
  return {a.mean() - b.mean(), Variance{a.variance() + b.variance()}};
}

/// The law of A/B.
template <Comparable A, Comparable B>
[[nodiscard]] Quotient<A, B> quotient(const A& a, const B& b) {
  return {a, b};
}

template <std::floating_point Real>
[[nodiscard]] BetaPrime<Real> quotient(const Gamma<Real>& a, const Gamma<Real>& b) {
  return {a.shape(), b.shape(), Scale{b.rate() / a.rate()}};
}

template <std::floating_point Real>
[[nodiscard]] BetaPrime<Real> quotient(const InverseGamma<Real>& a, const InverseGamma<Real>& b) {
  return {b.shape(), a.shape(), Scale{a.scale() / b.scale()}};
}

/// The law of A × B.
template <Comparable A, Comparable B>
[[nodiscard]] Product<A, B> product(const A& a, const B& b) {
  return {a, b};
}

}  // namespace conjugate
