/// \file
/// The distributions of A − B, A/B and A × B for independent A and B. They have the members of any
/// other distribution, and can be combined and compared in turn.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/comparisons/detail/convolution_integral.hpp>
#include <conjugate/comparisons/detail/tabulated_convolution.hpp>
#include <conjugate/detail/numerics/solvers/roots.hpp>
#include <conjugate/distributions/algorithms/expectation.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/continuous/beta_prime.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/derived/affine.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/mixture/left_out_tails.hpp>

namespace conjugate {
namespace detail {

template <Operation operation, Comparable A, Comparable B>
class Combination : public Continuous<Combination<operation, A, B>, CommonReal<A, B>> {
  using Real = CommonReal<A, B>;

 public:
  static constexpr std::string_view name =
      std::array{"Difference", "Quotient", "Product"}[static_cast<std::size_t>(operation)];

  Combination(A first, B second)
      : first_{std::move(first)},
        second_{std::move(second)},
        supports_{central_interval<Wide>(first_, 0), central_interval<Wide>(second_, 0)} {
    require_independent(name, first_, second_);
    if (typename Tabulated<Wide>::Pointer a = tabulated<Wide>(first_)) {
      fast_ = {operation, std::move(a), tabulated<Wide>(second_)};
    }
    if (!fast_.exists()) {
      general_ = general();
    }
  }

  [[nodiscard]] const A& first() const& noexcept { return first_; }
  [[nodiscard]] A first() const&& { return first_; }
  [[nodiscard]] const B& second() const& noexcept { return second_; }
  [[nodiscard]] B second() const&& { return second_; }
  [[nodiscard]] Fields<Field<"first", A>, Field<"second", B>> fields() const {
    return {first_, second_};
  }

  [[nodiscard]] Interval<Real> support() const noexcept {
    const auto [lower, upper] = image(operation, supports_[0], supports_[1]);
    return {static_cast<Real>(lower), static_cast<Real>(upper)};
  }

  [[nodiscard]] Real mean() const {
    const Real a = first_.mean();
    const Real b = other_mean();
    const Real mean = operation == Operation::difference ? a - b : a * b;
    // An infinite mean times a factor of either sign diverges both ways.
    const bool two_sided =
        operation != Operation::difference && ((!is_finite(b) && has_both_signs(supports_[0])) ||
                                               (!is_finite(a) && has_both_signs(supports_[1])));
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

  static bool has_both_signs(Interval<Wide> support) noexcept {
    return support.lower < 0 && support.upper > 0;
  }

  /// The parts, for the general quadrature. They are costly, so they are kept only if there is no
  /// fast rule, and are otherwise made when it declines.
  using Parts = std::shared_ptr<const std::array<AnyDistribution<Wide>, 2>>;

  [[nodiscard]] Parts general() const {
    return general_ ? general_
                    : std::make_shared<typename Parts::element_type>(std::array{
                          AnyDistribution<Wide>{first_}, AnyDistribution<Wide>{second_}});
  }

  [[nodiscard]] const TabulatedConvolution<Wide>& fast_rule() const noexcept { return fast_; }

  // The moments of B, or for a quotient those of 1/B.

  [[nodiscard]] Real other_mean() const {
    if constexpr (operation == Operation::quotient) {
      return Reciprocal<B>{second_}.mean();
    } else {
      return second_.mean();
    }
  }

  [[nodiscard]] Real other_variance() const {
    if constexpr (operation == Operation::quotient) {
      return Reciprocal<B>{second_}.variance();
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
    if (const std::optional<Wide> value = fast_.log_density(z)) {
      return *value;
    }
    const Parts parts = general();
    const auto at = [&](Wide point) -> Wide {
      return ConvolutionIntegral<Wide>{operation, parts->front(), parts->back(), point}
          .log_density();
    };
    return magnitude(z) > max_argument ? extrapolated(at, z) : at(z);
  }

  [[nodiscard]] Tail<Wide> tail(Wide z) const {
    const std::optional<Tail<Wide>> value = fast_.tail(z);
    return value ? *value : general_tail(general(), z);
  }

  static Tail<Wide> general_tail(const Parts& parts, Wide z) {
    if (magnitude(z) <= max_argument) {
      return convolution_tail(operation, parts->front(), parts->back(), z);
    }
    const Side side = z < 0 ? Side::lower : Side::upper;
    const auto at = [&](Wide point) -> Wide {
      return convolution_tail(operation, parts->front(), parts->back(), point).log_mass(side);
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
    const auto [first, last] = image(operation, supports_[0], supports_[1]);
    if (const std::optional<Wide> value = fast_.quantile(level)) {
      return std::clamp(*value, first, last);
    }
    const Parts parts = general();
    const auto [lower, upper] = image(operation, parts->front().within(level.mass / 4),
                                      parts->back().within(level.mass / 4));
    const Wide wanted = normal_score({level.side, level.mass});
    const auto excess = [&](Wide z) -> Wide {
      if (z <= first || z >= last) {
        return z <= first ? -200 : 200;
      }
      const Wide gap = normal_score(general_tail(parts, z)) - wanted;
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
  std::array<Interval<Wide>, 2> supports_;
  TabulatedConvolution<Wide> fast_;
  Parts general_;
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

// A plain number may stand on either side.

template <Comparable A, Number T>
[[nodiscard]] Affine<A> difference(const A& a, T b) {
  return {a, 1, -detail::require_finite<long double>("difference", "the number", b)};
}

template <Number T, Comparable B>
[[nodiscard]] Affine<B> difference(T a, const B& b) {
  return {b, -1, detail::require_finite<long double>("difference", "the number", a)};
}

template <Comparable A, Number T>
[[nodiscard]] Affine<A> quotient(const A& a, T b) {
  const auto divisor = detail::require_finite<long double>("quotient", "the divisor", b);
  detail::refuse_if(divisor == 0, "quotient", "the divisor", b, "it must not be 0");
  return {a, 1 / divisor, 0};
}

template <Number T, Comparable B>
[[nodiscard]] Affine<Reciprocal<B>> quotient(T a, const B& b) {
  return {Reciprocal<B>{b}, a, 0};
}

template <Comparable A, Number T>
[[nodiscard]] Affine<A> product(const A& a, T b) {
  return {a, b, 0};
}

template <Number T, Comparable B>
[[nodiscard]] Affine<B> product(T a, const B& b) {
  return {b, a, 0};
}

}  // namespace conjugate
