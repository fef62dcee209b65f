#include "search/sweep/sweep.hpp"

#include <gtest/gtest.h>

#include "support/errors.hpp"
#include "support/pendulums.hpp"
#include "support/sweeps.hpp"

namespace pendula::search {
namespace {

using test::axis_to;

problem::Spec two_releases() {
  problem::Spec spec = test::spec_for(test::rod_rig(), {"viscous", "quadratic"});
  for (const double release : {1.0, 2.5}) {
    test::add_simulated_run(spec, {{"alpha1", 0.01}, {"alpha2", 0.004}, {"phi0", release}}, 3, 50);
  }
  return spec;
}

struct Swept {
  Surface surface;
  std::vector<double> objective;
  SweepSummary summary;
};

Swept sweep_one(const problem::Spec& spec, const Grid& grid) {
  tasks::SerialRunner runner;
  const std::vector<Surface> surfaces = prepare_surfaces({spec}, grid, {0}, runner);
  std::vector<double> objective;
  const auto summaries = sweep(surfaces, grid, true, runner, [&](const Tile& tile) {
    EXPECT_EQ(tile.first, objective.size());
    EXPECT_EQ(tile.distances.size(), spec.runs.size());
    objective.insert(objective.end(), tile.objective.begin(), tile.objective.end());
  });
  return {surfaces[0], objective, summaries[0]};
}

bool warns(const Swept& swept, Code code) {
  return std::ranges::count(swept.summary.warnings, code, &problem::Warning::code) == 1;
}

TEST(Sweep, EveryNodeOfSeveralTilesHoldsItsOwnObjective) {
  const Grid grid{{axis_to("alpha1", 0.02, 41), axis_to("alpha2", 0.008, 41),
                   axis_to("offset", 0.1, 11, -0.1)}};
  const Swept swept = sweep_one(two_releases(), grid);
  ASSERT_EQ(swept.objective.size(), grid.nodes());
  EXPECT_EQ(grid.indices(swept.summary.best_node), (std::vector<std::size_t>{20, 20, 5}));
  EXPECT_TRUE(swept.summary.warnings.empty());
  EXPECT_LT(swept.summary.solver_error, 1e-5);
  const problem::Problem& problem = swept.surface.problem;
  for (std::size_t node = 0; node < grid.nodes(); node += 397) {
    const problem::Point point = swept.surface.at(grid, grid.coordinates(node));
    const double alone =
        problem.evaluate({&point, 1}, problem.calibrate({&point, 1}, 1e-7))[0].objective;
    EXPECT_NEAR(swept.objective[node], alone, 2 * std::sqrt(151) * 1e-5);
  }
}

TEST(Sweep, ALoneRunHasItsDistanceUnderEitherObjective) {
  problem::Spec spec = two_releases();
  spec.runs.pop_back();
  const Grid grid{{axis_to("alpha1", 0.02, 5)}};
  for (const int power : {1, 2}) {
    using problem::Objective;
    spec.objective = power == 1 ? Objective::sum_of_distances : Objective::sum_of_squares;
    tasks::SerialRunner runner;
    std::size_t nodes = 0;
    sweep(prepare_surfaces({spec}, grid, {0}, runner), grid, true, runner, [&](const Tile& tile) {
      ASSERT_EQ(tile.distances.size(), 1U);
      for (; nodes < tile.objective.size(); ++nodes) {
        EXPECT_DOUBLE_EQ(std::pow(tile.distances[0][nodes], power), tile.objective[nodes]);
      }
    });
    EXPECT_EQ(nodes, 5U);
  }
}

TEST(Sweep, WhatIsNoAxisIsHeldAtItsValueOrElseAtTheFit) {
  problem::Spec spec = two_releases();
  const Grid grid{{axis_to("c1", 1e-6, 3)}};
  const Swept fitted = sweep_one(spec, grid);
  const std::size_t alpha2 = fitted.surface.problem.find("alpha2").at(0);
  EXPECT_NEAR(fitted.surface.held[alpha2], 0.004, 1e-6);
  EXPECT_TRUE(warns(fitted, Code::on_edge));
  spec.settings["alpha2"] = {0.003};
  EXPECT_EQ(sweep_one(spec, grid).surface.held[alpha2], 0.003);
  spec.settings["alpha2"] = {.value = 0.003, .max = 0.01};  // only a start
  EXPECT_NEAR(sweep_one(spec, grid).surface.held[alpha2], 0.004, 1e-6);
}

TEST(Sweep, ARunawayNodeIsCountedWhileItsNeighboursFinish) {
  const Swept swept = sweep_one(two_releases(), {{{"alpha2", {-5, 0.004, 0.01}}}});
  EXPECT_TRUE(std::isnan(swept.objective[0]));
  EXPECT_EQ(swept.summary.failed, 1U);
  EXPECT_EQ(swept.summary.best_node, 1U);
  EXPECT_TRUE(warns(swept, Code::failed));
}

TEST(Sweep, EveryNodeOfTwoLinksMeetsTheToleranceWhereProbesPassByChance) {
  // In the last of each list, nearly every node errs alike, and only for a moment.
  const std::map<std::string, std::vector<unsigned>> seeds{{"coulomb", {74, 849, 1119, 1985, 664}},
                                                           {"quadratic", {619, 1510, 849}}};
  for (const auto& [term, own] : seeds) {
    for (const unsigned seed : own) {
      const auto [surface, grid] = test::random_two_link_sweep(term, seed);
      EXPECT_LE(test::grid_errors(surface, grid).actual, 1e-5) << term << ' ' << seed;
    }
  }
}

TEST(Sweep, ALinkThatBarelyClearsTheTopAtSomeNodeMeetsTheToleranceOrSaysSo) {
  problem::Spec spec = test::spec_for(test::rod_rig(), {"viscous"});
  test::add_simulated_run(spec, {{"omega0", 5}, {"alpha1", 0.02}, {"phi0", 0.2}}, 20, 50, 1e-3);
  int met = 0;
  for (const double fastest : {11.0, 11.5, 12.0, 12.5, 13.0, 14.0}) {
    const Grid grid{{axis_to("rate0", fastest, 1000)}};
    const auto [actual, estimated] = test::grid_errors(test::surface_of(spec, grid), grid);
    EXPECT_TRUE(actual <= 1e-5 || estimated > 1e-5) << fastest << ": " << actual;
    met += actual <= 1e-5 ? 1 : 0;
  }
  EXPECT_GE(met, 3);
}

double difference_from_cvode(const std::string& term, unsigned seed, std::size_t node,
                             double dry_scale = 1) {
  const auto [surface, grid] = test::random_two_link_sweep(term, seed, dry_scale);
  return Tiling(surface, grid).check(node);
}

TEST(Sweep, AJointThatSticksSlipsToTheSideWhoseLimitItPassesFirst) {
  EXPECT_LE(difference_from_cvode("coulomb", 2533, 562), 1e-5);
  EXPECT_LE(difference_from_cvode("coulomb", 3237, 383), 1e-5);
  EXPECT_LE(difference_from_cvode("coulomb", 3948, 47), 1e-5);
  EXPECT_LE(difference_from_cvode("bearing", 3264, 4), 1e-5);
}

TEST(Sweep, AJointThatBeginsASegmentAtRestButForRoundingSticks) {
  EXPECT_LE(difference_from_cvode("bearing", 6033, 2, 6), 1e-5);
}

TEST(Sweep, AJointOnTheBrinkOfStickingDoesNotHideTheOthersTurn) {
  EXPECT_LE(difference_from_cvode("bearing", 7228, 425, 6), 1e-5);
}

TEST(Sweep, AnAxisThatIsNoParameterIsRefused) {
  const auto refused = [](const Grid& grid, std::initializer_list<std::string_view> words) {
    return test::refuses([&] { sweep_one(two_releases(), grid); }, words);
  };
  EXPECT_TRUE(refused({{{"alpha_c", {0, 1}}}}, {"alpha_c", "alpha2"}));
  EXPECT_TRUE(refused({{{"alpha1", {0, 1}}, {"c1", {0, 1}}}}, {"same coefficient"}));
}

}  // namespace
}  // namespace pendula::search
