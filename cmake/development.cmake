# How this project's own tests, examples and benchmarks are compiled.

set(CMAKE_CXX_STANDARD 20 CACHE STRING "The C++ standard of the tests, examples and benchmarks")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow)
endif()

# Optimises the targets of the calling folder, unless the user has named a build type.
function(optimize_by_default flag)
  if(NOT MSVC)
    add_compile_options($<$<CONFIG:>:${flag}>)
  endif()
endfunction()

find_program(CCACHE ccache)
mark_as_advanced(CCACHE)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache needs these settings to cache what uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    "${CMAKE_COMMAND}" -E env CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE}")
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()
