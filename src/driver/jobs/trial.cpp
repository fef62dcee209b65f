// Estimates a command's cost from a few seconds of it.
#include <algorithm>
#include <ctime>
#include <numbers>
#include <numeric>

#include "driver/jobs/job.hpp"
#include "parallel/dispatch.hpp"
#include "store/surface_file.hpp"

namespace pendula::driver {
namespace {

// On the CPU's clock: a login node is busy with the work of others.
constexpr double trial_seconds = 8;
constexpr double sample_seconds = 1;

/// Steps of this length visit every task once, and any first few of them lie evenly spread.
std::size_t golden_stride(std::size_t tasks) {
  auto stride = static_cast<std::size_t>(static_cast<double>(tasks) / std::numbers::phi);
  while (std::gcd(stride, tasks) != 1) ++stride;
  return stride;
}

}  // namespace

void Job::run_in_trial(const Stage& stage, tasks::Receivers receivers, const Sink& sink) {
  if (receivers == tasks::Receivers::first_rank) {
    const double before = estimate_->shard_bytes;
    estimate_->streamed_bytes =
        stage.growth * sample(stage, sample_seconds, [](auto, const auto&) {});
    const bool in_place = stage.read_back && !store::shared_identity(options_.folder).empty();
    if (in_place) estimate_->shard_bytes = before;
    throw Cancellation();
  }
  std::size_t done = 0;
  sample(stage, std::max(trial_seconds - estimate_->core_seconds, sample_seconds),
         [&](std::size_t task, const tasks::Payload& payload) {
           sink(task, payload);
           ++done;
         });
  if (done == stage.tasks && estimate_->core_seconds < trial_seconds) return;
  estimate_->last_stage = stage.name;
  throw Cancellation();
}

/// Runs tasks for `budget` seconds, and adds the whole stage's cost to the estimate. Returns the
/// bytes of all its results.
double Job::sample(const Stage& stage, double budget, const Sink& sink) {
  if (stage.tasks == 0) return 0;
  if (stage.wide && estimate_->wide_tasks == 0) estimate_->wide_tasks = stage.tasks;
  const std::size_t stride = golden_stride(stage.tasks);
  const auto task_at = [&](std::size_t turn) { return (turn + 1) * stride % stage.tasks; };
  const parallel::Work work = [&](std::size_t turn) { return stage.run(task_at(turn)); };
  pool_->begin(work);
  pool_->offer(0, stage.tasks);

  const std::clock_t start = std::clock();
  std::size_t done = 0;
  double seconds = 0;
  double bytes = 0;
  try {
    // Tasks that have begun are waited for: leaving out the slow ones would flatter the estimate.
    for (bool idle = false; !idle;) {
      options_.check_stop();
      if (done > 0 && static_cast<double>(std::clock() - start) > budget * CLOCKS_PER_SEC)
        pool_->withdraw();
      idle = pool_->queued() == 0 && pool_->wait_until_idle({});
      for (const auto& result : pool_->take_results(std::chrono::milliseconds(idle ? 0 : 20))) {
        ++done;
        seconds += result.seconds;
        bytes += static_cast<double>(result.payload.size() * sizeof(double));
        sink(task_at(result.task), result.payload);
      }
    }
  } catch (...) {
    parallel::abandon(*pool_, std::current_exception());
  }
  const double scale = static_cast<double>(stage.tasks) / static_cast<double>(done);
  estimate_->core_seconds += scale * seconds;
  estimate_->shard_bytes += scale * bytes;
  return scale * bytes;
}

}  // namespace pendula::driver
