/// \file
/// The chance that Y = Σ cᵢ Gᵢ is positive, for independent Gamma(αᵢ) variables Gᵢ. With the moment
/// generating function M(s) = Π (1 − s cᵢ)^(−αᵢ),
///
///     P(Y > 0) = (1/π) Im ∫ M(s)/s ds,
///
/// along any path from a real s below 1/max cᵢ up to infinity. A path that descends from the saddle
/// point has no cancellation, so a far tail keeps its relative precision.
#pragma once

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <vector>

#include <conjugate/detail/numerics/quadrature/gauss_kronrod.hpp>
#include <conjugate/detail/numerics/special/deviance.hpp>

namespace conjugate::detail {

template <std::floating_point Real>
class GammaSum {
 public:
  struct Term {
    Real shape;
    DoubleDouble<Real> coefficient;
  };

  /// The coefficients have both signs, and sizes from 1e-60 to about 1.
  explicit GammaSum(const std::vector<Term>& terms) : saddle_{saddle_point(terms)} {
    // Large shapes cancel in the first order of log M, so that is summed in double-double.
    DoubleDouble<Real> drift;
    for (const auto& [shape, c] : terms) {
      const Real x = -saddle_ * c.high;
      const Real base = fused(-saddle_, c.high, Real{1}) - saddle_ * c.low;
      const bool is_small = magnitude(x) < Real{0.1};
      factors_.push_back({shape, c.high / base, shape / base, is_small});
      total_shape_ += shape;
      log_peak_ -= shape * (is_small ? log1p_remainder(x).real() : std::log(base));
      if (is_small) {
        drift += c * shape;
        small_slope_ -= shape * x * c.high / base;
      }
    }
    log_peak_ += saddle_ * drift.value();
    small_slope_ += drift.value();
  }

  [[nodiscard]] Real log_prob_positive() const {
    return log_integral(total_shape_,
                        [this](Complex step) -> Complex { return ratio({1, 0}, saddle_ + step); });
  }

  /// The log of its derivative, as every coefficient rises at once.
  [[nodiscard]] Real log_derivative() const {
    return log_integral(total_shape_, [this](Complex step) -> Complex {
      Complex sum;
      for (const Factor& factor : factors_) {
        sum += ratio(factor.scaled_shape, Real{1} - step * factor.rate);
      }
      return sum;
    });
  }

 private:
  using Complex = std::complex<Real>;

  /// M(saddle + step)/M(saddle) = Π (1 − step × rate)^(−shape).
  struct Factor {
    Real shape;
    Real rate;
    Real scaled_shape;  // α/(1 − saddle × c)
    bool is_small;      // |saddle × c| < 0.1, so its log is taken by series
  };

  static Real squared_modulus(Complex z) noexcept {
    return z.real() * z.real() + z.imag() * z.imag();
  }

  static Complex ratio(Complex a, Complex b) noexcept {
    return a * (std::conj(b) / squared_modulus(b));
  }

  /// log(1 + z) − z for |z| under 0.12, by the series of atanh(z/(2 + z)).
  static Complex log1p_remainder(Complex z) noexcept {
    const Complex v = ratio(z, Real{2} + z);
    const Complex square = v * v;
    Complex sum;
    for (std::size_t n = 15; n >= 3; n -= 2) {
      sum = (sum + reciprocals<Real>[n]) * square;
    }
    return v * (Real{2} * sum - z);
  }

  /// The least of M(s)/s, which need not be precise. Bisection runs on the logit of s × max c.
  static Real saddle_point(const std::vector<Term>& terms) noexcept {
    Real greatest = 0;
    for (const Term& term : terms) {
      greatest = std::max(greatest, term.coefficient.high);
    }
    Real low = -200;
    Real high = 33;
    for (;;) {
      const Real logit = (low + high) / 2;
      const Real s = 1 / (1 + std::exp(-logit)) / greatest;
      Real slope = -1;
      Real curvature = 1;
      for (const auto& [shape, c] : terms) {
        const Real rate = s * c.high / (1 - s * c.high);
        slope += shape * rate;
        curvature += shape * rate * rate;
      }
      if (100 * slope * slope < curvature || high - low < Real{1e-12}) {
        return s;
      }
      (slope < 0 ? low : high) = logit;
    }
  }

