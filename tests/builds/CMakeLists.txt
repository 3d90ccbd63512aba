# Programs that test the library under unusual flags. `run_toolchains` has those that need another
# compiler, library or processor.

function(add_build_test name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;FLAGS")
  add_executable(${name} ${given_SOURCES})
  target_link_libraries(${name} PRIVATE conjugate::conjugate)
  target_include_directories(${name} PRIVATE ..)
  target_compile_definitions(${name} PRIVATE "CONJUGATE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
  target_compile_options(${name} PRIVATE ${given_FLAGS})
  add_test(NAME builds.${name} COMMAND ${name})
endfunction()

add_build_test(no_exceptions SOURCES no_exceptions.cpp with_exceptions.cpp FLAGS -O0)
set_source_files_properties(no_exceptions.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)
add_build_test(allocations SOURCES allocations.cpp FLAGS -O0)
