/// \file
/// A finite mixture may be the quadrature of a continuous one, and so stop short of its far tails.
/// They hold no probability that matters, but a moment may depend on them.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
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

  /// So many leading components are too light to be accurate. If there are any, the first has no
  /// weight, and is the most extreme one in the tails: their limit. It is transformed and updated
  /// with the rest, and a moment is infinite if the limit's is.
  std::int64_t light_components = 0;

  /// How much they may add to a moment, relative to the others.
  double light_odds = 0;

  /// Which group of a hierarchical model this is, counted from 1, or else 0.
  std::int64_t group = 0;

  /// The log of that model's normalising constant, by which its groups know each other.
  double fit = 0;

  /// As a part of a greater mixture, in which it has this share.
  [[nodiscard]] constexpr LeftOutTails weighted(double share) const noexcept {
    return {mean,       variance, entropy, share * added_entropy, light_components,
            light_odds, group,    fit};
  }

  /// What still holds once each component has been transformed.
  [[nodiscard]] constexpr LeftOutTails transformed() const noexcept {
    return {.mean = mean == Convergence::finite ? mean : Convergence::unknown,
            .variance = variance == Convergence::finite ? variance : Convergence::unknown,
            .light_components = light_components,
            .light_odds = light_odds,
            .group = group,
            .fit = fit};
  }

  /// What still holds once data has drawn the tails in.
  [[nodiscard]] constexpr LeftOutTails updated() const noexcept {
    return {.light_components = light_components, .light_odds = light_odds};
  }

  [[nodiscard]] Fields<ComputedField<"mean", std::string>, ComputedField<"variance", std::string>,
                       ComputedField<"entropy", std::string>, Field<"added_entropy", double>,
                       Field<"light_components", std::int64_t>, Field<"light_odds", double>,
                       Field<"group", std::int64_t>, Field<"fit", double>>
  fields() const {
    return {word_for(mean),
            word_for(variance),
            word_for(entropy),
            added_entropy,
            light_components,
            light_odds,
            group,
            fit};
  }

  static LeftOutTails from_fields(std::string_view of_mean, std::string_view of_variance,
                                  std::string_view of_entropy, double added, std::int64_t light,
                                  double odds, std::int64_t number, double model) {
    return {convergence_named(of_mean),
            convergence_named(of_variance),
            convergence_named(of_entropy),
            require_finite<double>("Mixture", "added_entropy", added),
            require_count("Mixture", "light_components", light),
            require_finite<double>("Mixture", "light_odds", odds),
            require_count("Mixture", "group", number),
            require_finite<double>("Mixture", "fit", model)};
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
  return left_out_tails(d).light_components > 0 ? d.components().data() : nullptr;
}

/// Throws if data moves the weight of a quadrature to its light components, which lie so far apart
/// that a sum over them may be off by several percent.
template <Mixed D, std::floating_point Real>
void require_heavy_posterior(const D& prior, const std::vector<Real>& log_weights) {
  const std::int64_t count = left_out_tails(prior).light_components;
  Real light = 0;
  Real heavy = 0;
  for (std::size_t k = 0; count > 0 && k < log_weights.size(); ++k) {
    (std::cmp_less(k, count) ? light : heavy) += std::exp(log_weights[k]);
  }
  refuse_if(light > Real{2e-5F} * heavy, D::name,
            "the data lies too far in the tails of a hierarchical fit for its quadrature; fit "
            "again with this data, or robustify the prior with a component that allows for it");
}

/// The weighted mean of `moment(component)`. It throws if that rests on the light components of a
/// quadrature, as it does if it diverges in the tails beyond them.
template <std::floating_point Real, Mixed D, class Function>
Real moment_average(std::string_view context, std::string_view which, const D& d, Function moment) {
  const LeftOutTails tails = left_out_tails(d);
  Real light = 0;
  Real heavy = 0;
  const Real mean = component_average<Real>(d, [&](const typename D::component_type& part) -> Real {
    const Real value = moment(part);
    const std::ptrdiff_t k = &part - d.components().data();
    (k < tails.light_components ? light : heavy) += d.weights().begin()[k] * magnitude(value);
    return value;
  });
  const bool is_light = light > static_cast<Real>(tails.light_odds) * heavy;
  return checked_moment(context, which, is_light ? Convergence::unknown : Convergence::finite,
                        mean);
}

/// Throws for two groups of one hierarchical model.
template <class A, class B>
void require_independent([[maybe_unused]] std::string_view context, [[maybe_unused]] const A& a,
                         [[maybe_unused]] const B& b) {
  if constexpr (Mixed<A> && Mixed<B>) {
    const LeftOutTails first = left_out_tails(a);
    const LeftOutTails second = left_out_tails(b);
    refuse_if(first.group > 0 && second.group > 0 && first.group != second.group &&
                  first.fit == second.fit,
              context,
              "two groups of one hierarchical fit are dependent; use the fit's own prob_greater, "
              "difference, prob_best or sample");
  }
}

}  // namespace conjugate::detail
