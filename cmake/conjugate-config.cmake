# Read by find_package(conjugate). Defines the target conjugate::conjugate.

include(CMakeFindDependencyMacro)

if(NOT TARGET Boost::headers)
  find_dependency(Boost 1.74 CONFIG)
endif()
if(NOT TARGET Eigen3::Eigen)
  find_dependency(Eigen3 CONFIG)
endif()
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/conjugate-targets.cmake")
