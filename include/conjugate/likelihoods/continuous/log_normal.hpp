/// \file
/// Positive values whose logarithms are normal. Each likelihood here is a normal one applied to
/// log x, with the same priors and updates. The marginal likelihood gains the Jacobian 1/x, and the
/// predictive is a `LogNormal` or a `LogStudentT`.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/log_normal.hpp>
#include <conjugate/distributions/continuous/log_normal_mean.hpp>
#include <conjugate/distributions/continuous/log_student_t.hpp>
#include <conjugate/likelihoods/continuous/normal.hpp>
#include <conjugate/likelihoods/continuous/normal_known_mean.hpp>
#include <conjugate/likelihoods/continuous/normal_known_variance.hpp>

namespace conjugate {

namespace detail {

template <std::floating_point Real>
constexpr conjugate::LogNormal<Real> exponentiated(
    const conjugate::Normal<Real>& logarithm) noexcept {
  return conjugate::LogNormal<Real>{logarithm};
}

template <std::floating_point Real>
constexpr LogStudentT<Real> exponentiated(const StudentT<Real>& logarithm) noexcept {
  return LogStudentT<Real>{logarithm};
}

template <Likelihood Inner>
class OfLogs {
 public:
  static constexpr auto jeffreys = Inner::jeffreys;

  constexpr explicit OfLogs(Inner logarithm) noexcept : logarithm_{logarithm} {}

  /// The likelihood of log x.
  [[nodiscard]] constexpr const Inner& logarithm() const& noexcept { return logarithm_; }
  [[nodiscard]] constexpr Inner logarithm() const&& { return logarithm(); }
  [[nodiscard]] constexpr auto fields() const -> decltype(logarithm().fields()) {
    return logarithm_.fields();
  }

  template <std::floating_point Real>
  [[nodiscard]] static constexpr KernelOf<Inner, Real> kernel() noexcept {
    return {};
  }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_positive(x);
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] auto factor_in(T x) const noexcept
      -> decltype(factor_of<Real>(logarithm(), Real{})) {
    return factor_of<Real>(logarithm_, std::log(static_cast<Real>(x)));
  }

  template <std::floating_point Real, Number T>
  [[nodiscard]] DoubleDouble<Real> log_constant(T x) const noexcept {
    const Real log_x = std::log(static_cast<Real>(x));
    return log_constant_of<Real>(logarithm_, log_x) - log_x;
  }

  template <simd::Vectorizable T>
  [[nodiscard]] std::optional<Batch<KernelOf<Inner, double>>> batch(std::span<const T> values,
                                                                    BatchPlan plan) const {
    Batch<KernelOf<Inner, double>> result;
    std::array<double, buffer_size> logs;
    const auto add_block = [&](std::span<const T> block) -> bool {
      const std::optional<LogScan> seen = scan_logs(block, plan.set);
      if (!seen) {
        return false;
      }
      // A SIMD log may differ from a scalar one by an ulp. That would outlast a removal, and it
      // must be small beside the spread.
      if (plan.purpose != Purpose::removal &&
          std::log(seen->greatest / seen->least) > magnitude(std::log(seen->least)) / 256) {
        simd::dispatch<void>(plan.set, [&](auto loops) -> void {
          logarithms(loops, block, std::span(logs).first(block.size()));
        });
      } else {
        std::ranges::transform(block, logs.begin(),
                               [](T x) -> double { return std::log(static_cast<double>(x)); });
      }
      const auto part = logarithm_.batch(std::span<const double>(logs.data(), block.size()), plan);
      result.log_constant += part ? part->log_constant - seen->sum : 0;
      return part && result.factor.multiply(part->factor);
    };
    return all_blocks(values, logs.size(), add_block) ? std::optional{result} : std::nullopt;
  }

  template <Kernel K>
  [[nodiscard]] constexpr auto count_of(const K& kernel) const noexcept
      -> decltype(logarithm().count_of(kernel)) {
    return logarithm_.count_of(kernel);
  }

  /// With no prior to set the spread, the rounding of the logs must be small beside their own.
  template <std::floating_point Real>
  static constexpr Status check_estimable(const NormalKernel<Real>& kernel) noexcept {
    const Real least = Real{1e6} * epsilon<Real> * kernel.mean();
    return kernel.squares() == 0 || kernel.squares() > kernel.count() * least * least
               ? Status{}
               : Status{
                     "the values are so nearly equal that their logs keep under six digits of "
                     "the spread; divide them by a value near their mean"};
  }

  template <class Parameter>
  [[nodiscard]] constexpr auto distribution(const Parameter& parameter) const
      -> decltype(exponentiated(logarithm().distribution(parameter))) {
    return exponentiated(logarithm_.distribution(parameter));
  }

  template <class Posterior>
  [[nodiscard]] constexpr auto predictive(const Posterior& posterior) const
      -> decltype(exponentiated(logarithm().predictive(posterior))) {
    return exponentiated(logarithm_.predictive(posterior));
  }

  template <std::floating_point Real>
    requires PlugsInItself<Inner, NormalGamma<Real>>
  [[nodiscard]] constexpr conjugate::LogNormal<Real> plug_in(
      const NormalGamma<Real>& posterior) const {
    return exponentiated(logarithm_.plug_in(posterior));
  }

 private:
  Inner logarithm_;
};

}  // namespace detail

namespace likelihood {

/// The mean and the variance of the logarithm are both unknown.
struct LogNormal : detail::OfLogs<Normal> {
  static constexpr std::string_view name = "LogNormal";

  constexpr LogNormal() noexcept : OfLogs{Normal{}} {}

  template <std::floating_point Real>
  [[nodiscard]] static LogNormalMean<Real> mean_outcome(const NormalInverseGamma<Real>& posterior) {
    return LogNormalMean<Real>{posterior};
  }

  template <std::floating_point Real>
  [[nodiscard]] static LogNormalMean<Real> mean_outcome(const NormalGamma<Real>& posterior) {
    return mean_outcome(posterior.on_variance());
  }
};

/// The mean of the logarithm is unknown, and its variance is given.
struct LogNormalKnownVariance : detail::OfLogs<NormalKnownVariance> {
  static constexpr std::string_view name = "LogNormalKnownVariance";

  template <Spread V>
  explicit LogNormalKnownVariance(V variance) : OfLogs{NormalKnownVariance{variance}} {}

  template <Number V>
  explicit LogNormalKnownVariance(V)
      CONJUGATE_DETAIL_REFUSED("say Variance, StdDev or Precision, as in Variance{0.02}");

  [[nodiscard]] constexpr Precision<long double> unit_information() const {
    return logarithm().unit_information();
  }

  template <std::floating_point Real>
  [[nodiscard]] conjugate::LogNormal<Real> mean_outcome(
      const conjugate::Normal<Real>& posterior) const {
    return conjugate::LogNormal<Real>{conjugate::Normal<Real>{
        posterior.mean() + logarithm().variance() / 2, Variance{posterior.variance()}}};
  }

 private:
  friend detail::Restorer;

  static LogNormalKnownVariance from_fields(std::optional<long double> variance) {
    return LogNormalKnownVariance{Variance{variance.value_or(0)}};
  }
};

/// The precision of the logarithm is unknown, and its mean is given.
struct LogNormalKnownMean : detail::OfLogs<NormalKnownMean> {
  static constexpr std::string_view name = "LogNormalKnownMean";
  static constexpr bool reciprocal_prior = true;

  template <Number M>
  constexpr explicit LogNormalKnownMean(M mean) : OfLogs{NormalKnownMean{mean}} {}
};

}  // namespace likelihood

}  // namespace conjugate
