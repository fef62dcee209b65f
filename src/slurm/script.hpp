// The job scripts that run a command under SLURM, and their submission.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "study/study.hpp"

namespace pendula::slurm {

/// The paths are absolute.
struct Request {
  study::Slurm settings;
  std::filesystem::path program;
  std::filesystem::path directory;     ///< where the command runs
  std::vector<std::string> arguments;  ///< after the program's name
  std::filesystem::path folder;        ///< of the results; the scripts and logs go there too
  std::string name;                    ///< the result file's stem
};

struct Script {
  std::string name;  ///< of its file, without ".sbatch"
  std::string text;
  std::vector<std::string> options;  ///< those of its #SBATCH lines
  int array = 0;                     ///< its elements
};

/// Throws InputError for settings that sbatch would refuse or misread.
void check(const study::Slurm& settings);

/// One job that requeues itself when time runs short or, for an array, three that follow each
/// other: the stages before the wide one, the array, and the merge.
std::vector<Script> write_scripts(const Request& request);

/// The cores that work at once; 0 where GPUs do the work, or where whole nodes are taken, whose
/// size only SLURM knows.
long cores(const study::Slurm& settings);

/// Moves the options of sbatch in `extra` that say what a key says into that key. The time of the
/// signal depends on --time, and the use of MPI on --ntasks. Throws InputError.
void move_extra_to_keys(study::Slurm& settings);

/// Makes a job and its command agree: one that asks for cards gains `--device gpu`, and one that
/// runs on them gets a card for each rank. `device` is the study's or, `by_flag`, the
/// command's. Returns a line for the user if the cards that were asked for are left out.
std::string match_gpus(study::Slurm& settings, integrate::Device device, bool by_flag,
                       std::vector<std::string>& command);

struct Jobs {
  std::vector<std::string> ids;
  std::string cluster;  ///< empty unless sbatch was given --clusters

  std::vector<std::string> cancel_command() const;
};

/// Queues the scripts of write_scripts(), which lie in `folder`, each after the one before. What a
/// script asks for outranks this process's environment. If sbatch refuses one, the others are
/// cancelled, and it throws.
Jobs submit(const std::vector<Script>& scripts, const std::filesystem::path& folder);

}  // namespace pendula::slurm
