pendula_tests(parallel)
