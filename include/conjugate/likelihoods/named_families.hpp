/// \file
/// Four exponential families whose conjugate priors have no closed form. In each, the natural
/// parameters are the usual ones.
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/beta.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/von_mises.hpp>
#include <conjugate/likelihoods/exponential_family.hpp>

namespace conjugate {

namespace detail {

inline Interval<double> half_line() noexcept { return {0, plus_infinity<double>()}; }

}  // namespace detail

namespace family {

// Argument-dependent lookup does not leave a type's own namespace.
using conjugate::operator==;
using conjugate::operator<<;

// What calls Boost is a template, since a mere mention would run its set-up in every program.

/// The shape and the rate of a Gamma. The statistic is (log x, −x).
struct Gamma {
  using Pair = std::array<double, 2>;
  static constexpr std::string_view name = "Gamma";

  static std::array<Interval<double>, 2> domain() noexcept {
    return {detail::half_line(), detail::half_line()};
  }
  static Status check(double x) noexcept { return check_positive(x); }
  static Pair statistic(double x) noexcept { return {std::log(x), -x}; }
  static double log_base_measure(double x) noexcept { return -std::log(x); }
  template <std::floating_point Real>
  static Real log_partition(std::array<Real, 2> p) {
    return detail::log_gamma(p[0]) - p[0] * std::log(p[1]);
  }
  static conjugate::Gamma<> distribution(Pair p) { return {p[0], Rate{p[1]}}; }
};

/// The shape of a Gamma whose rate b is known. The statistic is log bx.
class GammaKnownRate {
 public:
  static constexpr std::string_view name = "GammaKnownRate";

  template <RateOrScale B>
  constexpr explicit GammaKnownRate(B rate) : rate_{detail::require_rate<double>(name, rate)} {}

  [[nodiscard]] constexpr double rate() const noexcept { return rate_; }
  [[nodiscard]] constexpr Fields<Field<"rate", double, Rate>> fields() const { return {rate_}; }

  static Interval<double> domain() noexcept { return detail::half_line(); }
  static Status check(double x) noexcept { return check_positive(x); }
  [[nodiscard]] double statistic(double x) const noexcept { return std::log(rate_) + std::log(x); }
  [[nodiscard]] double log_base_measure(double x) const noexcept {
    return -rate_ * x - std::log(x);
  }
  template <std::floating_point Real>
  static Real log_partition(Real shape) {
    return detail::log_gamma(shape);
  }
  [[nodiscard]] conjugate::Gamma<> distribution(double shape) const { return {shape, Rate{rate_}}; }

 private:
  double rate_;
};

/// The α and β of a Beta. The statistic is (log x, log(1 − x)).
struct Beta {
  using Pair = std::array<double, 2>;
  static constexpr std::string_view name = "Beta";

  static std::array<Interval<double>, 2> domain() noexcept {
    return {detail::half_line(), detail::half_line()};
  }
  static Status check(double x) noexcept {
    return x > 0 && x < 1 ? Status{} : Status{x, "it must be above 0 and below 1"};
  }
  static Pair statistic(double x) noexcept { return {std::log(x), std::log1p(-x)}; }
  static double log_base_measure(double x) noexcept { return -std::log(x) - std::log1p(-x); }
  static conjugate::Beta<> distribution(Pair p) { return {p[0], p[1]}; }

  /// log B(α, β), in a form that does not cancel where one is far the larger.
  template <std::floating_point Real>
  static Real log_partition(std::array<Real, 2> p) {
    return -detail::LogitBetaDistribution<Real>{p[0], p[1]}.log_peak() -
           p[0] * detail::log1p_ratio(p[1], p[0]) - p[1] * detail::log1p_ratio(p[0], p[1]);
  }
};

/// The concentration of a von Mises whose mean μ is known. The statistic is cos(x − μ) − 1.
class VonMisesKnownMean {
 public:
  static constexpr std::string_view name = "VonMisesKnownMean";

  template <Number M>
  constexpr explicit VonMisesKnownMean(M mean)
      : mean_{detail::require_finite<double>(name, "mean", mean)} {}

  [[nodiscard]] constexpr double mean() const noexcept { return mean_; }
  [[nodiscard]] constexpr Fields<Field<"mean", double>> fields() const { return {mean_}; }

  static Interval<double> domain() noexcept { return detail::half_line(); }
  [[nodiscard]] double statistic(double x) const noexcept { return -detail::versine(x, mean_); }
  static double log_base_measure(double /*x*/) noexcept { return -detail::log_two_pi<double>; }
  static double log_partition(double concentration) noexcept {
    return detail::log_scaled_bessel(concentration);
  }
  [[nodiscard]] VonMises<> distribution(double concentration) const {
    return {mean_, concentration};
  }

 private:
  double mean_;
};

}  // namespace family

namespace likelihood {

using Gamma = ExponentialFamily<family::Gamma>;
using GammaKnownRate = ExponentialFamily<family::GammaKnownRate>;
using Beta = ExponentialFamily<family::Beta>;
using VonMisesKnownMean = ExponentialFamily<family::VonMisesKnownMean>;

}  // namespace likelihood

}  // namespace conjugate
