/// \file
/// The library's version. Until 1.0, a new minor version may need an upgrade step.
#pragma once

#define CONJUGATE_VERSION_MAJOR 0
#define CONJUGATE_VERSION_MINOR 2
#define CONJUGATE_VERSION_PATCH 0

/// One number to compare in `#if`, such as 10203 for 1.2.3.
#define CONJUGATE_VERSION \
  (CONJUGATE_VERSION_MAJOR * 10000 + CONJUGATE_VERSION_MINOR * 100 + CONJUGATE_VERSION_PATCH)

#define CONJUGATE_VERSION_STRING "0.2.0"
