file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pendula_cli ${sources})
pendula_target(pendula_cli)
set_target_properties(pendula_cli PROPERTIES OUTPUT_NAME pendula)
target_link_libraries(pendula_cli PRIVATE pendula_driver pendula_slurm CLI11::CLI11)
# pip puts the command beside its interpreter, wherever the wheel was built.
target_compile_definitions(pendula_cli PRIVATE
  PENDULA_FOUND_PYTHON="$<IF:$<BOOL:${SKBUILD}>,python3,${Python_EXECUTABLE}>")
# Nothing here is hot, and optimising CLI11 would treble this folder's time to compile.
target_compile_options(pendula_cli PRIVATE -O0)

# `init --model` carries the ready models within it.
file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/jobs/models/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models})
foreach(model ${models})
  cmake_path(GET model STEM name)
  file(READ ${model} text)
  string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT ready_models.inc CONTENT "@entries@" @ONLY)
target_include_directories(pendula_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The executable finds the Python package at the same relative place in a build and in an install.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/pendula/python)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/pendula
  ${PROJECT_BINARY_DIR}/share/pendula/python/pendula SYMBOLIC)
