#include "store/shards/shard.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>

#include "store/shards/shard_set.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pendula::store {
namespace {

const Origin some_origin{"0.1.0", 1, "avx2", {{"recording é.csv", "9f3c"}}, "/home", {"fit", ""}};

Batch some_batch() {
  Batch batch{.stages = {{7, {"sweep", {0.5}}}}};
  batch.tasks[{7, 2}] = std::vector{1.5, -0.0, std::numeric_limits<double>::infinity()};
  batch.tasks[{7, 0}] = {};
  batch.tasks[{(std::uint64_t{1} << 52U) - 1, 5}] = std::vector{1e-310};
  return batch;
}

bool has_some_batch(const Shard& shard) {
  const Batch batch = some_batch();
  const StageRecord stage = shard.stages().at(7);
  return stage.name == "sweep" && stage.description == std::vector{0.5} &&
         shard.origin() == some_origin && shard.tasks().size() == batch.tasks.size() &&
         std::ranges::all_of(batch.tasks, [&](const auto& task) {
           const std::vector<double> payload = shard.read(task.first);
           return std::ranges::equal(std::as_bytes(std::span(payload)),
                                     std::as_bytes(std::span(task.second)));
         });
}

TEST(Shard, GivesBackItsOriginAndEveryBitOfItsTasks) {
  const test::Scratch scratch;
  write_shard(scratch.path() / "a.h5", some_origin, some_batch());
  EXPECT_TRUE(has_some_batch(Shard(scratch.path() / "a.h5")));
}

TEST(Shard, WithAnyByteChangedOrCutOffIsRefusedOrStillRight) {
  const test::Scratch scratch;
  write_shard(scratch.path() / "a.h5", some_origin, some_batch());
  const std::string bytes =
      (std::ostringstream() << std::ifstream(scratch.path() / "a.h5").rdbuf()).str();
  int refused = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    try {
      const auto path = scratch.write(std::to_string(at), changed);
      EXPECT_TRUE(has_some_batch(Shard(path))) << at;
    } catch (const h5::Error&) {
      ++refused;
    }
    if (at % 90 == 0) {
      EXPECT_THROW(Shard(scratch.write("cut.h5", bytes.substr(0, at))), h5::Error) << at;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(Shard, OfAnUnknownFormatIsRefusedAndNotTakenForDamaged) {
  for (const int format : {2, shard_format + 1}) {
    const test::Scratch scratch;
    h5::Draft file(scratch.path() / "a.h5");
    file.set_integer("shard_format", format);
    file.commit();
    ShardSet shards(scratch.path(), [](const std::string& line) { FAIL() << line; });
    EXPECT_TRUE(test::refuses([&] { shards.load(); }, {"a.h5", "format", "--force"}));
  }
}

TEST(ShardSet, KeepsOneCopyOfATaskThatTwoWritersSaved) {
  const test::Scratch scratch;
  for (const std::size_t own : {1, 2}) {
    ShardSet writer(scratch.path(), {});
    writer.add({9, 0}, {0.5});
    writer.add({9, own}, {static_cast<double>(own)});
    writer.save(some_origin);
  }
  ShardSet shards(scratch.path(), {});
  shards.load();
  EXPECT_EQ(shards.loaded(), 3U);
  EXPECT_EQ(shards.duplicates(), 1U);
  EXPECT_EQ(shards.take({9, 0}), std::vector{0.5});
  EXPECT_EQ(shards.take({9, 2}), std::vector{2.0});
  EXPECT_FALSE(shards.holds({9, 3}));
}

}  // namespace
}  // namespace pendula::store
