#include <gtest/gtest.h>

#include <random>

#include "store/reader.hpp"
#include "store/sample.hpp"
#include "store/spec_fields.hpp"
#include "store/tables.hpp"
#include "store/writer.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pendula::store {
namespace {

namespace fs = std::filesystem;

class ResultFile : public testing::Test {
 protected:
  test::Scratch scratch;
  fs::path path = scratch.path() / "fit.h5";
};

TEST_F(ResultFile, AFitComesBackWithItsSamplesAndItsPoint) {
  const Result result = test::sample_fit("a/b [1]");
  write_result(path, result);

  const ResultReader reader(path);
  EXPECT_EQ(reader.provenance().inputs.at(0).checksum, "abc");
  const analysis::EarlierFit fit = reader.fits().at(0);
  EXPECT_EQ(fit.point, result.fits[0].point);
  EXPECT_EQ(fit.problem.spec().name, "a/b [1]");
  EXPECT_EQ(fit.problem.spec().runs.at(0).data.value, result.recordings[0].recording.used.value);
}

TEST_F(ResultFile, WeightsThatAFitChangedAreKeptWithIt) {
  problem::Spec spec = test::sample_spec("rod");
  spec.runs[0].data.weight = {std::vector(100, 0.5)};
  Result result;
  test::add_fit(result, spec);
  result.recordings[0].recording.used.weight.clear();
  write_result(path, result);
  EXPECT_EQ(ResultReader(path).fits().at(0).problem.spec().runs[0].data.weight,
            spec.runs[0].data.weight);
}

TEST_F(ResultFile, OfAComparisonOnlyTheChosenFitsAreHandedOn) {
  Result result{.own = CompareResult{"damping", "viscous"}};
  test::add_fit(result, test::sample_spec("viscous+quadratic[a]"), 1);
  test::add_fit(result, test::sample_spec("viscous[a]"), 2);
  write_result(path, result);
  const std::vector<analysis::EarlierFit> fits = ResultReader(path).fits();
  ASSERT_EQ(fits.size(), 1);
  EXPECT_EQ(fits[0].point[0], 2);
}

TEST(SpecFields, CarryEveryKindOfMember) {
  problem::Spec spec{.links = 2, .damping = {}, .loss = problem::Loss::cauchy, .segment = 1.0 / 3};
  spec.solver.solver = integrate::Solver::rk45;
  spec.settings["air1"] = {.min = -HUGE_VAL, .fixed = true};
  model::Rig rig{.links = {{}, {.mass = {{0.1, 0.01}}}}, .rod = {{{0.03}}}};
  rig.parts.resize(12, {.name = "plate", .count = 2});
  rig.bearings = {{.inner_race_on_link = false, .balls = 7}};
  spec.rigs = {{rig, {{"a_b", {.value = 7.4}}}}};

  const problem::Spec read = from_fields(to_fields(spec));
  EXPECT_EQ(to_fields(read), to_fields(spec));
  EXPECT_TRUE(read.damping.empty());
  EXPECT_EQ(read.segment, 1.0 / 3);
  EXPECT_EQ(read.loss, problem::Loss::cauchy);
  EXPECT_EQ(read.settings.at("air1").min, -HUGE_VAL);
  EXPECT_FALSE(read.settings.at("air1").value);
  EXPECT_EQ(read.rigs.at(0).build.links.at(1).mass->sigma, 0.01);
  EXPECT_EQ(read.rigs.at(0).build.parts.size(), 12);
  EXPECT_TRUE(test::refuses([] { from_fields({{"loss", "tukey"}}); }, {"tukey", "loss"}));
}

TEST_F(ResultFile, AWarningWhoseCodeThisReleaseLacksIsKept) {
  const h5::Draft file(path);
  write_table(file, {.name = "warnings",
                     .columns = {{.name = "code", .texts = {"on_edge", "too_wide"}},
                                 {.name = "fit", .texts = {"a", "b"}},
                                 {.name = "run", .texts = {"", ""}},
                                 {.name = "message", .texts = {"widen it", "narrow it"}}}});
  const std::vector<problem::Warning> warnings = read_warnings(file);
  EXPECT_EQ(warnings.at(0).code, Code::on_edge);
  EXPECT_EQ(warnings.at(0).message, "widen it");
  EXPECT_EQ(warnings.at(1).code, Code::unknown);
  EXPECT_EQ(warnings.at(1).message, "narrow it (stored as too_wide)");
}

/// Streams tiles of random sizes. A node's distance is 1e7 times its run's row, plus its number.
SweepResult write_sweep(const fs::path& path, std::size_t points, bool per_run) {
  Result result;
  auto& sweep = result.own.emplace<SweepResult>();
  sweep.grid.axes = {{"alpha2", std::vector(points, 0.1)}, {"alpha1", {0.1, 0.2, 0.3}}};
  for (const problem::Spec& spec : {test::sample_spec("a", 2), test::sample_spec("b", 3)}) {
    test::add_fit(result, spec);
    sweep.surfaces.push_back({result.fits.back().problem, result.fits.back().point});
    sweep.summaries.push_back(
        {.best_node = 4, .warnings = {{Code::on_edge, spec.name, "", "widen it"}}});
  }
  ResultWriter writer(path);
  SurfaceFile file(path, writer.begin_sweep(sweep.surfaces, sweep.grid, per_run, path), 30);
  std::vector<search::Tile> tiles;
  std::mt19937 random(1);
  for (std::size_t surface = 0; surface < 2; ++surface) {
    for (std::size_t first = 0, count = 0; first < 3 * points; first += count) {
      count = std::min<std::size_t>(1 + random() % 5000, 3 * points - first);
      std::vector<std::vector<double>> rows(2 + surface);
      for (std::size_t run = 0; run < rows.size(); ++run) {
        for (std::size_t node = first; node < first + count; ++node) {
          rows[run].push_back(1e7 * (2 * surface + run) + node);
        }
      }
      const auto written = file.write({surface, first, 0, rows[0], {rows.begin(), rows.end()}});
      tiles.push_back({surface, first, 1e-6, {}, {}, written});
    }
  }
  std::ranges::shuffle(tiles, random);
  for (const search::Tile& tile : tiles) writer.add(tile);
  writer.finish(result);
  return sweep;
}

TEST_F(ResultFile, EveryNodeOfEveryRunOfASweepLandsInItsPlace) {
  constexpr std::size_t points = 70'000, nodes = 3 * points;
  const SweepResult result = write_sweep(path, points, true);

  const ResultReader reader(path);
  EXPECT_EQ(reader.sweep().grid.axes.at(1).values, result.grid.axes[1].values);
  EXPECT_EQ(reader.sweep().surfaces.at(1).held, result.surfaces[1].held);
  EXPECT_EQ(reader.sweep().summaries.at(1).best_node, 4);
  EXPECT_EQ(reader.sweep().summaries.at(1).warnings.at(0).fit, "b");
  std::vector<double> values(nodes - 5);
  reader.distances(1)(2, 5, values);
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(values[i], 4e7 + 5 + i);

  const h5::Group sweep = h5::open(path).group("sweep");
  EXPECT_EQ(sweep.dataset("objective").shape(), (h5::Shape{2, points, 3}));
  EXPECT_EQ(sweep.dataset("objective").read().back(), 2e7 + nodes - 1);
  const std::vector<double> sizes = sweep.dataset("tiles/nodes").read();
  EXPECT_EQ(std::accumulate(sizes.begin(), sizes.end(), 0.0), 2 * nodes);
}

TEST(Format1, ASweepAndItsFitStillRebuildTheirProblems) {
  const ResultReader reader(PENDULA_RESULT_FIXTURES "/format-1-sweep.h5");
  const search::Grid grid = reader.sweep().grid;
  const search::Surface surface = reader.sweep().surfaces.at(0);
  const search::SweepSummary summary = reader.sweep().summaries.at(0);
  const std::vector<problem::Point> points{surface.at(grid, grid.coordinates(summary.best_node))};
  const problem::Evaluation again =
      surface.problem.evaluate(points, surface.problem.calibrate(points)).at(0);
  double stored = 0;
  reader.distances(0)(1, summary.best_node, {&stored, 1});
  EXPECT_NEAR(again.distances.at(1), stored, 1e-4);
  EXPECT_NEAR(again.objective, summary.best_objective, 1e-4);

  const auto [problem, point] = reader.fits().at(0);
  EXPECT_NEAR(point[problem.find("omega0").at(0)], 7.867, 0.01);
}

TEST_F(ResultFile, APartThatIsMissingIsNamed) {
  write_sweep(path, 2, false);
  EXPECT_TRUE(test::refuses([&] { ResultReader(path).distances(0); }, {"fit.h5", "per_run"}));
  write_result(path, {});
  EXPECT_TRUE(test::refuses([&] { ResultReader(path).sweep(); }, {"fit.h5", "no surface"}));
  EXPECT_TRUE(test::refuses([&] { ResultReader(path).fits(); }, {"fit.h5", "no fit"}));
}

TEST_F(ResultFile, WhatIsNotAReadableResultIsRefused) {
  const auto open = [&] { return ResultReader(path); };
  EXPECT_TRUE(test::refuses(open, {"fit.h5", "no such file"}));
  write_result(path, test::sample_fit());
  fs::resize_file(path, fs::file_size(path) / 2);
  EXPECT_TRUE(test::refuses(open, {"fit.h5", "truncated"}));
  h5::Draft(path).commit();
  EXPECT_TRUE(test::refuses(open, {"fit.h5", "not a result"}));
  h5::Draft later(path);
  later.set_integer("format_version", result_format + 1);
  later.set_text("command", "fit");
  later.commit();
  EXPECT_TRUE(test::refuses(open, {"fit.h5", "update pendula"}));
}

TEST_F(ResultFile, AGridTooLargeForTheDiskIsRefused) {
  const std::vector specs{test::sample_spec("rod", 4)};
  search::Grid grid{{{"alpha1", std::vector(1000, 0.0)}}};
  EXPECT_EQ(sweep_bytes(specs, grid, true, true), 80'000);
  EXPECT_EQ(sweep_bytes(specs, grid, true, false), 40'000);
  EXPECT_EQ(sweep_bytes({test::sample_spec("rod", 1)}, grid, true, true), 24'000);
  EXPECT_NO_THROW(check_disk_space(scratch.path() / "not/yet", specs, grid, true));
  grid.axes.resize(5, grid.axes[0]);
  EXPECT_TRUE(
      test::refuses([&] { check_disk_space(scratch.path() / "not/yet", specs, grid, true); },
                    {"1e+15 nodes", "disk",
                     shared_identity(scratch.path()).empty() ? "80 PB" : "40 PB", "per_run"}));
}

}  // namespace
}  // namespace pendula::store
