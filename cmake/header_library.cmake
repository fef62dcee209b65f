include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Defines `target` from an installed package of version `least` or later or, since clusters seldom
# have the header-only libraries as modules, from that release.
function(pendula_header_library package least target)
  cmake_parse_arguments(arg "" "URL;SHA256;INCLUDE" "DEFINITIONS" ${ARGN})
  # Conda's compilers do not search the system's headers. But in the build of a conda package, `/`
  # stands for the root of the search, which is the package's own environment.
  get_filename_component(compiler_folder "${CMAKE_CXX_COMPILER}" DIRECTORY)
  if(EXISTS ${compiler_folder}/../conda-meta AND NOT CMAKE_FIND_ROOT_PATH)
    list(APPEND CMAKE_IGNORE_PREFIX_PATH / /usr)
  endif()
  find_package(${package} ${least} CONFIG QUIET)
  # Some packages take any later major version for a mismatch.
  foreach(version ${${package}_CONSIDERED_VERSIONS})
    if(NOT ${package}_FOUND AND version VERSION_GREATER least)
      find_package(${package} ${version} CONFIG QUIET)
    endif()
  endforeach()
  if(TARGET ${target})
    pendula_summarise(${package} "${${package}_VERSION}")
    return()
  endif()
  message(STATUS "${package} ${least} or later is not installed: fetching ${arg_URL}")
  string(TOLOWER ${package} name)
  FetchContent_Declare(${name} URL ${arg_URL} URL_HASH SHA256=${arg_SHA256}
    SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${${name}_SOURCE_DIR}/${arg_INCLUDE})
  target_compile_definitions(${target} INTERFACE ${arg_DEFINITIONS})
  pendula_summarise(${package} "${least}, fetched since neither it nor a later one is installed")
endfunction()
