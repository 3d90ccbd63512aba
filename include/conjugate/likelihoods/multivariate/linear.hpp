/// \file
/// Linear regression, y = x′β + noise, with the coefficients β and the noise variance unknown.
///
///     MultivariateNormalInverseGamma(m, V, a, b), n rows
///         →  V′⁻¹ = V⁻¹ + X′X,  m′ = V′ (V⁻¹m + X′y),  a′ = a + n/2,
///            b′ = b + (‖y − Xm′‖² + (m′ − m)′ V⁻¹ (m′ − m))/2
///         →  StudentT(2a, x′m, scale √(b (1 + x′Vx)/a))
#pragma once

#include <concepts>
#include <optional>
#include <string_view>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/regression_data.hpp>
#include <conjugate/kernels/detail/linear.hpp>
#include <conjugate/likelihoods/detail/predictors.hpp>

namespace conjugate {

namespace likelihood {

/// An observation is `RegressionData`. The size need not be given: a prior of a fixed size fixes
/// it, and otherwise the data does.
template <int Size = Eigen::Dynamic>
class Linear : public detail::Predictors<Size, true> {
  using Base = detail::Predictors<Size, true>;

 public:
  static constexpr std::string_view name = "Linear";

  template <detail::OnVectors Prior>
  using FittedTo = Linear<Prior::size_at_compile_time>;

  Linear() = default;

  /// With the predictors at which to predict.
  template <detail::VectorLike Row>
  explicit Linear(Row&& row) : Base{name, row} {}

  template <int Other>
  explicit Linear(const Linear<Other>& other) : Base{name, other} {}

  template <std::floating_point Real>
  [[nodiscard]] static detail::LinearKernel<Real, detail::RegressionForm<Size>> kernel() {
    return detail::LinearKernel<Real, detail::RegressionForm<Size>>{};
  }

  /// From a point of a `MultivariateNormalInverseGamma`.
  template <class Point>
  [[nodiscard]] conjugate::Normal<decltype(Point::variance)> distribution(
      const Point& point) const {
    const auto variance = [&](std::int64_t /*output*/) -> long double { return point.variance; };
    return {this->fitted(point.coefficients, variance)[0], Variance{point.variance}};
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] StudentT<Real> predictive(
      const MultivariateNormalInverseGamma<Real, N>& posterior) const {
    detail::check_size("the number of predictors", this->row().size(), posterior.size())
        .require(name);
    return detail::DistributionAccess::general(posterior).outcome_at(this->row()).marginal(0);
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] static detail::RegressionLine<StudentT<detail::Wide<Real>>> mean_reward(
      const MultivariateNormalInverseGamma<Real, N>& posterior) {
    return {posterior.coefficient_marginal(), {2 * posterior.shape(), 0, Scale{1}}};
  }

 private:
  friend detail::Restorer;

  static Linear from_fields(const std::optional<typename Base::row_type>& row) {
    return row ? Linear{*row} : Linear{};
  }
};

template <detail::VectorLike Row>
Linear(Row&&) -> Linear<detail::size_of<Row>>;

}  // namespace likelihood

template <std::floating_point Real, int Size, class X, class Y>
struct default_likelihood<MultivariateNormalInverseGamma<Real, Size>, RegressionData<X, Y>> {
  static likelihood::Linear<Size> of(const MultivariateNormalInverseGamma<Real, Size>& /*prior*/) {
    return {};
  }
};

template <std::floating_point Real, int Size, std::floating_point Given>
struct default_likelihood<MultivariateNormalInverseGamma<Real, Size>, VectorMoments<Given>> {
  static likelihood::Linear<Size> of(const MultivariateNormalInverseGamma<Real, Size>& /*prior*/) {
    return {};
  }
};

}  // namespace conjugate
