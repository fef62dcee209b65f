// The stages of a job, as rank 0 leads them and as the other ranks follow.
#pragma once

#include <cstdint>

#include "driver/job.hpp"
#include "driver/resume.hpp"
#include "parallel/team.hpp"

namespace pendula::driver {

/// Names a job's stages in its shards. A key covers the stage's place, name and size, and all that
/// was gathered before it: a saved task never stands in for one that was posed differently. The
/// keys are part of the shards' format.
class StageKeys {
 public:
  std::uint64_t next(const search::Stage& stage);
  void absorb(const std::vector<search::Payload>& gathered);

 private:
  std::uint64_t history_ = 0;
};

class LeadRunner final : public search::Runner {
 public:
  LeadRunner(const JobOptions& options, parallel::Team& team, Checkpoints& checkpoints)
      : options_(options), team_(team), checkpoints_(checkpoints) {}

  std::vector<search::Payload> gather(const search::Stage& stage) override;
  void stream(const search::Stage& stage, const Sink& sink) override;

 private:
  void run(const search::Stage& stage, const Sink& sink);
  [[noreturn]] void leave(std::exception_ptr error, std::uint64_t key);

  const JobOptions& options_;
  parallel::Team& team_;
  Checkpoints& checkpoints_;
  StageKeys keys_;
  bool streamed_ = false;
};

class FollowRunner final : public search::Runner {
 public:
  explicit FollowRunner(parallel::Team& team) : team_(team) {}

  std::vector<search::Payload> gather(const search::Stage& stage) override;
  void stream(const search::Stage& stage, const Sink& sink) override;

 private:
  parallel::Team& team_;
  StageKeys keys_;
};

}  // namespace pendula::driver
