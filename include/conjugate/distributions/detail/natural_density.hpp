/// \file
/// The density proportional to exp(η · totals − count × A(η)) on an exponential family's one or two
/// natural parameters η. Its integrals come from quadrature, which for two parameters is nested.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/core/checks.hpp>
#include <conjugate/detail/numerics/quadrature/log_integral.hpp>
#include <conjugate/distributions/concepts.hpp>
#include <conjugate/distributions/derived/natural_family.hpp>

namespace conjugate::detail {

template <NaturalFamily F>
using NaturalPoint = decltype(std::declval<const F&>().statistic(0.0));

template <NaturalFamily F>
inline constexpr std::size_t natural_size = std::same_as<NaturalPoint<F>, double> ? 1 : 2;

/// Element i of an array, or a lone value itself.
template <class T>
constexpr T& part_of(T& lone, std::size_t /*i*/) noexcept {
  return lone;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
}

template <class T>
constexpr T& part_of(std::array<T, 2>& pair, std::size_t i) noexcept {
  return pair[i];
}

template <class T>
constexpr const T& part_of(const std::array<T, 2>& pair, std::size_t i) noexcept {
  return pair[i];
}

/// An optional member that is declared wrongly would be ignored in silence.
template <NaturalFamily F>
constexpr void check_family_members() noexcept {
  using Point = NaturalPoint<F>;
  constexpr bool means_check = requires { &F::check; } || requires(F& f, double x) { f.check(x); };
  constexpr bool means_domain = requires { &F::domain; } || requires(F& f) { f.domain(); };
  constexpr bool means_distribution =
      requires { &F::distribution; } || requires(F& f, Point& eta) { f.distribution(eta); };
  static_assert(
      !means_check || requires(const F& f, double x) { f.check(x); },
      "declare a family's check as: Status check(double x) const, or make it static");
  static_assert(
      !means_domain || requires(const F& f) { f.domain(); },
      "declare a family's domain as: Interval<double> domain() const, or make it static");
  static_assert(
      !means_distribution || requires(const F& f, const Point& eta) { f.distribution(eta); },
      "declare a family's distribution const or static, with the parameters by value");
}

template <NaturalFamily F>
Status check_observation(const F& family, double x) {
  check_family_members<F>();
  if constexpr (requires { family.check(x); }) {
    return is_finite(x) ? family.check(x) : check_finite(x);
  } else {
    return check_finite(x);
  }
}

/// The density before it is normalised.
template <NaturalFamily F>
struct NaturalDensity {
  using Point = NaturalPoint<F>;
  static constexpr std::size_t size = natural_size<F>;

  F family;
  double count;
  Point totals;
  double noise = 0;  // the rounding error of the log density, near its peak

  [[nodiscard]] UnconstrainingTransform<double> range(std::size_t i) const {
    check_family_members<F>();
    if constexpr (requires { family.domain(); }) {
      const auto domain = family.domain();
      return {part_of(domain, i).lower, part_of(domain, i).upper};
    } else {
      return {-plus_infinity<double>(), plus_infinity<double>()};
    }
  }

  [[nodiscard]] bool holds(std::size_t i, double x) const {
    return is_finite(x) && x >= range(i).lower && x <= range(i).upper;
  }

  [[nodiscard]] double operator()(const Point& point) const {
    double sum = count == 0 ? 0 : -count * family.log_partition(point);
    for (std::size_t i = 0; i < size; ++i) {
      sum += part_of(point, i) * part_of(totals, i);
    }
    return is_nan(sum) ? -plus_infinity<double>() : sum;
  }

  [[nodiscard]] double noise_at(const Point& point) const {
    double sum = count * (1 + magnitude<double>(family.log_partition(point)));
    for (std::size_t i = 0; i < size; ++i) {
      sum += magnitude(part_of(point, i) * part_of(totals, i));
    }
    return 4 * epsilon<double> * sum;
  }

