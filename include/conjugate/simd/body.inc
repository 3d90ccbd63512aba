// The vector loops, which loops.hpp includes once for each instruction set, inside a namespace.
// These files include no header and hold no lambda, since neither would get the instruction set.

struct Loops {};

// clang-format off
#include <conjugate/simd/vectors.inc>
#include <conjugate/simd/functions.inc>
#include <conjugate/simd/sums.inc>
#include <conjugate/simd/exact_sums.inc>
#include <conjugate/simd/logs.inc>
#include <conjugate/simd/rows.inc>
#include <conjugate/simd/counts.inc>
#include <conjugate/simd/densities.inc>
#include <conjugate/simd/draws.inc>
#include <conjugate/simd/runs.inc>
// clang-format on

#undef CONJUGATE_DETAIL_WIDTH
