#include "api/call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "search/fit.hpp"
#include "study/keys.hpp"
#include "support/refusal.hpp"

namespace pendula::api {
namespace {

Options keywords_of(const Settings& settings) {
  Options keywords = settings.more;
  const auto put = [&](const char* key, const auto& value) {
    if (value) keywords[key] = fmt::to_string(*value);
  };
  if (settings.damping) keywords["damping"] = fmt::to_string(fmt::join(*settings.damping, ","));
  if (settings.method) keywords["method"] = name(static_cast<methods::Method>(*settings.method));
  if (settings.solver) keywords["solver"] = name(static_cast<integrate::Solver>(*settings.solver));
  if (settings.device) keywords["device"] = settings.device == Device::gpu ? "gpu" : "cpu";
  put("tolerance", settings.tolerance);
  put("from", settings.from);
  put("to", settings.to);
  put("starts", settings.starts);
  put("seed", settings.seed);
  put("accept_poor", settings.accept_poor);
  put("threads", settings.threads);
  return keywords;
}

/// Recordings in memory are named in the study as files are, and then take those files' places.
study::Study load(const Study& given, const study::Flags& flags) {
  if (!given.files.empty() && !(given.toml.empty() && given.recordings.empty())) {
    refuse("files cannot stand beside a study or recordings in memory; name them in it");
  }
  std::vector<std::filesystem::path> inputs = given.files;
  for (const Recording& recording : given.recordings)
    inputs.emplace_back("<" + recording.name + ">");
  const bool bare = given.toml.empty();
  study::Study study = bare ? study::load(inputs, flags) : study::parse(given.toml, "study", flags);
  for (std::size_t i = 0; i < given.recordings.size(); ++i) {
    const Recording& recording = given.recordings[i];
    const auto arrays = std::make_shared<recording::Arrays>(recording.columns);
    for (std::size_t k = 0; k < study.recordings.size(); ++k) {
      recording::Source& source = study.recordings[k].source;
      if (bare ? k != i : source.files != std::vector{inputs[i]}) continue;
      if (source.arrays) throw InputError("two recordings in memory are called " + recording.name);
      source.arrays = arrays;
      if (source.name.empty()) source.name = recording.name;
    }
  }
  if (bare && !given.recordings.empty()) {
    study.name = study.spec.name = study.spec.rigs.front().build.name =
        given.recordings.front().name;
  }
  return study;
}

}  // namespace

Call::Call(const Study& given, const Settings& settings)
    : request{.out = settings.out, .save = !settings.out.empty(), .each = settings.each} {
  driver::JobOptions& job = request.job;
  Options keywords = keywords_of(settings);
  if (const auto threads = keywords.extract("threads")) {
    job.threads = study::Value{.key = threads.key(), .content = threads.mapped()}.whole(
        1, driver::most_threads);
  }
  if (const auto seconds = keywords.extract("checkpoint")) {
    job.checkpoint = study::Value{.key = seconds.key(), .content = seconds.mapped()}.number(
        study::Sign::nonnegative);
  }
  job.force = settings.force;
  if (settings.notify) job.notify = settings.notify;
  job.stop_requested = settings.stop_requested;
  job.progress = [show = settings.progress](const driver::Progress& now) {
    if (show) show({std::string(now.stage), now.done, now.tasks, now.seconds_left});
  };
  flags = study::flags_from(keywords);
  study = load(given, flags);
}

void Call::warn(const problem::Warning& warning) const {
  request.job.notify(support::diagnostic_line(warning.code, warning.message) + " [" +
                     warning.name() + "]");
}

std::vector<double> Call::join(const tasks::Stage<Part>& stage) const {
  const auto on_threads = [&] { return driver::Job(request.job).runner().gather(stage); };
  std::vector<double> all;
  double error = 0;
  // An optimiser asks for one point at a time, which costs less than starting threads.
  for (const Part& part : stage.tasks == 1 ? std::vector{stage.run(0)} : stoppable(on_threads)) {
    all.insert(all.end(), part.first.begin(), part.first.end());
    error = std::max(error, part.second);
  }
  if (const auto warning = search::tolerance_warning(study.spec, error, "in places"))
    warn(*warning);
  return all;
}

}  // namespace pendula::api
