#!/bin/bash
# A multi-start fit, as a job array: small independent jobs, which fit into the gaps of a busy queue
# and need no MPI. From the project's folder, with pendula on the PATH:  sbatch jobs/multistart.sbatch
#SBATCH --job-name=multistart
#SBATCH --output=slurm-%x-%j.out
#SBATCH --time=00:30:00
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
set -euo pipefail

# Load here what Pendula was built with: module load gcc openmpi hdf5

shares=4
fit=(pendula fit jobs/multistart.toml --threads "$SLURM_CPUS_PER_TASK")

# The script is submitted three times: by you, and then twice by itself.
case "${1:-prepare}" in
  prepare)
    # The example's recordings are simulated. Drop this line for a study of your own.
    pendula simulate jobs/rods.toml
    "${fit[@]}" --part prepare
    array=$(sbatch --parsable --array="1-$shares" "$0" share)
    # afterany, since the merge computes whatever a failed element left undone.
    sbatch --dependency="afterany:${array%%;*}" "$0" merge
    ;;
  share)
    "${fit[@]}" --part "$SLURM_ARRAY_TASK_ID/$shares"
    ;;
  merge)
    pendula merge results/multistart --threads "$SLURM_CPUS_PER_TASK"
    ;;
esac
