/// \file
/// NormalGamma(μ, κ, Gamma(a, b)): a distribution on the mean and the precision of a normal. The
/// precision is Gamma(a, rate b), and given it the mean is normal about μ with κ times that
/// precision. It is the NormalInverseGamma with the same four numbers, parameterised by the
/// precision.
#pragma once

#include <algorithm>
#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/detail/mean_and_spread.hpp>
#include <conjugate/distributions/multivariate/normal_inverse_gamma.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class NormalGamma : public detail::MeanAndSpread<NormalGamma<Real>, Real> {
  using Base = detail::MeanAndSpread<NormalGamma, Real>;

 public:
  static constexpr std::string_view name = "NormalGamma";
  using Base::log_pdf;
  using typename Base::value_type;

  template <Number M, Number K, std::floating_point P>
  constexpr NormalGamma(M location, K kappa, const Gamma<P>& precision)
      : Base{location, kappa}, precision_{precision} {}

  /// From the distribution of the variance, such as `scaled_inverse_chi_squared` gives.
  template <Number M, Number K, std::floating_point P>
  constexpr NormalGamma(M location, K kappa, const InverseGamma<P>& variance)
      : NormalGamma{location, kappa, Gamma<P>{variance.shape(), Rate{variance.scale()}}} {}

  template <std::floating_point Other>
  constexpr explicit NormalGamma(const NormalGamma<Other>& other)
      : NormalGamma{other.location(), other.kappa(), other.precision_marginal()} {}

  [[nodiscard]] constexpr Real shape() const noexcept { return precision_.shape(); }
  [[nodiscard]] constexpr Real rate() const noexcept { return precision_.rate(); }
  [[nodiscard]] constexpr Fields<Field<"location", Real>, Field<"kappa", Real>,
                                 Field<"precision", Gamma<Real>>>
  fields() const {
    return {location_, kappa_, precision_};
  }

  /// The same distribution, on the mean and the variance.
  [[nodiscard]] constexpr NormalInverseGamma<Real> on_variance() const {
    return {location_, kappa_, variance_marginal()};
  }

  [[nodiscard]] StudentT<Real> mean_marginal() const { return on_variance().mean_marginal(); }
  [[nodiscard]] constexpr Gamma<Real> precision_marginal() const noexcept { return precision_; }
  [[nodiscard]] constexpr InverseGamma<Real> variance_marginal() const {
    return {shape(), Scale{rate()}};
  }

  template <Number M, Number P>
  [[nodiscard]] Real log_pdf(M mean, P precision) const {
    detail::check_point(mean).in("mean").require(name);
    const Wide marginal = Gamma<Wide>{precision_}.log_pdf(precision);
    const auto p = static_cast<Wide>(precision);
    if (!detail::is_finite(marginal) || p == 0) {
      return -detail::plus_infinity<Real>();
    }
    const Wide gap = static_cast<Wide>(mean) - location_;
    return static_cast<Real>(marginal - (detail::log_two_pi<Wide> - std::log(p) -
                                         std::log(Wide{kappa_}) + gap * p * gap * kappa_) /
                                            2);
  }

  /// Throws unless a > ½, as the mean of the mean is otherwise undefined.
  [[nodiscard]] value_type mean() const { return {mean_marginal().mean(), precision_.mean()}; }
  [[nodiscard]] value_type variance() const {
    return {mean_marginal().variance(), precision_.variance()};
  }

  /// The joint mode, whose precision is above the marginal's mode.
  [[nodiscard]] constexpr value_type mode() const noexcept {
    return {location_, std::max(shape() - Real{0.5}, Real{0}) / rate()};
  }

  /// Taking the reciprocal adds the mean of 2 log precision.
  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(NormalInverseGamma<Wide>{on_variance()}.entropy() +
                             2 * (detail::digamma<Wide>(shape()) - std::log(Wide{rate()})));
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    const value_type both = on_variance().sample(generator);
    return {both[0], 1 / both[1]};
  }

 private:
  using Wide = detail::Wide<Real>;
  using Base::kappa_;
  using Base::location_;

  Gamma<Real> precision_;
};

template <Number M, Number K, std::floating_point P>
NormalGamma(M, K, Gamma<P>) -> NormalGamma<detail::DeducedReal<M, K, P>>;

template <Number M, Number K, std::floating_point P>
NormalGamma(M, K, InverseGamma<P>) -> NormalGamma<detail::DeducedReal<M, K, P>>;

/// KL(p ‖ q), which taking reciprocals does not change.
template <std::floating_point Real>
Real kl_divergence(const NormalGamma<Real>& p, const NormalGamma<Real>& q) {
  return kl_divergence(p.on_variance(), q.on_variance());
}

}  // namespace conjugate
