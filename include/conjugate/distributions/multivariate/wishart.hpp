/// \file
/// Wishart(ν, scale S) and InverseWishart(ν, scale Ψ): on positive definite d × d matrices X, for
/// ν > d − 1, the densities proportional to
///
///     det(X)^((ν − d − 1)/2) exp(−tr(S⁻¹X)/2)   and   det(X)^(−(ν + d + 1)/2) exp(−tr(ΨX⁻¹)/2).
///
/// The first has mean νS, and is the prior of a precision matrix. The second is the distribution of
/// its inverse, for Ψ = S⁻¹, and is the prior of a covariance.
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/distributions/continuous/gamma.hpp>
#include <conjugate/distributions/continuous/inverse_gamma.hpp>
#include <conjugate/distributions/detail/wishart_base.hpp>

namespace conjugate {

template <std::floating_point Real, int Size>
class InverseWishart;

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class Wishart : public detail::WishartBase<Wishart<Real, Size>, Real, Size, false> {
  using Base = detail::WishartBase<Wishart, Real, Size, false>;
  using Wide = detail::Wide<Real>;
  using Factor = detail::PositiveDefinite<Wide, Size>;

 public:
  static constexpr std::string_view name = "Wishart";
  using typename Base::value_type;

  template <Number N, detail::MatrixLike S>
  Wishart(N dof, const Scale<S>& scale) : Base{dof, scale} {}

  template <Number N, detail::MatrixLike S>
  Wishart(N, const S&) CONJUGATE_DETAIL_REFUSED("say Scale, as in Wishart{dof, Scale{matrix}}");

  Wishart(Wide dof, const Factor& scale) : Base{dof, scale} {}

  template <std::floating_point OtherReal, int Other>
  explicit Wishart(const Wishart<OtherReal, Other>& other)
      : Base{other.dof(), detail::DistributionAccess::factor(other)} {}

  /// The distribution of the inverse matrix.
  [[nodiscard]] InverseWishart<Real, Size> inverse() const {
    return {this->dof_, this->scale_->inverse()};
  }

  /// The distribution of one entry of the diagonal.
  template <std::integral Index>
  [[nodiscard]] Gamma<Real> marginal(Index index) const {
    return {this->dof_ / 2,
            Scale{2 * this->scale_->diagonal(detail::require_index(name, index, this->size()))}};
  }

  [[nodiscard]] value_type mean() const { return this->scale_times(this->dof_); }

  /// Of each entry.
  [[nodiscard]] value_type variance() const { return this->squares(this->dof_, this->dof_); }

  /// Throws unless dof > d + 1.
  [[nodiscard]] value_type mode() const {
    this->require_dof_above(this->dimension() + 1,
                            "there is a positive definite mode only above {}");
    return this->scale_times(this->dof_ - this->dimension() - 1);
  }
};

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class InverseWishart : public detail::WishartBase<InverseWishart<Real, Size>, Real, Size, true> {
  using Base = detail::WishartBase<InverseWishart, Real, Size, true>;
  using Wide = detail::Wide<Real>;
  using Factor = detail::PositiveDefinite<Wide, Size>;

 public:
  static constexpr std::string_view name = "InverseWishart";
  using typename Base::value_type;

  template <Number N, detail::MatrixLike S>
  InverseWishart(N dof, const Scale<S>& scale) : Base{dof, scale} {}

  template <Number N, detail::MatrixLike S>
  InverseWishart(N, const S&)
      CONJUGATE_DETAIL_REFUSED("say Scale, as in InverseWishart{dof, Scale{matrix}}");

  InverseWishart(Wide dof, const Factor& scale) : Base{dof, scale} {}

  template <std::floating_point OtherReal, int Other>
  explicit InverseWishart(const InverseWishart<OtherReal, Other>& other)
      : Base{other.dof(), detail::DistributionAccess::factor(other)} {}

  /// The distribution of the inverse matrix.
  [[nodiscard]] Wishart<Real, Size> inverse() const {
    return {this->dof_, this->scale_->inverse()};
  }

  /// The distribution of one entry of the diagonal.
  template <std::integral Index>
  [[nodiscard]] InverseGamma<Real> marginal(Index index) const {
    return {(excess() + 1) / 2,
            Scale{this->scale_->diagonal(detail::require_index(name, index, this->size())) / 2}};
  }

  /// Throws unless dof > d + 1.
  [[nodiscard]] value_type mean() const {
    this->require_dof_above(this->dimension() + 1, "the mean is defined only above {}");
    return this->scale_times(1 / (excess() - 1));
  }

  /// Of each entry. It throws unless dof > d + 3.
  [[nodiscard]] value_type variance() const {
    this->require_dof_above(this->dimension() + 3, "the variance is defined only above {}");
    const Wide divisor = excess() * (excess() - 1) * (excess() - 1) * (excess() - 3);
    return this->squares((excess() + 1) / divisor, (excess() - 1) / divisor);
  }

  [[nodiscard]] value_type mode() const {
    return this->scale_times(1 / (this->dof_ + this->dimension() + 1));
  }

 private:
  [[nodiscard]] Wide excess() const { return this->dof_ - this->dimension(); }
};

template <Number N, detail::MatrixLike S>
Wishart(N, Scale<S>) -> Wishart<detail::DeducedReal<N, detail::EntryOf<S>>, detail::size_of<S>>;

template <Number N, detail::MatrixLike S>
InverseWishart(N, Scale<S>)
    -> InverseWishart<detail::DeducedReal<N, detail::EntryOf<S>>, detail::size_of<S>>;

}  // namespace conjugate
