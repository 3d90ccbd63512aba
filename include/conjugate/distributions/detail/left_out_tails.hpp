/// \file
/// A finite mixture may be the quadrature of a continuous one, and so stop short of its far tails.
/// They hold no probability that matters, but a moment may depend on them.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <conjugate/core/checks.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/detail/support/failure.hpp>
#include <conjugate/detail/support/floating_point.hpp>
#include <conjugate/distributions/concepts.hpp>

namespace conjugate::detail {

/// Whether the integral of a moment converges. For a sum of moments it is the greatest of theirs.
enum class Convergence : std::uint8_t { finite, unknown, infinite };

inline constexpr std::array<std::string_view, 3> convergence_words{"finite", "unknown", "infinite"};

inline std::string word_for(Convergence convergence) {
  return std::string{convergence_words[static_cast<std::size_t>(convergence)]};
}

inline Convergence convergence_named(std::string_view word) {
  for (std::size_t i = 0; i < convergence_words.size(); ++i) {
    if (convergence_words[i] == word) {
      return static_cast<Convergence>(i);
    }
  }
  refuse("Mixture", "a moment must be finite, unknown or infinite");
}

/// A moment, given its quadrature. It throws if that cannot be trusted.
template <std::floating_point Real>
Real checked_moment(std::string_view context, std::string_view moment, Convergence convergence,
                    Real quadrature) {
  if (convergence == Convergence::unknown && is_finite(quadrature)) [[unlikely]] {
    refuse(context, "a hyperparameter's posterior has so heavy a tail that the " +
                        std::string{moment} +
                        " is infinite or undefined, or cannot be had to six digits; use quantiles, "
                        "or a hyperprior with lighter tails");
  }
  return convergence == Convergence::infinite ? plus_infinity<Real>() : quadrature;
}

struct LeftOutTails {
  Convergence mean = Convergence::finite;
  Convergence variance = Convergence::finite;
  Convergence entropy = Convergence::finite;
  double added_entropy = 0;

  /// How much the light components may add to a moment, relative to the others. Unless it is 0, the
  /// first component has no weight and is the *limit*: the most extreme one in the tails. It is
  /// transformed and updated with the rest, and a moment is infinite if the limit's is.
  double light_odds = 0;

  /// Which group of a hierarchical model this is, counted from 1, or else 0.
  std::int64_t group = 0;

  /// As a part of a greater mixture, in which it has this share.
  [[nodiscard]] constexpr LeftOutTails weighted(double share) const noexcept {
    return {mean, variance, entropy, share * added_entropy, light_odds, group};
  }

  /// What still holds once each component has been transformed.
  [[nodiscard]] constexpr LeftOutTails transformed() const noexcept {
    return {.mean = mean == Convergence::finite ? mean : Convergence::unknown,
            .variance = variance == Convergence::finite ? variance : Convergence::unknown,
            .light_odds = light_odds,
            .group = group};
  }

  /// What still holds once data has drawn the tails in.
  [[nodiscard]] constexpr LeftOutTails updated() const noexcept {
    return {.light_odds = light_odds};
  }

  [[nodiscard]] Fields<ComputedField<"mean", std::string>, ComputedField<"variance", std::string>,
                       ComputedField<"entropy", std::string>, Field<"added_entropy", double>,
                       Field<"light_odds", double>, Field<"group", std::int64_t>>
  fields() const {
    return {word_for(mean), word_for(variance), word_for(entropy),
            added_entropy,  light_odds,         group};
  }

  static LeftOutTails from_fields(std::string_view of_mean, std::string_view of_variance,
                                  std::string_view of_entropy, double added, double odds,
                                  std::int64_t number) {
    return {convergence_named(of_mean),
            convergence_named(of_variance),
            convergence_named(of_entropy),
            require_finite<double>("Mixture", "added_entropy", added),
            require_finite<double>("Mixture", "light_odds", odds),
            number};
  }
};

template <class D>
constexpr LeftOutTails left_out_tails([[maybe_unused]] const D& d) {
  if constexpr (requires { d.left_out_tails(); }) {
    return d.left_out_tails();
  } else {
    return {};
  }
}

/// The limit of a mixture's left-out tails, or null if it has none.
template <Mixed D>
const typename D::component_type* limit_of(const D& d) {
  return left_out_tails(d).light_odds > 0 ? d.components().data() : nullptr;
}

/// The sizes of the terms of a moment, from the light components and from the others. The light
/// ones lie far apart, so a sum over them may be off by several percent.
template <std::floating_point Real>
struct LightAndHeavy {
  static constexpr auto bound = static_cast<Real>(1e-9);  // of a light weight

  Real light = 0;
  Real heavy = 0;

  void add(Real weight, Real value) noexcept {
    (weight < bound ? light : heavy) += weight * magnitude(value);
  }
};

/// Throws if data moves the weight of a quadrature to its light components, which stand for the
/// tails too roughly.
template <Mixed D, std::floating_point Real>
void require_heavy_posterior(const D& prior, const std::vector<Real>& log_weights) {
  LightAndHeavy<Real> parts;
  for (std::size_t k = 0; limit_of(prior) != nullptr && k < log_weights.size(); ++k) {
    (prior.weights()[k] < LightAndHeavy<Real>::bound ? parts.light : parts.heavy) +=
        std::exp(log_weights[k]);
  }
  refuse_if(parts.light > Real{1e-5F} * parts.heavy, D::name,
            "the data lies too far in the tails of a hierarchical fit for its quadrature; fit "
            "again with this data, or robustify the prior");
}

/// The weighted mean of `moment(component)`. It throws if that rests on the light components of a
/// quadrature, as it does if it diverges in the tails beyond them.
template <std::floating_point Real, Mixed D, class Function>
Real moment_average(std::string_view context, std::string_view which, const D& d, Function moment) {
  LightAndHeavy<Real> parts;
  const Real mean = component_average<Real>(d, [&](const typename D::component_type& part) -> Real {
    const Real value = moment(part);
    parts.add(d.weights().begin()[&part - d.components().data()], value);
    return value;
  });
  const auto odds = static_cast<Real>(left_out_tails(d).light_odds);
  const bool is_light = odds > 0 && parts.light > odds * parts.heavy;
  return checked_moment(context, which, is_light ? Convergence::unknown : Convergence::finite,
                        mean);
}

/// Throws for two groups of one hierarchical model, which are known by their equal weights.
template <class A, class B>
void require_independent([[maybe_unused]] std::string_view context, [[maybe_unused]] const A& a,
                         [[maybe_unused]] const B& b) {
  if constexpr (Mixed<A> && Mixed<B>) {
    const std::int64_t first = left_out_tails(a).group;
    const std::int64_t second = left_out_tails(b).group;
    refuse_if(
        first > 0 && second > 0 && first != second && std::ranges::equal(a.weights(), b.weights()),
        context,
        "two groups of one hierarchical fit are dependent; use the fit's own prob_greater, "
        "difference, prob_best or sample");
  }
}

}  // namespace conjugate::detail
