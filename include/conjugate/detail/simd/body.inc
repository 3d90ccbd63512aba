// The SIMD loops, which loops.hpp includes once for each instruction set, inside a namespace. These
// files include no header and hold no lambda, since neither would get the instruction set.

struct Loops {};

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
#include <conjugate/detail/simd/runs.inc>
#include <conjugate/detail/simd/models.inc>
// clang-format on

#undef CONJUGATE_DETAIL_WIDTH
