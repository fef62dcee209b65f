pendula_tests(integrate SUNDIALS::cvodes)

if(CMAKE_NM AND NOT PENDULA_SANITIZE)
  get_property(kernels GLOBAL PROPERTY pendula_kernels)
  foreach(kernel ${kernels})
    add_test(NAME integrate.${kernel}_shares_no_code COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
      -DOBJECT=$<TARGET_OBJECTS:${kernel}> -P ${CMAKE_CURRENT_SOURCE_DIR}/shares_no_code.cmake)
  endforeach()
endif()

# The GPU's tests run without a card, on a driver that runs the kernels' source on the host.
function(pendula_stand_in target name version)
  add_library(${target} SHARED driver/${target}.cpp)
  target_link_libraries(${target} PRIVATE pendula_options ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/driver)
endfunction()
pendula_stand_in(simulated_driver cuda 1)
pendula_stand_in(simulated_compiler nvrtc 13)
target_compile_definitions(simulated_compiler PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}")
pendula_python_tests(PENDULA_BUILD=${PROJECT_BINARY_DIR})
