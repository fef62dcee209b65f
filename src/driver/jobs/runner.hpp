// The two ways in which a job runs its stages. The arguments must outlive the runners.
#pragma once

#include "driver/jobs/resume.hpp"

namespace pendula::driver {

/// The key of a stage that has a StreamBasis. It covers the description and this release.
std::uint64_t described_key(const tasks::Payload& description);

/// Rank 0, which alone has `checkpoints`, leads each stage, and the other ranks follow.
std::unique_ptr<tasks::Runner> make_job_runner(const JobOptions& options,
                                               parallel::ThreadPool& pool,
                                               Checkpoints* checkpoints);

/// Runs stages in full while its time lasts. The stage in which the time ends, or the first that
/// streams, is sampled evenly and scaled up, and cancels the rest.
std::unique_ptr<tasks::Runner> make_trial_runner(const JobOptions& options,
                                                 parallel::ThreadPool& pool, Estimate& estimate);

}  // namespace pendula::driver
