/// \file
/// DirichletNegativeMultinomial(r, α): the counts k of categories 1 to K − 1 before the rth
/// occurrence of category 0, in trials whose probabilities are Dirichlet(α). The mass is
///
///     Γ(r + Σ kᵢ)/(Γ(r) Π kᵢ!) × B(α + (r, k))/B(α).
#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>

#include <conjugate/distributions/detail/inverse_sampled_counts.hpp>
#include <conjugate/distributions/discrete/beta_negative_binomial.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class DirichletNegativeMultinomial
    : public detail::InverseSampledCounts<DirichletNegativeMultinomial<Real>, Real> {
  using Base = detail::InverseSampledCounts<DirichletNegativeMultinomial, Real>;
  using Shapes = typename Dirichlet<Real>::value_type;

 public:
  static constexpr std::string_view name = "DirichletNegativeMultinomial";
  using typename Base::value_type;

  /// The α are those of all K categories.
  template <Number R, NumberRange Range>
  DirichletNegativeMultinomial(R successes, Range&& alpha)
      : successes_{detail::require_shape<Real>(name, "successes", successes)},
        shares_{std::forward<Range>(alpha)} {}

  template <std::floating_point Other>
  explicit DirichletNegativeMultinomial(const DirichletNegativeMultinomial<Other>& other)
      : DirichletNegativeMultinomial{other.successes(), other.alpha()} {}

  [[nodiscard]] Real successes() const noexcept { return successes_; }
  [[nodiscard]] const detail::Vector<Real>& alpha() const& { return shares_.alpha(); }
  [[nodiscard]] Shapes alpha() const&& { return shares_.alpha(); }
  [[nodiscard]] std::int64_t size() const { return shares_.size() - 1; }
  [[nodiscard]] Fields<Field<"successes", Real>, Field<"alpha", detail::Vector<Real>>> fields()
      const {
    return {successes_, alpha()};
  }

  template <std::integral Index>
  [[nodiscard]] BetaNegativeBinomial<Real> marginal(Index index) const {
    return {successes_, alpha()[0], alpha()[detail::require_index(name, index, size()) + 1]};
  }

  /// Every entry is infinite unless α₀ > 2.
  [[nodiscard]] Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic> covariance() const {
    const Real first = alpha()[0];
    const Real factor = first > 2 ? (first - 1 + successes_) / (successes_ * (first - 2))
                                  : detail::plus_infinity<Real>();
    return detail::share_covariance<Real>(this->mean(), -factor, this->variance());
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return this->wait(shares_.sample_log(generator), generator);
  }

 private:
  friend Base;
  using Wide = detail::Wide<Real>;

  [[nodiscard]] BetaNegativeBinomial<Wide> total() const {
    return {successes_, alpha()[0], shares_.marginal(0).beta()};
  }

  /// log(Γ(a + k)/(Γ(a) k!)).
  [[nodiscard]] Wide log_weight(std::int64_t i, detail::DoubleDouble<Wide> count) const {
    const Wide a = i < 0 ? shares_.marginal(0).beta() : alpha()[i + 1];
    const Wide k = count.high;
    return k == 0 ? 0
                  : detail::factorial_remainder(a + k) - detail::factorial_remainder(a) -
                        detail::factorial_remainder(k) + (a - 1) * detail::log1p_ratio(k, a) +
                        k * detail::log1p_ratio(a, k);
  }

  [[nodiscard]] Wide log_mass_of_trials(const detail::Vector<Wide>& counts) const {
    const auto cell = [&](std::int64_t i) -> detail::PolyaCell<Wide> {
      return {alpha()[i], counts[i]};
    };
    Wide ways = detail::factorial_remainder(counts.sum());
    for (const Wide count : counts) {
      ways -= detail::factorial_remainder(count);
    }
    return ways + detail::log_polya_ratio(std::views::iota(std::int64_t{0}, counts.size()) |
                                          std::views::transform(cell));
  }

  Real successes_;
  Dirichlet<Real> shares_;
};

template <Number R, NumberRange Range>
DirichletNegativeMultinomial(R, Range&&)
    -> DirichletNegativeMultinomial<detail::DeducedReal<R, detail::Element<Range>>>;

}  // namespace conjugate
