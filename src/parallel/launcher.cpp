#include "parallel/launcher.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "parallel/dispatch.hpp"
#include "parallel/process.hpp"

namespace pendula::parallel {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

/// 0 if the variable is not set.
long number_in(const char* name) {
  return is_set(name) ? std::strtol(std::getenv(name), nullptr, 10) : 0;
}

/// The shell of `srun --pty` is the task, and leads a session. Its commands inherit the task's
/// variables, but the other tasks do not run them.
bool is_typed_in_srun_shell() {
  const long task = number_in("SLURM_TASK_PID");
  // In a container, a session whose leader is outside has the number 0, like an unset variable.
  return task != 0 && task == getsid(0) && task != getpid();
}

/// Whether srun started several tasks of this command, be they joined by MPI or not.
bool is_one_of_several_tasks() {
  return number_in("SLURM_STEP_NUM_TASKS") > 1 && !is_typed_in_srun_shell();
}

/// The cores that a process may run on; none if the system will not say.
cpu_set_t affinity(pid_t process) {
  cpu_set_t cores;
  if (sched_getaffinity(process, sizeof(cores), &cores) != 0) CPU_ZERO(&cores);
  return cores;
}

/// The same number in ranks that may run on the same cores of the same node.
double place() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const cpu_set_t cores = affinity(0);
  std::string name = host.data();
  name.append(reinterpret_cast<const char*>(&cores), sizeof(cores));
  return static_cast<double>(std::hash<std::string>()(name) >> 12U);
}

int ranks_in_this_place() {
  using Places = std::vector<tasks::Payload>;
  const tasks::Payload own{place()};
  const auto places = tasks::unpack<Places>(agree_on_payload(own, tasks::pack<Places>));
  return static_cast<int>(std::ranges::count(places, own));
}

/// Open MPI's mpirun binds each rank to a core or a socket, unless it is told otherwise. MPICH's
/// does so if it is asked to.
std::string binding_warning(int cores, int sharers) {
  const long local =
      std::max(number_in("OMPI_COMM_WORLD_LOCAL_SIZE"), number_in("MPI_LOCALNRANKS"));
  const long used = local * cores / sharers;
  const cpu_set_t launcher = affinity(getppid());
  if (used == 0 || used >= CPU_COUNT(&launcher)) return "";
  return fmt::format("mpirun leaves this job {} of {} cores: add --bind-to none to use them all",
                     used, CPU_COUNT(&launcher));
}

/// srun starts several tasks that know nothing of each other, unless --mpi joins them.
bool is_one_of_unjoined_tasks() {
  return ranks() == 1 && is_one_of_several_tasks() && !is_set("OMPI_COMM_WORLD_SIZE");
}

std::atomic<bool> cores_are_shared{false};

}  // namespace

bool is_one_of_several_ranks() {
  // An mpirun may run within a task of srun, so its variables come first: Open MPI's, and then
  // those of Hydra, the launcher of MPICH and Intel MPI.
  if (is_set("OMPI_COMM_WORLD_SIZE")) return number_in("OMPI_COMM_WORLD_SIZE") > 1;
  if (is_set("MPI_LOCALNRANKS")) return number_in("PMI_SIZE") != 1;
  // PMIx, PMI, and Cray's two launchers. SLURM_PROCID is no sign: a plain batch shell has it too.
  const bool ranked = std::ranges::any_of(
      std::array{"PMIX_RANK", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE"}, is_set);
  if (!is_set("SLURM_STEP_NUM_TASKS")) return ranked && number_in("PMI_SIZE") != 1;
  // Intel MPI can reach srun through a library, with no variable for the rank.
  return is_one_of_several_tasks() && (ranked || is_set("I_MPI_PMI_LIBRARY"));
}

std::string srun_mpi_type(std::string_view library) {
  const auto names = [&](std::string_view word) {
    return library.find(word) != std::string_view::npos;
  };
  if (names("CRAY MPICH")) return "cray_shasta";
  // MPICH lists the options that it was configured with.
  return names("Open MPI") || names("--with-pmix") ? "pmix" : "pmi2";
}

std::string srun_mpi_type() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return srun_mpi_type(version.data());
}

void unbind_from_shared_core() {
  if (!cores_are_shared || omp_get_proc_bind() == omp_proc_bind_false) return;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int each = 0; each < omp_get_num_places(); ++each) {
    std::vector<int> ids(omp_get_place_num_procs(each));
    omp_get_place_proc_ids(each, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  sched_setaffinity(0, sizeof(cores), &cores);
}

Threads choose_threads(int asked) {
  const int cores = omp_get_num_procs();
  const int sharers = ranks_in_this_place();
  cores_are_shared = sharers > 1;
  unbind_from_shared_core();
  if (asked == 0 && is_set("OMP_NUM_THREADS")) asked = omp_get_max_threads();
  const int share = std::max(1, cores / sharers);
  if (is_one_of_unjoined_tasks()) {
    return {asked == 0 ? share : asked,
            fmt::format(
                "each task of this srun runs the whole command alone: --mpi={} makes them share it",
                srun_mpi_type())};
  }
  if (asked == 0) return {share, binding_warning(cores, sharers)};
  if (asked <= share) return {asked, ""};
  const char* const advice =
      ranks() == 1 && binding_warning(cores, sharers).empty()
          ? ""
          : ": give each rank its cores, by mpirun --map-by slot:PE=N or srun --cpus-per-task=N";
  return {asked, fmt::format("{} threads share {} core{}{}", asked * sharers, cores,
                             cores == 1 ? "" : "s", advice)};
}

}  // namespace pendula::parallel
