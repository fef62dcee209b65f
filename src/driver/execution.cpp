#include "driver/execution.hpp"

#include <fmt/format.h>

#include "driver/checksum.hpp"
#include "parallel/process.hpp"
#include "store/writer.hpp"

namespace pendula::driver {

Identity::value_type identify(const search::Grid& grid) {
  return {"[sweep]", sha256(to_toml(study::Study{.grid = grid}, "", study::Defaults::omit))};
}

std::string digest(const Identity& identity) {
  std::string lines;
  for (const auto& [what, value] : identity) lines += fmt::format("{}={}\n", what, value);
  return sha256(lines);
}

bool Request::checks() const { return parallel::is_root() && job.part.kind != Part::Kind::share; }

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

Execution::Execution(const std::string& stem, Inputs& inputs, const Request& request)
    : result_(begin_result(stem.substr(0, stem.find('-')), inputs, request)) {
  JobOptions options = request.job;
  options.name = stem;
  options.identity = inputs.identity;
  if (request.save) {
    options.folder = request.folder(inputs.resolved);
    file_ = options.folder / (stem + ".h5");
    if (request.checks() && !options.force) {
      store::check_replaceable(file_, result_.provenance.identity);
    }
  }
  job_.emplace(std::move(options));
}

Outcome Execution::finish() {
  if (writes()) store::write_result(file_, result_);
  return finish_written();
}

Outcome Execution::finish_written() {
  const bool reports = job_->writes();
  job_->finish();
  if (!reports) return std::nullopt;
  return Finished{std::move(result_), file_};
}

}  // namespace pendula::driver