  /// The point whose parameter i is x, and whose other parameter, if there is one, is y.
  static Point at(std::size_t i, double x, double y = 0) noexcept {
    Point point{};
    part_of(point, 1 - i) = y;
    part_of(point, i) = x;
    return point;
  }

  /// log ∫ exp(log_f) over the other parameter, where parameter i is x.
  template <class Function>
  [[nodiscard]] double log_slice(const Function& log_f, std::size_t i, double x) const {
    if constexpr (size == 1) {
      return log_f(x);
    } else {
      return log_integral<double>([&](double y) -> double { return log_f(at(i, x, y)); },
                                  range(1 - i), noise);
    }
  }

  /// log ∫ exp(log_f), with parameter i kept to `within`.
  template <class Function>
  [[nodiscard]] double log_mass(const Function& log_f, std::size_t i,
                                UnconstrainingTransform<double> within) const {
    return log_integral<double>([&](double x) -> double { return log_slice(log_f, i, x); }, within,
                                noise);
  }

  /// Over the whole domain.
  template <class Function>
  [[nodiscard]] double log_mass(const Function& log_f) const {
    return log_mass(log_f, outer(), range(outer()));
  }

  /// Calls `visit(point, share)` at each node of the quadrature.
  template <std::invocable<Point, double> Visit>
  void for_each(Visit visit) const {
    const std::size_t i = outer();
    const auto marginal = [&](double x) -> double { return log_slice(*this, i, x); };
    SinhTrapezoidRule{marginal, range(i), noise}.for_each([&](double x, double share) -> void {
      if constexpr (size == 1) {
        visit(x, share);
      } else {
        const auto given = [&](double y) -> double { return (*this)(at(i, x, y)); };
        SinhTrapezoidRule{given, range(1 - i), noise}.for_each(
            [&](double y, double part) -> void { visit(at(i, x, y), share * part); });
      }
    });
  }

  /// The parameter of the outer integral. One that ranges over the whole line goes inside, because
  /// its marginal may have a cusp, as a normal's mean/variance has at 0.
  [[nodiscard]] std::size_t outer() const {
    return is_finite(range(0).lower) || is_finite(range(0).upper) ? 0 : size - 1;
  }

  /// The highest point at which the first parameter is x.
  [[nodiscard]] Point best_at(double x) const {
    if constexpr (size == 1) {
      return x;
    } else {
      return {x,
              highest_point<double>([&](double y) -> double { return (*this)({x, y}); }, range(1))};
    }
  }

  /// Nothing if the density has no maximum, or if rounding error hides it.
  [[nodiscard]] std::optional<Point> mode() const {
    const Point point = best_at(
        highest_point<double>([&](double x) -> double { return (*this)(best_at(x)); }, range(0)));
    return noise_at(point) < 0.01 ? std::optional{point} : std::nullopt;
  }

  /// The mode to about six digits, or a throw in the name of `context`. It depends only on the mean
  /// of the statistics, and a large count would magnify the rounding.
  [[nodiscard]] Point precise_mode(std::string_view context) const {
    const double divisor = std::max(count, 1.0);
    NaturalDensity unit{family, count / divisor, totals};
    for (std::size_t i = 0; i < size; ++i) {
      part_of(unit.totals, i) /= divisor;
    }
    const std::optional<Point> found = count > 0 ? unit.mode() : std::nullopt;
    if (!found) {
      refuse(context, "there is no estimate until there are observations that differ");
    }
    // A Newton step from points h apart errs by h × the noise over the second difference.
    const Point peak = found.value_or(Point{});
    const double x = part_of(peak, 0);
    const double scale = std::max(magnitude(x), 1.0);
    const double h = std::min({scale, x - range(0).lower, range(0).upper - x}) / 100;
    const double bend = 2 * unit(peak) - unit(unit.best_at(x - h)) - unit(unit.best_at(x + h));
    const double rounding = unit.noise_at(peak);
    refuse_if(
        h * rounding > 5e-7 * scale * std::max(bend, rounding), context,
        "rounding leaves the estimate under six digits: it needs observations that differ more");
    return peak;
  }
};

}  // namespace conjugate::detail
