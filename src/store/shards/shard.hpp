// A shard: a closed HDF5 file of finished tasks, from which a killed job resumes.
// docs/cluster.md describes the format.
#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "h5/file.hpp"
#include "tasks/payload.hpp"

namespace pendula::store {

/// Rises with any change to the layout. No release wrote format 2, and it is not read.
inline constexpr int shard_format = 3;

/// Continues the checksum `seed` over the bits of `values`. It is below 2^52, so that a double
/// holds it, and is part of the format.
std::uint64_t shard_checksum(std::span<const double> values, std::uint64_t seed = 0);

/// What computed a shard.
struct Origin {
  std::string release;
  int numerics = 0;
  std::string simd;
  std::vector<std::pair<std::string, std::string>> identity;  ///< of the study: what, and its value
  std::string directory;                                      ///< where `arguments` were given
  std::vector<std::string> arguments;
  int format = shard_format;

  bool operator==(const Origin&) const = default;

  void serialize(auto& archive) {
    archive(numerics, release, simd, directory, arguments, identity);
  }
};

struct TaskKey {
  std::uint64_t stage = 0;  ///< below 2^52
  std::size_t task = 0;

  auto operator<=>(const TaskKey&) const = default;
};

/// Where a task's result lies in a list of values.
struct Extent {
  std::size_t first = 0;
  std::size_t size = 0;
  std::uint64_t checksum = 0;
};

/// What a stage's tasks are.
struct StageRecord {
  std::string name;  ///< empty in format 1
  /// For a stage whose tasks outlive the stages before it: all that is needed to use them.
  std::vector<double> description;

  void serialize(auto& archive) { archive(name, description); }
};

using StageRecords = std::map<std::uint64_t, StageRecord>;  ///< by key

/// Finished tasks on their way into a shard.
struct Batch {
  StageRecords stages;
  std::map<TaskKey, std::vector<double>> tasks;
};

/// The file appears whole and on the disk, or not at all. Throws h5::Error.
void write_shard(const std::filesystem::path& path, const Origin& origin, const Batch& batch);

/// A shard to read. Damage to any byte that matters throws h5::Error, here or from read().
class Shard {
 public:
  /// Throws InputError for a format that this release does not read.
  explicit Shard(const std::filesystem::path& path);

  const Origin& origin() const { return origin_; }
  const std::map<TaskKey, Extent>& tasks() const { return tasks_; }
  StageRecords stages() const;
  std::vector<double> read(const TaskKey& key) const;

 private:
  std::filesystem::path path_;
  h5::Group file_;
  h5::Dataset values_;
  Origin origin_;
  std::map<TaskKey, Extent> tasks_;
};

}  // namespace pendula::store
