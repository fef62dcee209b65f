#!/bin/bash
# A valley map, as one hybrid MPI and OpenMP job that queues itself again when time runs short.
# From the project's folder, with pendula on the PATH:  sbatch jobs/valley.sbatch
#SBATCH --job-name=valley
#SBATCH --output=slurm-%x-%j.out
#SBATCH --open-mode=append
#SBATCH --time=01:00:00
# A rank for each node, and a thread for each core that you want of it.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
# Two minutes before the limit, SIGUSR1 makes Pendula save and exit with status 3.
#SBATCH --signal=USR1@120
#SBATCH --requeue

# Load here what Pendula was built with: module load gcc openmpi hdf5

# The example's recordings are simulated. Drop this line for a study of your own.
pendula simulate jobs/rods.toml || exit

# `srun --mpi=list` shows your site's choices. --wait ends the job if a rank dies.
srun --mpi=pmix --wait=30 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  pendula sweep jobs/valley.toml --threads "$SLURM_CPUS_PER_TASK"
status=$?

# The next run resumes from the shards. A job that was cancelled is no longer RUNNING.
if [ "$status" -eq 3 ] && [ "$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%T)" = RUNNING ]; then
  scontrol requeue "$SLURM_JOB_ID"
fi
[ "$status" -eq 0 ] || exit "$status"

pendula valleys results/valley/sweep.h5
