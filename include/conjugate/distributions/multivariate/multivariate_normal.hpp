/// \file
/// MultivariateNormal(μ, covariance Σ): the density exp(−½ (x − μ)′ Σ⁻¹ (x − μ))/√det 2πΣ.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/linear_algebra/bartlett.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/detail/elliptical.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class MultivariateNormal : public detail::Elliptical<MultivariateNormal<Real, Size>, Real, Size> {
  using Base = detail::Elliptical<MultivariateNormal, Real, Size>;
  using Wide = detail::Wide<Real>;
  using Factor = detail::PositiveDefinite<Wide, Size>;

 public:
  static constexpr std::string_view name = "MultivariateNormal";
  using typename Base::value_type;
  using matrix_type = Eigen::Matrix<Real, Size, Size>;

  template <detail::VectorLike Mean, detail::SpreadOrFactor Given>
  MultivariateNormal(Mean&& mean, const Given& covariance) : Base{"mean", mean, covariance} {}

  template <detail::VectorLike Mean, detail::MatrixLike Given>
  MultivariateNormal(Mean&&, const Given&) CONJUGATE_DETAIL_REFUSED(
      "say Covariance or Precision, as in MultivariateNormal{mean, Covariance{matrix}}");

  template <std::floating_point OtherReal, int Other>
  explicit MultivariateNormal(const MultivariateNormal<OtherReal, Other>& other)
      : Base{"mean", other.mean(), detail::DistributionAccess::factor(other)} {}

  [[nodiscard]] const detail::Vector<Real, Size>& mean() const& { return *this->centre_; }
  [[nodiscard]] value_type mean() const&& { return *this->centre_; }
  [[nodiscard]] matrix_type covariance() const {
    return this->factor_->matrix().template cast<Real>();
  }
  [[nodiscard]] matrix_type precision() const {
    return this->factor_->inverse().matrix().template cast<Real>();
  }
  [[nodiscard]] Fields<Field<"mean", detail::Vector<Real, Size>>, Field<"covariance", Factor>>
  fields() const {
    return {*this->centre_, *this->factor_};
  }

  template <std::integral Index>
  [[nodiscard]] Normal<Real> marginal(Index index) const {
    const std::int64_t i = detail::require_index(name, index, this->size());
    return {(*this->centre_)[i], Variance{this->factor_->diagonal(i)}};
  }

  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(this->dimension() / 2 - this->log_normal_peak());
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    detail::Variates source{generator};
    return this->normal_draw(source, 1);
  }

 private:
  friend Base;

  static Wide log_density_at(Wide distance) noexcept { return -distance / 2; }
};

template <detail::VectorLike Mean, MatrixSpread Given>
MultivariateNormal(Mean&&, Given)
    -> MultivariateNormal<detail::DeducedEntry<Mean, Given>, detail::deduced_size<Mean, Given>>;

template <detail::VectorLike Mean, detail::MatrixLike Given>
MultivariateNormal(Mean&&, Given) -> MultivariateNormal<>;

/// KL(p ‖ q).
template <std::floating_point Real, int Size>
Real kl_divergence(const MultivariateNormal<Real, Size>& p,
                   const MultivariateNormal<Real, Size>& q) {
  using Wide = detail::Wide<Real>;
  using Access = detail::DistributionAccess;
  detail::require_same_size("kl_divergence", q.size(), p.size());
  const Wide distance = Access::factor(q)
                            .whiten(p.mean().template cast<Wide>() - q.mean().template cast<Wide>())
                            .squaredNorm();
  return static_cast<Real>(detail::covariance_divergence(Access::factor(p), Access::factor(q)) +
                           distance / 2);
}

}  // namespace conjugate
