// A job's finished tasks: those in its folder of shards, and the latest, which are still in memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/shards/shard.hpp"

namespace pendula::store {

/// Where the shards of the result `name` lie.
std::filesystem::path shard_folder(const std::filesystem::path& results, const std::string& name);

/// The command that left shards in a folder of results, or of several the one whose result is
/// `name`, from its newest shard that can be read. Throws InputError.
Origin find_unfinished(const std::filesystem::path& results, const std::string& name = "");

/// Any number of processes may add to one folder: they take no lock, and no two shards share a
/// name. The memory is that of one batch, and four bytes for each task.
class ShardSet {
 public:
  using Notify = std::function<void(const std::string&)>;

  /// Touches no file. With an empty `folder` it keeps no task. `notify` hears
  /// of each damaged shard, whose tasks then count as missing.
  ShardSet(std::filesystem::path folder, Notify notify);

  /// Takes up the shards in the folder. Throws InputError for those of an unknown format.
  void load();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path surface_file() const { return folder_ / "surface.partial"; }
  const std::vector<Origin>& origins() const { return origins_; }  ///< the distinct ones loaded
  std::size_t loaded() const { return loaded_; }                   ///< tasks
  std::size_t duplicates() const { return duplicates_; }           ///< copies beyond a task's first
  std::uintmax_t bytes_on_disk() const { return bytes_on_disk_; }

  /// The stages of the loaded shards.
  const StageRecords& stages() const { return stages_; }

  /// One more than the highest task of the stage that a shard holds.
  std::size_t extent(std::uint64_t stage) const;

  /// Comes before the stage's first add(), so that its shards can say what they hold.
  void begin_stage(std::uint64_t key, StageRecord record);

  /// Whether a shard on the disk has the task.
  bool holds(const TaskKey& key) const { return shard_of(key) != 0; }
  void add(const TaskKey& key, const std::vector<double>& payload);

  /// Nothing if the task is not held, or if its shard proves to be damaged.
  std::optional<std::vector<double>> take(const TaskKey& key);

  bool has_unsaved() const { return !batch_.tasks.empty(); }

  /// True when what is unsaved should be saved for its size alone.
  bool is_batch_full() const { return unsaved_bytes_ >= full_batch_bytes; }

  /// Writes what is unsaved as a new shard.
  void save(const Origin& origin);

  void report_damage(std::string_view cause) const;

  /// Removes the shards and their folder, and forgets every task.
  void discard();

 private:
  using Number = std::uint32_t;  ///< of a shard: its place in `paths_`, from 1
  static constexpr std::size_t full_batch_bytes = std::size_t{30} << 20;

  bool enrol(const TaskKey& key);
  Number shard_of(const TaskKey& key) const;

  std::filesystem::path folder_;
  Notify notify_;
  std::vector<std::filesystem::path> paths_;
  std::map<std::uint64_t, std::vector<Number>> index_;  ///< by stage and task; 0 where in no shard
  std::map<Number, Shard> open_;
  Batch batch_;
  std::size_t unsaved_bytes_ = 0;
  std::vector<Origin> origins_;
  StageRecords stages_;
  std::uint64_t current_stage_ = 0;
  std::size_t loaded_ = 0;
  std::size_t duplicates_ = 0;
  std::uintmax_t bytes_on_disk_ = 0;
};

}  // namespace pendula::store
