pendula_tests(slurm)
