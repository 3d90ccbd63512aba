/// \file
/// MultivariateNormalInverseGamma(m, covariance V, InverseGamma(a, b)): a distribution on the
/// coefficients and the noise variance σ² of a linear regression. Given σ², the coefficients are
/// MultivariateNormal(m, σ²V).
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/distributions/multivariate/matrix_normal_inverse_wishart.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class MultivariateNormalInverseGamma {
  using Wide = detail::Wide<Real>;
  using Factor = detail::PositiveDefinite<Wide, Size>;
  using General = MatrixNormalInverseWishart<Real, Size, 1>;

 public:
  static constexpr std::string_view name = "MultivariateNormalInverseGamma";
  static constexpr int size_at_compile_time = Size;
  using real_type = Real;
  using vector_type = Eigen::Matrix<Real, Size, 1>;

  struct value_type {
    vector_type coefficients;
    Real variance;
  };

  template <detail::VectorLike Location, detail::SpreadOrFactor Given, std::floating_point V>
  MultivariateNormalInverseGamma(Location&& location, const Given& covariance,
                                 const InverseGamma<V>& variance)
      : location_{detail::require_vector<Real, Size>(name, "location", location)},
        covariance_{detail::require_positive_definite<Wide, Size>(name, covariance, size())},
        variance_{variance} {}

  explicit MultivariateNormalInverseGamma(const General& general)
      : location_{general.location()},
        covariance_{detail::DistributionAccess::factor(general)},
        variance_{general.covariance_marginal().marginal(0)} {}

  template <std::floating_point OtherReal, int Other>
  explicit MultivariateNormalInverseGamma(
      const MultivariateNormalInverseGamma<OtherReal, Other>& other)
      : MultivariateNormalInverseGamma{General{detail::DistributionAccess::general(other)}} {}

  [[nodiscard]] std::int64_t size() const { return location_->size(); }
  [[nodiscard]] const detail::Vector<Real, Size>& location() const& { return *location_; }
  [[nodiscard]] vector_type location() const&& { return *location_; }
  [[nodiscard]] Real shape() const noexcept { return variance_.shape(); }
  [[nodiscard]] Real scale() const noexcept { return variance_.scale(); }

  /// V: the covariance of the coefficients, if the noise variance is 1.
  [[nodiscard]] Eigen::Matrix<Real, Size, Size> unit_covariance() const {
    return covariance_->matrix().template cast<Real>();
  }

  [[nodiscard]] Fields<Field<"location", detail::Vector<Real, Size>>,
                       Field<"unit_covariance", Factor>, Field<"variance", InverseGamma<Real>>>
  fields() const {
    return {*location_, *covariance_, variance_};
  }

  [[nodiscard]] MultivariateStudentT<Real, Size> coefficient_marginal() const {
    return general().coefficient_marginal(0);
  }
  [[nodiscard]] InverseGamma<Real> variance_marginal() const noexcept { return variance_; }

  /// The distribution of the regression line at a row of predictors. The predictive adds the noise
  /// to it.
  template <detail::VectorLike Row>
  [[nodiscard]] StudentT<Real> mean_at(Row&& row) const {
    return general().mean_at(row).marginal(0);
  }

  template <detail::VectorLike Coefficients, Number V>
  [[nodiscard]] Real log_pdf(Coefficients&& coefficients, V variance) const {
    const auto point = detail::read_vector<Wide, Size>(name, coefficients, size());
    return general().log_pdf(point, detail::Matrix<Wide, 1>::Constant(static_cast<Wide>(variance)));
  }

  [[nodiscard]] Real log_pdf(const value_type& point) const {
    return log_pdf(point.coefficients, point.variance);
  }
  [[nodiscard]] Real pdf(const value_type& point) const { return std::exp(log_pdf(point)); }

  /// Throws unless a > ½, as the mean of the coefficients is otherwise undefined.
  [[nodiscard]] value_type mean() const {
    return {coefficient_marginal().mean(), variance_.mean()};
  }

  /// The joint mode, whose variance is below the marginal's mode.
  [[nodiscard]] value_type mode() const { return point_of(general().mode()); }

  [[nodiscard]] Real entropy() const { return general().entropy(); }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return point_of(general().sample(generator));
  }

  /// KL(p ‖ q).
  friend Real kl_divergence(const MultivariateNormalInverseGamma& p,
                            const MultivariateNormalInverseGamma& q) {
    return kl_divergence(p.general(), q.general());
  }

 private:
  friend detail::DistributionAccess;

  static value_type point_of(const typename General::value_type& point) {
    return {point.coefficients, point.covariance(0, 0)};
  }

  [[nodiscard]] const detail::PositiveDefinite<Wide, Size>& factor() const { return *covariance_; }

  [[nodiscard]] General general() const {
    return {*location_, *covariance_,
            InverseWishart<Real, 1>{2 * shape(), detail::one_by_one<Wide>(2 * Wide{scale()})}};
  }

  detail::Stored<detail::Vector<Real, Size>, MultivariateNormalInverseGamma> location_;
  detail::Stored<Factor, MultivariateNormalInverseGamma> covariance_;
  InverseGamma<Real> variance_;
};

template <detail::VectorLike Location, MatrixSpread Given, std::floating_point V>
MultivariateNormalInverseGamma(Location&&, Given, InverseGamma<V>)
    -> MultivariateNormalInverseGamma<detail::DeducedEntry<Location, Given, V>,
                                      detail::deduced_size<Location, Given>>;

}  // namespace conjugate
