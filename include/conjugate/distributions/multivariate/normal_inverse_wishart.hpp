/// \file
/// NormalInverseWishart(μ, κ, InverseWishart(ν, Ψ)): a distribution on the mean and the covariance
/// of a multivariate normal. Given the covariance Σ, the mean is MultivariateNormal(μ, Σ/κ).
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/distributions/detail/stored.hpp>
#include <conjugate/distributions/multivariate/matrix_normal_inverse_wishart.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class NormalInverseWishart {
  using Wide = detail::Wide<Real>;
  using General = MatrixNormalInverseWishart<Real, 1, Size>;

 public:
  static constexpr std::string_view name = "NormalInverseWishart";
  static constexpr int size_at_compile_time = Size;
  using real_type = Real;
  using vector_type = Eigen::Matrix<Real, Size, 1>;
  using matrix_type = Eigen::Matrix<Real, Size, Size>;

  struct value_type {
    vector_type mean;
    matrix_type covariance;
  };

  template <detail::VectorLike Location, Number K, std::floating_point OtherReal, int Other>
  NormalInverseWishart(Location&& location, K kappa,
                       const InverseWishart<OtherReal, Other>& covariance)
      : location_{detail::require_vector<Real, Size>(name, "location", location)},
        kappa_{detail::require_positive<Real>(name, "kappa", kappa)},
        covariance_{covariance} {
    detail::require_same_size(name, covariance_.size(), size());
  }

  template <std::floating_point OtherReal, int Other>
  explicit NormalInverseWishart(const NormalInverseWishart<OtherReal, Other>& other)
      : NormalInverseWishart{other.location(), other.kappa(), other.covariance_marginal()} {}

  [[nodiscard]] std::int64_t size() const { return location_->size(); }
  [[nodiscard]] const detail::Vector<Real, Size>& location() const& { return *location_; }
  [[nodiscard]] vector_type location() const&& { return *location_; }
  [[nodiscard]] Real kappa() const noexcept { return kappa_; }
  [[nodiscard]] Real dof() const noexcept { return covariance_.dof(); }
  [[nodiscard]] matrix_type scale() const { return covariance_.scale(); }
  [[nodiscard]] Fields<Field<"location", detail::Vector<Real, Size>>, Field<"kappa", Real>,
                       Field<"covariance", InverseWishart<Real, Size>>>
  fields() const {
    return {*location_, kappa_, covariance_};
  }

  [[nodiscard]] MultivariateStudentT<Real, Size> mean_marginal() const {
    return general().mean_at(std::array{1});
  }
  [[nodiscard]] InverseWishart<Real, Size> covariance_marginal() const { return covariance_; }

  template <detail::VectorLike Mean, detail::MatrixLike Noise>
  [[nodiscard]] Real log_pdf(Mean&& mean, const Noise& covariance) const {
    return general().log_pdf(detail::read_vector<Wide, Size>(name, mean, size()).transpose(),
                             covariance);
  }

  [[nodiscard]] Real log_pdf(const value_type& point) const {
    return log_pdf(point.mean, point.covariance);
  }
  [[nodiscard]] Real pdf(const value_type& point) const { return std::exp(log_pdf(point)); }

  /// Throws where the InverseWishart's mean does.
  [[nodiscard]] value_type mean() const { return point_of(general().mean()); }

  /// The joint mode, whose covariance is below the marginal's mode.
  [[nodiscard]] value_type mode() const { return point_of(general().mode()); }

  [[nodiscard]] Real entropy() const { return general().entropy(); }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return point_of(general().sample(generator));
  }

  /// KL(p ‖ q).
  friend Real kl_divergence(const NormalInverseWishart& p, const NormalInverseWishart& q) {
    return kl_divergence(p.general(), q.general());
  }

 private:
  friend detail::DistributionAccess;

  static value_type point_of(const typename General::value_type& point) {
    return {point.coefficients.transpose(), point.covariance};
  }

  [[nodiscard]] General general() const {
    return {location_->transpose(), detail::one_by_one<Wide>(kappa_).inverse(), covariance_};
  }

  detail::Stored<detail::Vector<Real, Size>, NormalInverseWishart> location_;
  Real kappa_;
  InverseWishart<Real, Size> covariance_;
};

template <detail::VectorLike Location, Number K, std::floating_point Real, int Size>
NormalInverseWishart(Location&&, K, InverseWishart<Real, Size>)
    -> NormalInverseWishart<detail::DeducedReal<detail::EntryOf<Location>, K, Real>,
                            detail::fixed_size(detail::size_of<Location>, Size)>;

}  // namespace conjugate
