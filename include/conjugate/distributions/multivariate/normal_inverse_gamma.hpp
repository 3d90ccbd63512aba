/// \file
/// NormalInverseGamma(μ, κ, InverseGamma(a, b)): a distribution on the mean and the variance of a
/// normal. The variance is InverseGamma(a, b), and given it the mean is Normal(μ, variance/κ). So κ
/// is the prior sample size of μ.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/distributions/detail/mean_and_spread.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class NormalInverseGamma : public detail::MeanAndSpread<NormalInverseGamma<Real>, Real> {
  using Base = detail::MeanAndSpread<NormalInverseGamma, Real>;

 public:
  static constexpr std::string_view name = "NormalInverseGamma";
  using Base::log_pdf;
  using typename Base::value_type;

  template <Number M, Number K, std::floating_point V>
  constexpr NormalInverseGamma(M location, K kappa, const InverseGamma<V>& variance)
      : Base{location, kappa}, variance_{variance} {}

  template <std::floating_point Other>
  constexpr explicit NormalInverseGamma(const NormalInverseGamma<Other>& other)
      : NormalInverseGamma{other.location(), other.kappa(), other.variance_marginal()} {}

  [[nodiscard]] constexpr Real shape() const noexcept { return variance_.shape(); }
  [[nodiscard]] constexpr Real scale() const noexcept { return variance_.scale(); }
  [[nodiscard]] constexpr Fields<Field<"location", Real>, Field<"kappa", Real>,
                                 Field<"variance", InverseGamma<Real>>>
  fields() const {
    return {location_, kappa_, variance_};
  }

  [[nodiscard]] StudentT<Real> mean_marginal() const {
    return {2 * shape(), location_, Scale{std::sqrt(Wide{scale()} / shape() / kappa_)}};
  }

  [[nodiscard]] constexpr InverseGamma<Real> variance_marginal() const noexcept {
    return variance_;
  }

  template <Number M, Number V>
  [[nodiscard]] Real log_pdf(M mean, V variance) const {
    detail::check_point(mean).in("mean").require(name);
    const Wide marginal = InverseGamma<Wide>{variance_}.log_pdf(variance);
    if (!detail::is_finite(marginal)) {
      return static_cast<Real>(marginal);
    }
    const auto v = static_cast<Wide>(variance);
    const Wide gap = static_cast<Wide>(mean) - location_;
    return static_cast<Real>(
        marginal -
        (detail::log_two_pi<Wide> + detail::log_ratio<Wide>(v, kappa_) + gap / v * gap * kappa_) /
            2);
  }

  /// Throws unless a > ½, as the mean of the mean is otherwise undefined.
  [[nodiscard]] value_type mean() const { return {mean_marginal().mean(), variance_.mean()}; }
  [[nodiscard]] value_type variance() const {
    return {mean_marginal().variance(), variance_.variance()};
  }

  /// The joint mode, whose variance is below the marginal's mode.
  [[nodiscard]] constexpr value_type mode() const noexcept {
    return {location_, scale() / (shape() + Real{1.5})};
  }

  [[nodiscard]] Real entropy() const {
    const Wide mean_log_variance = std::log(Wide{scale()}) - detail::digamma<Wide>(shape());
    return static_cast<Real>(
        InverseGamma<Wide>{variance_}.entropy() +
        (1 + detail::log_two_pi<Wide> + mean_log_variance - std::log(Wide{kappa_})) / 2);
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    detail::Variates source{generator};
    const Wide variance = detail::DistributionAccess::draw(variance_, source);
    return {static_cast<Real>(location_ + std::sqrt(variance / kappa_) * source.normal()),
            static_cast<Real>(variance)};
  }

 private:
  using Wide = detail::Wide<Real>;
  using Base::kappa_;
  using Base::location_;

  InverseGamma<Real> variance_;
};

template <Number M, Number K, std::floating_point V>
NormalInverseGamma(M, K, InverseGamma<V>) -> NormalInverseGamma<detail::DeducedReal<M, K, V>>;

/// KL(p ‖ q): that of the variances, plus the average over p of that of the means.
template <std::floating_point Real>
Real kl_divergence(const NormalInverseGamma<Real>& p, const NormalInverseGamma<Real>& q) {
  using Wide = detail::Wide<Real>;
  const Wide gap = Wide{p.location()} - q.location();
  const Wide of_means = detail::rate_divergence<Wide>(p.kappa(), q.kappa()) +
                        gap / p.scale() * gap * p.shape() * q.kappa();
  return kl_divergence(p.variance_marginal(), q.variance_marginal()) +
         static_cast<Real>(of_means / 2);
}

}  // namespace conjugate
