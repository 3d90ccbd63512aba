/// \file
/// The relative change from a control to a treatment.
#pragma once

#include <conjugate/comparisons/combinations.hpp>

namespace conjugate {

/// The distribution of treatment/control − 1, for independent posteriors. Either may be a number.
template <class B, class A>
  requires requires(const B& b, const A& a) { quotient(b, a); }
[[nodiscard]] auto lift(const B& treatment, const A& control) {
  if constexpr (Number<A>) {
    return Affine{treatment, quotient(treatment, control).factor(), -1};
  } else if constexpr (Number<B>) {
    return Affine{Reciprocal{control}, treatment, -1};
  } else {
    return Affine{quotient(treatment, control), 1, -1};
  }
}

}  // namespace conjugate
