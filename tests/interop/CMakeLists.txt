# The programs that need nlohmann::json or MPI. The manual's blocks drop their results.

include("${PROJECT_SOURCE_DIR}/cmake/manual.cmake")
extract_manual()

function(add_manual_program name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE conjugate::conjugate ${ARGN})
  target_include_directories(${name} PRIVATE .. "${CMAKE_CURRENT_BINARY_DIR}")
  target_compile_options(${name} PRIVATE -O0 -Wno-shadow -Wno-unused -Wno-unused-result)
endfunction()

function(add_skipped_test name package)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: ${package} was not found")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped")
endfunction()

if(nlohmann_json_FOUND)
  target_link_libraries(interop_tests PRIVATE nlohmann_json::nlohmann_json)
  set_source_files_properties(json_test.cpp TARGET_DIRECTORY interop_tests PROPERTIES COMPILE_OPTIONS -O0
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  add_manual_program(manual nlohmann_json::nlohmann_json)
  add_test(NAME manual COMMAND manual)
else()
  add_skipped_test(interop nlohmann_json)
  add_skipped_test(manual nlohmann_json)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND AND MPIEXEC_EXECUTABLE)
  add_manual_program(ranks MPI::MPI_CXX)
  # Open MPI may run as root, on few cores, and talks through shared memory. It leaks at its exit.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
    OMPI_MCA_plm_rsh_agent=false ASAN_OPTIONS=detect_leaks=0)
  foreach(count RANGE 1 4)
    add_test(NAME mpi.${count}
      COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${count} $<TARGET_FILE:ranks>)
    set_tests_properties(mpi.${count} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300
      RESOURCE_LOCK mpi)
  endforeach()
else()
  add_skipped_test(mpi MPI)
endif()
