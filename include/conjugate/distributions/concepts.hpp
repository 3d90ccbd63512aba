/// \file
/// What the generic functions ask of a distribution, whether the library's or a user's.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include <conjugate/core/conjugacy.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/detail/numerics/random/variates.hpp>
#include <conjugate/detail/support/floating_point.hpp>

namespace conjugate {

/// The values from `lower` to `upper`, both included.
template <class T>
struct Interval {
  T lower;
  T upper;

  static constexpr std::string_view name = "Interval";
  [[nodiscard]] constexpr Fields<Field<"lower", T>, Field<"upper", T>> fields() const {
    return {lower, upper};
  }
};

template <class T>
Interval(T, T) -> Interval<T>;

/// The concept of a uniform random bit generator, such as `std::mt19937_64`.
using detail::RandomGenerator;

/// A distribution on points of `value_type`, whose results are of `real_type`.
template <class D>
concept Distribution = requires(const D& d, const typename D::value_type& x) {
  { d.log_pdf(x) } -> std::same_as<typename D::real_type>;
};

/// A univariate distribution.
template <class D>
concept ScalarDistribution =
    Distribution<D> && requires(const D& d, typename D::value_type x, typename D::real_type p) {
      { d.support() } -> std::same_as<Interval<typename D::value_type>>;
      { d.cdf(x) } -> std::same_as<typename D::real_type>;
      { d.sf(x) } -> std::same_as<typename D::real_type>;
      { d.log_cdf(x) } -> std::same_as<typename D::real_type>;
      { d.log_sf(x) } -> std::same_as<typename D::real_type>;
      { d.quantile(p) } -> std::same_as<typename D::value_type>;
      { d.upper_quantile(p) } -> std::same_as<typename D::value_type>;
    };

template <class D>
concept ContinuousDistribution =
    ScalarDistribution<D> && std::floating_point<typename D::value_type>;

template <class D>
concept DiscreteDistribution = ScalarDistribution<D> && std::integral<typename D::value_type>;

namespace detail {

template <class T>
constexpr Interval<T> hull(Interval<T> a, Interval<T> b) noexcept {
  return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)};
}

/// Which optional members can be called on an `Object`, with an `Argument`.
// clang-format off
template <class Object, class Argument>
inline constexpr std::array<bool, 7> optional_members{
    requires(Object& d) { d.support(); },
    requires(Object& d) { d.mean(); },
    requires(Object& d) { d.mode(); },
    requires(Object& d, Argument& x) { d.sf(x); },
    requires(Object& d, Argument& x) { d.log_cdf(x); },
    requires(Object& d, Argument& x) { d.log_sf(x); },
    requires(Object& d, Argument& x) { d.upper_quantile(x); }};
// clang-format on

/// Generic code does without a member that it cannot call, so one that is declared wrongly would be
/// ignored in silence.
template <class D, class Real = typename D::real_type>
constexpr void check_optional_members() noexcept {
  static_assert(
      optional_members<D, Real> == optional_members<const D, const Real>,
      "declare a distribution's support, mean, mode, sf, log_cdf, log_sf and upper_quantile "
      "const, with any argument by value, as in: double sf(double x) const");
}

/// The type of a prior's points, or else its real type.
template <class D>
struct ValueOf : std::type_identity<RealOf<D>> {};

template <class D>
  requires requires { typename D::value_type; }
struct ValueOf<D> : std::type_identity<typename D::value_type> {};

/// A distribution whose points are vectors, matrices or structures.
template <class D>
concept Joint = Distribution<D> && !Number<typename D::value_type>;

/// A Dirichlet, recognised by its members so that a header needs no Eigen.
template <class D>
concept OnSimplex = requires(const D& d) { d.alpha().sum() + d.concentration(); };

/// Up to this many, a mixture is taken one component at a time.
inline constexpr std::size_t few_components = 16;

template <class D>
concept Mixed = requires(const D& d) {
  d.components();
  d.log_weights();
};

/// Calls `visit(component, weight, log_weight)` for each whose weight is not exactly 0.
template <class M, class Visit>
void for_each_component(const M& mixture, Visit visit) {
  const auto& components = mixture.components();
  const auto& weights = mixture.weights();
  const auto& log_weights = mixture.log_weights();
  for (std::size_t k = 0; k < components.size(); ++k) {
    if (is_finite(log_weights[k])) {
      visit(components[k], weights[k], log_weights[k]);
    }
  }
}

/// The weighted mean of f(component). An infinite value counts even if its weight has underflowed,
/// and dividing by the sum of the weights lets a cdf end in exactly 1.
template <std::floating_point Real, class M, class Function>
Real component_average(const M& mixture, Function f) {
  Real sum = 0;
  Real total = 0;
  for_each_component(mixture, [&](const auto& d, Real weight, Real /*log_weight*/) -> void {
    const Real value = f(d);
    sum += is_finite(value) ? weight * value : value;
    total += weight;
  });
  return sum / total;
}

}  // namespace detail
}  // namespace conjugate
