pendula_tests(search)
