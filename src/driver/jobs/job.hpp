// What every long command runs on: one Runner for one process or a thousand ranks, which saves
// finished tasks as it goes and takes them up again after a kill.
//
//   Job job(options);  // on every rank
//   job.run([&] {
//     const auto fits = search::fit(..., job.runner());
//     if (job.writes()) write_and_print(fits);
//   });
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parallel/process.hpp"
#include "parallel/thread_pool.hpp"

namespace pendula::driver {

/// All that decides an answer, as (what, value or checksum): {"recording a.csv", "9f3c..."},
/// {"--seed", "1"}. Paths are no part of it.
using Identity = std::vector<std::pair<std::string, std::string>>;

/// Which part of a command this process does.
struct Part {
  enum class Kind {
    whole,
    merge,    ///< the whole, but it never discards shards, even if forced
    prepare,  ///< the stages before the first wide one that is unfinished
    share,    ///< one share of that stage
    trial,    ///< a few seconds' sample, which writes nothing and gives an Estimate
  };
  Kind kind = Kind::whole;
  std::size_t index = 0;  ///< of a share, from 0
  std::size_t count = 1;

  bool is_whole() const { return kind == Kind::whole || kind == Kind::merge; }
};

/// Reads the value of --part: a kind's name, or "I/N" with I from 1 to N. Empty is the whole.
Part parse_part(const std::string& text);

/// What a trial found.
struct Estimate {
  std::filesystem::path folder;  ///< where the command would write
  std::string name;
  double core_seconds = 0;
  double shard_bytes = 0;
  double streamed_bytes = 0;   ///< what they yield in the result file
  std::size_t wide_tasks = 0;  ///< how many tasks a job array could split; 0 if none were met
  std::string last_stage;      ///< where the trial ran out of time; empty if it saw all the work
};

struct Progress {
  std::string_view stage;
  std::size_t done = 0;  ///< with the tasks of earlier runs
  std::size_t tasks = 0;
  double seconds = 0;       ///< since the stage began
  double seconds_left = 0;  ///< in the stage; NaN until it is known
  std::string_view unit = "tasks";
};

struct JobOptions {
  /// Shards go to `folder`/`name`.shards. With no folder, nothing is saved or resumed.
  std::filesystem::path folder;
  std::string name;  ///< the result file's stem: "sweep", "compare-damping"

  Identity identity;  ///< shards that differ are refused, with the `what` as the reason

  /// The command line after the program's name, from which `pendula merge` finishes the job.
  std::vector<std::string> arguments;

  int threads = 0;         ///< 0: this rank's share of the cores that it may run on
  double checkpoint = 30;  ///< seconds between shards
  bool force = false;      ///< discard the shards that would be refused
  Part part;

  /// These are optional, and are called on rank 0 alone, on the thread that runs the stages.
  /// Progress comes about ten times a second, never for a shorter stage, and last with all done.
  std::function<void(const Progress&)> progress;
  std::function<void(const std::string&)> notify = [](auto&) {};  ///< a line for standard error
  /// Asked every few milliseconds of a stage. If it is true, the job saves its finished tasks and
  /// throws parallel::Exit, as it does after a signal.
  std::function<bool()> stop_requested;

  void check_stop() const;
};

/// Cancels the rest of a command, from a stage whose results this part will not have. It never
/// leaves Job::run().
struct Cancellation {};

/// The key of a stage that has a StreamBasis. It covers the description and this release.
std::uint64_t described_key(const tasks::Payload& description);

class Checkpoints;
struct StreamBasis;
using Stage = tasks::Stage<tasks::Payload>;
using Sink = tasks::Sink<tasks::Payload>;

class Job final : private tasks::Runner {
 public:
  /// Agrees on threads and on the instruction set with the other ranks, and takes up the shards of
  /// earlier runs. Throws InputError if they belong to another study.
  explicit Job(JobOptions options);
  ~Job() override;

  /// Runs the command as far as this part goes. A whole one must put its result in place, since the
  /// shards are then removed. A trial returns what it found.
  std::optional<Estimate> run(const std::function<void()>& command);

  /// An exception out of a task or a sink ends the job: start no stage after it.
  tasks::Runner& runner() { return *this; }

  /// True in the one process that writes the result and prints the summary: rank 0 of a whole
  /// command. Nowhere else may the result file be so much as opened.
  bool writes() const { return checkpoints_ && options_.part.is_whole(); }

  const JobOptions& options() const { return options_; }

  /// On rank 0 alone.
  Checkpoints& checkpoints() { return *checkpoints_; }

 private:
  /// Rank 0 leads each stage, and the other ranks follow.
  void run(Stage stage, tasks::Receivers receivers, const Sink& sink) override;
  bool lead(const Stage& stage, const StreamBasis& basis, const Sink& sink);
  [[noreturn]] void leave(std::exception_ptr error, std::uint64_t key, std::size_t tasks);

  /// A trial runs stages in full while its time lasts. The stage in which the time ends, or the
  /// first that streams, is sampled evenly and scaled up, and cancels the rest.
  void run_in_trial(const Stage& stage, tasks::Receivers receivers, const Sink& sink);
  double sample(const Stage& stage, double budget, const Sink& sink);

  parallel::DeferSignals deferral_;
  JobOptions options_;
  std::unique_ptr<Checkpoints> checkpoints_;  ///< on rank 0
  std::string callers_simd_;
  std::optional<parallel::ThreadPool> pool_;
  std::optional<Estimate> estimate_;  ///< of a trial
  /// The key of a stage without a StreamBasis. It covers this release, the stage's place, name and
  /// size, and all that was gathered before it: a saved task never stands in for one that was posed
  /// differently.
  std::uint64_t history_ = described_key({});
  bool past_wide_stage_ = false;
};

}  // namespace pendula::driver
