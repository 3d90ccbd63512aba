/// \file
/// The members that every univariate distribution has, whether continuous or discrete.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/concepts.hpp>
#include <conjugate/core/error.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/core/parameters.hpp>
#include <conjugate/detail/numerics/random/variates.hpp>
#include <conjugate/detail/numerics/special/tail.hpp>
#include <conjugate/detail/simd/forms.hpp>
#include <conjugate/detail/support/diagnostics.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/detail/access.hpp>

namespace conjugate::detail {

template <Number T>
constexpr Status check_point(T x) noexcept {
  return is_nan(x) ? Status{x, "it must be a number"} : Status{};
}

/// A `To` that is built from the fields of the same family in another real type.
template <class To, class... Own, class... Given>
constexpr To from_converted(std::type_identity<Fields<Own...>> /*own*/,
                            const Fields<Given...>& given) {
  return To(typename Own::argument_type(
      static_cast<typename Own::value_type>(static_cast<const Given&>(given).value))...);
}

/// `Kind` is `Continuous` or `Discrete`, and supplies `wide_log_pdf`, `measure` and `invert`.
template <class Derived, class Kind, std::floating_point Real, Number Value>
class Univariate {
 public:
  using real_type = Real;
  using value_type = Value;

  /// The same distribution in another real type, as in `Gamma<float>{gamma}`.
  template <template <class> class Family, std::floating_point Other>
    requires std::same_as<Family<Real>, Derived>
  constexpr explicit operator Family<Other>() const {
    using To = Family<Other>;
    return from_converted<To>(std::type_identity<decltype(std::declval<To>().fields())>{},
                              self().fields());
  }

  /// The density or the mass, which is 0 outside the support.
  template <Number T>
  [[nodiscard]] Real pdf(T x) const {
    return static_cast<Real>(std::exp(kind().wide_log_pdf(require_point(x))));
  }

  template <Number T>
  [[nodiscard]] Real log_pdf(T x) const {
    return static_cast<Real>(kind().wide_log_pdf(require_point(x)));
  }

  /// P(X ≤ x).
  template <Number T>
  [[nodiscard]] Real cdf(T x) const {
    return static_cast<Real>(kind().measure(require_point(x), Side::lower, &WideTail::mass));
  }

  /// P(X > x), to full relative precision however small it is.
  template <Number T>
  [[nodiscard]] Real sf(T x) const {
    return static_cast<Real>(kind().measure(require_point(x), Side::upper, &WideTail::mass));
  }

  /// log P(X ≤ x), also where the probability underflows.
  template <Number T>
  [[nodiscard]] Real log_cdf(T x) const {
    return static_cast<Real>(kind().measure(require_point(x), Side::lower, &WideTail::log_mass));
  }

  /// log P(X > x), also where the probability underflows.
  template <Number T>
  [[nodiscard]] Real log_sf(T x) const {
    return static_cast<Real>(kind().measure(require_point(x), Side::upper, &WideTail::log_mass));
  }

  /// The least x with cdf(x) ≥ p. The ends of the support answer 0 and 1.
  template <Number T>
  [[nodiscard]] Value quantile(T p) const {
    return at_level(Side::lower, p);
  }

  /// The least x with sf(x) ≤ p. Unlike `quantile(1 - p)`, it keeps the digits of a tiny p.
  template <Number T>
  [[nodiscard]] Value upper_quantile(T p) const {
    return at_level(Side::upper, p);
  }

  [[nodiscard]] Real stddev() const { return std::sqrt(self().variance()); }

  template <RandomGenerator Generator>
  Value sample(Generator& generator) const {
    Variates<Generator> source{generator};
    return static_cast<Value>(DistributionAccess::draw(self(), source));
  }

 protected:
  using Wide = detail::Wide<Real>;
  using WideTail = Tail<Wide>;

  /// `mass` or `log_mass`.
  using Measure = Wide (WideTail::*)(Side) const noexcept;

  [[nodiscard]] constexpr const Derived& self() const noexcept {
    return static_cast<const Derived&>(*this);
  }

  template <Number T>
  static constexpr T require_point(T x) {
    check_point(x).in("x").require(Derived::name);
    return x;
  }

 private:
  friend Derived;
  friend Kind;
  constexpr Univariate() = default;

  [[nodiscard]] const Kind& kind() const noexcept { return static_cast<const Kind&>(*this); }

  template <Number T>
  [[nodiscard]] Value at_level(Side side, T p) const {
    const TailProbability<Wide> level{side, require_probability<Wide>(Derived::name, "p", p)};
    if (const TailProbability<Wide> smaller = level.smaller(); smaller.mass == 0) {
      return smaller.side == Side::lower ? self().support().lower : self().support().upper;
    }
    return kind().invert(level);
  }
};

}  // namespace conjugate::detail
