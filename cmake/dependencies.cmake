# Gives the target `conjugate` its dependencies. Each is taken from the enclosing project's own
# targets, else from the system, else fetched as headers.

# Unpacks an archive and sets <name>_SOURCE_DIR. SOURCE_SUBDIR names a folder that does not exist,
# so that the archive's own tests, targets and install rules stay out of the build.
macro(_conjugate_fetch_headers name url hash)
  include(FetchContent)
  FetchContent_Declare(${name} URL ${url} URL_HASH ${hash} SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
endmacro()

if(NOT TARGET Boost::math AND NOT TARGET Boost::headers)
  find_package(Boost 1.74 CONFIG QUIET)
endif()

# A Boost that the enclosing project builds has Boost::headers even if it leaves Boost.Math out.
set(_conjugate_math "")
if(TARGET Boost::headers)
  get_target_property(_conjugate_folders Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM _conjugate_folders REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
  unset(_conjugate_math)
  find_path(_conjugate_math boost/math/special_functions/beta.hpp
    PATHS ${_conjugate_folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
endif()

if(TARGET Boost::math)
  target_link_libraries(conjugate INTERFACE $<BUILD_INTERFACE:Boost::math>)
elseif(_conjugate_math)
  target_link_libraries(conjugate INTERFACE $<BUILD_INTERFACE:Boost::headers>)
else()
  # Boost.Math stands alone from version 1.76 on.
  if(EXISTS "${Boost_SOURCE_DIR}/libs/math/include/boost/math/tools/is_standalone.hpp")
    set(boost_math_SOURCE_DIR "${Boost_SOURCE_DIR}/libs/math")
  else()
    message(STATUS "conjugate: no Boost 1.74 or later with Boost.Math was found, so that is fetched")
    _conjugate_fetch_headers(boost_math
      https://github.com/boostorg/math/archive/boost-1.91.0.tar.gz
      SHA512=d30a2d07fceb1611326d887e6bda8c7a4580cd457efdd26813502e6929e43f15b46c57dfabe5079b2d92e2d0ec7286cc898ec8bc81b81c34b419f7c8c1a88dcc)
  endif()
  target_include_directories(conjugate SYSTEM INTERFACE
    "$<BUILD_INTERFACE:${boost_math_SOURCE_DIR}/include>")
  target_compile_definitions(conjugate INTERFACE $<BUILD_INTERFACE:BOOST_MATH_STANDALONE=1>)
endif()

# No version is named, because Eigen's package accepts none that covers both 3.4 and 5.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 CONFIG QUIET)
endif()
if(TARGET Eigen3::Eigen)
  target_link_libraries(conjugate INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>)
else()
  message(STATUS "conjugate: Eigen was not found, so it is fetched")
  # The name `eigen` stays free for the enclosing project.
  _conjugate_fetch_headers(conjugate_eigen
    https://gitlab.com/libeigen/eigen/-/archive/5.0.1/eigen-5.0.1.tar.gz
    SHA256=e9c326dc8c05cd1e044c71f30f1b2e34a6161a3b6ecf445d56b53ff1669e3dec)
  target_include_directories(conjugate SYSTEM INTERFACE "$<BUILD_INTERFACE:${conjugate_eigen_SOURCE_DIR}>")
endif()

find_package(Threads REQUIRED)
target_link_libraries(conjugate INTERFACE
  Threads::Threads $<INSTALL_INTERFACE:Boost::headers> $<INSTALL_INTERFACE:Eigen3::Eigen>)
