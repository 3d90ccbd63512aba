/// \file
/// MultivariateStudentT(ν, location μ, scale S): in d dimensions, the density proportional to
///
///     (1 + (x − μ)′ S⁻¹ (x − μ)/ν)^(−(ν + d)/2).
///
/// The scale matrix is not the covariance, which is Sν/(ν − 2). In one dimension it is the square
/// of a StudentT's scale.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <conjugate/detail/numerics/special/marginal_likelihood.hpp>
#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/distributions/detail/elliptical.hpp>

namespace conjugate {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class MultivariateStudentT
    : public detail::Elliptical<MultivariateStudentT<Real, Size>, Real, Size> {
  using Base = detail::Elliptical<MultivariateStudentT, Real, Size>;
  using Wide = detail::Wide<Real>;
  using Factor = detail::PositiveDefinite<Wide, Size>;

 public:
  static constexpr std::string_view name = "MultivariateStudentT";
  using typename Base::value_type;
  using matrix_type = Eigen::Matrix<Real, Size, Size>;

  template <Number N, detail::VectorLike Location, detail::MatrixLike S>
  MultivariateStudentT(N dof, Location&& location, const Scale<S>& scale)
      : Base{"location", location, scale}, dof_{detail::require_shape<Real>(name, "dof", dof)} {}

  template <detail::VectorLike Location>
  MultivariateStudentT(Wide dof, Location&& location, const Factor& scale)
      : Base{"location", location, scale}, dof_{detail::require_shape<Real>(name, "dof", dof)} {}

  template <std::floating_point OtherReal, int Other>
  explicit MultivariateStudentT(const MultivariateStudentT<OtherReal, Other>& other)
      : Base{"location", other.location(), detail::DistributionAccess::factor(other)},
        dof_{detail::require_shape<Real>(name, "dof", other.dof())} {}

  [[nodiscard]] Real dof() const noexcept { return dof_; }
  [[nodiscard]] const detail::Vector<Real, Size>& location() const& { return *this->centre_; }
  [[nodiscard]] value_type location() const&& { return *this->centre_; }
  [[nodiscard]] matrix_type scale() const { return this->factor_->matrix().template cast<Real>(); }
  [[nodiscard]] Fields<Field<"dof", Real>, Field<"location", detail::Vector<Real, Size>>,
                       Field<"scale", Factor>>
  fields() const {
    return {dof_, *this->centre_, *this->factor_};
  }

  template <std::integral Index>
  [[nodiscard]] StudentT<Real> marginal(Index index) const {
    const std::int64_t i = detail::require_index(name, index, this->size());
    return {dof_, (*this->centre_)[i], Scale{std::sqrt(this->factor_->diagonal(i))}};
  }

  /// Throws unless dof > 1.
  [[nodiscard]] value_type mean() const {
    require_dof_above(1, "the mean is defined only above {}");
    return *this->centre_;
  }

  /// Throws unless dof > 2.
  [[nodiscard]] matrix_type covariance() const {
    require_dof_above(2, "the covariance is defined only above {}");
    return scale() * (dof_ / (dof_ - 2));
  }

  /// −log_pdf(μ) + (ν + d)/2 (ψ((ν + d)/2) − ψ(ν/2)).
  [[nodiscard]] Real entropy() const {
    const Wide power = (dof_ + this->dimension()) / 2;
    const Wide digamma_step = detail::log1p_ratio<Wide>(this->dimension(), dof_) -
                              detail::digamma_remainder(power) +
                              detail::digamma_remainder(half_dof());
    return static_cast<Real>(power * digamma_step - log_density_at(0) - this->log_normal_peak());
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    detail::Variates source{generator};
    return this->normal_draw(
        source, source.gamma(static_cast<double>(half_dof())).root().into(std::sqrt(half_dof())));
  }

 private:
  friend Base;

  [[nodiscard]] Wide half_dof() const noexcept { return Wide{dof_} / 2; }

  [[nodiscard]] Wide log_density_at(Wide distance) const {
    return detail::log_gamma_marginal<Wide>(half_dof(), half_dof(), this->dimension() / 2,
                                            distance / 2);
  }

  void require_dof_above(Real least, const char* rule) const {
    if (dof_ <= least) {
      Status{dof_, rule, least}.in("dof").require(name);
    }
  }

  Real dof_;
};

template <Number N, detail::VectorLike Location, detail::MatrixLike S>
MultivariateStudentT(N, Location&&, Scale<S>)
    -> MultivariateStudentT<detail::DeducedEntry<Location, Scale<S>, N>,
                            detail::deduced_size<Location, Scale<S>>>;

}  // namespace conjugate
