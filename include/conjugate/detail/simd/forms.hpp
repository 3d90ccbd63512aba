/// \file
/// The log densities that have a SIMD loop, each as the constants which that loop needs. Below, S
/// is the remainder of Stirling's series, and D is the deviance
///
///     D(x, m) = x log(x/m) − (x − m).
///
/// A loop reuses the logarithms in D, which are relative to the mean, so each constant absorbs the
/// log of the mean.
#pragma once

#include <conjugate/detail/support/linkage.hpp>

namespace conjugate::detail::simd {

/// Parameters and points of this size can be multiplied and divided without leaving `double`'s
/// range. Anything else goes to scalar code.
inline constexpr double least_moderate = 1e-60;
inline constexpr double greatest_moderate = 1e60;

template <class... Reals>
constexpr bool are_moderate(Reals... values) noexcept {
  return ((values >= least_moderate && values <= greatest_moderate) && ...);
}

struct Form {
  bool is_usable;  // whether the parameters allow the formula
  double constant;
};

/// constant − ((x − location) × inverse_width)².
struct NormalForm : Form {
  double location;
  double inverse_width;
};

/// constant − power × log(1 + ((x − location) × inverse_width)²).
struct StudentForm : Form {
  double location;
  double inverse_width;
  double power;
};

/// constant − rate × x.
struct ExponentialForm : Form {
  double rate;
};

/// constant − power × log(1 + rate × x).
struct LomaxForm : Form {
  double rate;
  double power;
};

/// constant − D(shape, rate × x) − log(x/mean).
struct GammaForm : Form {
  double shape;
  double rate;
};

/// constant − D(shape, scale/x) − log(x shape/scale).
struct InverseGammaForm : Form {
  double shape;
  double scale;
};

/// constant − D(α, (α + β) x) − D(β, (α + β)(1 − x)) − log(x (1 − x)/(mean (1 − mean))).
struct BetaForm : Form {
  double alpha;
  double beta;
};

/// constant − S(k) − D(k, mean) − ½ log(k/mean).
struct PoissonForm : Form {
  double mean;
};

/// The same terms for the successes and for the failures.
struct BinomialForm : Form {
  double trials;
  double probability;
};

/// The same terms for the count, with the posterior mean as its mean, and those of the prior.
struct GammaPoissonForm : Form {
  double shape;
  double rate;
};

/// The same for the successes and for the failures.
struct BetaBinomialForm : Form {
  double trials;
  double alpha;
  double beta;
};

}  // namespace conjugate::detail::simd
