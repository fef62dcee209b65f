#include "driver/jobs/kept_tiles.hpp"

#include <algorithm>

#include "problem/variations.hpp"
#include "store/sample.hpp"
#include "store/shards/saved_tiles.hpp"
#include "store/shards/shard_set.hpp"
#include "store/surface_file.hpp"
#include "support/files.hpp"

namespace pendula::driver {
namespace {

/// A sweep that another release began: with other tiles, at another held point, and with values
/// that differ from this release's by `difference`.
class KeptTilesTest : public testing::TestWithParam<bool> {
 protected:
  static constexpr std::size_t old_tile = 50;

  KeptTilesTest() {
    specs[0].solver.solver = integrate::Solver::rk45;  // whose tiles are small
    specs[0].settings["omega0"].value = 5;
    for (int i = 0; i < 400; ++i) grid.axes[0].values.push_back(1e-4 * i);
    const problem::Problem problem(with_setting(specs[0], "alpha1", {.value = 0.0, .fixed = true}));
    surfaces = {{problem, problem.values()}};
    old_surfaces = surfaces;
    old_surfaces[0].held[problem.find("omega0").at(0)] = 5.5;
    old_surfaces[0].tile_size = old_tile;
    tasks::SerialRunner serial;
    exact = sweep_with(old_surfaces, serial);
  }

  /// Each node's objective, and its second run's distance.
  std::vector<std::array<double, 2>> sweep_with(const std::vector<search::Surface>& held,
                                                tasks::Runner& runner) const {
    std::vector<std::array<double, 2>> nodes(grid.nodes());
    search::sweep(held, grid, true, runner, [&](const search::Tile& tile) {
      for (std::size_t i = 0; i < tile.objective.size(); ++i) {
        nodes.at(tile.first + i) = {tile.objective[i], tile.distances.at(1)[i]};
      }
    });
    return nodes;
  }

  void save_old_tiles(std::size_t count, double difference, bool in_place) const {
    store::ShardSet shards(store::shard_folder(scratch.path(), "sweep"), {});
    shards.begin_stage(1, {"sweep", store::describe_tiles(old_surfaces, grid, specs)});
    std::filesystem::create_directory(shards.folder());
    store::SurfaceFile file(shards.surface_file(), {{100, 10'000, 20'000}}, 30);
    for (std::size_t task = 0; task < count; ++task) {
      std::vector<double> arrays(3 * old_tile);
      for (std::size_t i = 0; i < old_tile; ++i) {
        arrays[i] = exact[task * old_tile + i][0] + difference;
        arrays[2 * old_tile + i] = exact[task * old_tile + i][1] + difference;
      }
      const auto array = [&](std::size_t i) {
        return std::span(arrays).subspan(i * old_tile, old_tile);
      };
      search::TileValues values{0, arrays};
      if (in_place)
        values = {0, {}, file.write({0, task * old_tile, 0, array(0), {array(1), array(2)}})};
      shards.add({1, task}, tasks::pack(values));
    }
    shards.save({.release = "0.0.1", .simd = "baseline"});
  }

  std::vector<std::array<double, 2>> resume() {
    Job job({.folder = scratch.path(),
             .name = "sweep",
             .threads = 1,
             .notify = [&](const std::string& line) { messages += line; }});
    keep_saved_tiles(surfaces, specs, grid, true, job);
    return sweep_with(surfaces, job.runner());
  }

  test::Scratch scratch;
  std::vector<problem::Spec> specs{test::sample_spec("rod", 2)};
  search::Grid grid{{{"alpha1", {}}}};
  std::vector<search::Surface> surfaces, old_surfaces;
  std::vector<std::array<double, 2>> exact;
  std::string messages;
};

TEST_P(KeptTilesTest, AreAllKeptAndCompletedAtTheirOwnHeldPoint) {
  constexpr double difference = 1e-7;
  save_old_tiles(5, difference, GetParam());
  const auto nodes = resume();
  EXPECT_EQ(surfaces[0].held, old_surfaces[0].held);
  constexpr std::size_t kept = 5 * old_tile;
  EXPECT_NE(messages.find("keeping 250 nodes"), std::string::npos);
  ASSERT_EQ(nodes.size(), exact.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const std::size_t array : {0, 1}) {
      ASSERT_NEAR(nodes[node][array], exact[node][array] + (node < kept ? difference : 0), 1e-12);
    }
  }
}

TEST_P(KeptTilesTest, AreComputedAgainIfThisReleaseDoesNotReproduceThem) {
  save_old_tiles(5, 0.5, GetParam());
  tasks::SerialRunner serial;
  const auto nodes = resume();
  EXPECT_NE(surfaces[0].held, old_surfaces[0].held);
  EXPECT_EQ(nodes, sweep_with(surfaces, serial));
  EXPECT_NE(messages.find("warning: saved tiles differ"), std::string::npos);
}

INSTANTIATE_TEST_SUITE_P(InShardsOrInPlace, KeptTilesTest, testing::Bool());

}  // namespace
}  // namespace pendula::driver
