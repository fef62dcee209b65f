pendula_module(slurm USES study)
