// How a job runs one stage over its ranks and threads.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "driver/jobs/progress_meter.hpp"
#include "driver/jobs/resume.hpp"
#include "integrate/options.hpp"
#include "parallel/dispatch.hpp"
#include "pendula/version.hpp"

namespace pendula::driver {
namespace {

/// The longest that rank 0 goes without looking at signals, results and the clock.
constexpr std::chrono::milliseconds attention_span{20};

/// Shares take turns at blocks of tasks: long enough to read back in order, and short enough that
/// each share gets some of a grid's costly corner.
bool is_in_share(const Part& part, std::size_t task, std::size_t tasks) {
  const std::size_t block = std::max<std::size_t>(1, tasks / (16 * part.count));
  return task / block % part.count == part.index;
}

/// A number past the stage's own tasks reads back what the task of that remainder once wrote.
parallel::Work with_reading_back(const Stage& stage) {
  return [&stage](std::size_t task) {
    return task < stage.tasks ? stage.run(task) : tasks::pack(stage.read_back(task - stage.tasks));
  };
}

/// One stage on rank 0: has the missing tasks run and saved, and hands on all results.
class StageExecution {
 public:
  StageExecution(const Stage& stage, std::uint64_t key, const StreamBasis& basis,
                 parallel::ThreadPool& pool, Checkpoints& checkpoints)
      : stage_(stage),
        key_(key),
        basis_(basis),
        pool_(pool),
        checkpoints_(checkpoints),
        held_(stage.tasks) {
    for (std::size_t task = 0; task < stage.tasks; ++task) {
      held_[task] = shards_.holds({key_, task}) || (basis_.holds && basis_.holds(task));
    }
  }

  bool is_complete() const { return std::ranges::count(held_, false) == 0; }

  /// Without a sink it only computes and saves its share.
  void run(const Part& share, const Sink& sink, const JobOptions& options) {
    const std::size_t tasks = offer_missing(share);
    if (out_ > 0 && out_ < tasks) {
      options.notify(fmt::format("{}: {} of {} tasks remain", stage_.name, out_, tasks));
    }
    ProgressMeter computing(options, stage_.name, tasks - out_, tasks);
    std::optional<ProgressMeter> merging;
    for (next_ = sink ? 0 : stage_.tasks; out_ > 0 || next_ < stage_.tasks;) {
      options.check_stop();
      collect(sink, next_ < stage_.tasks ? std::chrono::milliseconds(0) : attention_span);
      hand_on_held(sink);
      checkpoints_.save_if_due(options.checkpoint);
      computing.update(tasks - out_ + unconfirmed_.size());
      if (out_ > unconfirmed_.size()) continue;
      if (!merging) merging.emplace(options, "merge", next_ - unconfirmed_.size(), stage_.tasks);
      merging->update(next_ - unconfirmed_.size());
    }
  }

 private:
  /// Returns the number of tasks in the share.
  std::size_t offer_missing(const Part& share) {
    pool_.begin(work_);
    std::size_t tasks = 0;
    for (std::size_t first = 0, task = 0; task <= stage_.tasks; ++task) {
      const bool own = task < stage_.tasks && is_in_share(share, task, stage_.tasks);
      tasks += own ? 1 : 0;
      if (own && !held_[task]) continue;
      offer(std::exchange(first, task + 1), task);
    }
    return tasks;
  }

  void offer(std::size_t first, std::size_t last) {
    pool_.offer(first, last);
    out_ += last - first;
  }

  void collect(const Sink& sink, std::chrono::milliseconds timeout) {
    std::vector<parallel::Result> results = pool_.take_results(timeout);
    out_ -= results.size();
    for (auto& [task, seconds, payload] : results) {
      if (task >= stage_.tasks) {
        confirm(task - stage_.tasks, payload, sink);
      } else {
        shards_.add({key_, task}, payload);
        if (sink) sink(task, std::move(payload));
      }
    }
  }

  void confirm(std::size_t task, const tasks::Payload& read_back, const Sink& sink) {
    tasks::Payload saved = std::move(unconfirmed_.extract(task).mapped());
    const auto checksums = tasks::unpack<support::Checksums>;
    if (checksums(saved) == checksums(read_back)) return sink(task, std::move(saved));
    if (!std::exchange(damaged_, true)) {
      shards_.report_damage(shards_.surface_file().native() + ": a checksum does not match");
    }
    offer(task, task + 1);
  }

