// When a job saves its finished tasks, and which saved tasks it may trust. On rank 0 only.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "driver/jobs/job.hpp"
#include "store/shards/shard_set.hpp"
#include "support/diagnostics.hpp"

namespace pendula::driver {

/// Makes the tasks of a streamed stage independent of the stages before it.
struct StreamBasis {
  /// All that the tasks depend on, beyond the job's identity. It is saved with them.
  tasks::Payload description;

  /// Optional: results that another release saved. `take` gives nothing if they prove damaged.
  std::function<bool(std::size_t task)> holds;
  std::function<std::optional<tasks::Payload>(std::size_t task)> take;
};

class Checkpoints {
 public:
  /// Takes up the shards of earlier runs. Throws InputError for another study's, unless forced.
  explicit Checkpoints(const JobOptions& options);

  store::ShardSet& shards() { return shards_; }
  StreamBasis& stream_basis() { return basis_; }  ///< of the next stage that is streamed

  /// Of the instruction sets that all ranks have, the best first, the one to compute with: that of
  /// the shards, or else the best and a warning.
  std::string choose_simd(const std::vector<std::string>& available);

  /// For saved tiles that this release does not reproduce: warns that they are computed again. If
  /// their recordings may have changed, it treats them as another study's.
  void reject_saved_tiles();

  void warn(Code code, std::string_view text) const {
    options_.notify(support::diagnostic_line(code, text));
  }

  void save();
  void save_if_due(double seconds);  ///< since the last save

  /// On the way out of a failed job: a short one leaves nothing behind, and a second error does not
  /// hide the first.
  void salvage() noexcept;

 private:
  /// Discards the shards; a trial only leaves them unused.
  void forget();

  const JobOptions& options_;
  store::ShardSet shards_;
  store::Origin origin_;
  StreamBasis basis_;
  bool force_;
  std::chrono::steady_clock::time_point last_save_ = std::chrono::steady_clock::now();
};

}  // namespace pendula::driver
