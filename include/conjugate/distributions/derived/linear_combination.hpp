/// \file
/// The distribution of constant + Σ wᵢ θᵢ, where the θᵢ are the correlated coordinates of one
/// Dirichlet, multivariate normal or multivariate t.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include <conjugate/detail/numerics/special/gamma_sum.hpp>
#include <conjugate/detail/numerics/special/log_sum.hpp>
#include <conjugate/distributions/algorithms/regions.hpp>
#include <conjugate/distributions/continuous/normal.hpp>
#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/distributions/detail/continuous.hpp>
#include <conjugate/distributions/detail/linear_predictor.hpp>
#include <conjugate/distributions/multivariate/dirichlet.hpp>
#include <conjugate/distributions/multivariate/multivariate_normal.hpp>
#include <conjugate/distributions/multivariate/multivariate_student_t.hpp>

namespace conjugate {
namespace detail {

/// A draw of Σ wᵢ Gᵢ/Σ Gᵢ for Gamma variates Gᵢ, as a running mean, since they may all underflow.
template <std::floating_point Real, class Shapes, class Weights, RandomGenerator Generator>
Real draw_weighted_sum(const Shapes& alpha, const Weights& weights, Generator& generator) {
  Variates source{generator};
  LogSum<double> total;
  auto weight = weights.begin();
  auto mean = static_cast<Real>(*weight);
  for (const auto shape : alpha) {
    const double term = source.gamma(static_cast<double>(shape)).log();
    total.add(term);
    mean += std::exp(total.log_share(term)) * (static_cast<Real>(*weight++) - mean);
  }
  return mean;
}

}  // namespace detail

/// Σ wᵢ θᵢ for θ ~ Dirichlet(α). As θᵢ = Gᵢ/Σ Gⱼ for independent Gammas, it exceeds x exactly when
/// Σ (wᵢ − x) Gᵢ is positive.
template <std::floating_point Real = double>
class LinearCombination : public detail::Continuous<LinearCombination<Real>, Real> {
 public:
  static constexpr std::string_view name = "LinearCombination";

  LinearCombination(const std::vector<Real>& alpha, const std::vector<Real>& weights) {
    detail::check_size("the number of weights", std::ssize(weights), std::ssize(alpha))
        .require(context);
    std::vector<std::pair<Real, Real>> pairs;
    for (std::size_t i = 0; i < alpha.size(); ++i) {
      check_positive(alpha[i]).in("alpha").at(static_cast<std::int64_t>(i)).require(context);
      check_finite(weights[i]).in("weight").at(static_cast<std::int64_t>(i)).require(context);
      pairs.emplace_back(weights[i], alpha[i]);
    }
    std::ranges::sort(pairs);
    for (const auto& [weight, shape] : pairs) {
      if (weights_.empty() || weight != weights_.back()) {
        weights_.push_back(weight);
        alpha_.push_back(0);
      }
      alpha_.back() += shape;
      total_ += shape;
    }
    detail::refuse_if(weights_.size() < 2, context,
                      "the weights are all equal, so the result is that number for certain");
    detail::require_finite<Wide>(context, "the range of the weights", range());
    detail::refuse_if(!(total_ <= Wide{1e18}), context, "the sum of alpha", total_,
                      "the limit is 1e18");
  }

  template <std::floating_point Other>
  explicit LinearCombination(const LinearCombination<Other>& other)
      : LinearCombination{std::vector<Real>(other.alpha_.begin(), other.alpha_.end()),
                          std::vector<Real>(other.weights_.begin(), other.weights_.end())} {}

  /// The weights are distinct and increasing. Categories of equal weight are merged.
  [[nodiscard]] Fields<Field<"alpha", std::vector<Real>>, Field<"weights", std::vector<Real>>>
  fields() const {
    return {alpha_, weights_};
  }

  [[nodiscard]] Interval<Real> support() const {
    detail::refuse_if(weights_.empty(), name,
                      "it has been moved from, so assign to it before using it");
    return {weights_.front(), weights_.back()};
  }

  [[nodiscard]] Real mean() const { return static_cast<Real>(wide_mean().high); }

