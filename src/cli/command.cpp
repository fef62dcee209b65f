#include "cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "output/output.hpp"
#include "slurm/text.hpp"
#include "study/reading_keys.hpp"

namespace pendula::cli {
namespace {

constexpr int status_some_failed = 4;
constexpr const char* output_heading = "Output";
constexpr const char* job_heading = "Running";

}  // namespace

Command::Command(const std::string& name, const std::vector<std::string>& arguments)
    : app("", "pendula " + name),
      request{.command_line = "pendula " + slurm::shell_words(arguments),
              .job{.arguments = arguments, .progress = show_progress, .notify = tell}} {}

CLI::Option* Command::add_value(const std::string& flag, std::string_view form,
                                std::string_view help,
                                const std::function<void(const study::Value&)>& take) {
  const auto read = [flag, take](const CLI::results_t& words) {
    take({.key = flag, .content = words.back()});
    return true;
  };
  return app.add_option(flag, CLI::callback_t(read), std::string(help))
      ->type_name(std::string(form))
      ->take_last();
}

void Command::add_study() { app.add_option("STUDY", inputs_, "A study file")->required(); }

void Command::add_inputs() {
  app.add_option("INPUT", inputs_, "A study file, recordings, or a folder of them")->required();
  app.add_flag("--each", request.each,
               "Every recording is its own rig, and a bad one does not stop the rest");
}

void Command::add_override(const auto& key, const std::string& heading) {
  const std::string name = fmt::format("{}.{}", key.table, key.name);
  const std::string flag = study::flag_for(key.name);
  if (key.codec.form.empty()) {
    const auto set = [this, name](std::int64_t on) { flags[name] = fmt::to_string(on > 0); };
    app.add_flag_function(flag, set, std::string(key.help))->group(heading);
  } else {
    const auto set = [this, name](const study::Value& value) { flags[name] = value.content; };
    add_value(flag, key.codec.form, key.help, set)->group(heading);
  }
}

void Command::add_keys(std::string_view table, const std::string& heading,
                       const std::vector<std::string_view>& only) {
  for (const study::Key& key : study::key_catalog()) {
    if (key.table != table || (!only.empty() && std::ranges::count(only, key.name) == 0)) continue;
    add_override(key, heading);
  }
}

void Command::add_reading() {
  for (const study::ReadingKey& key : study::reading_keys()) {
    add_override(key, "Reading (found from the file unless given)");
  }
}

void Command::add_output(const std::string& default_place) {
  add_text("--out", "DIR", fmt::format("Where results go ({})", default_place), request.out)
      ->group(output_heading);
  app.add_flag("--force", request.job.force, "Replace an earlier result, which is otherwise kept")
      ->group(output_heading);
  add_summary();
}

void Command::add_summary() {
  app.add_flag("--json", wants_json, "Print the summary as JSON")->group(output_heading);
  app.add_flag("--report", wants_report, "Draw the figures and the HTML page afterwards")
      ->group(output_heading);
}

void Command::add_threads() {
  add_value("--threads", "N", "Of each rank (the cores that it may run on)",
            [this](const study::Value& value) {
              request.job.threads = value.whole(1, driver::most_threads);
            })
      ->group(job_heading);
}

void Command::add_job() {
  add_threads();
  add_value("--checkpoint", "SECONDS", "How much work a kill may cost (30)",
            [this](const study::Value& value) {
              request.job.checkpoint = value.number(study::Sign::nonnegative);
            })
      ->group(job_heading);
  add_value(
      "--part", "I/N|prepare|trial", "One part of a job array, as `submit` runs them",
      [this](const study::Value& value) { request.job.part = driver::parse_part(value.content); })
      ->group(job_heading);
}

void Command::parse() {
  const std::vector<std::string>& arguments = request.job.arguments;
  if (arguments.empty()) throw CLI::CallForHelp();
  app.parse(std::vector(arguments.rbegin(), arguments.rend() - 1));
  after_parsing();
}

int Command::summarise(const driver::Finished& finished) const {
  const store::Result& result = finished.result;
  print(wants_json ? output::json(result) : output::text(result));
  if (finished.file.empty()) {
    for (const store::Failure& failure : result.failures) tell("error: " + failure.message);
    return parallel::status_bad_input;
  }
  std::string written = finished.file.string();
  for (const std::string& name : finished.beside)
    written += (name == finished.beside.back() ? " and " : ", ") + name;
  tell(finished.kept ? written + " was finished already; --force computes it again"
                     : "Wrote " + written);
  if (const std::string refusal = output::refusal(result, request.each); !refusal.empty()) {
    tell("error: " + refusal);
    return parallel::status_bad_input;
  }
  const bool refused = std::ranges::any_of(result.reports, &analysis::FitReport::refused);
  return result.failures.empty() && !refused ? 0 : status_some_failed;
}

int Command::conclude(const driver::Outcome& outcome) {
  if (outcome) estimate = outcome->estimate;
  if (!outcome || estimate) return 0;
  const int status = summarise(*outcome);
  if (!wants_report || outcome->file.empty()) return status;
  const int drawn = draw_report({outcome->file}, "", request.job.force, tell);
  return drawn != 0 ? drawn : status;
}

}  // namespace pendula::cli
