/// \file
/// Normal vectors of known covariance Σ, with an unknown mean.
///
///     MultivariateNormal(m, V), n vectors  →  V′⁻¹ = V⁻¹ + nΣ⁻¹,  m′ = V′ (V⁻¹m + nΣ⁻¹ x̄)
///                                          →  MultivariateNormal(m, V + Σ)
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <conjugate/core/detail/restoring.hpp>
#include <conjugate/detail/numerics/linear_algebra/simultaneous_diagonalization.hpp>
#include <conjugate/kernels/detail/vector_mean.hpp>
#include <conjugate/likelihoods/detail/vectors.hpp>

namespace conjugate {

namespace likelihood {

template <std::floating_point Real = double, int Size = Eigen::Dynamic>
class MultivariateNormalKnownCovariance : public detail::VectorLikelihood {
  using Factor = detail::PositiveDefinite<detail::Wide<Real>, Size>;

 public:
  static constexpr std::string_view name = "MultivariateNormalKnownCovariance";

  template <MatrixSpread Given>
  explicit MultivariateNormalKnownCovariance(const Given& covariance)
      : covariance_{detail::require_positive_definite<detail::Wide<Real>, Size>(name, covariance)} {
  }

  [[nodiscard]] Eigen::Matrix<Real, Size, Size> covariance() const {
    return covariance_.matrix().template cast<Real>();
  }
  [[nodiscard]] Fields<Field<"covariance", Factor>> fields() const { return {covariance_}; }

  template <std::floating_point Sum>
  [[nodiscard]] VectorMeanKernel<Sum, Size> kernel() const {
    return VectorMeanKernel<Sum, Size>{detail::PositiveDefinite<Sum, Size>{covariance_}};
  }

  template <std::floating_point P, int N, int Options>
  [[nodiscard]] conjugate::MultivariateNormal<P, N> distribution(
      const Eigen::Matrix<P, N, 1, Options>& mean) const {
    detail::require_same_size(name, covariance_.size(), mean.size());
    return {mean, detail::converted<detail::Wide<P>, N>(name, covariance_)};
  }

  template <std::floating_point P, int N>
  [[nodiscard]] conjugate::MultivariateNormal<P, N> predictive(
      const conjugate::MultivariateNormal<P, N>& posterior) const {
    using Access = detail::DistributionAccess;
    detail::UpdatableLdlt<detail::Wide<P>, N> sum{posterior.size()};
    Access::factor(distribution(posterior.mean())).add_to(sum);
    Access::factor(posterior).add_to(sum);
    return {posterior.mean(), detail::PositiveDefinite<detail::Wide<P>, N>{sum, 0, sum.size()}};
  }

 private:
  friend detail::Restorer;

  static MultivariateNormalKnownCovariance from_fields(const Factor& covariance) {
    return {covariance, 0};
  }

  MultivariateNormalKnownCovariance(Factor covariance, int /*is_factored*/)
      : covariance_{std::move(covariance)} {}

  Factor covariance_;
};

template <MatrixSpread Given>
MultivariateNormalKnownCovariance(Given) -> MultivariateNormalKnownCovariance<
    detail::DeducedReal<detail::EntryOf<typename Given::value_type>>,
    detail::size_of<typename Given::value_type>>;

}  // namespace likelihood

/// Each vector changes the posterior's precision in every direction, so no factor of it could be
/// kept up in O(d²). A model instead finds, once, the axes on which the prior and the noise are
/// both diagonal. On those it is d scalar models.
template <std::floating_point P, int N, std::floating_point Given, int Size>
struct detail::Tracker<MultivariateNormal<P, N>,
                       likelihood::MultivariateNormalKnownCovariance<Given, Size>> {
  using Real = Wide<P>;
  using L = likelihood::MultivariateNormalKnownCovariance<Given, Size>;
  using Sums = VectorMeanKernel<Real, Size>;

  Vector<Real, N> centre;
  PositiveDefinite<Real, N> noise;
  SimultaneousDiagonalization<Real, N> axes;
  Vector<Real, N> noise_precisions = centre;  // the diagonal of Σ⁻¹

  Tracker(const MultivariateNormal<P, N>& prior, const L& likelihood)
      : centre{prior.mean().template cast<Real>()},
        noise{DistributionAccess::factor(likelihood.distribution(centre))},
        axes{DistributionAccess::factor(prior), noise} {
    const PositiveDefinite<Real, N> precision = noise.inverse();
    for (std::int64_t j = 0; j < centre.size(); ++j) {
      noise_precisions[j] = precision.diagonal(j);
    }
  }

  static Status check(const Sums& /*kernel*/, const Sums& /*part*/) noexcept { return {}; }
  static void multiply(const Sums& /*part*/) noexcept {}
  static void divide(const Sums& /*part*/, const Sums& /*kernel*/) noexcept {}
  static void restart(const Sums& /*kernel*/) noexcept {}

  /// The scatter enters only the log evidence, as tr Σ⁻¹S.
  [[nodiscard]] bool is_precise(const Sums& kernel) const {
    const Real total = kernel.count() + 1 / axes.ratios.maxCoeff();
    bool precise = kernel.removal_error()[0] <= removal_tolerance<Real> * total;
    for (std::int64_t j = 0; precise && j < centre.size(); ++j) {
      const Real error = kernel.removal_error()[j + 1];
      precise = error <= removal_tolerance<Real> * kernel.factor().pivot(j + 1).high ||
                error * noise_precisions[j] <= removal_tolerance<Real>;
    }
    return precise;
  }

  template <ManyRows Table>
  [[nodiscard]] std::optional<Real> log_predictive(const Sums& kernel, const Table& table) const {
    const auto rows = table.slice(0, table.count());
    if (rows.count() != 1 || rows.outputs.columns != centre.size()) {
      return std::nullopt;
    }
    Vector<Real, N> from_data = centre;
    Vector<Real, N> from_prior = centre;
    for (std::int64_t k = 0; k < centre.size(); ++k) {
      const auto x = static_cast<Real>(rows.outputs(0, k));
      from_data[k] = kernel.count() > 0 ? (x - kernel.factor().entry(0, k + 1)).high : 0;
      from_prior[k] = x - centre[k];
    }
    from_data = axes.directions.transpose().lazyProduct(noise.whiten(from_data));
    from_prior = axes.directions.transpose().lazyProduct(noise.whiten(from_prior));
    Real sum = noise.log_determinant();
    for (std::int64_t k = 0; k < centre.size(); ++k) {
      const Real prior_share = 1 / (1 + kernel.count() * axes.ratios[k]);
      const Real variance = axes.ratios[k] * prior_share;
      const Real gap = prior_share * from_prior[k] + kernel.count() * variance * from_data[k];
      sum += log_two_pi<Real> + std::log1p(variance) + gap / (1 + variance) * gap;
    }
    return is_finite(sum) ? std::optional{-sum / 2} : std::nullopt;
  }
};

}  // namespace conjugate
