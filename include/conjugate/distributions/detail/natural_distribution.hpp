/// \file
/// The mathematics of a ConjugatePrior: a `NaturalDensity`, normalised. It is log-concave, and so
/// are its marginals.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>

#include <conjugate/detail/numerics/solvers/tail_root.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/natural_density.hpp>

namespace conjugate::detail {

/// A draw from a log-concave density that is normalised (Devroye 1984). One trial in four succeeds.
template <class Source, std::invocable<double> LogDensity>
double log_concave_variate(Source& source, LogDensity log_density,
                           UnconstrainingTransform<double> range) {
  const auto mode = highest_point<double>(log_density, range);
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
struct NaturalDistribution {
  using Point = NaturalPoint<F>;

  NaturalDensity<F> density;
  Point mode{};
  double log_normalizer = 0;

  /// Throws, in the name of `context`, if the density cannot be normalised.
  NaturalDistribution(std::string_view context, const F& family, double count, const Point& totals)
      : density{family, count, totals} {
    if (const std::optional<Point> peak = density.mode()) {
      mode = *peak;
      density.noise = density.noise_at(mode);
      log_normalizer = density.log_mass(density);
      if (is_finite(log_normalizer)) {
        return;
      }
    }
    refuse(context,
           "the distribution is improper, or too sharp for a double to hold: it needs observations "
           "that differ");
  }

  /// Throws unless a log density, or a log evidence of the given size, has about six digits. The
  /// noise is a bound, some four times the usual error.
  void require_digits(double size = 1) const {
    if (density.noise > 4e-6 * std::max(1.0, magnitude(size))) {
      Status{density.count,
             "the log density then has a rounding error of {}, and the limit is 4e-6: "
             "the count or the parameters are too large",
             density.noise}
          .in("count")
          .require("ConjugatePrior");
    }
  }

  [[nodiscard]] double log_pdf(const Point& point) const {
    require_digits();
    for (std::size_t i = 0; i < density.size; ++i) {
      if (!density.holds(i, part_of(point, i))) {
        return -plus_infinity<double>();
      }
    }
    return density(point) - log_normalizer;
  }

  template <std::invocable<Point> Function>
  [[nodiscard]] double average(Function f) const {
    DoubleDouble<double> sum;
    density.for_each([&](const Point& point, double share) -> void { sum += share * f(point); });
    return sum.value();
  }

  [[nodiscard]] double mean(std::size_t i) const {
    return average([i](const Point& point) -> double { return part_of(point, i); });
  }

  [[nodiscard]] double covariance(std::size_t i, std::size_t j) const {
    require_digits();
    return average([i, j, first = mean(i), second = mean(j)](const Point& point) -> double {
      return (part_of(point, i) - first) * (part_of(point, j) - second);
    });
  }

  [[nodiscard]] double entropy() const {
    return -average([this](const Point& point) -> double { return log_pdf(point); });
  }
};

/// The distribution of one parameter, with the members of access.hpp.
template <NaturalFamily F>
struct NaturalCoordinate {
  const NaturalDistribution<F>* joint;
  std::size_t index;

  [[nodiscard]] UnconstrainingTransform<double> range() const {
    return joint->density.range(index);
  }
  [[nodiscard]] static Grid<double> grid(double x) noexcept { return {x}; }

  [[nodiscard]] double log_density(double x) const {
    joint->require_digits();
    return noisy_log_density(x);
  }

  [[nodiscard]] Tail<double> tail(double x) const {
    joint->require_digits();
    return noisy_tail(x);
  }

  // Noise shifts a quantile, a mode or a draw by only a small fraction of the width.

  [[nodiscard]] double noisy_log_density(double x) const {
    return joint->density.log_slice(joint->density, index, x) - joint->log_normalizer;
  }

  [[nodiscard]] Tail<double> noisy_tail(double x) const {
    const auto log_mass = [&](Side side) -> double {
      UnconstrainingTransform<double> part = range();
      (side == Side::lower ? part.upper : part.lower) = x;
      return std::min(joint->density.log_mass(joint->density, index, part) - joint->log_normalizer,
                      0.0);
    };
    return precise_tail(log_mass, std::log(0.7),
                        x < part_of(joint->mode, index) ? Side::lower : Side::upper);
  }

  [[nodiscard]] double inverse(TailProbability<double> level) const {
    return solve_tail<double>([this](double x) -> Tail<double> { return noisy_tail(x); }, range(),
                              level);
  }

  template <class Source>
  double draw(Source& source) const {
    return log_concave_variate(
        source, [this](double x) -> double { return noisy_log_density(x); }, range());
  }
};

}  // namespace conjugate::detail
