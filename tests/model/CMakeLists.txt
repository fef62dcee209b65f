pendula_tests(model)
