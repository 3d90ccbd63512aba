cmake_minimum_required(VERSION 3.22...4.1)
file(STRINGS include/conjugate/version.hpp _conjugate_version REGEX "VERSION_(MAJOR|MINOR|PATCH) [0-9]+$")
list(TRANSFORM _conjugate_version REPLACE "[^0-9]" "")
list(JOIN _conjugate_version . _conjugate_version)
project(conjugate VERSION ${_conjugate_version} DESCRIPTION "Conjugate Bayesian updating" LANGUAGES CXX)

option(CONJUGATE_INSTALL "Generate conjugate's install rules" ${PROJECT_IS_TOP_LEVEL})

add_library(conjugate INTERFACE)
add_library(conjugate::conjugate ALIAS conjugate)
target_compile_features(conjugate INTERFACE cxx_std_20)
target_include_directories(conjugate INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

include(cmake/dependencies.cmake)

if(CONJUGATE_INSTALL)
  include(cmake/install.cmake)
endif()

# A project that uses this one sees nothing below.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/development.cmake)
  add_subdirectory(examples EXCLUDE_FROM_ALL)

  option(CONJUGATE_BENCHMARKS "Build the benchmarks, which need Google Benchmark" OFF)
  if(CONJUGATE_BENCHMARKS)
    add_subdirectory(benchmarks)
  endif()

  option(BUILD_TESTING "Build the tests, which need Catch2" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
