// What the long commands share: the result's place and provenance, and the job that computes it.
#pragma once

#include <optional>
#include <string>

#include "driver/commands.hpp"
#include "driver/inputs.hpp"
#include "store/writer.hpp"

namespace pendula::driver {

/// The part of an identity that a `[sweep]` decides.
Identity::value_type identify(const search::Grid& grid);

/// One checksum of a whole identity.
std::string digest(const Identity& identity);

/// Takes the result that `inputs` began, and adds where it came from.
store::Result begin_result(const std::string& command, Inputs& inputs, const Request& request);

/// A text that is written beside the result file, unless it is empty.
struct SideFile {
  std::string name;
  std::function<std::string(const store::Result&)> text;
};

class Execution {
 public:
  /// Throws InputError if files or another study's shards are in the way. With `kept`, the result
  /// is there already, and only the job is run.
  Execution(store::Result result, const Identity& identity, support::Destination destination,
            const Request& request, std::vector<SideFile> side_files = {}, bool kept = false);

  /// Takes the result that reading `study` began. `stem` is its file's: "fit", "compare-damping".
  Execution(const std::string& stem, const study::Study& study, Inputs& inputs,
            const Request& request, std::vector<SideFile> side_files = {}, bool kept = false);

  Job& job() { return *job_; }
  const std::filesystem::path& file() const { return file_; }

  /// True in the one process that writes the result.
  bool writes() const { return !file_.empty() && job_->writes(); }

  /// Where writes(): the result file, for a sweep to stream into.
  store::ResultWriter& writer();

  /// Has `compute` fill the result, writes it, puts all outputs in their places, and ends the job.
  Outcome run(const std::function<void(store::Result&, tasks::Runner&)>& compute);

 private:
  /// Returns the names of the side files.
  std::vector<std::string> write_outputs();

  store::Result result_;
  std::filesystem::path file_;  ///< empty if nothing is saved
  std::vector<SideFile> side_files_;
  std::optional<support::Outputs> outputs_;
  std::optional<Job> job_;
  std::optional<store::ResultWriter> writer_;
};

/// Runs search::sweep() on every rank, with its tiles going into the execution's result file.
std::vector<search::SweepSummary> sweep_into_file(const std::vector<search::Surface>& surfaces,
                                                  const search::Grid& grid, bool per_run,
                                                  Execution& execution);

}  // namespace pendula::driver
