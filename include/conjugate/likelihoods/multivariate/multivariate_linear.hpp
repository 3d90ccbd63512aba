/// \file
/// Linear regression with q outputs, y = B′x + noise, with B and the noise covariance unknown.
///
///     MatrixNormalInverseWishart(M, V, ν, Ψ), n rows
///         →  V′⁻¹ = V⁻¹ + X′X,  M′ = V′ (V⁻¹M + X′Y),  ν′ = ν + n,
///            Ψ′ = Ψ + (Y − XM′)′(Y − XM′) + (M′ − M)′ V⁻¹ (M′ − M)
///         →  MultivariateStudentT(ν − q + 1, M′x, scale Ψ (1 + x′Vx)/(ν − q + 1))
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

/// An observation is `RegressionData`: two matrices with a row for each, or two vectors for one.
template <int Inputs = Eigen::Dynamic, int Outputs = Eigen::Dynamic>
class MultivariateLinear : public detail::Predictors<Inputs, false> {
  using Base = detail::Predictors<Inputs, false>;

 public:
  static constexpr std::string_view name = "MultivariateLinear";

  template <class Prior>
  using FittedTo =
      MultivariateLinear<Prior::inputs_at_compile_time, Prior::outputs_at_compile_time>;

  MultivariateLinear() = default;

  /// With the predictors at which to predict.
  template <detail::VectorLike Row>
  explicit MultivariateLinear(Row&& row) : Base{name, row} {}

  template <int OtherInputs, int OtherOutputs>
  explicit MultivariateLinear(const MultivariateLinear<OtherInputs, OtherOutputs>& other)
      : Base{name, other} {}

  template <std::floating_point Real>
  [[nodiscard]] static detail::LinearKernel<Real, detail::MatrixRegressionForm<Inputs, Outputs>>
  kernel() {
    return detail::LinearKernel<Real, detail::MatrixRegressionForm<Inputs, Outputs>>{};
  }

  /// From a point of a `MatrixNormalInverseWishart`.
  template <class Point, class Square = decltype(Point::covariance)>
  [[nodiscard]] conjugate::MultivariateNormal<detail::EntryOf<Square>, detail::size_of<Square>>
  distribution(const Point& point) const {
    const auto variance = [&](std::int64_t k) -> long double { return point.covariance(k, k); };
    return {this->fitted(point.coefficients, variance), Covariance{point.covariance}};
  }

  template <std::floating_point Real, int P, int Q>
  [[nodiscard]] MultivariateStudentT<Real, Q> predictive(
      const MatrixNormalInverseWishart<Real, P, Q>& posterior) const {
    return posterior.outcome_at(this->row());
  }

 private:
  friend detail::Restorer;

  static MultivariateLinear from_fields(const std::optional<typename Base::row_type>& row) {
    return row ? MultivariateLinear{*row} : MultivariateLinear{};
  }
};

template <detail::VectorLike Row>
MultivariateLinear(Row&&) -> MultivariateLinear<detail::size_of<Row>>;

}  // namespace likelihood

template <std::floating_point Real, int Inputs, int Outputs, class X, class Y>
struct default_likelihood<MatrixNormalInverseWishart<Real, Inputs, Outputs>, RegressionData<X, Y>> {
  static likelihood::MultivariateLinear<Inputs, Outputs> of(
      const MatrixNormalInverseWishart<Real, Inputs, Outputs>& /*prior*/) {
    return {};
  }
};

template <std::floating_point Real, int Inputs, int Outputs, std::floating_point Given>
struct default_likelihood<MatrixNormalInverseWishart<Real, Inputs, Outputs>, VectorMoments<Given>> {
  static likelihood::MultivariateLinear<Inputs, Outputs> of(
      const MatrixNormalInverseWishart<Real, Inputs, Outputs>& /*prior*/) {
    return {};
  }
};

}  // namespace conjugate
