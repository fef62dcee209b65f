pendula_tests(analysis)

# Debian's own interpreter is the one that has its python3-* packages.
find_program(PENDULA_TEST_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin)
add_test(NAME analysis.commands COMMAND ${PENDULA_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
  ${CMAKE_CURRENT_SOURCE_DIR}/test_analysis_commands.py)
set_tests_properties(analysis.commands PROPERTIES TIMEOUT 900 ENVIRONMENT "PENDULA=$<TARGET_FILE:pendula_cli>")
