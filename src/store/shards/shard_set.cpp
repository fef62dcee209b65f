#include "store/shards/shard_set.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <random>

#include "support/diagnostics.hpp"
#include "support/refusal.hpp"

namespace pendula::store {
namespace {

constexpr std::string_view shard_folder_suffix = ".shards";
constexpr std::size_t bytes_per_entry = 128;
constexpr std::size_t most_open_shards = 16;

std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder,
                                                  std::string_view extension) {
  std::vector<std::filesystem::path> paths;
  if (!std::filesystem::is_directory(folder)) return paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

/// True for the names of new_shard_name() and of their drafts. Other files are the user's.
bool is_shard_name(const std::filesystem::path& path) {
  const std::string name = path.filename();
  constexpr std::size_t stamp_size = 25;
  return name.find_first_not_of("0123456789abcdef-") == stamp_size &&
         name.substr(stamp_size).starts_with(".h5");
}

/// Names sort by age, so that a task that was redone is found in its later shard.
std::string new_shard_name() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return fmt::format("{:016}-{:08x}.h5", now / std::chrono::microseconds(1),
                     std::random_device()());
}

}  // namespace

std::filesystem::path shard_folder(const std::filesystem::path& results, const std::string& name) {
  return results / fmt::format("{}{}", name, shard_folder_suffix);
}

Origin find_unfinished(const std::filesystem::path& results, const std::string& name) {
  std::vector<std::string> names;
  for (const std::filesystem::path& path : sorted_entries(results, shard_folder_suffix)) {
    if (name.empty() || path.stem() == name) names.push_back(path.stem());
  }
  if (names.empty()) {
    refuse(
        "{}: there are no shards{} to merge: a command removes its own once its result is written",
        results.native(), name.empty() ? "" : " of " + name);
  }
  if (names.size() > 1) {
    refuse("{}: there are shards of {}: choose one with --only", results.native(),
           fmt::join(names, " and of "));
  }
  const std::filesystem::path folder = shard_folder(results, names.front());
  const std::vector<std::filesystem::path> paths = sorted_entries(folder, ".h5");
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    try {
      return Shard(*path).origin();
    } catch (const h5::Error&) {
      continue;
    }
  }
  refuse("{}: no shard in it can be read: run the command itself again", folder.native());
}

ShardSet::ShardSet(std::filesystem::path folder, Notify notify)
    : folder_(std::move(folder)), notify_(std::move(notify)) {}

void ShardSet::load() {
  for (const std::filesystem::path& path : sorted_entries(folder_, ".h5")) {
    try {
      const Shard shard(path);
      stages_.merge(shard.stages());
      paths_.push_back(path);
      bytes_on_disk_ += std::filesystem::file_size(path);
      if (std::ranges::find(origins_, shard.origin()) == origins_.end()) {
        origins_.push_back(shard.origin());
      }
      for (const auto& [key, extent] : shard.tasks()) ++(enrol(key) ? loaded_ : duplicates_);
    } catch (const h5::Error& error) {
      report_damage(error.what());
    }
  }
}

std::size_t ShardSet::extent(std::uint64_t stage) const {
  return index_.contains(stage) ? index_.at(stage).size() : 0;
}

void ShardSet::begin_stage(std::uint64_t key, StageRecord record) {
  current_stage_ = key;
  batch_.stages[key] = std::move(record);
}

void ShardSet::add(const TaskKey& key, const std::vector<double>& payload) {
  if (folder_.empty()) return;
  batch_.tasks[key] = payload;
  unsaved_bytes_ += payload.size() * sizeof(double) + bytes_per_entry;
}

std::optional<std::vector<double>> ShardSet::take(const TaskKey& key) {
  const Number number = shard_of(key);
  if (number == 0) return std::nullopt;
  try {
    if (open_.size() >= most_open_shards && !open_.contains(number)) open_.clear();
    return open_.try_emplace(number, paths_.at(number - 1)).first->second.read(key);
  } catch (const h5::Error& error) {
    report_damage(error.what());
    for (auto& [stage, shards] : index_) std::ranges::replace(shards, number, Number{0});
    return std::nullopt;
  }
}

void ShardSet::save(const Origin& origin) {
  if (folder_.empty()) return;
  const std::filesystem::path path = folder_ / new_shard_name();
  std::error_code ignored;  // writing the shard names the cause
  std::filesystem::create_directories(folder_, ignored);
  write_shard(path, origin, batch_);
  paths_.push_back(path);
  bytes_on_disk_ += std::filesystem::file_size(path);
  for (const auto& [key, payload] : batch_.tasks) enrol(key);
  batch_.tasks.clear();
  unsaved_bytes_ = 0;
  std::erase_if(batch_.stages, [&](const auto& stage) { return stage.first != current_stage_; });
}

void ShardSet::discard() {
  // The shards are closed first: NFS cannot remove a file that is open.
  *this = ShardSet(folder_, notify_);
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder_, ignored)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const bool surface = entry.path().native().starts_with(surface_file().native());  // or a draft
    if (surface || is_shard_name(entry.path())) std::filesystem::remove(entry.path());
  }
  std::filesystem::remove(folder_, ignored);  // which fails unless it is empty
}

/// Records that the latest shard holds the task. False if an earlier one did as well.
bool ShardSet::enrol(const TaskKey& key) {
  std::vector<Number>& shards = index_[key.stage];
  if (key.task >= shards.size()) shards.resize(key.task + 1);
  return std::exchange(shards[key.task], static_cast<Number>(paths_.size())) == 0;
}

ShardSet::Number ShardSet::shard_of(const TaskKey& key) const {
  const auto stage = index_.find(key.stage);
  return stage != index_.end() && key.task < stage->second.size() ? stage->second[key.task] : 0;
}

void ShardSet::report_damage(std::string_view cause) const {
  notify_(support::diagnostic_line(
      Code::damaged_shard,
      fmt::format("a shard is damaged, and its tasks are done again: {}", cause)));
}

}  // namespace pendula::store
