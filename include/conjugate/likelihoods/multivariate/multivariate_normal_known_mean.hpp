/// \file
/// Normal vectors of known mean μ, with an unknown precision matrix. With S = Σ(x − μ)(x − μ)′,
///
///     Wishart(ν, V), n vectors  →  Wishart(ν + n, (V⁻¹ + S)⁻¹)
///     InverseWishart(ν, Ψ)      →  InverseWishart(ν + n, Ψ + S)
///                               →  MultivariateStudentT(ν − d + 1, μ, scale Ψ/(ν − d + 1))
#pragma once

#include <concepts>
#include <string_view>

#include <conjugate/kernels/detail/linear.hpp>
#include <conjugate/likelihoods/detail/vectors.hpp>

namespace conjugate::likelihood {

template <int Size = Eigen::Dynamic>
class MultivariateNormalKnownMean : public detail::VectorLikelihood {
  using Mean = detail::Vector<long double, Size>;

 public:
  static constexpr std::string_view name = "MultivariateNormalKnownMean";

  template <detail::VectorLike Given>
  explicit MultivariateNormalKnownMean(Given&& mean)
      : mean_{detail::require_vector<long double, Size>(name, "mean", mean)} {}

  [[nodiscard]] const Mean& mean() const& noexcept { return mean_; }
  [[nodiscard]] Mean mean() const&& { return mean(); }
  [[nodiscard]] Fields<Field<"mean", Mean>> fields() const { return {mean_}; }

  template <std::floating_point Real>
  [[nodiscard]] detail::LinearKernel<Real, detail::ScatterForm<Size>> kernel() const {
    return detail::LinearKernel<Real, detail::ScatterForm<Size>>{{}, mean_.size()};
  }

  template <detail::TableLike T>
  [[nodiscard]] detail::Rows<detail::Strided<double>, detail::Held<T>> factor(const T& x) const {
    return {.inputs = {}, .outputs = detail::held(x, detail::Lay::as_row), .centre = mean_.data()};
  }

  template <std::floating_point Real>
  [[nodiscard]] detail::GroupRows<Real> factor(const VectorMoments<Real>& group) const noexcept {
    return {&group, 0, group.size(), mean_.data()};
  }

  template <MatrixSpread Given>
  [[nodiscard]] conjugate::MultivariateNormal<detail::EntryOf<typename Given::value_type>, Size>
  distribution(const Given& covariance) const {
    return {mean_, covariance};
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] conjugate::MultivariateNormal<Real, Size> plug_in(
      const InverseWishart<Real, N>& posterior) const {
    return distribution(Covariance{posterior.mode()});
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] conjugate::MultivariateNormal<Real, Size> plug_in(
      const Wishart<Real, N>& posterior) const {
    return distribution(Precision{posterior.mode()});
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] MultivariateStudentT<Real, N> predictive(
      const InverseWishart<Real, N>& posterior) const {
    detail::require_same_size(name, mean_.size(), posterior.size());
    const auto dof = posterior.dof() - static_cast<detail::Wide<Real>>(posterior.size() - 1);
    return {dof, mean_, detail::DistributionAccess::factor(posterior).scaled(1 / dof)};
  }

 private:
  Mean mean_;
};

template <detail::VectorLike Given>
MultivariateNormalKnownMean(Given&&) -> MultivariateNormalKnownMean<detail::size_of<Given>>;

}  // namespace conjugate::likelihood
