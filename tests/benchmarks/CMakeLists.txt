# Each bench_<topic>.cpp is a program for scripts/benchmark, which builds the target `benchmarks`.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS bench_*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  if(TARGET ${name})
    continue()
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE pendula_options pendula_analysis)
  target_compile_options(${name} PRIVATE -ffp-contract=fast)
  add_dependencies(benchmarks ${name})
endforeach()

# Shuffles between single numbers and vectors would lengthen the chain that it times.
target_compile_options(bench_limit PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)
