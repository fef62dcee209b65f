pendula_tests(integrate)

if(CMAKE_NM AND NOT PENDULA_SANITIZE)
  get_property(kernels GLOBAL PROPERTY pendula_kernels)
  foreach(kernel ${kernels})
    add_test(NAME integrate.${kernel}_shares_no_code COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM}
      -DOBJECT=$<TARGET_OBJECTS:${kernel}> -P ${CMAKE_CURRENT_SOURCE_DIR}/shares_no_code.cmake)
  endforeach()
endif()
