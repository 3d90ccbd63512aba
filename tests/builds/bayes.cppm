// A user's module that wraps the library.
module;
#define CONJUGATE_BASELINE_SIMD
#include <conjugate/scalar.hpp>
export module bayes;

export namespace conjugate {
using conjugate::Beta;
using conjugate::InverseGamma;
using conjugate::NormalInverseGamma;
using conjugate::Scale;
using conjugate::update;
}  // namespace conjugate
