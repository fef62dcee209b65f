pendula_tests(signal)
