pendula_tests(problem)
