// The commands, without their arguments' syntax or their printing. Every rank calls them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/comparison/compare.hpp"
#include "driver/jobs/job.hpp"
#include "store/result.hpp"
#include "study/study.hpp"
#include "support/outputs.hpp"

namespace pendula::driver {

inline constexpr int most_threads = 4096;

/// How to run a command, and where its results go.
struct Request {
  std::filesystem::path out;    ///< empty: results/<the study's name>
  bool out_is_implied = false;  ///< `out` was not typed by the user
  bool save = true;             ///< false: write nothing at all
  bool each = false;            ///< every recording is its own rig, and a bad one stops no other
  std::string command_line;
  JobOptions job;  ///< the command fills in the folder, the name and the identity

  std::filesystem::path folder(const study::Study& study) const {
    return out.empty() ? std::filesystem::path("results") / study.name : out;
  }

  /// True where to check that the result can be written: also in a trial, before a job is queued.
  bool checks() const;

  /// The device for this part of the job. Throws InputError, before any work is done, if a GPU is
  /// asked for and cannot serve.
  integrate::Device prepare_device(const study::Study& study) const;

  /// For the main output `file`, made from the study and all that it names. `source` tells it
  /// from other outputs.
  support::Destination destination(const std::filesystem::path& file, const study::Study& study,
                                   std::string source) const;
};

struct Finished {
  store::Result result;
  std::filesystem::path file;        ///< where it was written
  std::vector<std::string> beside;   ///< the names of the files that were written beside it
  bool kept = false;                 ///< an earlier run had written it
  std::optional<Estimate> estimate;  ///< all that a trial gives
};

/// Empty on every rank but the one that wrote the result.
using Outcome = std::optional<Finished>;

/// It also writes fitted.toml. With a result file `earlier`, it fits the initial states alone, with
/// all else as in that file, and refuses the `flags` that would then have no effect.
Outcome fit(study::Study study, const study::Flags& flags, const std::filesystem::path& earlier,
            const Request& request);

Outcome compare(const study::Study& study, analysis::By by, const Request& request);

/// Leaves a finished result of the same study as it is, unless forced.
Outcome sweep(const study::Study& study, const Request& request);

/// `axes` are two of the sweep's, or none for its first two. `rig` picks one surface, or none all.
Outcome valleys(const std::filesystem::path& sweep_file, const std::vector<std::string>& axes,
                const std::string& rig, const Request& request);

Outcome plan(const study::Study& study, const Request& request);

/// With `align`, each recording after the first is also laid over the first.
Outcome inspect(const study::Study& study, bool align, const Request& request);

/// Writes a CSV file for each swing, and a study that fits them, which is the outcome's file.
Outcome simulate(const study::Study& study, const Request& request);

/// A commented study of these recordings, with what the reader decided, for a file in `folder`.
std::string draft_study(const study::Study& study, const std::filesystem::path& folder,
                        const std::function<void(const std::string&)>& notify);

}  // namespace pendula::driver