  [[nodiscard]] Complex relative_mgf(Complex step) const noexcept {
    Real slope = small_slope_;
    bool is_whole = true;  // every small factor is still on its series
    Real series_slope = 0;
    Complex sum;
    for (const Factor& factor : factors_) {
      const Complex z = -step * factor.rate;
      if (squared_modulus(z) < Real{0.01}) {
        sum -= factor.shape * log1p_remainder(z);
        series_slope += factor.shape * factor.rate;
        slope += factor.is_small ? 0 : factor.shape * factor.rate;
      } else {
        const Complex base = Real{1} + z;
        sum -= factor.shape * Complex{std::log(squared_modulus(base)) / 2, std::arg(base)};
        slope -= factor.is_small ? factor.shape * factor.rate : 0;
        is_whole = is_whole && (!factor.is_small || squared_modulus(z) < 1);
      }
    }
    return std::exp(sum + step * (is_whole ? slope : series_slope));
  }

  /// The next segment of the path. It descends within 45° of straight up, so it draws away from the
  /// singularities, which are all real. It is short enough for the 10-point Gauss rule.
  [[nodiscard]] Complex next_segment(Complex step) const noexcept {
    Complex slope = ratio({-1, 0}, saddle_ + step);
    Real nearest = squared_modulus(slope);  // 1/distance² to a singularity
    Real curvature = nearest;
    for (const Factor& factor : factors_) {
      const Complex rate = ratio(factor.rate, Real{1} - step * factor.rate);
      slope += factor.shape * rate;
      curvature += factor.shape * squared_modulus(rate);
      nearest = std::max(nearest, squared_modulus(rate));
    }
    const Real lean =
        slope.imag() > 0 ? std::clamp(-slope.real() / slope.imag(), Real{-1}, Real{1}) : 0;
    const Real length =
        1 / std::sqrt(std::max({3 * nearest, curvature / 4, squared_modulus(slope) / 36}));
    return Complex{lean, 1} * (length / std::sqrt(1 + lean * lean));
  }

  /// log (1/π) Im ∫ M(s) weight ds. Far out the integrand is s^(−1 − order), in closed form.
  template <std::invocable<Complex> Weight>
  [[nodiscard]] Real log_integral(Real order, Weight weight) const {
    using Rule = GaussKronrod<Real>;
    Real farthest = saddle_;
    for (const Factor& factor : factors_) {
      farthest = std::max(farthest, 1 / magnitude(factor.rate));
    }
    Real sum = 0;
    Complex step;
    for (int segment = 0; segment < 2000; ++segment) {
      const Complex half = next_segment(step) / Real{2};
      Complex part;
      for (std::size_t k = 1; k < Rule::nodes.size(); k += 2) {
        for (const Real node : {1 - Rule::nodes[k], 1 + Rule::nodes[k]}) {
          const Complex at = step + node * half;
          part += Rule::gauss_weights[k] * relative_mgf(at) * weight(at);
        }
      }
      sum += (part * half).imag();
      step += Real{2} * half;
      const Complex rest = relative_mgf(step) * weight(step) * step / std::min(order, Real{1});
      if (step.imag() > Real{1e15} * farthest) {
        sum += rest.imag() / std::max(order, Real{1});
        break;
      }
      if (magnitude(rest.real()) + magnitude(rest.imag()) <= Real{1e-16} * magnitude(sum)) {
        break;
      }
    }
    return sum > 0 ? log_peak_ + std::log(sum * std::numbers::inv_pi_v<Real>)
                   : -plus_infinity<Real>();
  }

  Real saddle_;
  std::vector<Factor> factors_;
  Real total_shape_ = 0;
  Real log_peak_ = 0;     // log M(saddle)
  Real small_slope_ = 0;  // Σ shape × rate, over the small factors
};

}  // namespace conjugate::detail
