pendula_tests(h5)
