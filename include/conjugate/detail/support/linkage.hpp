/// \file
/// Keeps code that throws apart from code that aborts. It comes before any other declaration.
#pragma once

// The linker keeps one copy of each inline function, so in a program with files of both kinds the
// order of linking would decide what an error does. Later definitions of `namespace conjugate`
// extend the one below, which gives every function another name. clang lacks that rule (CWG 2061);
// failure.hpp has its remedy.
#if !defined(__cpp_exceptions) && !defined(_CPPUNWIND) && !defined(__clang__)
inline namespace conjugate_without_exceptions {
namespace conjugate {}
}  // namespace conjugate_without_exceptions
#endif
