/// \file
/// The distributions of A − B, A/B and A × B for independent A and B. They have the members of any
/// other distribution, and can be combined and compared in turn.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/comparisons/detail/convolution_integral.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/continuous/beta_prime.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/detail/continuous.hpp>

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

  [[nodiscard]] const A& first() const& noexcept { return first_; }
  [[nodiscard]] A first() const&& { return first_; }
  [[nodiscard]] const B& second() const& noexcept { return second_; }
  [[nodiscard]] B second() const&& { return second_; }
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
    // An infinite mean times a factor of either sign diverges both ways.
    const bool two_sided =
        operation != Operation::difference &&
        ((!is_finite(b) && has_both_signs(a_)) || (!is_finite(a) && has_both_signs(b_)));
    refuse_if(is_nan(mean) || two_sided, name, "the mean is undefined");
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

  /// The highest mode.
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
  static constexpr bool costly_quantiles = true;
  using Wide = detail::Wide<Real>;

  /// Sums and products of numbers beyond this may overflow.
  static constexpr Wide max_argument = 1e300;

  static bool has_both_signs(const AnyDistribution<Wide>& distribution) noexcept {
    return distribution.support().lower < 0 && distribution.support().upper > 0;
  }

  // The moments of B, or for a quotient those of 1/B.

  [[nodiscard]] Real other_mean() const {
    if constexpr (operation == Operation::quotient) {
      refuse_if(has_both_signs(b_), name,
                "there are no moments where the divisor may have either sign");
      return defined_expectation(second_, [](Real x) -> Real { return 1 / x; });
    } else {
      return second_.mean();
    }
  }

  [[nodiscard]] Real other_variance() const {
    if constexpr (operation == Operation::quotient) {
      const Real centre = other_mean();
      const auto square = [centre](Real x) -> Real { return (1 / x - centre) * (1 / x - centre); };
      return is_finite(centre) ? defined_expectation(second_, square) : plus_infinity<Real>();
    } else {
      return second_.variance();
    }
  }

  /// Extrapolates a log density or log tail beyond `max_argument`: as a power of z or, if it falls
  /// too fast for that, as the exponential of a power.
  template <class Function>
  static Wide extrapolated(Function log_f, Wide z) {
    const Wide edge = std::copysign(max_argument, z);
    const Wide outer = log_f(edge);
    if (!is_finite(outer)) {
      return outer;
    }
    const Wide inner = log_f(edge / 2);
    const Wide steps = std::log2(z / edge);
    return outer < Wide{1.01} * inner ? outer * std::pow(outer / inner, steps)
                                      : outer + (outer - inner) * steps;
  }

  [[nodiscard]] Wide log_density(Wide z) const {
    const auto at = [this](Wide point) -> Wide {
      return ConvolutionIntegral<Wide>{operation, a_, b_, point}.log_density();
    };
    return magnitude(z) > max_argument ? extrapolated(at, z) : at(z);
  }

  [[nodiscard]] Tail<Wide> tail(Wide z) const {
    if (magnitude(z) <= max_argument) {
      return convolution_tail(operation, a_, b_, z);
    }
    const Side side = z < 0 ? Side::lower : Side::upper;
    const auto at = [&](Wide point) -> Wide {
      return convolution_tail(operation, a_, b_, point).log_mass(side);
    };
    return Tail<Wide>::from_log(side, extrapolated(at, z));
  }

  /// The normal score Φ⁻¹(p) of a tail. It grows as −√(−2 log p) where p underflows.
  static Wide normal_score(Tail<Wide> tail) {
    constexpr Wide least = std::numeric_limits<Wide>::min();
    const Wide mass = tail.mass(tail.side);
    const Wide score =
        normal_quantile(TailProbability<Wide>{tail.side, std::max(mass, least)}.smaller());
    return mass >= least
               ? score
               : score * std::sqrt(std::min(tail.log_mass(tail.side) / std::log(least), Wide{16}));
  }

  /// Cutting a quarter of the tail probability from each end of A and B brackets the quantile, by
  /// the union bound. The root is sought in normal scores, which are nearly linear.
  [[nodiscard]] Wide inverse(TailProbability<Wide> level) const {
    const auto [first, last] = image(operation, a_.support(), b_.support());
    const auto [lower, upper] =
        image(operation, a_.within(level.mass / 4), b_.within(level.mass / 4));
    const Wide wanted = normal_score({level.side, level.mass});
    const auto excess = [&](Wide z) -> Wide {
      if (z <= first || z >= last) {
        return z <= first ? -200 : 200;
      }
      const Wide gap = normal_score(tail(z)) - wanted;
      return magnitude(gap) < Wide{2e-14} ? 0 : gap;  // the quadrature has no more digits
    };
    return solve_between(excess, is_nan(lower) ? first : lower, is_nan(upper) ? last : upper);
  }

  [[nodiscard]] std::vector<Real> breakpoints() const
    requires ListsBreakpoints<A> || ListsBreakpoints<B>
  {
    return quantile_grid(*this);
  }

  A first_;
  B second_;
  AnyDistribution<Wide> a_;
  AnyDistribution<Wide> b_;
};

}  // namespace detail

template <Comparable A, Comparable B>
using Difference = detail::Combination<detail::Operation::difference, A, B>;

template <Comparable A, Comparable B>
using Quotient = detail::Combination<detail::Operation::quotient, A, B>;

template <Comparable A, Comparable B>
using Product = detail::Combination<detail::Operation::product, A, B>;

/// The distribution of A − B.
template <Comparable A, Comparable B>
[[nodiscard]] Difference<A, B> difference(const A& a, const B& b) {
  return {a, b};
}

template <std::floating_point Real>
[[nodiscard]] Normal<Real> difference(const Normal<Real>& a, const Normal<Real>& b) {
  return {a.mean() - b.mean(), Variance{a.variance() + b.variance()}};
}

/// The distribution of A/B.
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

/// The distribution of A × B.
template <Comparable A, Comparable B>
[[nodiscard]] Product<A, B> product(const A& a, const B& b) {
  return {a, b};
}

}  // namespace conjugate
