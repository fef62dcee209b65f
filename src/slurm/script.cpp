#include "slurm/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "slurm/text.hpp"
#include "support/refusal.hpp"

namespace pendula::slurm {
namespace {

/// The resources of one job, or of one element of an array.
struct Shape {
  int nodes = 0;  ///< 0 leaves it to SLURM
  int ranks = 1;
  int threads = 1;    ///< 0: whole nodes
  bool gpus = false;  ///< a card for each rank
};

Shape shape_of(const study::Slurm& settings) {
  // While one thread's tile is on the card, the others find the next tiles' steps and copy results.
  constexpr int threads_for_a_card = 4;
  if (settings.gpus > 0) {
    return {settings.nodes, settings.gpus,
            settings.threads > 0 ? settings.threads : threads_for_a_card, true};
  }
  const bool whole_nodes = settings.nodes > 0 && settings.ranks == 0 && settings.threads == 0;
  return {settings.nodes, settings.ranks > 0 ? settings.ranks : std::max(1, settings.nodes),
          whole_nodes ? 0 : std::max(1, settings.threads)};
}

/// One of a request's jobs.
struct Role {
  std::string name;
  std::string_view purpose;
  Shape shape;
  std::string command;  ///< shell words, after the program's name
  int array = 0;
};

/// A warning that came before the job had done anything would requeue it for ever.
long warning_seconds(const study::Slurm& settings) {
  constexpr long usual = 120;
  const auto limit = settings.time.empty() ? std::nullopt : limit_seconds(settings.time);
  return limit ? std::clamp(*limit / 4, 1L, usual) : usual;
}

/// As in --array=1-64%8, which limits how many elements run at once.
bool is_array_option(const std::string& option) {
  return option.starts_with("--array") || option.starts_with("-a");
}

void add_directive(Script& script, const std::string& option, std::string_view key = "extra") {
  script.text += directive(option, key);
  script.options.push_back(option);
}

void add_site_directives(Script& script, const study::Slurm& settings, bool array) {
  const auto add = [&](std::string_view key, std::string_view option, const std::string& value) {
    if (!value.empty()) add_directive(script, fmt::format("--{}={}", option, value), key);
  };
  add("time", "time", settings.time);
  add("memory", "mem", settings.memory);
  add("partition", "partition", settings.partition);
  add("account", "account", settings.account);
  for (const std::string& option : settings.extra) {
    if (array || !is_array_option(option)) add_directive(script, option);
  }
}

/// SLURM expands % throughout the path, unless it holds a backslash: then it expands nothing.
std::string log_pattern(const std::filesystem::path& folder, const Role& role) {
  const bool literal = folder.native().find('\\') != std::string::npos;
  std::string pattern;
  for (const char c : folder.native()) pattern.append(c == (literal ? '\\' : '%') ? 2 : 1, c);
  const char* const id = literal ? "" : role.array > 0 ? "-%A_%a" : "-%j";
  return fmt::format("{}/{}{}.log", pattern, role.name, id);
}

void add_directives(Script& script, const Request& request, const Role& role) {
  std::string title = fmt::format("{}-{}", request.folder.filename().native(), role.name);
  std::ranges::replace_if(
      title, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
  add_directive(script, "--job-name=" + title);
  if (role.array > 0) add_directive(script, fmt::format("--array=1-{}", role.array));
  if (role.shape.nodes > 0) add_directive(script, fmt::format("--nodes={}", role.shape.nodes));
  add_directive(script, fmt::format("--ntasks={}", role.shape.ranks));
  add_directive(script, role.shape.threads > 0
                            ? fmt::format("--cpus-per-task={}", role.shape.threads)
                            : "--exclusive");
  if (role.shape.gpus) add_directive(script, "--gpus-per-task=1");
  add_directive(script, "--output=" + log_pattern(request.folder, role), "--out");
  add_directive(script, "--open-mode=append");
  add_directive(script, "--requeue");
  add_directive(script, fmt::format("--signal=USR1@{}", warning_seconds(request.settings)));
  add_site_directives(script, request.settings, role.array > 0);
}

std::string preparations(const Request& request) {
  std::string text = fmt::format("cd {} || exit 1\n", shell_word(request.directory.native()));
  // A login profile sets these for the login node.
  text += "unset OMP_NUM_THREADS OMP_THREAD_LIMIT OMP_PLACES GOMP_CPU_AFFINITY\n";
  for (const std::string& line : request.settings.setup) text += line + "\n";
  if (!request.settings.modules.empty()) {
    text += fmt::format("module load {} || exit 1\n", shell_words(request.settings.modules));
  }
  return text;
}

// --wait ends the step if a rank dies. --kill-on-bad-exit would too, but could turn status 3 into
// that of a kill. --export passes on what `setup` and `modules` built, even under
// SBATCH_EXPORT=NONE.
std::string launch(const Request& request, const Role& role) {
  const std::string& asked = request.settings.mpi;
  const std::string mpi = role.shape.ranks == 1 ? "none" : asked.empty() ? "pmix" : asked;
  const int threads = role.shape.threads;
  return fmt::format("srun --mpi={} --export=ALL --wait=30 {}{} \\\n  {} {}{}\n", shell_word(mpi),
                     threads > 0 ? fmt::format("--cpus-per-task={}", threads) : "--cpu-bind=none",
                     role.shape.gpus ? " --gpus-per-task=1" : "",
                     shell_word(request.program.native()), role.command,
                     threads > 0 ? fmt::format(" --threads {}", threads) : "");
}

constexpr std::string_view requeue_lines = R"sh(status=$?

# Status 3: time ran short, and the work so far is saved. Queue again, unless the job was cancelled.
job={}
if [ "$status" -eq 3 ] && [ "${{SLURM_RESTART_COUNT:-0}}" -lt 100 ] &&
  [ "$(squeue --noheader --jobs="$job" --format=%T)" = RUNNING ]; then
  trap '' TERM
  # A start time that has passed by the time this script ends is put off by two minutes.
  scontrol requeue "$job" && scontrol update JobId="$job" StartTime=now+5
fi
exit "$status"
)sh";

Script write_script(const Request& request, const Role& role) {
  // The plain id of an array's last element names the whole array.
  const char* const job =
      role.array > 0 ? "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" : "$SLURM_JOB_ID";
  Script script{role.name, fmt::format("#!/bin/bash\n# {}\n", role.purpose), {}, role.array};
  add_directives(script, request, role);
  script.text +=
      "\n" + preparations(request) + launch(request, role) + fmt::format(requeue_lines, job);
  return script;
}

}  // namespace

void check(const study::Slurm& settings) {
  for (const auto& [key, count] : {std::pair{"ranks", settings.ranks}, {"gpus", settings.gpus}}) {
    if (count == 0 || count >= settings.nodes) continue;
    refuse("{}: {} is the number in all, and must be at least nodes, {}", key, count,
           settings.nodes);
  }
  if (settings.gpus > 0 && settings.ranks > 0 && settings.ranks != settings.gpus) {
    refuse("gpus: each rank takes one, so {} GPUs cannot serve {} ranks; leave out ranks",
           settings.gpus, settings.ranks);
  }
  if (settings.array == 0 && std::ranges::any_of(settings.extra, is_array_option)) {
    refuse("extra: with --array every element would do all the work; set the key array");
  }
  warning_seconds(settings);
  Script unused;
  add_site_directives(unused, settings, true);
}

std::vector<Script> write_scripts(const Request& request) {
  check(request.settings);
  const Shape shape = shape_of(request.settings);
  const std::string command = shell_words(request.arguments);
  const int array = request.settings.array;
  if (array == 0) {
    return {write_script(
        request, {request.name, "One job, which resumes where it was stopped.", shape, command})};
  }
  const std::string merge = shell_words({"merge", request.folder, "--only", request.name});
  // Many GPU partitions refuse a job without a card, so the preparation takes one, and no more.
  const Shape one_rank{1, 1, shape.threads, shape.gpus};
  return {
      write_script(request, {request.name + "-prepare", "First: the stages before the wide one.",
                             shape.gpus ? one_rank : shape, command + " --part prepare"}),
      write_script(
          request,
          {request.name + "-array", "Second: a share of the wide stage for each element.", shape,
           fmt::format("{} --part \"$SLURM_ARRAY_TASK_ID/{}\"", command, array), array}),
      write_script(request, {request.name + "-merge",
                             "Last: whatever the array left undone, and the result file.", one_rank,
                             merge})};
}

long cores(const study::Slurm& settings) {
  const Shape shape = shape_of(settings);
  if (shape.gpus) return 0;
  return static_cast<long>(shape.ranks) * shape.threads * std::max(1, settings.array);
}

}  // namespace pendula::slurm
