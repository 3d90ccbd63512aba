# The files <folder>/*_test.cpp make one Catch2 program, <folder>_tests. Each misuse/*.cpp must fail
# to compile. New files and folders are picked up without an edit here.

find_package(Catch2 CONFIG QUIET)
if(NOT TARGET Catch2::Catch2WithMain)
  message(STATUS "Catch2 was not found, so it is fetched; -DBUILD_TESTING=OFF does without it")
  include(FetchContent)
  FetchContent_Declare(Catch2
    URL https://github.com/catchorg/Catch2/archive/v3.16.0.tar.gz
    URL_HASH SHA256=0957cae5821b17ce07f0833aaa52b5137643a8382203221f363a8303c109af34)
  FetchContent_MakeAvailable(Catch2)
endif()

optimize_by_default(-Og) # The tests take far longer to compile than to run.

# Cases tagged [long] repeat one step many times over, which tells a sanitizer nothing.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(skipped_tags "~[long]")
endif()

# What tests/run builds. The other programs are left to .ci/run.
add_custom_target(main_tests)

add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE conjugate::conjugate Catch2::Catch2WithMain)
target_include_directories(test_settings INTERFACE .)
target_compile_definitions(test_settings INTERFACE "CONJUGATE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# Only other people's headers are precompiled, so that an edit to ours rebuilds only what uses it.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(precompiled OBJECT "${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp")
target_link_libraries(precompiled PRIVATE test_settings)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <array> <charconv> <cmath> <optional> <random> <ranges> <span> <sstream> <thread>
  <vector> <Eigen/Core> <boost/math/special_functions/beta.hpp>
  <boost/math/special_functions/gamma.hpp> support/catch.hpp)

# Cases tagged [data] read $CONJUGATE_DATA_DIR. They get an entry of their own, <folder>.data, which
# ctest reports as skipped when that is not set.
function(add_data_test folder)
  add_test(NAME ${folder}.data COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${folder}_tests>"
    "-DTAGS=[data]${skipped_tags}"
    -P "${PROJECT_SOURCE_DIR}/cmake/run_data_tests.cmake")
  set_tests_properties(${folder}.data PROPERTIES SKIP_REGULAR_EXPRESSION "^-- Skipped")
endfunction()

function(add_folder_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  if(NOT folder STREQUAL "calibration")
    add_dependencies(main_tests ${folder}_tests)
  endif()
  target_link_libraries(${folder}_tests PRIVATE test_settings)
  target_precompile_headers(${folder}_tests REUSE_FROM precompiled)
  # A folder's files share most of their templates, so they compile faster as one.
  set_target_properties(${folder}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  set(text "")
  foreach(source IN LISTS sources)
    file(READ "${source}" content)
    string(APPEND text "${content}")
  endforeach()

  add_test(NAME ${folder} COMMAND ${folder}_tests "~[data]${skipped_tags}")
  if(text MATCHES "\\[data\\]")
    add_data_test(${folder})
    # Catch2 3 fails a run that selects nothing, as in a folder whose every case reads data.
    set_tests_properties(${folder} PROPERTIES SKIP_REGULAR_EXPRESSION "No test cases matched")
  endif()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REVERSE folders) # so that the build ends on short ones
find_package(nlohmann_json 3.10 CONFIG QUIET)
if(NOT nlohmann_json_FOUND)
  list(REMOVE_ITEM folders interop calibration)
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "The calibration tests are left out: they wrap the allocators of 64-bit Linux")
  list(REMOVE_ITEM folders calibration)
endif()
foreach(folder IN LISTS folders)
  add_folder_tests(${folder})
endforeach()
if(TARGET calibration_tests)
  target_link_libraries(calibration_tests PRIVATE nlohmann_json::nlohmann_json)
  target_link_options(calibration_tests PRIVATE LINKER:--wrap=malloc,--wrap=_Znwm)
endif()

if(NOT MSVC)
  file(GLOB misuses CONFIGURE_DEPENDS misuse/*.cpp)
  foreach(source IN LISTS misuses)
    cmake_path(GET source STEM name)
    add_test(NAME misuse.${name} COMMAND "${CMAKE_COMMAND}"
      "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DSOURCE=${source}"
      "-DINCLUDES=$<TARGET_PROPERTY:conjugate,INTERFACE_INCLUDE_DIRECTORIES>"
      "-DDEFINITIONS=$<TARGET_PROPERTY:conjugate,INTERFACE_COMPILE_DEFINITIONS>"
      -P "${PROJECT_SOURCE_DIR}/cmake/check_misuse.cmake")
  endforeach()
endif()

add_executable(measure EXCLUDE_FROM_ALL reference/measure.cpp)
target_link_libraries(measure PRIVATE conjugate::conjugate)
target_include_directories(measure PRIVATE .)
target_compile_options(measure PRIVATE $<$<CONFIG:>:-O2>)

if(NOT MSVC)
  add_subdirectory(interop) # first, as it takes the longer
  add_subdirectory(builds)
endif()

# The consumers find Boost and Eigen as this build did.
if(UNIX AND TARGET Boost::headers AND TARGET Eigen3::Eigen)
  foreach(route git install archive fetched_headers pkg_config)
    add_test(NAME packaging.${route} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packaging/check" ${route}
      "$<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>"
      "$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
    set_tests_properties(packaging.${route} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped:"
      ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};Boost_DIR=${Boost_DIR};Eigen3_DIR=${Eigen3_DIR}")
  endforeach()
endif()
