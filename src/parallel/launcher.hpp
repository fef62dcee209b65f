// What started this process, such as mpirun, srun or a user's shell, and which cores that gave it.
#pragma once

#include <string>
#include <string_view>

namespace pendula::parallel {

/// Whether a launcher started this process as one of several MPI ranks. MPI is started only then:
/// it takes 0.3 s, fails where there is no ssh, and can start only once in a task of srun.
bool is_one_of_several_ranks();

/// The value of srun's --mpi that suits an MPI library, from the text of its version.
std::string srun_mpi_type(std::string_view library);
/// The same for the library of this program.
std::string srun_mpi_type();

struct Threads {
  int count = 1;
  std::string warning;  ///< where threads, cores and the launcher disagree
};

/// Called on every rank. With `asked` 0, OMP_NUM_THREADS decides, or else the cores that this rank
/// may run on are divided among the ranks that may run on the same.
Threads choose_threads(int asked);

/// OMP_PROC_BIND puts the threads of ranks that share their cores all on the first of them. Where
/// choose_threads() found such ranks, this lets the calling thread run on any of the rank's cores.
void unbind_from_shared_core();

}  // namespace pendula::parallel
