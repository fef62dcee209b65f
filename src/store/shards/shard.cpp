#include "store/shards/shard.hpp"

#include <fmt/format.h>

#include <bit>

#include "support/refusal.hpp"

namespace pendula::store {
namespace {

// Even text is kept as numbers: HDF5 holds its own strings in a heap without checksums, and may
// crash or loop on a damaged one.
void write_sealed(const h5::Group& file, const std::string& name, const tasks::Payload& list) {
  file.write(name, list).set_integer("checksum", static_cast<std::int64_t>(shard_checksum(list)));
}

tasks::Payload verified(tasks::Payload list, std::uint64_t checksum,
                        const std::filesystem::path& path) {
  if (shard_checksum(list) == checksum) return list;
  throw h5::Error(fmt::format("{}: a checksum does not match", path.native()));
}

tasks::Payload read_sealed(const h5::Dataset& dataset, const std::filesystem::path& path) {
  return verified(dataset.read(), dataset.integer("checksum"), path);
}

h5::Group open_known_format(const std::filesystem::path& path) {
  h5::Group file = h5::open(path);
  const std::int64_t format = file.integer("shard_format");
  if (format != 1 && format != shard_format) {
    refuse(
        "{}: this shard has format {}, and this release reads 1 and {}: finish with the release "
        "that wrote it, or run the command again with --force",
        path.native(), format, shard_format);
  }
  return file;
}

}  // namespace

std::uint64_t shard_checksum(std::span<const double> values, std::uint64_t seed) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  std::uint64_t sum = (seed + values.size() + 1) * odd;
  for (const double value : values) {
    sum = (std::rotl(sum, 29) ^ std::bit_cast<std::uint64_t>(value)) * odd;
  }
  return ((sum ^ (sum >> 32U)) * odd) >> 12U;
}

void write_shard(const std::filesystem::path& path, const Origin& origin, const Batch& batch) {
  tasks::Packer table;
  std::vector<double> values;
  for (const auto& [key, payload] : batch.tasks) {
    table(key.stage, key.task, values.size(), payload.size(), shard_checksum(payload));
    values.insert(values.end(), payload.begin(), payload.end());
  }
  h5::Draft file(path);
  file.set_integer("shard_format", shard_format);
  write_sealed(file, "stages", tasks::pack(batch.stages));
  write_sealed(file, "origin", tasks::pack(origin));
  write_sealed(file, "tasks", table.payload);
  file.write("values", values);
  file.commit();
}

Shard::Shard(const std::filesystem::path& path)
    : path_(path),
      file_(open_known_format(path)),
      values_(file_.dataset("values")),
      origin_(tasks::unpack<Origin>(read_sealed(file_.dataset("origin"), path))) {
  origin_.format = static_cast<int>(file_.integer("shard_format"));
  const tasks::Payload table = read_sealed(file_.dataset("tasks"), path);
  for (tasks::Unpacker unpack(table); !unpack.rest.empty();) {
    TaskKey key;
    Extent extent;
    unpack(key.stage, key.task, extent.first, extent.size, extent.checksum);
    tasks_.emplace_hint(tasks_.end(), key, extent);
  }
}

StageRecords Shard::stages() const {
  StageRecords stages;
  if (origin_.format > 1)
    stages = tasks::unpack<StageRecords>(read_sealed(file_.dataset("stages"), path_));
  for (const auto& [key, extent] : tasks_) stages.try_emplace(key.stage);
  return stages;
}

std::vector<double> Shard::read(const TaskKey& key) const {
  const Extent& extent = tasks_.at(key);
  std::vector<double> payload(extent.size);
  values_.read(extent.first, payload);
  return verified(std::move(payload), extent.checksum, path_);
}

}  // namespace pendula::store
