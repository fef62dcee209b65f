# Libraries that several modules use. One that a single module uses is found by that module.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Defines `target` from an installed package or, since clusters seldom have the header-only
# libraries as modules, from a pinned release.
function(pendula_header_library package target)
  cmake_parse_arguments(arg "" "URL;INCLUDE" "DEFINITIONS" ${ARGN})
  find_package(${package} CONFIG QUIET)
  if(TARGET ${target})
    return()
  endif()
  message(STATUS "${package} is not installed: fetching ${arg_URL}")
  string(TOLOWER ${package} name)
  FetchContent_Declare(${name} URL ${arg_URL} SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/${arg_INCLUDE})
  target_compile_definitions(${target} INTERFACE ${arg_DEFINITIONS})
endfunction()

pendula_header_library(fmt fmt::fmt INCLUDE include DEFINITIONS FMT_HEADER_ONLY
  URL https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz)
pendula_header_library(Eigen3 Eigen3::Eigen INCLUDE .
  URL https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz)
pendula_header_library(xsimd xsimd INCLUDE include
  URL https://github.com/xtensor-stack/xsimd/archive/refs/tags/8.1.0.tar.gz)
# Debian's xsimd asks to link xtl, which it does not need and may not have.
set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")
pendula_header_library(tomlplusplus tomlplusplus::tomlplusplus INCLUDE include
  URL https://github.com/marzer/tomlplusplus/archive/refs/tags/v3.3.0.tar.gz)
pendula_header_library(nlohmann_json nlohmann_json::nlohmann_json INCLUDE include
  URL https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz)
pendula_header_library(CLI11 CLI11::CLI11 INCLUDE include
  URL https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz)

find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(SUNDIALS REQUIRED CONFIG)
