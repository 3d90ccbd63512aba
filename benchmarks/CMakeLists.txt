# The benchmarks are built as a user's program is: at -O2, with no -march.

find_package(benchmark CONFIG REQUIRED)
optimize_by_default(-O2)

add_executable(timings summaries.cpp tables.cpp distributions.cpp priors.cpp decisions.cpp)
target_link_libraries(timings PRIVATE conjugate::conjugate benchmark::benchmark_main)

foreach(program pruning networks)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE conjugate::conjugate)
endforeach()

# report.py times the compiler on these two itself.
add_executable(compile_conjugate EXCLUDE_FROM_ALL compile/conjugate.cpp)
add_executable(compile_boost EXCLUDE_FROM_ALL compile/boost.cpp)
target_link_libraries(compile_conjugate PRIVATE conjugate::conjugate)
target_link_libraries(compile_boost PRIVATE conjugate::conjugate)