  [[nodiscard]] Real variance() const {
    const detail::DoubleDouble<Wide> centre = wide_mean();
    Wide sum = 0;
    for (std::size_t i = 0; i < alpha_.size(); ++i) {
      const Wide gap = (centre - Wide{weights_[i]}).high;
      sum += alpha_[i] / total_ * gap * gap;
    }
    return static_cast<Real>(sum / (total_ + 1));
  }

  /// The highest mode.
  [[nodiscard]] Real mode() const { return detail::highest_mode(*this); }

  template <RandomGenerator Generator>
  Real sample(Generator& generator) const {
    return std::min(static_cast<Real>(detail::draw_weighted_sum<Wide>(alpha_, weights_, generator)),
                    weights_.back());
  }

 private:
  template <std::floating_point>
  friend class LinearCombination;
  friend detail::DistributionAccess;
  static constexpr std::string_view context = "linear_combination";
  static constexpr bool costly_quantiles = true;
  using Wide = detail::Wide<Real>;
  using Side = detail::Side;

  /// Closer to an end than this share of the range, a tail is a power of the distance.
  static constexpr Wide least_gap = 1e-60;

  [[nodiscard]] Wide range() const { return Wide{support().upper} - support().lower; }

  [[nodiscard]] detail::DoubleDouble<Wide> wide_mean() const {
    detail::DoubleDouble<Wide> sum = support().lower;
    for (std::size_t i = 1; i < alpha_.size(); ++i) {
      sum += detail::DoubleDouble<Wide>::sum(weights_[i], -weights_[0]) * (alpha_[i] / total_);
    }
    return sum.normalized();
  }

  [[nodiscard]] Side side_of(Wide x) const {
    return x < wide_mean().high ? Side::lower : Side::upper;
  }

  /// The sum that is positive on `side` of x. A weight equal to x counts as `tie` beyond it.
  [[nodiscard]] detail::GammaSum<Wide> beyond(Wide x, Side side, Wide tie) const {
    std::vector<typename detail::GammaSum<Wide>::Term> terms;
    for (std::size_t i = 0; i < alpha_.size(); ++i) {
      auto c = detail::DoubleDouble<Wide>::sum(weights_[i], -x) / range();
      if (detail::magnitude(c.high) < least_gap) {
        const bool is_end = i == 0 || i + 1 == alpha_.size();
        const auto outward = i == 0 ? -least_gap : least_gap;
        c = is_end ? outward : tie;
      }
      terms.push_back({alpha_[i], side == Side::upper ? c : -c});
    }
    return detail::GammaSum<Wide>{terms};
  }

  /// log((gap/least_gap)^(power + shift)) within `least_gap` of the end on `side`, and else 0.
  [[nodiscard]] Wide log_end_factor(Wide x, Side side, Wide shift) const {
    const std::size_t end = side == Side::lower ? 0 : alpha_.size() - 1;
    const Wide gap = detail::magnitude(x - weights_[end]) / range();
    Wide power = shift;
    for (std::size_t i = 0; gap < least_gap && i < alpha_.size(); ++i) {
      power += i == end ? 0 : alpha_[i];
    }
    if (gap >= least_gap || power == 0) {
      return 0;
    }
    return power * (gap > 0 ? std::log(gap / least_gap) : -detail::plus_infinity<Wide>());
  }

  /// At a pole within the support, it is the value one rounding error away.
  [[nodiscard]] Wide log_density(Wide x) const {
    const Side side = side_of(x);
    return beyond(x, side, detail::epsilon<Wide>).log_derivative() - std::log(range()) +
           log_end_factor(x, side, -1);
  }

  [[nodiscard]] detail::Tail<Wide> tail(Wide x) const {
    const auto log_mass = [&](Side side) -> Wide {
      return beyond(x, side, least_gap).log_prob_positive() + log_end_factor(x, side, 0);
    };
    return detail::precise_tail(log_mass, Wide{-0.1}, side_of(x));
  }

  [[nodiscard]] Wide rough_median() const { return wide_mean().high; }

