/// \file
/// Linear regression, y = x′β + noise, where the noise has a known variance v.
///
///     MultivariateNormal(m, V), n rows  →  V′⁻¹ = V⁻¹ + X′X/v,  m′ = V′ (V⁻¹m + X′y/v)
///                                       →  Normal(x′m, v + x′Vx)
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/core/update.hpp>
#include <conjugate/detail/numerics/linear_algebra/square_root_covariance.hpp>
#include <conjugate/kernels/detail/linear.hpp>
#include <conjugate/likelihoods/detail/predictors.hpp>

namespace conjugate::likelihood {

/// An observation is `RegressionData`. The size need not be given: a prior of a fixed size fixes
/// it, and otherwise the data does.
template <int Size = Eigen::Dynamic>
class LinearKnownVariance : public detail::Predictors<Size, true> {
  using Base = detail::Predictors<Size, true>;

 public:
  static constexpr std::string_view name = "LinearKnownVariance";

  template <detail::OnVectors Prior>
  using FittedTo = LinearKnownVariance<Prior::size_at_compile_time>;

  template <Spread V>
  explicit LinearKnownVariance(V variance) : variance_{require(variance)} {}

  /// With the predictors at which to predict.
  template <detail::VectorLike Row, Spread V>
  LinearKnownVariance(Row&& row, V variance) : Base{name, row}, variance_{require(variance)} {}

  template <int Other>
  explicit LinearKnownVariance(const LinearKnownVariance<Other>& other)
      : Base{name, other}, variance_{other.variance()} {}

  [[nodiscard]] long double variance() const noexcept { return variance_; }

  [[nodiscard]] Fields<ComputedField<"row", std::optional<typename Base::row_type>>,
                       Field<"variance", long double>>
  fields() const {
    return {Base::fields().value, variance_};
  }

  template <std::floating_point Real>
  [[nodiscard]] detail::LinearKernel<Real, detail::CoefficientForm<Real, Size>> kernel() const {
    return detail::LinearKernel<Real, detail::CoefficientForm<Real, Size>>{
        {{}, static_cast<Real>(variance_)}};
  }

  template <std::floating_point Real, int N, int Options>
  [[nodiscard]] conjugate::Normal<Real> distribution(
      const Eigen::Matrix<Real, N, 1, Options>& coefficients) const {
    const auto variance = [this](std::int64_t /*output*/) -> long double { return variance_; };
    return {this->fitted(coefficients, variance)[0], Variance{variance_}};
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] conjugate::Normal<Real> predictive(
      const conjugate::MultivariateNormal<Real, N>& posterior) const {
    const auto x = detail::read_vector<detail::Wide<Real>, N>(name, this->row(), posterior.size());
    const auto total =
        detail::predictor_variance(name, detail::DistributionAccess::factor(posterior), x,
                                   static_cast<detail::Wide<Real>>(variance_));
    const auto variance = [total](std::int64_t /*output*/) -> long double { return total; };
    return {this->fitted(posterior.mean(), variance)[0], Variance{total}};
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] static detail::RegressionLine<conjugate::Normal<detail::Wide<Real>>> mean_reward(
      const conjugate::MultivariateNormal<Real, N>& posterior) {
    return {posterior, {0, StdDev{1}}};
  }

 private:
  friend detail::Restorer;

  static LinearKnownVariance from_fields(const std::optional<typename Base::row_type>& row,
                                         long double variance) {
    return row ? LinearKnownVariance{*row, Variance{variance}}
               : LinearKnownVariance{Variance{variance}};
  }

  template <Spread V>
  static long double require(V variance) {
    return detail::require_variance<detail::Wide<detail::DeducedReal<typename V::value_type>>>(
        name, variance);
  }

  long double variance_;
};

template <detail::VectorLike Row, Spread V>
LinearKnownVariance(Row&&, V) -> LinearKnownVariance<detail::size_of<Row>>;

}  // namespace conjugate::likelihood

namespace conjugate {

/// One outcome at the likelihood's row, as in a Kalman filter. It works on the factor of the
/// covariance, in O(d²), unless the prior is held as a precision or the outcome far outweighs it.
template <std::floating_point Real, int Size, int N, class Y>
  requires Number<std::remove_cvref_t<Y>> && DataOf<Y, likelihood::LinearKnownVariance<N>>
[[nodiscard]] MultivariateNormal<Real, Size> update(
    const MultivariateNormal<Real, Size>& prior, const likelihood::LinearKnownVariance<N>& sensor,
    Y&& y) {
  using Wide = detail::Wide<Real>;
  const auto& before = detail::DistributionAccess::factor(prior);
  if (!before.is_inverted() && sensor.has_row() && sensor.row().size() == prior.size()) {
    detail::SquareRootCovariance<Wide, Size> covariance{before};
    auto x = covariance.zero_row();
    x.template head<Size>(prior.size()) = sensor.row().template cast<Wide>();
    detail::Vector<Wide, Size> f = prior.mean().template cast<Wide>();
    const Wide error = static_cast<Wide>(y) - f.dot(x.template head<Size>(prior.size()));
    const auto noise = static_cast<Wide>(sensor.variance());
    const Wide total = noise + covariance.loadings(x, f);
    // The limits on data are left to the general path, too.
    if (detail::is_finite(error + total) && total < 1000 * noise &&
        error * error + x.squaredNorm() < static_cast<Wide>(1e100)) {
      covariance.condition(f, noise, x);
      f = prior.mean().template cast<Wide>() + error / total * x.template head<Size>(prior.size());
      return {f, covariance.factor()};
    }
  }
  return update(prior, detail::summary_for_update<MultivariateNormal<Real, Size>>(sensor, y));
}

}  // namespace conjugate
