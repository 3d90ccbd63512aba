/// \file
/// The mathematics of the conjugate prior of any exponential family: the density proportional to
/// exp(η · totals − count × A(η)), on one or two natural parameters η. It is log-concave, and so
/// are its marginals. Everything comes from quadrature, which for two parameters is nested.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/distributions/continuous.hpp>
#include <conjugate/numerics/log_integral.hpp>
#include <conjugate/numerics/tail_root.hpp>

namespace conjugate {

namespace detail {

template <class T>
concept OneOrTwoReals = std::same_as<T, double> || std::same_as<T, std::array<double, 2>>;

}  // namespace detail

/// Laws with the density h(x) exp(η · T(x) − A(η)), where T and η are both a `double` or both a
/// `std::array<double, 2>`. A family may add
/// - `domain()`, an `Interval` for each parameter, if that is not the whole line;
/// - `check(x)`, a `Status`, if not every finite x is possible;
/// - `distribution(η)`, for `plug_in`, `mle`, and the predictive's tails and draws.
///
/// One that holds anything compares with `==`.
template <class F>
concept NaturalFamily = std::copyable<F> && requires(const F& family, double x) {
  { F::name } -> std::convertible_to<std::string_view>;
  { family.statistic(x) } -> detail::OneOrTwoReals;
  { family.log_partition(family.statistic(x)) } -> std::convertible_to<double>;
  { family.log_base_measure(x) } -> std::convertible_to<double>;
};

namespace detail {

template <NaturalFamily F>
using NaturalPoint = decltype(std::declval<const F&>().statistic(0.0));

template <NaturalFamily F>
inline constexpr std::size_t natural_size = std::same_as<NaturalPoint<F>, double> ? 1 : 2;

/// Element i of an array, or a lone value itself.
template <class T>
constexpr T& part_of(T& lone, std::size_t /*i*/) noexcept {
  return lone;
}

template <class T>
constexpr T& part_of(std::array<T, 2>& pair, std::size_t i) noexcept {
  return pair[i];
}

template <class T>
constexpr const T& part_of(const std::array<T, 2>& pair, std::size_t i) noexcept {
  return pair[i];
}

template <NaturalFamily F>
Status check_observation(const F& family, double x) {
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

  [[nodiscard]] Stretch<double> range(std::size_t i) const {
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
                                Stretch<double> within) const {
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
    PeakRule{marginal, range(i), noise}.for_each([&](double x, double share) -> void {
      if constexpr (size == 1) {
        visit(x, share);
      } else {
        const auto given = [&](double y) -> double { return (*this)(at(i, x, y)); };
        PeakRule{given, range(1 - i), noise}.for_each(
            [&](double y, double part) -> void { visit(at(i, x, y), share * part); });
      }
    });
  }

  /// The parameter of the outer integral. One that ranges over the whole line goes inside, because
  /// its marginal may have a cusp, as a normal's mean/variance has at 0.
  [[nodiscard]] std::size_t outer() const {
    return is_finite(range(0).lower) || is_finite(range(0).upper) ? 0 : size - 1;
  }

  /// Nothing if the density rises without end, or if rounding hides where it stops.
  [[nodiscard]] std::optional<Point> mode() const {
    const auto best_at = [&](double x) -> Point {
      if constexpr (size == 1) {
        return x;
      } else {
        return {x, highest_point<double>([&](double y) -> double { return (*this)({x, y}); },
                                         range(1))};
      }
    };
    const Point point = best_at(
        highest_point<double>([&](double x) -> double { return (*this)(best_at(x)); }, range(0)));
    return noise_at(point) < 0.01 ? std::optional{point} : std::nullopt;
  }
};

/// A draw from a log-concave density that is normalised (Devroye 1984). One trial in four succeeds.
template <class Source, std::invocable<double> LogDensity>
double log_concave_variate(Source& source, LogDensity log_density, Stretch<double> range) {
  const double mode = highest_point<double>(log_density, range);
  const double log_peak = log_density(mode);
  for (int trial = 0; trial < 1000; ++trial) {
    const double reach = 2 * source.uniform();
    const double drop = reach < 1 ? 0 : source.exponential();
    const double x = mode + (source.uniform() < 0.5 ? -1 : 1) * (reach < 1 ? reach : 1 + drop) *
                                std::exp(-log_peak);
    if (x > range.lower && x < range.upper &&
        log_density(x) - log_peak >= -drop - source.exponential()) {
      return x;
    }
  }
  return mode;
}

template <NaturalFamily F>
struct NaturalLaw {
  using Point = NaturalPoint<F>;

  NaturalDensity<F> density;
  Point mode{};
  double log_normalizer = 0;

  /// Throws, in the name of `context`, if the density cannot be normalised.
  NaturalLaw(std::string_view context, const F& family, double count, const Point& totals)
      : density{family, count, totals} {
    if (const std::optional<Point> peak = density.mode()) {
      mode = *peak;
      density.noise = density.noise_at(mode);
      log_normalizer = density.log_mass(density);
      if (is_finite(log_normalizer)) {
        return;
      }
    }
    Status{
        "the law is improper, or too sharp for a double to hold: it needs observations that differ"}
        .require(context);
  }

  [[nodiscard]] double log_pdf(const Point& point) const {
    for (std::size_t i = 0; i < density.size; ++i) {
      if (!density.holds(i, part_of(point, i))) {
        return -plus_infinity<double>();
      }
    }
    return density(point) - log_normalizer;
  }

  template <std::invocable<Point> Function>
  [[nodiscard]] double average(Function f) const {
    Compensated<double> sum;
    density.for_each([&](const Point& point, double share) -> void { sum += share * f(point); });
    return sum.value();
  }

  [[nodiscard]] double mean(std::size_t i) const {
    return average([i](const Point& point) -> double { return part_of(point, i); });
  }

  [[nodiscard]] double covariance(std::size_t i, std::size_t j) const {
    return average([i, j, first = mean(i), second = mean(j)](const Point& point) -> double {
      return (part_of(point, i) - first) * (part_of(point, j) - second);
    });
  }

  [[nodiscard]] double entropy() const {
    return -average([this](const Point& point) -> double { return log_pdf(point); });
  }
};

/// The law of one parameter, with the members of access.hpp.
template <NaturalFamily F>
struct NaturalCoordinate {
  const NaturalLaw<F>* law;
  std::size_t index;

  [[nodiscard]] Stretch<double> range() const { return law->density.range(index); }
  [[nodiscard]] double log_density(double x) const {
    return law->density.log_slice(law->density, index, x) - law->log_normalizer;
  }
  [[nodiscard]] static Grid<double> grid(double x) noexcept { return {x}; }

  [[nodiscard]] Tail<double> tail(double x) const {
    const auto on = [&](Side side) -> Tail<double> {
      const Stretch<double> part = side == Side::lower ? Stretch<double>{range().lower, x}
                                                       : Stretch<double>{x, range().upper};
      return {
          side, 1,
          std::min(law->density.log_mass(law->density, index, part) - law->log_normalizer, 0.0)};
    };
    const Tail<double> outer = on(x < part_of(law->mode, index) ? Side::lower : Side::upper);
    return outer.mass(outer.side) < 0.7 ? outer : on(opposite(outer.side));
  }

  [[nodiscard]] double inverse(Level<double> level) const {
    return solve_tail<double>([this](double x) -> Tail<double> { return tail(x); }, range(), level);
  }

  template <class Source>
  double draw(Source& source) const {
    return log_concave_variate(
        source, [this](double x) -> double { return log_density(x); }, range());
  }
};

}  // namespace detail

}  // namespace conjugate
