/// \file
/// Dirichlet(α₀, …, α_{K−1}): the density Π xᵢ^(αᵢ − 1)/B(α) on the simplex, Σ xᵢ = 1.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/core/ranges.hpp>
#include <conjugate/detail/numerics/special/dirichlet.hpp>
#include <conjugate/detail/numerics/special/mean_log.hpp>
#include <conjugate/detail/support/eigen.hpp>
#include <conjugate/distributions/continuous/beta.hpp>
#include <conjugate/distributions/detail/multivariate.hpp>
#include <conjugate/distributions/detail/points.hpp>
#include <conjugate/distributions/detail/stored.hpp>

namespace conjugate {

template <std::floating_point Real = double>
class Dirichlet : public detail::Multivariate<Dirichlet<Real>, Real, Real> {
 public:
  static constexpr std::string_view name = "Dirichlet";
  using value_type = Eigen::Matrix<Real, Eigen::Dynamic, 1>;

  /// From two or more pseudo-counts. It takes over the vector's storage.
  explicit Dirichlet(detail::Vector<Real>&& alpha) : alpha_{std::move(alpha)} {
    detail::refuse_if(size() < 2, name, "the number of categories", size(),
                      "it must be at least 2");
    // Four sums, so that the additions need not wait for one another.
    std::array<detail::DoubleDouble<Wide>, 4> sums{};
    const detail::Vector<Real>& shapes = *alpha_;
    for (std::int64_t i = 0; i < shapes.size(); ++i) {
      if (!check_positive(shapes[i])) [[unlikely]] {
        check_positive(shapes[i]).in("alpha").at(i).require(name);
      }
      sums[static_cast<std::size_t>(i) % 4].accumulate(shapes[i]);
    }
    detail::require_within_limit(name, "the sum of alpha",
                                 sums[0].high + sums[1].high + sums[2].high + sums[3].high);
    total_ = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  template <NumberRange Range>
  explicit Dirichlet(Range&& alpha) : Dirichlet{to_vector(alpha)} {}

  template <Number... Alphas>
    requires(sizeof...(Alphas) >= 2)
  Dirichlet(Alphas... alpha) : Dirichlet{std::array{static_cast<Real>(alpha)...}} {}

  template <std::floating_point Other>
  explicit Dirichlet(const Dirichlet<Other>& other) : Dirichlet{other.alpha()} {}

  [[nodiscard]] const detail::Vector<Real>& alpha() const& { return *alpha_; }
  [[nodiscard]] value_type alpha() const&& { return *alpha_; }
  [[nodiscard]] std::int64_t size() const { return alpha_->size(); }
  [[nodiscard]] Fields<Field<"alpha", detail::Vector<Real>>> fields() const { return {*alpha_}; }

  /// Σ αᵢ.
  [[nodiscard]] Real concentration() const noexcept { return static_cast<Real>(total_.high); }

  /// The distribution of one coordinate.
  template <std::integral Index>
  [[nodiscard]] Beta<Real> marginal(Index index) const {
    const std::int64_t i = detail::require_index(name, index, size());
    return {alpha()[i], others(i)};
  }

  /// It is −∞ unless the coordinates add up to 1, but for rounding.
  template <NumberRange Point = std::initializer_list<Real>>
  [[nodiscard]] Real log_pdf(Point&& point) const {
    detail::Vector<Wide> shares(size());
    detail::read_point(name, point, shares);
    if (shares.minCoeff() < 0 || !detail::is_one<Real, detail::Element<Point>>(shares.sum())) {
      return -detail::plus_infinity<Real>();
    }
    return static_cast<Real>(detail::dirichlet_log_density<Wide>(*alpha_, shares));
  }

  [[nodiscard]] value_type mean() const {
    return (alpha_->template cast<Wide>() / total_.high).template cast<Real>();
  }

  [[nodiscard]] Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic> covariance() const {
    return detail::share_covariance<Real>(mean(), 1 / (concentration() + 1), this->variance());
  }

  /// A coordinate whose α is at most 1 is 0 there. It throws if that is so of all.
  [[nodiscard]] value_type mode() const {
    const value_type excess = (alpha_->array() - 1).max(0);
    detail::refuse_if(excess.sum() == 0, name,
                      "there is no single mode unless some alpha exceeds 1");
    return excess / excess.sum();
  }

  /// E[log Xᵢ], for each coordinate.
  [[nodiscard]] value_type mean_log() const {
    return detail::tabulate<Real>(size(), [&](std::int64_t i) -> Wide {
      return detail::beta_mean_log<Wide>(alpha()[i], others(i));
    });
  }

  [[nodiscard]] Real entropy() const {
    return static_cast<Real>(detail::dirichlet_entropy<Wide>(*alpha_));
  }

  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    const detail::Vector<Wide> sizes =
        gamma_draws(generator, [](detail::GammaVariate draw) -> double { return draw.over(1.0); });
    return (sizes / sizes.sum()).template cast<Real>();
  }

