add_test(NAME layout.modules_keep_their_boundaries COMMAND ${CMAKE_COMMAND}
  -DSOURCES=${PROJECT_SOURCE_DIR}/src "-DMODULES=${pendula_modules}"
  -P ${CMAKE_CURRENT_SOURCE_DIR}/boundaries.cmake)