  /// Gives way to new results in time, since their threads would otherwise wait.
  void hand_on_held(const Sink& sink) {
    const auto deadline = std::chrono::steady_clock::now() + attention_span;
    for (; next_ < stage_.tasks; ++next_) {
      if (!held_[next_]) continue;
      if (std::chrono::steady_clock::now() > deadline) return;
      std::optional<tasks::Payload> payload = shards_.take({key_, next_});
      if (!payload && basis_.take) payload = basis_.take(next_);
      if (!payload) {
        offer(next_, next_ + 1);  // its shard has proved to be damaged
      } else if (stage_.read_back && !tasks::unpack<support::Checksums>(*payload).empty()) {
        unconfirmed_[next_] = std::move(*payload);
        offer(stage_.tasks + next_, stage_.tasks + next_ + 1);
      } else {
        sink(next_, std::move(*payload));
      }
    }
  }

  const Stage& stage_;
  parallel::Work work_ = with_reading_back(stage_);
  std::uint64_t key_;
  const StreamBasis& basis_;
  parallel::ThreadPool& pool_;
  Checkpoints& checkpoints_;
  store::ShardSet& shards_ = checkpoints_.shards();
  std::vector<bool> held_;  ///< from earlier runs
  std::size_t out_ = 0;     ///< offered, and not yet back
  std::size_t next_ = 0;    ///< the held tasks before it have been handed on
  std::map<std::size_t, tasks::Payload> unconfirmed_;  ///< held, and being read back
  bool damaged_ = false;
};

}  // namespace

std::uint64_t described_key(const tasks::Payload& description) {
  const auto release =
      tasks::pack(store::shard_format, integrate::numerics_version, std::string(version));
  return store::shard_checksum(description, store::shard_checksum(release));
}

void Job::run(Stage stage, tasks::Receivers receivers, const Sink& sink) {
  if (estimate_) return run_in_trial(stage, receivers, sink);
  history_ = store::shard_checksum(tasks::pack(stage.name, stage.tasks), history_);
  // The results that every rank receives; nothing if this part ends here.
  std::optional<std::vector<tasks::Payload>> shared(std::in_place);
  if (!checkpoints_) {
    tasks::Unpacker{parallel::follow(*pool_, history_, with_reading_back(stage))}(shared);
  } else if (receivers == tasks::Receivers::first_rank) {
    if (!lead(stage, std::exchange(checkpoints_->stream_basis(), {}), sink)) shared.reset();
  } else {
    shared->resize(stage.tasks);
    const auto keep = [&](std::size_t task, tasks::Payload result) {
      (*shared)[task] = std::move(result);
    };
    if (!lead(stage, {}, keep)) shared.reset();
  }
  if (checkpoints_ && parallel::ranks() > 1) parallel::broadcast(tasks::pack(shared));
  if (!shared) throw Cancellation();
  for (std::size_t task = 0; task < shared->size(); ++task) {
    history_ = store::shard_checksum((*shared)[task], history_);
    sink(task, std::move((*shared)[task]));
  }
}

/// False if this part ends here, and `sink` has not had the results.
bool Job::lead(const Stage& stage, const StreamBasis& basis, const Sink& sink) {
  const std::uint64_t key = basis.description.empty() ? history_ : described_key(basis.description);
  checkpoints_->shards().begin_stage(key, {stage.name, basis.description});
  StageExecution execution(stage, key, basis, *pool_, *checkpoints_);
  const bool shares = options_.part.kind == Part::Kind::share;
  // What lies between two wide stages is left to `prepare`, lest every element compute it.
  const bool last = (stage.wide ? !options_.part.is_whole() : shares && past_wide_stage_) &&
                    !execution.is_complete();
  past_wide_stage_ = past_wide_stage_ || stage.wide;
  try {
    options_.check_stop();
    if (!last || (shares && stage.wide)) {
      const std::jthread scheduler = parallel::start_scheduler(*pool_, history_);
      execution.run(last ? options_.part : Part(), last ? Sink() : sink, options_);
    }
    pool_->take_results({});  // another rank may have failed at the last moment
    if (last) checkpoints_->save();
  } catch (...) {
    leave(std::current_exception(), key, stage.tasks);
  }
  return !last;
}

void Job::leave(std::exception_ptr error, std::uint64_t key, std::size_t tasks) {
  store::ShardSet& shards = checkpoints_->shards();
  for (const parallel::Result& result : pool_->cancel()) {
    if (result.task < tasks) shards.add({key, result.task}, result.payload);
  }
  // Saving comes before waiting for the running tasks: under mpirun, a kill follows in a second.
  const bool stopped = parallel::exit_for(error).status == parallel::status_stopped;
  try {
    if (stopped || shards.bytes_on_disk() > 0) {
      if (shards.has_unsaved()) checkpoints_->save();
    } else if (options_.part.is_whole()) {
      shards.discard();  // the surface that a short job began, which an array would still need
    }
  } catch (...) {
    if (stopped) error = std::current_exception();  // a second failure must not hide the first
  }
  parallel::abandon(*pool_, error);
}

}  // namespace pendula::driver
