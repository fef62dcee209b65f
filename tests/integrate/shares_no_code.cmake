# Fails if a kernel defines a function that the linker could hand to code for an older processor.
execute_process(COMMAND ${NM} --demangle --defined-only ${OBJECT}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]*" shared "${symbols}")
if(shared OR NOT symbols MATCHES "pendula::integrate::lanes")
  message(FATAL_ERROR "${OBJECT} exports code: ${shared}")
endif()
