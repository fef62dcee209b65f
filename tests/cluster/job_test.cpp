#include "driver/jobs/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <random>
#include <thread>

#include "cluster/toy.hpp"
#include "driver/jobs/resume.hpp"
#include "integrate/options.hpp"
#include "parallel/process.hpp"
#include "store/shards/shard_set.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pendula::driver {
namespace {

namespace fs = std::filesystem;

class JobTest : public testing::Test {
 protected:
  JobTest() {
    options.notify = [&](const std::string& line) { messages += line + "\n"; };
    toy.on_task = [&](std::string_view stage, std::size_t) {
      ++(stage == "tile" ? tiles : others);
    };
  }

  /// Counts its tasks afresh.
  std::vector<double> run(const std::string& part = "") {
    tiles = others = 0;
    options.part = parse_part(part);
    std::vector<double> surface;
    Job job(options);
    estimate = job.run([&] { surface = toy.run(job.runner()); });
    return surface;
  }

  void run_parts(const std::vector<std::string>& parts) {
    for (const std::string& part : parts) EXPECT_TRUE(run(part).empty());
  }

  std::vector<fs::path> shard_files() const {
    std::vector<fs::path> paths(fs::directory_iterator(shards), {});
    std::ranges::sort(paths);
    return paths;
  }

  /// Makes the shards those of another release or processor.
  void rewrite_shards(const std::function<void(store::Origin&)>& change) const {
    for (const fs::path& path : shard_files()) {
      const store::Shard shard(path);
      store::Batch batch{shard.stages()};
      for (const auto& [key, extent] : shard.tasks()) batch.tasks[key] = shard.read(key);
      store::Origin origin = shard.origin();
      change(origin);
      store::write_shard(path, origin, batch);
    }
  }

  bool said(std::string_view words) const { return messages.find(words) != std::string::npos; }

