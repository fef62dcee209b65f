if(NOT TARGET pendula_track_cli)
  return()
endif()
pendula_tests(track)

# Debian's own interpreter is the one that has its python3-* packages.
find_program(PENDULA_TEST_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin)
foreach(topic bobs links files)
  add_test(NAME track.${topic} COMMAND ${PENDULA_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR}/test_track_${topic}.py)
  set_tests_properties(track.${topic} PROPERTIES TIMEOUT 900
    ENVIRONMENT "PENDULA=$<TARGET_FILE:pendula_cli>;OPENBLAS_NUM_THREADS=1")
endforeach()
