/// \file
/// NegativeMultinomial(r, p): the counts k of categories 1 to K − 1 before the rth occurrence of
/// category 0. The mass is Γ(r + Σkᵢ)/Γ(r) × p₀ʳ Π pᵢ^kᵢ/kᵢ!.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/distributions/detail/inverse_sampled_counts.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>
#include <conjugate/distributions/discrete/negative_binomial.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class NegativeMultinomial : public detail::InverseSampledCounts<NegativeMultinomial<Real>, Real> {
  using Base = detail::InverseSampledCounts<NegativeMultinomial, Real>;

 public:
  static constexpr std::string_view name = "NegativeMultinomial";
  using typename Base::value_type;

  /// The probabilities are those of all K categories.
  template <Number R, NumberRange Range>
  NegativeMultinomial(R successes, Range&& probabilities)
      : successes_{detail::require_shape<Real>(name, "successes", successes)},
        trial_{std::forward<Range>(probabilities)} {
    check_positive(trial_.pdf(0)).in("probability").at(0).require(name);
  }

  template <std::floating_point Other>
  explicit NegativeMultinomial(const NegativeMultinomial<Other>& other)
      : NegativeMultinomial{other.successes(), other.probabilities()} {}

  [[nodiscard]] Real successes() const noexcept { return successes_; }
  [[nodiscard]] const std::vector<Real>& probabilities() const& { return trial_.probabilities(); }
  [[nodiscard]] std::vector<Real> probabilities() const&& { return probabilities(); }
  [[nodiscard]] std::int64_t size() const { return trial_.size() - 1; }
  [[nodiscard]] Fields<Field<"successes", Real>, Field<"probabilities", std::vector<Real>>> fields()
      const {
    return {successes_, probabilities()};
  }

  template <std::integral Index>
  [[nodiscard]] NegativeBinomial<Real> marginal(Index index) const {
    return {successes_,
            share(0) / (share(0) + share(detail::require_index(name, index, size()) + 1))};
  }

  [[nodiscard]] Eigen::Matrix<Real, Eigen::Dynamic, 1> mean() const {
    return detail::tabulate<Real>(size(), [this](std::int64_t i) -> Wide { return expected(i); });
  }

  [[nodiscard]] Eigen::VectorX<Real> variance() const {
    return mean() + mean().cwiseAbs2() / successes_;
  }

  [[nodiscard]] Eigen::MatrixX<Real> covariance() const {
    return detail::share_covariance<Real>(mean(), -1 / successes_, variance());
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return this->wait(
        detail::tabulate<Real>(size() + 1,
                               [this](std::int64_t i) -> Wide { return std::log(share(i)); }),
        generator);
  }

 private:
  friend Base;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  [[nodiscard]] Wide share(std::int64_t category) const { return trial_.pdf(category); }
  [[nodiscard]] Wide expected(std::int64_t i) const {
    return successes_ * ((i < 0 ? 1 - share(0) : share(i + 1)) / share(0));
  }
  [[nodiscard]] NegativeBinomial<Wide> total() const { return {successes_, share(0)}; }
  [[nodiscard]] Wide log_weight(std::int64_t i, Count k) const {
    return detail::poisson_log_mass<Wide>(k, expected(i));
  }

  [[nodiscard]] Wide log_mass_of_trials(const detail::Vector<Wide>& counts) const {
    const Count trials = detail::compensated_sum<Wide>(counts);
    Wide sum = detail::factorial_remainder(trials.high);
    for (std::int64_t i = 0; i <= size(); ++i) {
      sum += detail::poisson_log_mass<Wide>(counts[i], trials * share(i));
    }
    return sum;
  }

  Real successes_;
  Categorical<Real> trial_;
};

template <Number R, NumberRange Range>
NegativeMultinomial(R, Range&&)
    -> NegativeMultinomial<detail::DeducedReal<R, detail::Element<Range>>>;

}  // namespace conjugate
