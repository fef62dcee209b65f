#!/bin/bash
# The overall fit of several lengths, on the cores of one node: the simplest job there is.
# From the project's folder, with pendula on the PATH:  sbatch jobs/overall.sbatch
# If the time limit ends it, submit it again: it resumes from its last checkpoint.
#SBATCH --job-name=overall
#SBATCH --output=slurm-%x-%j.out
#SBATCH --time=00:30:00
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
set -euo pipefail

# Load here what Pendula was built with: module load gcc openmpi hdf5

# The example's recordings are simulated. Drop this line for a study of your own.
pendula simulate jobs/rods.toml

# One process needs neither srun nor mpirun.
pendula fit jobs/overall.toml --threads "$SLURM_CPUS_PER_TASK"
