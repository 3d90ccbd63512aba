/// \file
/// Normal values of known mean μ, with an unknown precision. A prior on the variance is an
/// `InverseGamma`.
///
///     Gamma(a, rate b), n values  →  Gamma(a + n/2, rate b + Σ(x − μ)²/2)
///                                 →  StudentT(2a, μ, scale √(b/a))
#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string_view>

#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/likelihoods/detail/rates.hpp>

namespace conjugate {

namespace likelihood {

/// An observation is a number, or the `Moments` of a group.
class NormalKnownMean : public detail::ScaleLikelihood {
 public:
  static constexpr std::string_view name = "NormalKnownMean";

  template <Number M>
  constexpr explicit NormalKnownMean(M mean)
      : mean_{detail::require_finite<detail::Wide<detail::DeducedReal<M>>>(name, "mean", mean)} {}

  [[nodiscard]] constexpr long double mean() const noexcept { return mean_; }
  [[nodiscard]] constexpr Fields<Field<"mean", long double>> fields() const { return {mean_}; }

  static constexpr Status check(const Moments& /*group*/) noexcept { return {}; }

  template <Number T>
  static constexpr Status check(T x) noexcept {
    return check_finite(x);
  }

  /// A database has rounded the moments, which matters if the group is removed value by value.
  template <std::floating_point Real>
  [[nodiscard]] constexpr detail::TwoTotals<Real> factor_in(const Moments& group) const noexcept {
    const auto count = static_cast<Real>(group.count());
    const Real exposure =
        static_cast<Real>(group.squares()) / 2 + count * factor_in<Real>(group.mean()).exposure;
    return {{0, {count / 2}},
            {0,
             {exposure, 0, 0, 2 * detail::epsilon<Real> * exposure},
             detail::rounding_allowance<Real> * exposure}};
  }
  template <std::floating_point Real, Number T>
  [[nodiscard]] constexpr GammaFactor<Real> factor_in(T x) const noexcept {
    const Real gap = static_cast<Real>(x) - static_cast<Real>(mean_);
    return {Real{0.5}, gap / 2 * gap};
  }

  template <std::floating_point Real, class T>
  [[nodiscard]] static constexpr detail::DoubleDouble<Real> log_constant(const T& x) noexcept {
    return -detail::log_two_pi<Real> / 2 * static_cast<Real>(detail::count_of(x));
  }

  template <std::floating_point Real>
  [[nodiscard]] constexpr conjugate::Normal<Real> distribution(Real precision) const {
    return {mean_, Precision{precision}};
  }

  template <std::floating_point Real>
  [[nodiscard]] StudentT<Real> predictive(const conjugate::Gamma<Real>& posterior) const {
    return {2 * posterior.shape(), mean_,
            Scale{std::sqrt(detail::Wide<Real>{posterior.rate()} / posterior.shape())}};
  }

 private:
  long double mean_;
};

}  // namespace likelihood

template <>
struct detail::BlockSums<likelihood::NormalKnownMean> {
  template <class T>
  static std::optional<RateSums> of(const likelihood::NormalKnownMean& normal,
                                    std::span<const T> values, Purpose /*purpose*/,
                                    simd::InstructionSet set) {
    return square_sums(values, static_cast<double>(normal.mean()), -log_two_pi<double> / 2, set);
  }
};

}  // namespace conjugate
