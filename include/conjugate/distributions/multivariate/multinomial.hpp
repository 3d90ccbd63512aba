/// \file
/// Multinomial(n, p): the mass n! Π pᵢ^kᵢ/kᵢ! at counts kᵢ that add up to n.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/distributions/detail/count_vector.hpp>
#include <conjugate/distributions/discrete/binomial.hpp>
#include <conjugate/distributions/discrete/categorical.hpp>
#include <conjugate/distributions/discrete/poisson.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Multinomial : public detail::CountVector<Multinomial<Real>, Real> {
  using Base = detail::CountVector<Multinomial, Real>;

 public:
  static constexpr std::string_view name = "Multinomial";
  using typename Base::value_type;

  template <Number N, NumberRange Range>
  Multinomial(N trials, Range&& probabilities)
      : trials_{detail::require_trials(name, trials)}, trial_{std::forward<Range>(probabilities)} {}

  template <std::floating_point Other>
  explicit Multinomial(const Multinomial<Other>& other)
      : Multinomial{other.trials(), other.probabilities()} {}

  [[nodiscard]] std::int64_t trials() const noexcept { return trials_; }
  [[nodiscard]] const std::vector<Real>& probabilities() const& { return trial_.probabilities(); }
  [[nodiscard]] std::vector<Real> probabilities() const&& { return probabilities(); }
  [[nodiscard]] std::int64_t size() const { return trial_.size(); }
  [[nodiscard]] Fields<Field<"trials", std::int64_t>, Field<"probabilities", std::vector<Real>>>
  fields() const {
    return {trials_, probabilities()};
  }

  template <std::integral Index>
  [[nodiscard]] Binomial<Real> marginal(Index index) const {
    return {trials_, trial_.pdf(detail::require_index(name, index, size()))};
  }

  [[nodiscard]] Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic> covariance() const {
    return detail::share_covariance<Real>(shares<Real>(), static_cast<Real>(trials_),
                                          this->variance());
  }

  [[nodiscard]] value_type mode() const {
    return this->apportion([this](std::int64_t i) -> Real { return trial_.pdf(i); });
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    return this->share_out(shares<double>(), generator);
  }

 private:
  friend Base;
  using Wide = detail::Wide<Real>;
  using Count = detail::DoubleDouble<Wide>;

  template <std::floating_point Scalar>
  [[nodiscard]] detail::Vector<Scalar> shares() const {
    return detail::tabulate<Scalar>(size(),
                                    [this](std::int64_t i) -> Real { return trial_.pdf(i); });
  }

  [[nodiscard]] Binomial<Wide> wide_marginal(std::int64_t i) const {
    return {trials_, trial_.pdf(i)};
  }
  [[nodiscard]] Poisson<Wide> total() const { return Poisson<Wide>{trials_}; }
  [[nodiscard]] Poisson<Wide> independent(std::int64_t i) const {
    return Poisson<Wide>{wide_marginal(i).mean()};
  }

  [[nodiscard]] Wide wide_log_pdf(const value_type& counts) const {
    const Count n = Count::from_count(trials_);
    Wide sum = detail::factorial_remainder(n.high);
    for (std::int64_t i = 0; i < size(); ++i) {
      sum += detail::poisson_log_mass(Count::from_count(counts[i]), n * Wide{trial_.pdf(i)});
    }
    return sum;
  }

  std::int64_t trials_;
  Categorical<Real> trial_;
};

template <Number N, NumberRange Range>
Multinomial(N, Range&&) -> Multinomial<detail::DeducedReal<detail::Element<Range>>>;

/// KL(p ‖ q), over the same categories.
template <std::floating_point Real>
Real kl_divergence(const Multinomial<Real>& p, const Multinomial<Real>& q) {
  const Real each = kl_divergence(Categorical{p.probabilities()}, Categorical{q.probabilities()});
  if (p.trials() != q.trials()) {
    return detail::plus_infinity<Real>();
  }
  return p.trials() == 0 ? 0 : static_cast<Real>(p.trials()) * each;
}

}  // namespace conjugate
