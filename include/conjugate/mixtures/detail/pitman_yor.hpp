/// \file
/// The prior on partitions of a Pitman–Yor process, of concentration α and discount d. For K
/// clusters of sizes nⱼ it is Π (α + id) × Π (1 − d)↑(nⱼ − 1)/(α + 1)↑(n − 1), where i runs from 1
/// to K − 1, and ↑ is the rising factorial. The Dirichlet process has d = 0.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <vector>

#include <conjugate/detail/numerics/random/variates.hpp>
#include <conjugate/detail/numerics/special/stirling.hpp>
#include <conjugate/distributions/continuous/gamma.hpp>

namespace conjugate::detail {

template <std::same_as<double> Real>
struct PitmanYor {
  Real concentration;
  Real discount;

  /// The weight with which a row joins a cluster, and with which it starts one beside so many.
  [[nodiscard]] Real weight_of(std::size_t size) const noexcept {
    return size == 0 ? 0 : static_cast<Real>(size) - discount;
  }

  [[nodiscard]] Real new_weight(std::size_t clusters) const noexcept {
    return clusters == 0 ? 1 : concentration + static_cast<Real>(clusters) * discount;
  }

  [[nodiscard]] Real log_cluster(std::size_t size) const {
    return log_rising_factorial(1 - discount, static_cast<Real>(size - 1));
  }

  /// The log ratio of the priors when one of so many clusters splits in two.
  [[nodiscard]] Real log_split(std::size_t clusters, std::size_t first, std::size_t second) const {
    return std::log(new_weight(clusters)) + log_cluster(first) + log_cluster(second) -
           log_cluster(first + second);
  }

  [[nodiscard]] Real log_probability(const std::vector<Dependent<std::size_t, Real>>& sizes) const {
    Real sum = 0;
    std::size_t rows = 0;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      sum += std::log(new_weight(k)) + log_cluster(sizes[k]);
      rows += sizes[k];
    }
    return sum - log_rising_factorial(concentration + 1, static_cast<Real>(rows - 1));
  }

  /// Draws α given the partition, by way of x ~ Beta(α + 1, n − 1) and yᵢ ~ Bernoulli(α/(α + id)).
  /// Then it is Gamma(a + Σy, rate b − log x) (Teh 2006, appendix C).
  template <RandomGenerator Generator>
  void draw_concentration(const Gamma<Real>& prior, std::size_t clusters, std::size_t rows,
                          Generator& generator) {
    Variates source{generator};
    Real shape = prior.shape();
    Real rate = prior.rate();
    if (rows > 1) {
      const BetaVariate x = beta_variate(source, {concentration + 1, static_cast<Real>(rows - 1)});
      rate += std::log1p(x.complement / x.share);
    }
    for (std::size_t i = 1; i < clusters; ++i) {
      shape += discount == 0 || source.uniform() * new_weight(i) < concentration ? 1 : 0;
    }
    concentration = std::clamp(source.gamma(shape).over(rate), 1e-200, 1e200);
  }
};

}  // namespace conjugate::detail
