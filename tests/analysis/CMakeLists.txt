pendula_tests(analysis)

pendula_python_tests()
