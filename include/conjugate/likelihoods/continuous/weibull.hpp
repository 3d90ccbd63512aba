/// \file
/// Weibull lifetimes of known shape k. The unknown is λ = scale^(−k), so that P(X > x) = exp(−λxᵏ).
/// A prior on scaleᵏ is an `InverseGamma`; none on the scale itself is conjugate.
///
///     Gamma(a, rate b), r failures  →  Gamma(a + r, rate b + Σ (timeᵏ − entryᵏ))
///                                   →  Burr(k, a, scale b^(1/k))
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/burr.hpp>
#include <conjugate/distributions/continuous/weibull.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate {

namespace detail {

/// Lifetimes with P(X > x) = exp(−λ xᵏ/divisor).
class PowerHazard : public HazardLikelihood {
 public:
  constexpr PowerHazard(long double shape, int divisor) noexcept
      : shape_{shape}, divisor_{divisor} {}

  constexpr Status check(const Lifetime& x) const noexcept {
    const Status status = check_ages(x);
    return !status || x.censored ? status : check(x.time.exact()).in("time");
  }

  /// The density at 0 is 0 or infinite, unless k = 1.
  template <Number T>
  constexpr Status check(T time) const noexcept {
    return shape_ == 1 ? check_nonnegative(time) : check_positive(time);
  }

  /// Only the hazard under watch counts, and a censored unit gives no event.
  template <std::floating_point Real>
  [[nodiscard]] GammaFactor<bool, Real> factor_in(const Lifetime& x) const noexcept {
    const auto watched = time_watched<Real>(x);
    const Real share = x.entry.exact() == 0
                           ? 1
                           : -std::expm1(-power<Real>() *
                                         log1p_ratio(watched, static_cast<Real>(x.entry.exact())));
    return {!x.censored, share * factor_in<Real>(x.time.exact()).exposure};
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] GammaFactor<bool, Real> factor_in(T time) const noexcept {
    const auto x = static_cast<Real>(time);
    return {true, (shape_ == 2 ? x * x : std::pow(x, power<Real>())) / static_cast<Real>(divisor_)};
  }

  template <std::floating_point Real>
  [[nodiscard]] DoubleDouble<Real> log_constant(const Lifetime& x) const noexcept {
    return x.censored ? 0 : log_constant<Real>(x.time.exact());
  }

  /// log(k x^(k − 1)/divisor).
  template <std::floating_point Real, Number T>
  [[nodiscard]] DoubleDouble<Real> log_constant(T time) const noexcept {
    return x_log_y<Real>(power<Real>() - 1, static_cast<Real>(time)) +
           std::log(power<Real>() / static_cast<Real>(divisor_));
  }

  template <class T>
    requires simd::Vectorizable<T> || std::same_as<T, Lifetime>
  [[nodiscard]] std::optional<Batch<ExactExponents<double>>> batch(std::span<const T> values,
                                                                   BatchPlan plan) const {
    if (shape_ > simd::PowerLawMap::greatest_exponent) {
      return std::nullopt;
    }
    const auto add_rest = [&](MappedBlock<T> block, Batch<ExactExponents<double>>& all) -> bool {
      // A SIMD power may differ from `std::pow` in its last digit, which a removal would leave.
      if (plan.purpose == Purpose::removal && (shape_ != 2 || !Number<T>)) {
        write_exposures(*this, block.values, block.first);
      }
      if constexpr (Number<T>) {
        return add_failures(block.values, static_cast<double>(block.values.size()), plan, all);
      } else {
        return add_failures(block.third, sum_of_column(block.second, plan.set), plan, all);
      }
    };
    return mapped_rate_batch(simd::PowerLawMap{power<double>(), 1.0 / divisor_}, values, plan,
                             add_rest);
  }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::Weibull<Real> distribution(Real rate) const {
    return {
        shape_,
        Scale{scale_at<Wide<Real>>(1 / require_positive<Wide<Real>>("Weibull", "the rate", rate))}};
  }

  template <std::floating_point Real>
  [[nodiscard]] Burr<Real> predictive(const conjugate::Gamma<Real>& posterior) const {
    return {shape_, posterior.shape(), Scale{scale_at<Wide<Real>>(posterior.rate())}};
  }

  /// The mean is proportional to this power of λ.
  [[nodiscard]] constexpr long double mean_exponent() const noexcept { return -1 / shape_; }

 protected:
  [[nodiscard]] constexpr const long double& exponent() const noexcept { return shape_; }

 private:
  template <std::floating_point Real>
  [[nodiscard]] constexpr Real power() const noexcept {
    return static_cast<Real>(shape_);
  }

  /// Among the times, those that are no failure's are 1.
  template <simd::Vectorizable T>
  bool add_failures(std::span<const T> times, double failures, BatchPlan plan,
                    Batch<ExactExponents<double>>& all) const {
    all.factor.first += static_cast<std::int64_t>(failures);
    if (plan.purpose == Purpose::posterior) {
      return true;
    }
    const std::optional<LogScan> logs = scan_logs(times, plan.set);
    if (logs) {
      all.log_constant += logs->sum * (power<double>() - 1) + log_constant<double>(T{1}) * failures;
    }
    return logs.has_value();
  }

  template <std::floating_point Real>
  [[nodiscard]] Real scale_at(Real exposure) const noexcept {
    return static_cast<Real>(std::pow(static_cast<long double>(exposure) * divisor_, 1 / shape_));
  }

  long double shape_;
  int divisor_;
};

}  // namespace detail

namespace likelihood {

/// An observation is a `Lifetime`, or a time to failure.
struct Weibull : detail::PowerHazard {
  static constexpr std::string_view name = "Weibull";

  template <Number K>
  constexpr explicit Weibull(K shape)
      : PowerHazard{
            detail::require_shape<detail::Wide<detail::DeducedReal<K>>>(name, "shape", shape), 1} {}

  [[nodiscard]] constexpr long double shape() const noexcept { return exponent(); }
  [[nodiscard]] constexpr Fields<Field<"shape", long double>> fields() const {
    return {exponent()};
  }
};

}  // namespace likelihood

}  // namespace conjugate
