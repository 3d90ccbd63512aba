/// \file
/// What a bandit keeps of each arm, to draw its mean reward quickly and without allocating.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include <conjugate/comparisons/mean_outcome.hpp>
#include <conjugate/distributions/continuous/student_t.hpp>
#include <conjugate/distributions/detail/mixture_weights.hpp>

namespace conjugate::detail {

/// The mean of the sampling distribution at a drawn parameter.
template <class Posterior, class L>
struct DrawnMean {
  using real_type = RealOf<Posterior>;
  using value_type = real_type;

  Posterior posterior;
  [[no_unique_address]] L likelihood;

  /// A rate or a variance that has left the range of its type is brought back.
  template <RandomGenerator Generator>
  value_type sample(Generator& generator) const {
    const auto parameter = posterior.sample(generator);
    if constexpr (std::floating_point<std::remove_const_t<decltype(parameter)>>) {
      constexpr auto limit = static_cast<real_type>(std::same_as<real_type, float> ? 1e15 : 1e50);
      const real_type kept =
          parameter < 0 ? parameter : std::clamp<real_type>(parameter, 1 / limit, limit);
      return static_cast<value_type>(
          conjugacy<Posterior, L>::distribution(kept, likelihood).mean());
    } else {
      return static_cast<value_type>(likelihood.distribution(parameter).mean());
    }
  }
};

/// The mean category, as for a rating: Σ i Gᵢ/Σ Gᵢ for Gamma draws Gᵢ.
template <std::floating_point Real>
struct DrawnRating {
  using real_type = Real;
  using value_type = Real;

  std::vector<double> alpha;

  template <RandomGenerator Generator>
  Real sample(Generator& generator) const {
    Variates source{generator};
    LogSum<double> total;
    double mean = 0;
    for (std::size_t i = 0; i < alpha.size(); ++i) {
      const double term = source.gamma(alpha[i]).log();
      total.add(term);
      mean += std::exp(total.log_share(term)) * (static_cast<double>(i) - mean);
    }
    return static_cast<Real>(mean);
  }
};

/// x′β, for coefficients β = centre + root × z, where z is standard normal or Student.
template <std::floating_point Real>
class DrawnLine {
 public:
  template <class Coefficients>
  explicit DrawnLine(const Coefficients& d) {
    const auto centre = d.mode();
    centre_.assign(centre.begin(), centre.end());
    auto unit = centre.template cast<Real>().eval();
    for (std::int64_t j = 0; j < d.size(); ++j) {
      unit.setUnit(j);
      const auto column = DistributionAccess::factor(d).unwhiten(unit);
      root_.insert(root_.end(), column.begin(), column.end());
    }
    if constexpr (requires { d.dof(); }) {
      noise_.emplace(d.dof(), 0, Scale{1});
    }
  }

  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(centre_); }

  template <class Row, RandomGenerator Generator>
  Real sample(const Row& x, Generator& generator) const {
    const auto dot = [&](const Real* coefficients) -> Real {
      Real sum = 0;
      for (const auto value : x) {
        sum += static_cast<Real>(value) * *coefficients++;
      }
      return sum;
    };
    Real variance = 0;
    for (std::size_t start = 0; start < root_.size(); start += centre_.size()) {
      const Real part = dot(&root_[start]);
      variance += part * part;
    }
    const Real z = noise_ ? noise_->sample(generator) : Variates{generator}.normal();
    return dot(centre_.data()) + (variance > 0 ? std::sqrt(variance) * z : 0);
  }

 private:
  std::vector<Real> centre_;
  std::vector<Real> root_;  // by columns
  std::optional<StudentT<Real>> noise_;
};

/// A regression with one outcome.
template <class L>
concept Contextual =
    requires(const L& likelihood) { likelihood.has_row(); } && ObservationOf<double, L>;

template <class Posterior, Likelihood L, std::floating_point Real = RealOf<Posterior>>
auto reward_distribution(const Posterior& posterior, const L& likelihood) {
  static_assert(
      requires { likelihood.mean_reward(posterior); } ||
          !requires(L& other, Posterior& d) { other.mean_reward(d); },
      "mean_reward must be static or const, and take the posterior by const reference");
  if constexpr (Contextual<L> && requires { posterior.coefficient_marginal(); }) {
    return DrawnLine<Wide<Real>>{posterior.coefficient_marginal()};
  } else if constexpr (Mixed<Posterior>) {
    using Part = typename Posterior::component_type;
    return posterior.map([&](const Part& d) -> decltype(reward_distribution(d, likelihood)) {
      return reward_distribution(d, likelihood);
    });
  } else if constexpr (Contextual<L>) {
    return DrawnLine<Wide<Real>>{posterior};
  } else if constexpr (requires { likelihood.mean_reward(posterior); }) {
    return likelihood.mean_reward(posterior);
  } else if constexpr (HasNamedMean<Posterior, L>) {
    return likelihood.mean_outcome(posterior);
  } else if constexpr (OnSimplex<Posterior>) {
    return DrawnRating<Real>{{posterior.alpha().begin(), posterior.alpha().end()}};
  } else {
    return DrawnMean<Posterior, L>{posterior, likelihood};
  }
}

/// A draw of the mean reward in a context.
template <class D, class Row, RandomGenerator Generator>
long double draw_in_context(const D& d, const Row& x, Generator& generator) {
  if constexpr (Mixed<D>) {
    return draw_in_context(d.components()[index_at(d.weights(), Variates{generator}.uniform())], x,
                           generator);
  } else {
    check_size("the size of the context", std::ranges::distance(x), d.size()).require("Bandit");
    return d.sample(x, generator);
  }
}

/// The place of the greatest of some draws. Tiny shapes round many to a bound, so ties are broken
/// at random.
template <std::floating_point Real>
class Leader {
 public:
  template <RandomGenerator Generator>
  void offer(std::size_t index, Real draw, Generator& generator) {
    if (draw >= best_) [[unlikely]] {
      ties_ = draw > best_ ? 1 : ties_ + 1;
      best_ = draw;
      index_ = ties_ == 1 || Variates{generator}.uniform() * ties_ < 1 ? index : index_;
    }
  }

  /// Few draws lead, so eight at a time are passed over by their greatest.
  template <RandomGenerator Generator>
  void offer_all(std::size_t first, std::span<const Real> draws, Generator& generator) {
    for (std::size_t i = 0; i < draws.size();) {
      const auto pair = [&](std::size_t k) -> Real {
        return std::max(draws[i + k], draws[i + k + 1]);
      };
      if (i + 8 <= draws.size() &&
          std::max(std::max(pair(0), pair(2)), std::max(pair(4), pair(6))) < best_) {
        i += 8;
        continue;
      }
      for (const std::size_t end = std::min(i + 8, draws.size()); i < end; ++i) {
        offer(first + i, draws[i], generator);
      }
    }
  }

  [[nodiscard]] std::size_t index() const noexcept { return index_; }

 private:
  Real best_ = -plus_infinity<Real>();
  double ties_ = 0;
  std::size_t index_ = 0;
};

}  // namespace conjugate::detail
