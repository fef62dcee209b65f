pendula_tests(methods)

pendula_python_tests()
