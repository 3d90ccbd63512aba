/// \file
/// The programs in this folder are built with unusual flags or compilers, so they do without
/// Catch2.
#pragma once

#include <cstdio>
#include <cstdlib>

inline void expect_that(bool holds, const char* condition, int line) {
  if (!holds) {
    static_cast<void>(std::fprintf(stderr, "line %d: failed: %s\n", line, condition));
    std::_Exit(EXIT_FAILURE);
  }
}

#define EXPECT(...) expect_that(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)
