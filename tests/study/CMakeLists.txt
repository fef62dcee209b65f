pendula_tests(study)
