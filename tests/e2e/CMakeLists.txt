# Debian's own interpreter is the one that has its python3-* packages.
find_program(PENDULA_TEST_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM name)
  string(REPLACE test_ e2e. name ${name})
  add_test(NAME ${name} COMMAND ${PENDULA_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "PENDULA=$<TARGET_FILE:pendula_cli>;CXX=${CMAKE_CXX_COMPILER};PENDULA_SANITIZE=${PENDULA_SANITIZE}")
endforeach()
