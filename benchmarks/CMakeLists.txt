# The benchmarks are built as a user's program is: at -O2, with no -march.

find_package(benchmark CONFIG REQUIRED)
optimize_by_default(-O2)

add_executable(timings summaries.cpp records.cpp soft_data.cpp
  tables.cpp distributions.cpp priors.cpp decisions.cpp loops.cpp dynamic.cpp)
target_link_libraries(timings PRIVATE conjugate::conjugate benchmark::benchmark_main)

foreach(program pruning memory networks bandits)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE conjugate::conjugate)
endforeach()

find_package(nlohmann_json 3.10 CONFIG REQUIRED)
target_link_libraries(bandits PRIVATE nlohmann_json::nlohmann_json)

# report.py times the compiler on these itself.
foreach(program scalar_conjugate scalar_boost readme_conjugate readme_boost)
  add_executable(${program} EXCLUDE_FROM_ALL compile/${program}.cpp)
  target_link_libraries(${program} PRIVATE conjugate::conjugate)
endforeach()
