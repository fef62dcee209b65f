// submit: any long command, as a SLURM job.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "cli/console.hpp"
#include "cli/program.hpp"
#include "parallel/launcher.hpp"
#include "parallel/process.hpp"
#include "slurm/script.hpp"
#include "slurm/text.hpp"
#include "store/writer.hpp"
#include "study/keys.hpp"
#include "support/diagnostics.hpp"
#include "support/refusal.hpp"

namespace pendula::cli {
namespace {

void check_submittable(const std::vector<std::string>& command) {
  const std::vector<std::string_view> long_commands{"fit", "sweep", "compare", "plan"};
  if (command.empty() || std::ranges::count(long_commands, command.front()) == 0) {
    refuse("submit takes one of {}{}; see `pendula submit --help`", fmt::join(long_commands, ", "),
           command.empty() ? "" : fmt::format(", not '{}'", command.front()));
  }
}

/// The study's [slurm] table, with submit's flags over it.
study::Slurm slurm_settings(study::Study study, const CLI::App& app) {
  // The study's `extra` yields to the flags, as its keys do.
  if (app.count("--extra") == 0) slurm::move_extra_to_keys(study.slurm);
  for (const study::Key& key : study::key_catalog()) {
    if (key.table != "slurm") continue;
    // A flag replaces the study's list, and adds to its own when it is repeated.
    const bool takes_list = key.name == "setup" || key.name == "extra" || key.name == "modules";
    const std::string flag = study::flag_for(key.name);
    study::Value list{.kind = study::Value::Kind::list};
    for (const std::string& word : app.get_option(flag)->results()) {
      list.children.push_back({.key = flag, .content = word});
      key.codec.read(study, takes_list ? list : list.children.back());
    }
  }
  slurm::move_extra_to_keys(study.slurm);
  // The time of the signal depends on the limit, wherever that comes from.
  const char* const default_time = std::getenv("SBATCH_TIMELIMIT");
  if (study.slurm.time.empty() && default_time != nullptr) study.slurm.time = default_time;
  if (study.slurm.mpi.empty()) study.slurm.mpi = parallel::srun_mpi_type();
  return study.slurm;
}

/// Makes the parsed command a trial of the job, whose settings it returns. A trial also finds
/// whatever is wrong with the input, before a job has waited in the queue for it.
study::Slurm prepare_trial(Command& trial, const CLI::App& own, std::vector<std::string>& command) {
  if (trial.app.count("--part") > 0)
    refuse("--part: submit chooses the parts itself; ask for them with --array N");
  const study::Study study = trial.load_study();
  study::Slurm settings = slurm_settings(study, own);
  const std::string warning =
      slurm::match_gpus(settings, study.device, trial.flags.contains("map.device"), command);
  if (!warning.empty()) tell(warning);
  slurm::check(settings);
  if (settings.gpus > 0) trial.flags["map.device"] = "gpu";
  trial.request.job.part = {driver::Part::Kind::trial};
  trial.request.job.threads = 1;  // the cores of a login node are shared
  return settings;
}

std::string estimate_lines(const driver::Estimate& estimate, const study::Slurm& settings) {
  const bool partial = !estimate.last_stage.empty();
  std::string text = fmt::format("Estimate, from a trial on this machine: {} {:.3g} core-hours",
                                 partial ? "at least" : "about", estimate.core_seconds / 3600);
  if (const long cores = slurm::cores(settings); cores > 0) {
    text += fmt::format(" ({} on {} core{})",
                        duration_text(estimate.core_seconds / static_cast<double>(cores)), cores,
                        cores == 1 ? "" : "s");
  }
  if (settings.gpus > 0) text += " on the CPU, where the trial ran; GPUs take far less";
  text +=
      fmt::format("\nDisk: {} of shards while it runs", store::size_in_words(estimate.shard_bytes));
  if (estimate.streamed_bytes > 0) {
    text += fmt::format(", and {} for the result", store::size_in_words(estimate.streamed_bytes));
  }
  if (partial) {
    text += fmt::format("\nThe trial ended in the stage '{}', and counts none after it",
                        estimate.last_stage);
  }
  return text;
}

void warn_of_idle_cores(const driver::Estimate& estimate, const study::Slurm& settings) {
  const auto cores = static_cast<std::size_t>(slurm::cores(settings));
  if (estimate.last_stage.empty() && settings.array > 0 && estimate.wide_tasks == 0) {
    tell(support::diagnostic_line(
        Code::idle_cores,
        "this command has no stage to split, so that the array's elements will idle"));
  } else if (estimate.wide_tasks > 0 && estimate.wide_tasks < cores) {
    tell(support::diagnostic_line(Code::idle_cores,
                                  fmt::format("the wide stage has {} tasks, too few for {} cores",
                                              estimate.wide_tasks, cores)));
  }
}

/// Scripts are made anew by each submission, so only those that the user has edited are kept.
void save_scripts(const std::vector<slurm::Script>& scripts, const std::filesystem::path& folder,
                  const std::string& name) {
  for (const slurm::Script& script : scripts) {
    const std::string file = script.name + ".sbatch";
    support::Outputs outputs({.file = folder / file, .source = name, .notify = tell});
    outputs.write(file, script.text);
    outputs.commit();
  }
}

}  // namespace

int submit(Command& own) {
  bool dry_run = false;
  own.app.allow_extras();
  own.app.add_flag("--dry-run", dry_run,
                   "Print the script, with the core-hours and disk from a short trial");
  for (const study::Key& key : study::key_catalog()) {
    if (key.table != "slurm") continue;
    own.add_value(study::flag_for(key.name), key.codec.form, key.help, [](const study::Value&) {})
        ->group("The job (these override [slurm]; any other flag is the command's)");
  }
  own.parse();
  if (!parallel::is_root()) return 0;

  std::vector<std::string> command = own.app.remaining();
  check_submittable(command);
  study::Slurm settings;
  Command trial(command.front(), command);
  trial.after_parsing = [&] { settings = prepare_trial(trial, own.app, command); };
  if (const int status = run(trial); !trial.estimate) return status;
  const driver::Estimate& estimate = *trial.estimate;
  const std::filesystem::path folder =
      std::filesystem::weakly_canonical(std::filesystem::absolute(estimate.folder));
  const std::vector<slurm::Script> scripts =
      slurm::write_scripts({settings, std::filesystem::read_symlink("/proc/self/exe"),
                            std::filesystem::current_path(), command, folder, estimate.name});
  warn_of_idle_cores(estimate, settings);

  if (dry_run) {
    for (const slurm::Script& script : scripts) print(script.text + "\n");
    // As comments, so that the output can be saved and submitted as it is.
    print("# " + CLI::detail::find_and_replace(estimate_lines(estimate, settings), "\n", "\n# ") +
          "\n");
    return 0;
  }
  tell(estimate_lines(estimate, settings));
  save_scripts(scripts, folder, estimate.name);
  const slurm::Jobs jobs = slurm::submit(scripts, folder);
  for (std::size_t i = 0; i < jobs.ids.size(); ++i) {
    print(fmt::format("Submitted batch job {} ({})\n", jobs.ids[i], scripts[i].name));
  }
  tell(fmt::format("The scripts, the logs and the result go to {}. To stop: {}",
                   estimate.folder.native(), slurm::shell_words(jobs.cancel_command())));
  return 0;
}

}  // namespace pendula::cli
