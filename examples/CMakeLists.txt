# Each source file is one program of the same name. The target `examples` builds them all.

optimize_by_default(-O2)
add_custom_target(examples)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE conjugate::conjugate)
  target_compile_definitions(${name} PRIVATE "CONJUGATE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
  add_dependencies(examples ${name})
endforeach()
