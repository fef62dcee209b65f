#include "driver/execution.hpp"

#include <fmt/format.h>

#include "driver/checksum.hpp"
#include "driver/jobs/resume.hpp"
#include "integrate/cuda/objectives.hpp"
#include "store/reader.hpp"
#include "study/reading_keys.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

/// A job that took less than this is cheaper to repeat than to save.
constexpr double seconds_worth_saving = 0.2;

/// Whether the file is this study's result from a release that kept no record of its outputs, or a
/// copy without that record. Repeating its command is not refused.
bool is_unrecorded_result(const std::filesystem::path& file, const std::string& identity) {
  std::error_code absent;
  const auto size = std::filesystem::file_size(support::OutputRecord::path_for(file), absent);
  if (!absent && size > 0) return false;  // a killed run may leave an empty record
  try {
    return store::ResultReader(file).provenance().identity == identity;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Identity::value_type identify(const search::Grid& grid) {
  return {"[sweep]", sha256(to_toml(study::Study{.grid = grid}, "", study::Defaults::omit))};
}

std::string digest(const Identity& identity) {
  std::string lines;
  for (const auto& [what, value] : identity) lines += fmt::format("{}={}\n", what, value);
  return sha256(lines);
}

bool Request::checks() const { return parallel::is_root() && job.part.kind != Part::Kind::share; }

integrate::Device Request::prepare_device(const study::Study& study) const {
  if (study.device == integrate::Device::cpu) return study.device;
  if (const integrate::Solver solver = study.spec.solver.solver;
      solver != integrate::Solver::simd) {
    refuse("--device gpu has only the solver simd, not {}; use --solver simd, or --device cpu",
           name(solver));
  }
  // A trial runs on the login node, which seldom has a card.
  if (job.part.kind == Part::Kind::trial) return integrate::Device::cpu;
  // An array's preparation computes no tile or start, and its merge only those that the array left
  // undone.
  if (job.part.kind == Part::Kind::whole || job.part.kind == Part::Kind::share)
    integrate::cuda::open_card();
  return study.device;
}

support::Destination Request::destination(const std::filesystem::path& file,
                                          const study::Study& study, std::string source) const {
  std::vector<std::filesystem::path> inputs{study.file};
  for (const study::Entry& entry : study.recordings) {
    std::ranges::copy(entry.source.files, std::back_inserter(inputs));
    for (const study::ReadingKey& key : study::reading_keys())
      std::ranges::copy(study::option_paths(entry.source.options, key.name),
                        std::back_inserter(inputs));
  }
  // A merge always names its folder, and what is in its way was accepted before the array began.
  const bool chosen = !out.empty() && !out_is_implied && job.part.kind != Part::Kind::merge;
  return {.file = file,
          .source = std::move(source),
          .inputs = std::move(inputs),
          .chosen = chosen,
          .force = job.force,
          .notify = job.notify};
}

store::Result begin_result(const std::string& command, Inputs& inputs, const Request& request) {
  store::Result result = std::move(inputs.result);
  store::Provenance& provenance = result.provenance;
  provenance.command = command;
  provenance.command_line = request.command_line;
  provenance.name = inputs.resolved.name;
  provenance.identity = digest(inputs.identity);
  provenance.study = inputs.resolved.text;
  provenance.resolved_study = to_toml(inputs.resolved, "", study::Defaults::write);
  return result;
}

Execution::Execution(store::Result result, const Identity& identity,
                     support::Destination destination, const Request& request,
                     std::vector<SideFile> side_files, bool kept)
    : result_(std::move(result)),
      file_(request.save ? destination.file : ""),
      side_files_(std::move(side_files)) {
  JobOptions options = request.job;
  options.name = destination.file.stem();
  options.identity = identity;
  if (request.save) options.folder = file_.has_parent_path() ? file_.parent_path() : ".";
  if (request.save && !kept && request.checks()) {
    for (const store::Input& input : result_.provenance.inputs)
      destination.inputs.emplace_back(input.path);
    destination.chosen =
        destination.chosen && !is_unrecorded_result(file_, result_.provenance.identity);
    std::vector<std::string> names{file_.filename()};
    for (const SideFile& side : side_files_) names.push_back(side.name);
    outputs_.emplace(std::move(destination), names);
  }
  job_.emplace(std::move(options));
}

Execution::Execution(const std::string& stem, const study::Study& study, Inputs& inputs,
                     const Request& request, std::vector<SideFile> side_files, bool kept)
    : Execution(begin_result(stem.substr(0, stem.find('-')), inputs, request), inputs.identity,
                request.destination(request.folder(study) / (stem + ".h5"), study,
                                    digest(inputs.identity)),
                request, std::move(side_files), kept) {}

store::ResultWriter& Execution::writer() {
  return writer_ ? *writer_ : writer_.emplace(outputs_->drafts() / file_.filename());
}

std::vector<std::string> Execution::write_outputs() {
  // Writing may take long, or fail. A sweep's tiles are in their file already.
  if (!writer_) job_->checkpoints().save_if_due(seconds_worth_saving);
  outputs_->set_checksum(file_.filename(), writer().finish(result_));
  if (!writer_->body().empty()) outputs_->set_main_draft(writer_->body());
  std::vector<std::string> written;
  for (const SideFile& side : side_files_) {
    const std::string text = side.text(result_);
    if (!text.empty()) outputs_->write(written.emplace_back(side.name), text);
  }
  outputs_->commit();
  return written;
}

Outcome Execution::run(const std::function<void(store::Result&, tasks::Runner&)>& compute) {
  std::vector<std::string> beside;
  const std::optional<Estimate> estimate = job_->run([&] {
    compute(result_, job_->runner());
    if (writes() && outputs_) beside = write_outputs();
  });
  if (!job_->writes() && !estimate) return std::nullopt;
  return Finished{std::move(result_), file_, beside, writes() && !outputs_, estimate};
}

}  // namespace pendula::driver
