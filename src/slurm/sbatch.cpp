// Queues job scripts with sbatch.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "slurm/script.hpp"
#include "slurm/text.hpp"
#include "support/refusal.hpp"

namespace pendula::slurm {
namespace {

/// What a program of SLURM's prints. Its complaints go straight to standard error.
std::string ask_slurm(const std::vector<std::string>& command,
                      const std::vector<std::string>& hidden_variables = {}) {
  std::string line = "env ";
  for (const std::string& name : hidden_variables) line += "-u " + shell_word(name) + " ";
  std::FILE* const pipe = popen((line + shell_words(command)).c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start " + command.front());
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  const int status = pclose(pipe);
  constexpr int not_found = 127;
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_found) {
    throw std::runtime_error(fmt::format(
        "there is no {} here: submit from the cluster's login node, or see the script with "
        "--dry-run",
        command.front()));
  }
  if (status != 0) throw std::runtime_error(command.front() + " refused " + command.back());
  return output;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

/// Whether a variable of the submitting shell would change what the script asks for. The other
/// SBATCH_ variables remain as the user's defaults, since sbatch's command line outranks them.
bool interferes(std::string_view name, const Script& script) {
  // These say how to reach SLURM, or tune a library.
  if (starts_with_any(name,
                      {"SLURM_CONF", "SLURM_CLUSTERS", "SLURM_JWT", "SLURM_HINT", "PMIX_MCA_"})) {
    return false;
  }
  // These describe the job that the shell runs in, and the new job's srun would obey them.
  if (starts_with_any(name, {"SLURM_", "SRUN_", "PMI_RANK", "PMI_SIZE", "PMI_FD", "PMI_JOBID",
                             "PMIX_", "PALS_"}))
    return true;
  // No option takes these back.
  if (starts_with_any(name, {"SBATCH_ARRAY_INX", "SBATCH_ERROR"}) || name == "SBATCH_WAIT")
    return true;
  return std::ranges::count(script.options, "--gpus-per-task=1") > 0 &&
         (name.starts_with("SBATCH_GPUS") || name == "SBATCH_GRES");
}

std::vector<std::string> interfering_variables(const Script& script) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (interferes(name, script)) names.push_back(name);
  }
  return names;
}

/// sbatch --parsable prints "ID" or "ID;CLUSTER", after whatever a site's wrapper has to say.
void add_job(Jobs& jobs, const std::string& output) {
  std::string id;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t end = std::min(line.find_first_not_of("0123456789"), line.size());
    if (end == 0 || (end < line.size() && line[end] != ';')) continue;
    id = line.substr(0, end);
    jobs.cluster = line.substr(std::min(end + 1, line.size()));
  }
  if (id.empty()) throw std::runtime_error(fmt::format("sbatch gave no job id, but {:?}", output));
  jobs.ids.push_back(id);
}

void queue(const Script& script, const std::filesystem::path& folder, Jobs& jobs) {
  std::vector<std::string> command{"sbatch", "--parsable"};
  for (const std::string& option : script.options) {
    const auto [name, value] = split_option(option);
    if (option[name.size()] == ' ') {
      command.insert(command.end(), {name, value});
    } else {
      command.push_back(option);
    }
  }
  if (!jobs.ids.empty()) {
    // The merge follows the array however that ends: one failed element would leave a job that
    // waits for success pending for ever.
    command.push_back("--dependency=afterok:" + jobs.ids.front() +
                      (jobs.ids.size() > 1 ? ",afterany:" + jobs.ids.back() : ""));
    command.emplace_back("--kill-on-invalid-dep=yes");
  }
  // Of several clusters, the first job's: its id means nothing on another.
  if (!jobs.cluster.empty()) command.push_back("--clusters=" + jobs.cluster);
  command.push_back(folder / (script.name + ".sbatch"));
  add_job(jobs, ask_slurm(command, interfering_variables(script)));
}

/// sbatch calls an array that is too long just "invalid".
void check_array_size(int elements) {
  std::istringstream settings(ask_slurm({"scontrol", "show", "config"}));
  for (std::string word; settings >> word;) {
    int size = 0;
    if (word == "MaxArraySize" && settings >> word >> size && elements >= size) {
      refuse(
          "array: this cluster's MaxArraySize allows {} elements, not {}; ask for fewer, and give "
          "each more ranks or threads",
          std::max(0, size - 1), elements);
    }
  }
}

}  // namespace

std::vector<std::string> Jobs::cancel_command() const {
  std::vector<std::string> command{"scancel"};
  if (!cluster.empty()) command.push_back("--clusters=" + cluster);
  command.insert(command.end(), ids.begin(), ids.end());
  return command;
}

Jobs submit(const std::vector<Script>& scripts, const std::filesystem::path& folder) {
  Jobs jobs;
  for (const Script& script : scripts) {
    try {
      queue(script, folder, jobs);
    } catch (const std::exception&) {
      if (!jobs.ids.empty()) ask_slurm(jobs.cancel_command());
      if (script.array > 0 && jobs.cluster.empty()) check_array_size(script.array);
      throw;
    }
  }
  return jobs;
}

}  // namespace pendula::slurm
