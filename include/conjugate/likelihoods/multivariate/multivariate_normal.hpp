/// \file
/// Normal vectors with an unknown mean and an unknown covariance. With n vectors, their mean x̄ and
/// S = Σ(x − x̄)(x − x̄)′,
///
///     NormalInverseWishart(μ, κ, ν, Ψ)
///         →  μ′ = (κμ + n x̄)/(κ + n),  κ′ = κ + n,  ν′ = ν + n,
///            Ψ′ = Ψ + S + (κn/κ′) (x̄ − μ)(x̄ − μ)′
///         →  MultivariateStudentT(ν − d + 1, μ, scale Ψ (κ + 1)/(κ (ν − d + 1)))
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include <conjugate/kernels/detail/linear.hpp>
#include <conjugate/likelihoods/detail/vectors.hpp>

namespace conjugate {

namespace likelihood {

/// The size need not be given: a prior of a fixed size fixes it, and otherwise the data does.
template <int Size = Eigen::Dynamic>
struct MultivariateNormal : detail::VectorLikelihood {
  static constexpr std::string_view name = "MultivariateNormal";

  template <detail::OnVectors Prior>
  using FittedTo = MultivariateNormal<Prior::size_at_compile_time>;

  constexpr MultivariateNormal() noexcept = default;

  template <int Other>
  constexpr explicit MultivariateNormal(MultivariateNormal<Other> /*other*/) noexcept {}

  [[nodiscard]] static constexpr Fields<> fields() noexcept { return {}; }

  template <std::floating_point Real>
  [[nodiscard]] static detail::LinearKernel<Real, detail::VectorForm<Size>> kernel() {
    return detail::LinearKernel<Real, detail::VectorForm<Size>>{};
  }

  /// From a point of a `NormalInverseWishart`.
  template <class Point>
  [[nodiscard]] static auto distribution(const Point& point)
      -> decltype(conjugate::MultivariateNormal{point.mean, Covariance{point.covariance}}) {
    return {point.mean, Covariance{point.covariance}};
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] static conjugate::MultivariateNormal<Real, N> plug_in(
      const NormalWishart<Real, N>& posterior) {
    return {posterior.location(), Precision{posterior.mode().precision}};
  }

  template <std::floating_point Real, int N>
  [[nodiscard]] static MultivariateStudentT<Real, N> predictive(
      const NormalInverseWishart<Real, N>& posterior) {
    return detail::DistributionAccess::general(posterior).outcome_at(std::array{1});
  }
};

}  // namespace likelihood

template <std::floating_point Real, int Size, detail::TableOrNumber Observation>
struct default_likelihood<NormalInverseWishart<Real, Size>, Observation> {
  static constexpr likelihood::MultivariateNormal<Size> of(
      const NormalInverseWishart<Real, Size>& /*prior*/) {
    return {};
  }
};

template <std::floating_point Real, int Size, detail::TableOrNumber Observation>
struct default_likelihood<NormalWishart<Real, Size>, Observation> {
  static constexpr likelihood::MultivariateNormal<Size> of(
      const NormalWishart<Real, Size>& /*prior*/) {
    return {};
  }
};

template <std::floating_point Real, int Size, std::floating_point Given>
struct default_likelihood<NormalInverseWishart<Real, Size>, VectorMoments<Given>> {
  static likelihood::MultivariateNormal<Size> of(
      const NormalInverseWishart<Real, Size>& /*prior*/) {
    return {};
  }
};

template <std::floating_point Real, int Size, std::floating_point Given>
struct default_likelihood<NormalWishart<Real, Size>, VectorMoments<Given>> {
  static likelihood::MultivariateNormal<Size> of(const NormalWishart<Real, Size>& /*prior*/) {
    return {};
  }
};

}  // namespace conjugate
