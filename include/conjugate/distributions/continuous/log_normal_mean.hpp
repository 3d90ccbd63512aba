/// \file
/// LogNormalMean(NormalInverseGamma): the distribution of exp(μ + σ²/2), the mean of a log-normal,
/// where (μ, σ²) is normal–inverse-gamma. Given σ² its log is normal. Its upper tail is so heavy
/// that its own mean is infinite.
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/detail/numerics/quadrature/log_integral.hpp>
#include <conjugate/detail/numerics/special/double_double_log.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/multivariate/normal_inverse_gamma.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class LogNormalMean : public detail::OnHalfLine<LogNormalMean<Real>, Real> {
 public:
  static constexpr std::string_view name = "LogNormalMean";

  explicit LogNormalMean(const NormalInverseGamma<Real>& parameters) noexcept
      : parameters_{parameters} {}

  [[nodiscard]] const NormalInverseGamma<Real>& parameters() const& noexcept { return parameters_; }
  [[nodiscard]] NormalInverseGamma<Real> parameters() const&& { return parameters_; }
  [[nodiscard]] Fields<Field<"parameters", NormalInverseGamma<Real>>> fields() const {
    return {parameters_};
  }

  [[nodiscard]] Real mean() const noexcept { return detail::plus_infinity<Real>(); }
  [[nodiscard]] Real variance() const noexcept { return detail::plus_infinity<Real>(); }

 private:
  friend detail::DistributionAccess;
  static constexpr bool costly_quantiles = true;
  using Wide = detail::Wide<Real>;
  using Side = detail::Side;

  /// log E[exp(log_f(z, σ/√κ))] over σ², where z is the standard score of log x.
  template <class Function>
  [[nodiscard]] Wide log_average(Wide x, Function log_f) const {
    const InverseGamma<Wide> marginal{parameters_.variance_marginal()};
    const Wide gap = std::log(x) - parameters_.location();
    const auto term = [&](Wide variance) -> Wide {
      const Wide width = std::sqrt(variance) / std::sqrt(Wide{parameters_.kappa()});
      return marginal.log_pdf(variance) + log_f((gap - variance / 2) / width, width);
    };
    return detail::log_integral(
        term, detail::UnconstrainingTransform<Wide>{0, detail::plus_infinity<Wide>()});
  }

  [[nodiscard]] Wide log_density(Wide x) const {
    return x == 0 ? -detail::plus_infinity<Wide>() : log_density_of_log(x, 0) - std::log(x);
  }

  /// With g = log x − μ, the integrand over log v, for v = σ², is v^(−ν) exp(−p/v − qv), where
  /// ν = shape + ½, p = scale + κg²/2 and q = κ/8. It is log-concave, with a peak in closed form.
  [[nodiscard]] Wide log_density_of_log(Wide origin, Wide u) const {
    const InverseGamma<Wide> marginal{parameters_.variance_marginal()};
    const Wide kappa = parameters_.kappa();
    const Wide nu = marginal.shape() + Wide{0.5};
    const detail::DoubleDouble<Wide> gap =
        detail::double_double_log<Wide>(origin) - Wide{parameters_.location()} + u;
    const Wide p = marginal.scale() + kappa * gap.high * gap.high / 2;
    const Wide v = 2 * p / (nu + std::hypot(nu, std::sqrt(p) * std::sqrt(kappa / 2)));
    if (!detail::is_finite(v) || v <= 0) {
      return -detail::plus_infinity<Wide>();
    }
    // Far out g and v/2 cancel, and the equation of the peak gives their difference.
    const Wide residual = kappa * gap.high > Wide{1e4} * nu
                              ? 2 * (nu * v - marginal.scale()) / (kappa * (gap.high + v / 2))
                              : (gap - v / 2).high;
    const Wide left = p / v;
    const Wide right = kappa * v / 8;
    const Wide step = Wide{0.6} / std::sqrt(left + right + 8);
    const auto bend = [](Wide t) -> Wide {  // eᵗ − 1 − t
      const Wide rise = std::expm1(t);
      return detail::magnitude(t) > Wide{0.5} ? rise - t
                                              : detail::deviance(Wide{1}, 1 + rise, -rise);
    };
    Wide sum = 1;
    for (const Wide stride : {-step, step}) {
      Wide term = 1;
      for (int i = 1; term > detail::epsilon<Wide> / 64; ++i) {
        term = std::exp(-left * bend(-i * stride) - right * bend(i * stride));
        sum += term;
      }
    }
    return marginal.log_pdf(v) - residual / v * residual * kappa / 2 +
           (std::log(kappa) + std::log(v) - detail::log_two_pi<Wide>) / 2 + std::log(sum * step);
  }

  [[nodiscard]] Wide rough_median() const {
    const Wide variance = InverseGamma<Wide>{parameters_.variance_marginal()}.quantile(0.5);
    return std::exp(parameters_.location() + variance / 2);
  }

  /// The upper tail decays too slowly in σ² to be integrated if the shape is tiny.
  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    const Normal<Wide> unit{0, Variance{1}};
    const auto log_mass = [&](Side side) -> Wide {
      return log_average(x, [&](Wide z, Wide /*width*/) -> Wide {
        return unit.log_cdf(side == Side::lower ? z : -z);
      });
    };
    return detail::precise_tail(log_mass, Wide{-0.01});
  }

  template <class Source>
  Wide draw(Source& source) const {
    const Wide root = std::sqrt(source.gamma(gamma_shapes()[0]).into(Wide{parameters_.scale()}));
    return std::exp(parameters_.location() +
                    root * (root / 2 + source.normal() / std::sqrt(Wide{parameters_.kappa()})));
  }

  [[nodiscard]] std::array<double, 1> gamma_shapes() const noexcept {
    return {static_cast<double>(parameters_.shape())};
  }

  NormalInverseGamma<Real> parameters_;
};

}  // namespace conjugate
