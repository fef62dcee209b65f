// What the long commands share: the result's place and provenance, and the job that computes it.
#pragma once

#include <optional>
#include <string>

#include "driver/commands.hpp"
#include "driver/inputs.hpp"

namespace pendula::driver {

/// The part of an identity that a `[sweep]` decides.
Identity::value_type identify(const search::Grid& grid);

/// One checksum of a whole identity.
std::string digest(const Identity& identity);

/// Takes the result that `inputs` began, and adds where it came from.
store::Result begin_result(const std::string& command, Inputs& inputs, const Request& request);

class Execution {
 public:
  /// `stem` is the result file's: "fit", "compare-damping". Takes `inputs.result`. Throws
  /// InputError if another study's result or shards are in the way.
  Execution(const std::string& stem, Inputs& inputs, const Request& request);

  search::Runner& runner() { return job_->runner(); }
  store::Result& result() { return result_; }
  const std::filesystem::path& file() const { return file_; }

  /// True in the one process that writes the result.
  bool writes() const { return !file_.empty() && job_->writes(); }

  /// Writes the result, and ends the job.
  Outcome finish();

  /// Ends the job, once the caller has written the result.
  Outcome finish_written();

 private:
  store::Result result_;
  std::filesystem::path file_;
  std::optional<Job> job_;
};

}  // namespace pendula::driver