  /// The logs of the coordinates of one draw, which stay finite where a tiny α rounds one to 0.
  template <RandomGenerator Generator>
  value_type sample_log(Generator& generator) const {
    detail::Vector<Wide> logs =
        gamma_draws(generator, [](detail::GammaVariate draw) -> double { return draw.log(); });
    Eigen::Index largest = 0;
    logs.array() -= logs.maxCoeff(&largest);
    Wide rest = 0;
    for (std::int64_t i = 0; i < size(); ++i) {
      rest += i == largest ? 0 : std::exp(logs[i]);
    }
    return (logs.array() - std::log1p(rest)).template cast<Real>();
  }

 private:
  friend detail::DistributionAccess;
  using Wide = detail::Wide<Real>;

  template <NumberRange Range>
  static detail::Vector<Real> to_vector(Range& range) {
    std::vector<Real> values;
    std::ranges::transform(
        range, std::back_inserter(values),
        [](detail::Element<Range> value) -> Real { return static_cast<Real>(value); });
    return Eigen::Map<const value_type>(values.data(), std::ssize(values));
  }

  [[nodiscard]] detail::DoubleDouble<Wide> exact_concentration() const noexcept { return total_; }

  /// The sum of every α but one. At most one is so large that the rest must be added afresh.
  [[nodiscard]] Wide others(std::int64_t i) const {
    if (alpha()[i] < total_.high * Wide{0.75}) {
      return (total_ - Wide{alpha()[i]}).high;
    }
    return (detail::compensated_sum<Wide>(alpha_->head(i)) +
            detail::compensated_sum<Wide>(alpha_->tail(size() - i - 1)))
        .high;
  }

  /// f of each of K independent Gamma draws, which are scaled together so that they cannot all
  /// underflow.
  template <RandomGenerator Generator, std::invocable<detail::GammaVariate> Function>
  detail::Vector<Wide> gamma_draws(Generator& generator, Function f) const {
    detail::Variates source{generator};
    detail::Vector<Wide> draws(size());
    detail::Vector<Wide> log_factors(size());
    for (std::int64_t i = 0; i < size(); ++i) {
      const detail::GammaVariate draw = source.gamma(static_cast<double>(alpha()[i]));
      draws[i] = draw.body;
      log_factors[i] = draw.log_factor;
    }
    const Wide greatest = log_factors.maxCoeff();
    for (std::int64_t i = 0; i < size(); ++i) {
      draws[i] = f({static_cast<double>(draws[i]), static_cast<double>(log_factors[i] - greatest)});
    }
    return draws;
  }

  detail::Stored<detail::Vector<Real>, Dirichlet> alpha_;
  detail::DoubleDouble<Wide> total_;
};

template <NumberRange Range>
Dirichlet(Range&&) -> Dirichlet<detail::DeducedReal<detail::Element<Range>>>;

template <Number... Alphas>
Dirichlet(Alphas...) -> Dirichlet<detail::DeducedReal<Alphas...>>;

/// KL(p ‖ q), over the same categories.
template <std::floating_point Real>
Real kl_divergence(const Dirichlet<Real>& p, const Dirichlet<Real>& q) {
  detail::require_same_size("kl_divergence", q.size(), p.size());
  return static_cast<Real>(detail::dirichlet_divergence<detail::Wide<Real>>(p.alpha(), q.alpha()));
}

}  // namespace conjugate
