/// \file
/// NormalWishart(μ, κ, Wishart(ν, S)): a distribution on the mean and the precision matrix of a
/// multivariate normal. Given the precision Λ, the mean is normal about μ with precision κΛ. It is
/// the NormalInverseWishart with the scale S⁻¹, parameterised by the precision.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/distributions/multivariate/multivariate_normal.hpp>
#include <conjugate/distributions/multivariate/normal_inverse_wishart.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class NormalWishart {
  using Wide = detail::Wide<Real>;
  using Access = detail::DistributionAccess;

 public:
  static constexpr std::string_view name = "NormalWishart";
  static constexpr int size_at_compile_time = Size;
  using real_type = Real;
  using vector_type = Eigen::Matrix<Real, Size, 1>;
  using matrix_type = Eigen::Matrix<Real, Size, Size>;

  struct value_type {
    vector_type mean;
    matrix_type precision;
  };

  template <detail::VectorLike Location, Number K, std::floating_point OtherReal, int Other>
  NormalWishart(Location&& location, K kappa, const Wishart<OtherReal, Other>& precision)
      : location_{detail::require_vector<Real, Size>(name, "location", location)},
        kappa_{detail::require_positive<Real>(name, "kappa", kappa)},
        precision_{precision} {
    detail::require_same_size(name, precision_.size(), size());
  }

  template <std::floating_point OtherReal, int Other>
  explicit NormalWishart(const NormalWishart<OtherReal, Other>& other)
      : NormalWishart{other.location(), other.kappa(), other.precision_marginal()} {}

  [[nodiscard]] std::int64_t size() const { return location_->size(); }
  [[nodiscard]] const detail::Vector<Real, Size>& location() const& { return *location_; }
  [[nodiscard]] vector_type location() const&& { return *location_; }
  [[nodiscard]] Real kappa() const noexcept { return kappa_; }
  [[nodiscard]] Real dof() const noexcept { return precision_.dof(); }
  [[nodiscard]] matrix_type scale() const { return precision_.scale(); }
  [[nodiscard]] Fields<Field<"location", detail::Vector<Real, Size>>, Field<"kappa", Real>,
                       Field<"precision", Wishart<Real, Size>>>
  fields() const {
    return {*location_, kappa_, precision_};
  }

  /// The same distribution, on the mean and the covariance.
  [[nodiscard]] NormalInverseWishart<Real, Size> on_covariance() const {
    return {*location_, kappa_, precision_.inverse()};
  }

  [[nodiscard]] MultivariateStudentT<Real, Size> mean_marginal() const {
    return on_covariance().mean_marginal();
  }
  [[nodiscard]] Wishart<Real, Size> precision_marginal() const { return precision_; }

  template <detail::VectorLike Mean, detail::MatrixLike Noise>
  [[nodiscard]] Real log_pdf(Mean&& mean, const Noise& precision) const {
    const auto point = detail::read_vector<Wide, Size>(name, mean, size());
    const auto factor = detail::read_positive_definite<Wide, Size>(name, precision, size());
    return factor ? static_cast<Real>(Access::log_density(precision_, *factor)) +
                        given(*factor).log_pdf(point)
                  : -detail::plus_infinity<Real>();
  }

  [[nodiscard]] Real log_pdf(const value_type& point) const {
    return log_pdf(point.mean, point.precision);
  }
  [[nodiscard]] Real pdf(const value_type& point) const { return std::exp(log_pdf(point)); }

  /// Throws unless dof > d, as the mean of the mean is otherwise undefined.
  [[nodiscard]] value_type mean() const { return {mean_marginal().mean(), precision_.mean()}; }

  /// The joint mode, whose precision is above the marginal's mode. It throws unless dof > d.
  [[nodiscard]] value_type mode() const {
    return {*location_, Wishart<Real, Size>{dof() + 1, Access::factor(precision_)}.mode()};
  }

  /// Inverting the covariance adds the mean of (d + 1) log det Λ.
  [[nodiscard]] Real entropy() const {
    return on_covariance().entropy() + precision_.entropy() - precision_.inverse().entropy();
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    detail::Variates source{generator};
    const detail::PositiveDefinite<Wide, Size> precision = Access::draw(precision_, source);
    return {given(precision).sample(generator), precision.matrix().template cast<Real>()};
  }

  /// KL(p ‖ q), which inverting does not change.
  friend Real kl_divergence(const NormalWishart& p, const NormalWishart& q) {
    return kl_divergence(p.on_covariance(), q.on_covariance());
  }

 private:
  [[nodiscard]] MultivariateNormal<Real, Size> given(
      const detail::PositiveDefinite<Wide, Size>& precision) const {
    return {*location_, precision.scaled(kappa_).inverse()};
  }

  detail::Stored<detail::Vector<Real, Size>, NormalWishart> location_;
  Real kappa_;
  Wishart<Real, Size> precision_;
};

template <detail::VectorLike Location, Number K, std::floating_point Real, int Size>
NormalWishart(Location&&, K, Wishart<Real, Size>)
    -> NormalWishart<detail::DeducedReal<detail::EntryOf<Location>, K, Real>,
                     detail::fixed_size(detail::size_of<Location>, Size)>;

}  // namespace conjugate
