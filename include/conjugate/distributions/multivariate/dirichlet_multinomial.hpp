/// \file
/// DirichletMultinomial(n, α): the counts of n trials whose probabilities are Dirichlet(α). The
/// mass at k is n!/Π kᵢ! × B(α + k)/B(α).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>

#include <conjugate/distributions/detail/count_vector.hpp>
#include <conjugate/distributions/discrete/beta_binomial.hpp>
#include <conjugate/distributions/discrete/gamma_poisson.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class DirichletMultinomial : public detail::CountVector<DirichletMultinomial<Real>, Real> {
  using Base = detail::CountVector<DirichletMultinomial, Real>;
  using Shapes = typename Dirichlet<Real>::value_type;

 public:
  static constexpr std::string_view name = "DirichletMultinomial";
  using typename Base::value_type;

  template <Number N, NumberRange Range>
  DirichletMultinomial(N trials, Range&& alpha)
      : trials_{detail::require_trials(name, trials)}, shares_{std::forward<Range>(alpha)} {}

  template <std::floating_point Other>
  explicit DirichletMultinomial(const DirichletMultinomial<Other>& other)
      : DirichletMultinomial{other.trials(), other.alpha()} {}

  [[nodiscard]] std::int64_t trials() const noexcept { return trials_; }
  [[nodiscard]] const detail::Vector<Real>& alpha() const& { return shares_.alpha(); }
  [[nodiscard]] Shapes alpha() const&& { return shares_.alpha(); }
  [[nodiscard]] std::int64_t size() const { return shares_.size(); }
  [[nodiscard]] Fields<Field<"trials", std::int64_t>, Field<"alpha", detail::Vector<Real>>> fields()
      const {
    return {trials_, alpha()};
  }

  template <std::integral Index>
  [[nodiscard]] BetaBinomial<Real> marginal(Index index) const {
    const Beta<Real> share = shares_.marginal(detail::require_index(name, index, size()));
    return {trials_, share.alpha(), share.beta()};
  }

  [[nodiscard]] Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic> covariance() const {
    const auto n = static_cast<Real>(trials_);
    const Real total = shares_.concentration();
    return detail::share_covariance<Real>(shares_.mean(), n * ((total + n) / (total + 1)),
                                          this->variance());
  }

  /// If no α exceeds 1, the first of the largest takes every trial.
  [[nodiscard]] value_type mode() const {
    Eigen::Index largest = 0;
    const bool spread = alpha().maxCoeff(&largest) > 1;
    return this->apportion([&](std::int64_t i) -> Real {
      return spread ? std::max(alpha()[i] - 1, Real{0}) : static_cast<Real>(i == largest);
    });
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return this->share_out(shares_.sample(generator).template cast<double>(), generator);
  }

  /// KL(p ‖ q), over the same categories.
  friend Real kl_divergence(const DirichletMultinomial& p, const DirichletMultinomial& q) {
    return p.divergence_to(q);
  }

 private:
  friend Base;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  [[nodiscard]] Real divergence_to(const DirichletMultinomial& q) const {
    detail::require_same_size("kl_divergence", q.size(), size());
    if (trials_ != q.trials_ || trials_ == 0) {
      return trials_ == q.trials_ ? 0 : detail::plus_infinity<Real>();
    }
    const Wide divergence = this->mean_log_pdf(*this) - this->mean_log_pdf(q);
    if (divergence < Wide{1e-8} && alpha() != q.alpha()) {  // each term is off by about 1e-14
      detail::refuse(
          "kl_divergence",
          "the two are so nearly equal that the result, under 1e-8, would lack six digits");
    }
    return static_cast<Real>(divergence);
  }

  /// Any rate would do. This one centres the total on the trials, which keeps the terms small.
  [[nodiscard]] GammaPoisson<Wide> with_shape(Wide shape) const {
    return {shape, Rate{shares_.concentration() / static_cast<Wide>(trials_)}};
  }

  [[nodiscard]] BetaBinomial<Wide> wide_marginal(std::int64_t i) const {
    return BetaBinomial<Wide>{marginal(i)};
  }
  [[nodiscard]] GammaPoisson<Wide> total() const {
    return with_shape(detail::DistributionAccess::exact_concentration(shares_).high);
  }
  [[nodiscard]] GammaPoisson<Wide> independent(std::int64_t i) const {
    return with_shape(alpha()[i]);
  }

  [[nodiscard]] Wide wide_log_pdf(const value_type& counts) const {
    const auto cell = [&](std::int64_t i) -> detail::PolyaCell<Wide> {
      return {alpha()[i], Count::from_count(counts[i])};
    };
    Count ways = detail::factorial_remainder(static_cast<Wide>(trials_));
    for (const std::int64_t count : counts) {
      ways += -detail::factorial_remainder(static_cast<Wide>(count));
    }
    return ways.value() + detail::log_polya_ratio(std::views::iota(std::int64_t{0}, size()) |
                                                  std::views::transform(cell));
  }

  std::int64_t trials_;
  Dirichlet<Real> shares_;
};

template <Number N, NumberRange Range>
DirichletMultinomial(N, Range&&)
    -> DirichletMultinomial<detail::DeducedReal<detail::Element<Range>>>;

}  // namespace conjugate
