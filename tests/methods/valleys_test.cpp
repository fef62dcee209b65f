#include "methods/valleys/valleys.hpp"

#include <gtest/gtest.h>

#include "methods/swings.hpp"
#include "methods/valleys/trough.hpp"
#include "support/errors.hpp"

namespace pendula::methods {
namespace {

using namespace test;

using Landscape = std::function<double(std::size_t run, const std::vector<double>& at)>;

search::Axis even_axis(std::string name, double from, double to, int points) {
  search::Axis axis{std::move(name)};
  for (int k = 0; k < points; ++k) axis.values.push_back(from + (to - from) * k / (points - 1));
  return axis;
}

ReadDistances reader(const search::Grid& grid, const Landscape& landscape) {
  return [=](std::size_t run, std::size_t first, std::span<double> slab) {
    for (std::size_t i = 0; i < slab.size(); ++i)
      slab[i] = landscape(run, grid.coordinates(first + i));
  };
}

std::optional<Trough> trough_of(const search::Grid& grid, const Landscape& landscape,
                                std::size_t budget = 1 << 20) {
  return find_trough(read_cuts(grid, 0, 1, 0, reader(grid, landscape), budget));
}

search::Grid unit_square() { return {{even_axis("x", 0, 1, 41), even_axis("y", 0, 1, 41)}}; }

/// A sharp trough along y = 0.7 − 0.9 x, deepest at x = 0.3.
double slanted(std::size_t, const std::vector<double>& at) {
  return std::hypot(0.01, 0.05 * (at[0] - 0.3), at[1] - 0.7 + 0.9 * at[0]);
}

TEST(Trough, IsFoundBetweenTheNodesInEveryDirection) {
  for (int degrees = 0; degrees < 180; degrees += 10) {
    const double angle = degrees * M_PI / 180;
    const auto trough = trough_of(unit_square(), [&](std::size_t, const auto& at) {
      return std::hypot(0.01,
                        (at[1] - 0.513) * std::cos(angle) - (at[0] - 0.481) * std::sin(angle));
    });
    ASSERT_TRUE(trough) << degrees;
    EXPECT_NEAR(trough->direction[0] * std::sin(angle), trough->direction[1] * std::cos(angle),
                1e-9);
    EXPECT_NEAR(trough->valley.straightness, 1, 1e-9);
    if (degrees == 90) continue;
    EXPECT_NEAR(trough->valley.intercept, 0.513 - 0.481 * std::tan(angle), 1e-9) << degrees;
    EXPECT_NEAR(trough->valley.width, 0.02 * std::sqrt(3) / std::abs(std::cos(angle)), 1e-9);
  }
}

TEST(Trough, IgnoresSideTroughsShallowOrDeep) {
  for (const double side : {0.17, 0.04}) {
    const auto trough = trough_of(unit_square(), [&](std::size_t, const auto& at) {
      return std::min({slanted(0, at), std::hypot(side, at[1] - 1.5 + 0.9 * at[0]), 0.2});
    });
    EXPECT_NEAR(trough.value().valley.slope, -0.9, 0.01);
    EXPECT_NEAR(trough->valley.intercept, 0.7, 0.005);
  }
}

TEST(Trough, SurvivesFailedNodesAndAxesInAnyOrderOrScale) {
  search::Grid grid = unit_square();
  for (double& y : grid.axes[1].values) y = std::pow(100, -y);
  std::shuffle(grid.axes[0].values.begin(), grid.axes[0].values.end(), std::mt19937(3));
  const auto trough = trough_of(grid, [](std::size_t, const auto& at) {
    return at[0] + at[1] > 1.2 || at[0] == 0.5 ? NAN : slanted(0, at);
  });
  EXPECT_NEAR(trough.value().valley.slope, -0.9, 0.01);
}

TEST(Trough, IsMinimisedOverFurtherAxes) {
  search::Grid grid = unit_square();
  grid.axes.push_back(even_axis("z", -1, 1, 5));
  const auto trough = trough_of(grid, [](std::size_t, const auto& at) {
    return at[2] == 0.5 ? slanted(0, at) : 1 + std::abs(at[1] - at[0]);
  });
  EXPECT_NEAR(trough.value().valley.slope, -0.9, 0.01);
  EXPECT_EQ(grid.coordinates(trough->valley.floor[0].node)[2], 0.5);
}

TEST(Trough, OfAPlaneBeyondTheBudgetComesFromFewerCuts) {
  const search::Grid grid{{even_axis("x", 0, 1, 200), even_axis("y", 0, 1, 200)}};
  const auto sets = read_cuts(grid, 0, 1, 0, reader(grid, slanted), 4000);
  EXPECT_LE(std::max(sets[0].cells.size(), sets[1].cells.size()), 4000U);
  EXPECT_NEAR(find_trough(sets).value().valley.slope, -0.9, 0.01);
}

TEST(Trough, IsAbsentFromASlopeOrFromFailures) {
  EXPECT_FALSE(
      trough_of(unit_square(), [](std::size_t, const auto& at) { return 1 + at[0] + at[1]; }));
  EXPECT_FALSE(trough_of(unit_square(), [](std::size_t, const auto&) { return NAN; }));
}

problem::Spec three_releases(double alpha1 = 0.008) {
  return one_link({.alpha1 = alpha1,
                   .alpha2 = 0.003,
                   .releases = {1, 1.8, 3},
                   .rate = 25,
                   .duration = 6,
                   .noise = 1e-3},
                  {"viscous", "quadratic"});
}

search::Grid damping_plane() {
  return {{even_axis("alpha1", 0, 0.02, 41), even_axis("alpha2", 0, 0.01, 41)}};
}

Valleys valleys_of(const search::Grid& grid, const std::vector<std::string>& axes,
                   const Landscape& landscape) {
  tasks::SerialRunner runner;
  const auto surfaces = search::prepare_surfaces({three_releases()}, damping_plane(), {}, runner);
  return find_valleys(surfaces.at(0), grid, axes, reader(grid, landscape), runner);
}

TEST(Valleys, CrossWhereTheirLinesDoAndRankByTheIntegratedObjective) {
  // The first and the last line meet at the truth. The second is nearly parallel to the first.
  const Landscape lines = [](std::size_t run, const auto& at) {
    const std::array slopes{-0.5, -0.501, -1.0};
    return std::hypot(1e-5, at[1] - (run == 1 ? 0.004 : 0.003) - slopes[run] * (at[0] - 0.008));
  };
  const Valleys valleys = valleys_of(damping_plane(), {"alpha2", "alpha1"}, lines);
  EXPECT_NEAR(valleys.lines.at(0).slope, -2, 1e-9);
  ASSERT_EQ(valleys.crossings.size(), 2U);
  const Crossing& best = valleys.crossings[0];
  EXPECT_EQ(best.first + best.second, "run1run3");
  EXPECT_NEAR(best.x, 0.003, 1e-12);
  EXPECT_NEAR(best.y, 0.008, 1e-12);
  EXPECT_NEAR(best.objective, 3 * 1e-3 * std::sqrt(150), 0.005);
  EXPECT_NE(warning_of(valleys.findings, Code::parallel_valleys).find("run1 and run2"),
            std::string::npos);
}

TEST(Valleys, ThatAreNearlyParallelCrossOnlyInsideTheGrid) {
  for (const double alpha1 : {0.008, -0.004}) {
    const Landscape lines = [&](std::size_t run, const auto& at) {  // 2° apart
      if (run == 2) return 1 + at[0] + at[1];
      return std::hypot(1e-5, at[1] - 0.007 + (run == 0 ? 0.25 : 0.272) * (at[0] - alpha1));
    };
    const Valleys valleys = valleys_of(damping_plane(), {}, lines);
    EXPECT_EQ(valleys.crossings.size(), alpha1 > 0 ? 1U : 0U);
    EXPECT_EQ(warning_of(valleys.findings, Code::parallel_valleys).empty(), alpha1 > 0);
  }
}

TEST(Valleys, OfManyRunsKeepTheCrossingsWhereMostLinesMeet) {
  // Every third line strays, and the rest meet at the truth: 190 of the 435 pairs.
  problem::Spec spec = three_releases();
  spec.runs.resize(30, spec.runs[0]);
  const Landscape lines = [](std::size_t run, const auto& at) {
    const double stray = run % 3 == 0 ? 0.002 : 0;
    return std::hypot(1e-5, at[1] - 0.003 - stray + (0.1 + 0.01 * run) * (at[0] - 0.008));
  };
  spec.settings["omega0"].value = 5;
  const problem::Problem problem(spec);
  tasks::SerialRunner runner;
  const search::Grid grid = damping_plane();
  const Valleys valleys =
      find_valleys({problem, problem.values()}, grid, {}, reader(grid, lines), runner);
  ASSERT_EQ(valleys.crossings.size(), 120U);
  for (const Crossing& crossing : valleys.crossings) {
    EXPECT_NEAR(crossing.x, 0.008, 1e-9);
    EXPECT_NEAR(crossing.y, 0.003, 1e-9);
  }
  EXPECT_NE(warning_of(valleys.findings, Code::many_crossings).find("only the 120"),
            std::string::npos);
}

TEST(Valleys, WarnOfARunWithoutAStraightTrough) {
  const Valleys valleys = valleys_of(damping_plane(), {}, [](std::size_t run, const auto& at) {
    return run == 0 ? std::abs(at[1] - 0.002 - 50 * std::pow(at[0] - 0.01, 2)) : at[0] + at[1];
  });
  EXPECT_EQ(valleys.lines.size(), 1U);
  EXPECT_NE(warning_of(valleys.findings, Code::curved_valley).find("run1"), std::string::npos);
  EXPECT_NE(warning_of(valleys.findings, Code::no_valley).find("run2"), std::string::npos);
  EXPECT_NE(warning_of(valleys.findings, Code::no_crossing), "");
}

TEST(Valleys, RefuseAxesThatMakeNoPlane) {
  search::Grid grid = damping_plane();
  const auto attempt = [&](const std::vector<std::string>& axes) {
    return [&grid, axes] { valleys_of(grid, axes, slanted); };
  };
  EXPECT_TRUE(refuses(attempt({"alpha1", "phi0"}), {"phi0", "alpha1, alpha2"}));
  EXPECT_TRUE(refuses(attempt({"alpha1", "alpha1"}), {"two different"}));
  grid.axes[1].values.resize(2);
  EXPECT_TRUE(refuses(attempt({}), {"alpha2", "at least 3"}));
  grid.axes.pop_back();
  EXPECT_TRUE(refuses(attempt({}), {"two axes"}));
}

TEST(Intersection, FindsBothTermsOnTheStudysGridOrItsOwn) {
  for (const search::Grid& grid : {damping_plane(), search::Grid{}}) {
    const search::Fit fit =
        estimate_one(three_releases(), {.method = Method::intersection, .grid = grid});
    EXPECT_NEAR(value_of(fit, "alpha1"), 0.008, 0.01 * 0.008);
    EXPECT_NEAR(value_of(fit, "alpha2"), 0.003, 0.01 * 0.003);
    EXPECT_NEAR(fit.objective / column_of(fit.findings, "crossings", "objective").numbers[0], 1,
                1e-3);
  }
}

TEST(Intersection, LeavesTheGridForANegativeCoefficientAndFlagsIt) {
  const search::Fit fit = estimate_one(three_releases(-0.001),
                                       {.method = Method::intersection, .grid = damping_plane()});
  EXPECT_NEAR(value_of(fit, "alpha1"), -0.001, 2e-4);
  EXPECT_NE(warning_of(fit.findings, Code::unphysical), "");
}

}  // namespace
}  // namespace pendula::methods
