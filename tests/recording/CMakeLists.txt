pendula_tests(recording)