  /// Near weight i, the cdf has a term in the distance to the power Σα − αᵢ.
  [[nodiscard]] std::vector<std::pair<Real, Wide>> cusps() const {
    std::vector<std::pair<Real, Wide>> points;
    for (std::size_t i = 1; i + 1 < alpha_.size(); ++i) {
      if (const Wide rest = total_ - alpha_[i]; rest < 3 && rest != std::floor(rest)) {
        points.emplace_back(weights_[i], rest);
      }
    }
    return points;
  }

  /// The density is smooth between the weights, and has one peak unless they hold poles.
  [[nodiscard]] std::vector<Real> breakpoints() const {
    const bool has_poles = total_ - std::ranges::max(alpha_) < 2 && std::ranges::min(alpha_) < 1;
    std::vector<Real> points = has_poles ? detail::quantile_grid(*this) : std::vector<Real>{};
    points.insert(points.end(), weights_.begin(), weights_.end());
    points.push_back(std::nextafter(weights_.front(), -detail::plus_infinity<Real>()));
    points.push_back(std::nextafter(weights_.back(), detail::plus_infinity<Real>()));
    for (const int score : {-40, -20, -8, -4, -2, -1, 0, 1, 2, 4, 8, 20, 40}) {
      points.push_back(std::clamp(mean() + static_cast<Real>(score) * this->stddev(),
                                  weights_.front(), weights_.back()));
    }
    detail::sort_distinct(points);
    return points;
  }

  std::vector<Real> alpha_;
  std::vector<Real> weights_;
  Wide total_ = 0;
};

namespace detail {

template <std::floating_point Real, int Size, VectorLike Given>
Vector<Real, Size> require_weights(Given& weights, std::int64_t size) {
  const auto all = require_vector<Real, Eigen::Dynamic>("linear_combination", "weight", weights);
  check_size("the number of weights", all.size(), size).require("linear_combination");
  return all;
}

/// constant + w′μ and w′Aw, for a distribution with centre μ and matrix A.
template <class D, VectorLike Given, Number T, std::floating_point Real = Wide<RealOf<D>>>
std::pair<Real, Real> projected(const D& d, Given& weights, T constant) {
  constexpr std::string_view context = "linear_combination";
  const auto w = require_weights<Real, D::size_at_compile_time>(weights, d.size());
  refuse_if(w.cwiseAbs().maxCoeff() == 0, context,
            "the weights are all 0, so the result is a number for certain");
  const Real variance = predictor_variance(context, DistributionAccess::factor(d), w, 0);
  const auto spread = [variance](std::int64_t /*output*/) -> Real { return variance; };
  return {require_finite<Real>(context, "constant", constant) +
              predictor_mean(context, d.mode(), w, spread)[0],
          variance};
}

}  // namespace detail

template <std::floating_point Real, detail::VectorLike Given = std::initializer_list<double>,
          Number T = int>
[[nodiscard]] LinearCombination<Real> linear_combination(const Dirichlet<Real>& d, Given&& weights,
                                                         T constant = 0) {
  const auto w = detail::require_weights<Real, Eigen::Dynamic>(weights, d.size());
  const auto shift = detail::require_finite<Real>("linear_combination", "constant", constant);
  std::vector<Real> shifted;
  for (const Real weight : w) {
    shifted.push_back(weight + shift);
  }
  return {std::vector<Real>(d.alpha().begin(), d.alpha().end()), shifted};
}

template <std::floating_point Real, int Size,
          detail::VectorLike Given = std::initializer_list<double>, Number T = int>
[[nodiscard]] Normal<Real> linear_combination(const MultivariateNormal<Real, Size>& d,
                                              Given&& weights, T constant = 0) {
  const auto [mean, variance] = detail::projected(d, weights, constant);
  return {mean, Variance{variance}};
}

template <std::floating_point Real, int Size,
          detail::VectorLike Given = std::initializer_list<double>, Number T = int>
[[nodiscard]] StudentT<Real> linear_combination(const MultivariateStudentT<Real, Size>& d,
                                                Given&& weights, T constant = 0) {
  const auto [location, square] = detail::projected(d, weights, constant);
  return {d.dof(), location, Scale{std::sqrt(square)}};
}

}  // namespace conjugate
