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

#include <conjugate/core/checks.hpp>
#include <conjugate/core/fields.hpp>
#include <conjugate/detail/support/failure.hpp>
#include <conjugate/detail/support/floating_point.hpp>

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

  /// As a part of a greater mixture, in which it has this share.
  [[nodiscard]] constexpr LeftOutTails weighted(double share) const noexcept {
    return {mean, variance, entropy, share * added_entropy};
  }

  /// What still holds once each component has been transformed.
  [[nodiscard]] constexpr LeftOutTails transformed() const noexcept {
    return {mean == Convergence::finite ? mean : Convergence::unknown,
            variance == Convergence::finite ? variance : Convergence::unknown};
  }

  [[nodiscard]] Fields<ComputedField<"mean", std::string>, ComputedField<"variance", std::string>,
                       ComputedField<"entropy", std::string>, Field<"added_entropy", double>>
  fields() const {
    return {word_for(mean), word_for(variance), word_for(entropy), added_entropy};
  }

  static LeftOutTails from_fields(std::string_view of_mean, std::string_view of_variance,
                                  std::string_view of_entropy, double added) {
    return {convergence_named(of_mean), convergence_named(of_variance),
            convergence_named(of_entropy),
            require_finite<double>("Mixture", "added_entropy", added)};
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

}  // namespace conjugate::detail
