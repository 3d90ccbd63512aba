/// \file
/// What a bandit keeps of each arm, to draw its mean reward quickly and without allocating.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

#include <conjugate/comparisons/mean_outcome.hpp>
#include <conjugate/distributions/detail/mixture/mixture_weights.hpp>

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

template <class Posterior, Likelihood L>
auto reward_distribution(const Posterior& posterior, const L& likelihood) {
  static_assert(
      requires { likelihood.mean_reward(posterior); } ||
          !requires(L& other, Posterior& d) { other.mean_reward(d); },
      "mean_reward must be static or const, and take the posterior by const reference");
  if constexpr (Mixed<Posterior>) {
    using Part = typename Posterior::component_type;
    return posterior.map([&](const Part& d) -> decltype(reward_distribution(d, likelihood)) {
      return reward_distribution(d, likelihood);
    });
  } else if constexpr (requires { likelihood.mean_reward(posterior); }) {
    return likelihood.mean_reward(posterior);
  } else if constexpr (HasNamedMean<Posterior, L> || (!Comparable<Posterior> && requires {
                         mean_outcome(posterior, likelihood);
                       })) {
    return mean_outcome(posterior, likelihood);
  } else {
    return DrawnMean<Posterior, L>{posterior, likelihood};
  }
}

/// The distribution that a sampler draws from, in its context if it has one.
template <class Sampler, class... Context>
auto distribution_of(const Sampler& sampler, const Context&... context) {
  if constexpr (Mixed<Sampler>) {
    using Part = typename Sampler::component_type;
    return sampler.map([&](const Part& d) -> decltype(distribution_of(d, context...)) {
      return distribution_of(d, context...);
    });
  } else if constexpr (requires { sampler.at(context...); }) {
    return sampler.at(context...);
  } else if constexpr (requires { mean_outcome(sampler.posterior, sampler.likelihood); }) {
    return mean_outcome(sampler.posterior, sampler.likelihood);
  } else {
    static_assert(
        Comparable<Sampler> && sizeof...(Context) == 0,
        "this mean reward can only be drawn, so estimate its propensities with slate_propensities");
    return sampler;
  }
}

/// A component, drawn by its weight. Any other distribution is its own only one.
template <class D, RandomGenerator Generator>
const auto& drawn_component(const D& d, [[maybe_unused]] Generator& generator) {
  if constexpr (Mixed<D>) {
    const std::size_t i = index_at(d.weights(), Variates{generator}.uniform());
    return drawn_component(d.components()[i], generator);
  } else {
    return d;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues
  }
}

/// A mean reward that is drawn with one context, or with none.
template <class D, class Generator, class... Context>
concept DrawnWith = requires(const D& d, Generator& generator, const Context&... context) {
  drawn_component(d, generator).sample(context..., generator);
};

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
