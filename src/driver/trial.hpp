// Estimates a command's cost from a few seconds of it.
#pragma once

#include <chrono>

#include "driver/job.hpp"
#include "parallel/team.hpp"

namespace pendula::driver {

/// Runs stages in full while its time lasts. The stage in which the time ends, or the first that
/// streams, is sampled evenly and scaled up, and then the Estimate is thrown.
class TrialRunner final : public search::Runner {
 public:
  TrialRunner(const JobOptions& options, parallel::Team& team)
      : team_(team), estimate_{options.folder, options.name} {}

  std::vector<search::Payload> gather(const search::Stage& stage) override;
  void stream(const search::Stage& stage, const Sink& sink) override;

  const Estimate& estimate() const { return estimate_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// Adds the stage's cost to the estimate. Returns the bytes of all its results.
  double sample(const search::Stage& stage, Clock::time_point deadline, const Sink& sink);

  parallel::Team& team_;
  Estimate estimate_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace pendula::driver
