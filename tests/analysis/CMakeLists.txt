pendula_tests(analysis)
