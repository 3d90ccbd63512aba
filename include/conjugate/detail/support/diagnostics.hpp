/// \file
/// Overloads that exist only to explain a misuse.
///
/// A constructor template ends with `CONJUGATE_DETAIL_REFUSED("why")`, and a free function with
/// `CONJUGATE_DETAIL_REFUSED_CALL("why")`. Concepts then see the call as ill-formed, and the words
/// are in the compiler's first error line.
#pragma once

#include <conjugate/detail/support/fixed_string.hpp>

namespace conjugate::detail {

template <FixedString>
inline constexpr bool because = true;

}  // namespace conjugate::detail

#if defined(__clang__) && defined(__cpp_deleted_function)
#define CONJUGATE_DETAIL_QUIETLY(warning, ...) \
  _Pragma("clang diagnostic push") _Pragma(warning) __VA_ARGS__ _Pragma("clang diagnostic pop")
#define CONJUGATE_DETAIL_REFUSED(why) \
  CONJUGATE_DETAIL_QUIETLY("clang diagnostic ignored \"-Wc++26-extensions\"", = delete (why))
// After a deleted function clang would list every other overload.
#define CONJUGATE_DETAIL_REFUSED_CALL(why)                              \
  CONJUGATE_DETAIL_QUIETLY("clang diagnostic ignored \"-Wgcc-compat\"", \
                           __attribute__((diagnose_if(true, why, "error"))))
#else
// g++ quotes the constraints of a deleted function in its first line.
#define CONJUGATE_DETAIL_REFUSED(why) requires ::conjugate::detail::because<why> = delete
#define CONJUGATE_DETAIL_REFUSED_CALL(why) CONJUGATE_DETAIL_REFUSED(why)
#endif