  test::Scratch scratch;
  fs::path shards = scratch.path() / "toy.shards";
  JobOptions options{.folder = scratch.path(),
                     .name = "toy",
                     .identity = {{"recording a.csv", "1"}, {"--seed", "1"}},
                     .arguments = {"toy", "a.csv"},
                     .threads = 2};
  test::Toy toy;
  std::atomic<std::size_t> tiles = 0, others = 0;
  std::string messages;
  std::optional<Estimate> estimate;
};

TEST_F(JobTest, GivesTheSerialResultWithAnyThreadsAndCheckpoints) {
  for (const int threads : {1, 5}) {
    for (const double checkpoint : {0.0, 30.0}) {
      options.threads = threads;
      options.checkpoint = checkpoint;
      EXPECT_EQ(run(), toy.expected());
      EXPECT_EQ(tiles, toy.tiles);
      EXPECT_TRUE(fs::is_empty(scratch.path()));
    }
  }
  options.folder.clear();
  EXPECT_EQ(run(), toy.expected());
}

TEST_F(JobTest, WritesNothingBeforeItsFirstCheckpoint) {
  Job job(options);
  toy.run(job.runner());
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST_F(JobTest, SavesLargeResultsWithoutWaitingForACheckpoint) {
  Job job(options);
  job.runner().stream<tasks::Payload>(
      {"large", 40, [](std::size_t) { return tasks::Payload(1 << 17); }},
      [](std::size_t, const tasks::Payload&) {});
  EXPECT_GT(job.checkpoints().shards().bytes_on_disk(), 30e6);
}

TEST_F(JobTest, StoppedAtAnyTaskComputesOnlyTheRest) {
  std::mt19937 random(1);
  options.threads = 1;
  const auto count = toy.on_task;
  for (int round = 0; round < 5; ++round) {
    const std::size_t stop = random() % toy.tiles;
    toy.on_task = [&](std::string_view stage, std::size_t task) {
      if (stage == "tile" && task == stop) throw parallel::Exit{parallel::status_stopped};
    };
    EXPECT_THROW(run(), parallel::Exit);
    toy.on_task = count;
    EXPECT_EQ(run(), toy.expected());
    EXPECT_EQ(tiles, toy.tiles - stop);
    EXPECT_EQ(others, 1U);
  }
}

TEST_F(JobTest, AnArraysSharesComputeEachTaskOnce) {
  for (const auto& [size, count] : {std::pair{1000, 3}, {2, 4}}) {
    toy.tiles = size;
    run_parts({"prepare"});
    EXPECT_EQ(tiles, 0U);
    std::size_t total = 0;
    for (int share = count; share >= 1; --share) {
      run_parts({fmt::format("{}/{}", share, count)});
      EXPECT_EQ(others, 0U);
      const double even = static_cast<double>(size) / count;
      EXPECT_NEAR(tiles, even, 1 + static_cast<double>(size) / 40);
      total += tiles;
    }
    EXPECT_EQ(total, toy.tiles);
    EXPECT_EQ(store::find_unfinished(scratch.path()).arguments, options.arguments);
    EXPECT_EQ(run(), toy.expected());
    EXPECT_EQ(tiles, 0U);
  }
}

TEST_F(JobTest, ARequestToStopEndsOneJobAndNotAnother) {
  options.threads = 1;
  options.stop_requested = [&] { return tiles > 0; };
  EXPECT_THROW(run(), parallel::Exit);
  Job other({.threads = 1});
  EXPECT_EQ(toy.run(other.runner()), toy.expected());
}

TEST_F(JobTest, EachRoundOfAnArraySplitsTheNextWideStage) {
  std::atomic<int> wide = 0, narrow = 0;
  std::vector<std::size_t> values(12, 1);
  const auto run_part = [&](const std::string& part) {
    wide = narrow = 0;
    options.part = parse_part(part);
    Job job(options);
    job.run([&] {
      for (std::size_t round = 0, sum = 0; round < 3; ++round) {
        values = job.runner().gather<std::size_t>(
            {"wide", 12, [&](std::size_t task) { return ++wide, sum + task; }, true});
        sum = job.runner().gather<std::size_t>(
            {"narrow", 1, [&](auto) { return ++narrow, values[11]; }})[0];
      }
    });
    return std::pair<int, int>(wide, narrow);
  };
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(run_part("prepare"), std::pair(0, round > 0 ? 1 : 0));
    for (const char* share : {"2/3", "1/3", "3/3"}) EXPECT_EQ(run_part(share), std::pair(4, 0));
    EXPECT_EQ(run_part("1/3"), std::pair(0, 0));
  }
  EXPECT_EQ(run_part("merge"), std::pair(0, 1));
  EXPECT_EQ(values[11], 33U);
}

TEST_F(JobTest, UsesOneCopyOfATaskThatWasSavedTwice) {
  run_parts({"prepare", "1/2", "2/2"});
  fs::copy_file(shard_files().back(),
                shards / ("copy" + shard_files().back().extension().string()));
  EXPECT_EQ(run(), toy.expected());
  EXPECT_TRUE(said("saved more than once"));
}

TEST_F(JobTest, RedoesATruncatedShard) {
  run_parts({"prepare", "1/2", "2/2"});
  fs::resize_file(shard_files().back(), fs::file_size(shard_files().back()) - 1);
  EXPECT_EQ(run(), toy.expected());
  EXPECT_EQ(tiles, toy.tiles / 2);
  EXPECT_TRUE(said("damaged"));
}

TEST_F(JobTest, RedoesAShardWhoseDamageShowsOnlyInTheMerge) {
  toy.width = 1000;
  run_parts({"prepare", "1/2", "2/2"});
  const fs::path path = shard_files().back();
  std::fstream(path).seekp(static_cast<std::streamoff>(fs::file_size(path) / 2)) << "rot";
  EXPECT_EQ(run(), toy.expected());
  EXPECT_GT(tiles, 0U);
  EXPECT_LE(tiles, toy.tiles / 2);
  EXPECT_TRUE(said("checksum"));
}

TEST_F(JobTest, UsesNoTaskThatFollowedFromOtherResults) {
  run_parts({"prepare", "1/1"});
  fs::remove(shard_files().front());
  toy.start = 2;
  EXPECT_EQ(run(), toy.expected());
}

TEST_F(JobTest, RefusesAnotherStudysShardsWithTheReasonUnlessForced) {
  run_parts({"1/2"});
  options.identity = {{"recording a.csv", "2"}, {"recording b.csv", "3"}, {"--seed", "1"}};
  EXPECT_TRUE(test::refuses([&] { run(); }, {"toy.shards", "recording a.csv has changed",
                                             "recording b.csv is new", "--force"}));
  options.force = true;
  run("trial");
  EXPECT_TRUE(estimate);
  EXPECT_THROW(run("merge"), InputError);
  EXPECT_EQ(shard_files().size(), 1U);
  EXPECT_EQ(run(), toy.expected());
  EXPECT_EQ(tiles, toy.tiles);
}

TEST_F(JobTest, ForcedStillResumesItsOwnShards) {
  options.force = true;
  run_parts({"1/2"});
  run();
  EXPECT_EQ(tiles, toy.tiles / 2);
}

TEST_F(JobTest, DescribedTilesResumeAfterAStageIsAddedBeforeThem) {
  const auto run_described = [&](const std::string& part, int new_stages) {
    tiles = 0;
    options.part = parse_part(part);
    Job job(options);
    for (int stage = 0; stage < new_stages; ++stage) {
      job.runner().gather<int>({"new", 2, [](std::size_t) { return 7; }});
    }
    job.checkpoints().stream_basis() = {{toy.start}};
    std::vector<double> surface;
    job.run([&] { surface = toy.run(job.runner()); });
    return surface;
  };
  EXPECT_TRUE(run_described("1/2", 0).empty());
  const store::StageRecords stages = store::Shard(shard_files().front()).stages();
  EXPECT_EQ(std::ranges::count_if(stages, [](auto& s) { return s.second.name == "tile"; }), 1);
  EXPECT_EQ(run_described("", 1), toy.expected());
  EXPECT_EQ(tiles, toy.tiles / 2);

  run_described("1/2", 0);
  toy.start = 2;
  EXPECT_EQ(run_described("", 2), toy.expected());
  EXPECT_EQ(tiles, toy.tiles);
}

TEST_F(JobTest, OnlyAnotherReleaseMayHaveReadARecordingInOtherWords) {
  run_parts({"1/2"});
  rewrite_shards([](store::Origin& origin) { origin.release = "0.0.1"; });
  options.identity[0].second = "2";
  EXPECT_TRUE(test::refuses([&] { Job(options).checkpoints().reject_saved_tiles(); },
                            {"recording a.csv has changed", "--force"}));
  EXPECT_NO_THROW(Job{options});
  options.identity[1].second = "2";
  EXPECT_TRUE(test::refuses([&] { run(); }, {"--seed has changed"}));
}

TEST_F(JobTest, ResumesOnTheShardsInstructionSetOrWarns) {
  run_parts({"1/2"});
  rewrite_shards([](store::Origin& origin) { origin.simd = "baseline"; });
  const auto set_in_task = [](Job& job) {
    return job.runner().gather<std::string>(
        {"set", 1, [](auto) { return integrate::simd_target(); }})[0];
  };
  const std::string best = integrate::simd_targets().front();
  {
    Job job(options);
    EXPECT_EQ(integrate::simd_target(), "baseline");
    std::jthread([&] {
      Job other({.threads = 1});
      EXPECT_EQ(set_in_task(other), best);
    }).join();
    EXPECT_EQ(set_in_task(job), "baseline");
  }
  EXPECT_EQ(integrate::simd_target(), best);
  EXPECT_FALSE(said("instruction sets"));

  rewrite_shards([](store::Origin& origin) { origin.simd = "sve"; });
  const Job mixed(options);
  EXPECT_TRUE(said("instruction sets (" + best + "+sve)"));
}

// The files were written by release 0.1.0, for the whole of the toy's wide stage. Never write them
// again: a new format gets a folder of its own.
TEST_F(JobTest, AcceptsTheShardsOfFormatOne) {
  fs::copy(PENDULA_SHARD_FIXTURES "/format-1", shards);
  EXPECT_EQ(run(), toy.expected());
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST_F(JobTest, ATrialScalesASampleUpAndWritesNothing) {
  toy.tiles = 100'000'000;
  run("trial");
  ASSERT_TRUE(estimate);
  EXPECT_EQ(estimate->wide_tasks, toy.tiles);
  EXPECT_NEAR(estimate->streamed_bytes, 72e8, 1);  // eight values and their count
  EXPECT_GT(estimate->core_seconds, 0);
  EXPECT_LT(tiles, toy.tiles);
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST_F(JobTest, ReportsProgressThatRisesToTheEnd) {
  std::vector<Progress> reports;
  options.progress = [&](const Progress& progress) {
    if (progress.stage == "tile") reports.push_back(progress);
  };
  toy.on_task = [](auto, auto) { std::this_thread::sleep_for(std::chrono::milliseconds(15)); };
  run();
  ASSERT_FALSE(reports.empty());
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, &Progress::done));
  EXPECT_EQ(reports.back().done, toy.tiles);
  EXPECT_EQ(reports.back().seconds_left, 0);
}

TEST(Part, IsPrepareOrAShareCountedFromOne) {
  EXPECT_EQ(parse_part("3/8").index, 2U);
  EXPECT_EQ(parse_part("3/8").count, 8U);
  for (const char* text : {"0/8", "9/8", "3", "3/", "/3", "-1/2", "1/2x", "all"}) {
    EXPECT_TRUE(test::refuses([&] { parse_part(text); }, {"--part", text}));
  }
}

}  // namespace
}  // namespace pendula::driver
