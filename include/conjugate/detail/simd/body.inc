// The SIMD loops, which loops.hpp includes once for each instruction set, inside a namespace. These
// files include no header and hold no lambda, since neither would get the instruction set.
// For nvcc, the type of each branch of a vector `?:` must not depend on a template parameter.

struct Loops {
  template <class Dependent>
  static void name_all(Dependent any);
};

// clang-format off
#include <conjugate/detail/simd/registers.inc>
#include <conjugate/detail/simd/functions.inc>
#include <conjugate/detail/simd/sums.inc>
#include <conjugate/detail/simd/exact_sums.inc>
#include <conjugate/detail/simd/logs.inc>
#include <conjugate/detail/simd/rows.inc>
#include <conjugate/detail/simd/counts.inc>
#include <conjugate/detail/simd/maps.inc>
#include <conjugate/detail/simd/count_records.inc>
#include <conjugate/detail/simd/weighted_sums.inc>
#include <conjugate/detail/simd/densities.inc>
#include <conjugate/detail/simd/draws.inc>
#include <conjugate/detail/simd/exponentials.inc>
#include <conjugate/detail/simd/models.inc>
// clang-format on

/// Callers find the loops by their first argument alone, and a C++20 module that wraps the library
/// would discard what nothing names. It is never called.
template <class Dependent>
void Loops::name_all(Dependent any) {
  add_and_rescale(any), add_exact_products(any), add_log_predictives(any), add_products(any),
      add_term(any), centred_sums(any), column_norm(any), count_ones(any), exact_sums(any),
      exponentials(any), fill_column(any), fill_columns(any), fill_exponential(any),
      fill_normal(any), fill_uniform(any), histogram(any), log_densities(any), logarithms(any),
      plain_sum(any), product(any), rotate(any), scan(any), sum_binomial_deviances(any),
      sum_factorial_remainders(any), sum_poisson_deviances(any), total_trials(any),
      trial_probabilities(any), try_gamma(any), weigh_column(any), weighted_exact_sums(any),
      weighted_sums_about(any);
}

#undef CONJUGATE_DETAIL_WIDTH
