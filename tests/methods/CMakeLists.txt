pendula_tests(methods)

find_program(PENDULA_TEST_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin)
add_test(NAME methods.papers
  COMMAND ${PENDULA_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
          ${CMAKE_CURRENT_SOURCE_DIR}/test_papers.py)
set_tests_properties(methods.papers PROPERTIES TIMEOUT 900
  ENVIRONMENT "PENDULA=$<TARGET_FILE:pendula_cli>")
