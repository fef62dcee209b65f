cmake_minimum_required(VERSION 3.22)
# FindHDF5 needs the C language.
project(pendula VERSION 0.1.0 DESCRIPTION "Finds how a pendulum loses energy" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(PENDULA_TESTS "Build the tests and benchmarks, where GoogleTest is installed" ON)
option(PENDULA_WERROR "Treat compiler warnings as errors" OFF)
set(PENDULA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/summary.cmake)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

# A module includes only those before it: see docs/architecture.md.
set(pendula_modules support h5 tasks model signal recording integrate problem search methods
  analysis parallel store study output driver slurm api python cli track)
foreach(module ${pendula_modules})
  add_subdirectory(src/${module})
endforeach()

if(PENDULA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
pendula_print_summary()
