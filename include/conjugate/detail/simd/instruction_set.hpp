/// \file
/// The instruction sets for which the SIMD loops are compiled, and the best that this CPU has.
#pragma once

#include <concepts>
#include <cstdint>

#include <conjugate/detail/support/linkage.hpp>

#if defined(__GNUC__) || defined(__clang__)
#define CONJUGATE_DETAIL_SIMD
#if defined(__x86_64__) && !defined(_MSC_VER) && !defined(CONJUGATE_BASELINE_SIMD)
#define CONJUGATE_DETAIL_X86_SIMD
#endif
#endif

namespace conjugate::detail::simd {

/// `scalar` means no SIMD loops. `baseline` needs only what the compiler already assumes.
enum class InstructionSet : std::uint8_t { scalar, baseline, avx2, avx512 };

inline InstructionSet best_instruction_set() noexcept {
#if defined(CONJUGATE_DETAIL_X86_SIMD)
  static const InstructionSet best = []() -> InstructionSet {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
      return InstructionSet::baseline;
    }
#if defined(_WIN32) && !defined(__clang__)
    return InstructionSet::baseline;  // MinGW's g++ cannot align the stack for wider vectors
#else
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")
               ? InstructionSet::avx512
               : InstructionSet::avx2;
#endif
  }();
  return best;
#elif defined(CONJUGATE_DETAIL_SIMD)
  return InstructionSet::baseline;
#else
  return InstructionSet::scalar;
#endif
}

inline void prefetch([[maybe_unused]] const void* address) noexcept {
#if defined(CONJUGATE_DETAIL_SIMD)
  __builtin_prefetch(address);
#endif
}

/// The element types that the loops read.
template <class T>
concept Vectorizable =
    (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> || std::same_as<T, double>;

}  // namespace conjugate::detail::simd
