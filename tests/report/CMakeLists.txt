pendula_python_tests(PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts)
