#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "slurm/script.hpp"

namespace pendula::slurm {

/// Saves the scripts of write_scripts() in `folder` and queues them, each after the one before.
/// Returns the jobs' ids. If sbatch refuses one, the others are cancelled, and it throws.
std::vector<std::string> submit(const std::vector<Script>& scripts,
                                const std::filesystem::path& folder);

}  // namespace pendula::slurm
