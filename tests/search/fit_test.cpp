#include "search/fit.hpp"

#include <gtest/gtest.h>

#include <set>

#include "search/starts.hpp"
#include "support/pendulums.hpp"

namespace pendula::search {
namespace {

Fit fit_one(const problem::Spec& spec, std::size_t starts = 2) {
  tasks::SerialRunner runner;
  return fit({problem::Problem(spec)}, {starts}, runner)[0];
}

double value_of(const Fit& fit, const std::string& name) {
  return fit.point[fit.problem.find(name).at(0)];
}

problem::Spec bare_spec() {
  return test::spec_for({.name = "bare"}, {"viscous", "quadratic", "coulomb"});
}

TEST(Fit, FindsASwingThatLeavesThePictureAtBothSides) {
  for (const double omega0 : {3.0, 4.4, 7.0}) {
    const test::Values truth{{"omega0", omega0}, {"alpha1", 0.004}, {"phi0", 1.1}};
    problem::Spec spec = bare_spec();
    test::add_simulated_run(spec, truth, 100 / omega0, 25 * omega0, 0.003);
    recording::Series seen{.value = {{}}};
    const recording::Series& all = spec.runs[0].data;
    for (std::size_t i = 0; i < all.time.size(); ++i) {
      if (std::abs(all.value[0][i]) > 0.7) continue;
      seen.time.push_back(all.time[i]);
      seen.value[0].push_back(all.value[0][i]);
    }
    spec.runs[0].data = seen;
    EXPECT_NEAR(value_of(fit_one(spec), "omega0"), omega0, 1e-3 * omega0);
  }
}

// No start values, from 12 samples a period to 400, from small swings to whole turns, with a gap.
TEST(Fit, RandomSwingsAreFittedDownToTheirNoise) {
  std::mt19937_64 random(10);
  std::uniform_real_distribution<double> u(0, 1);
  const auto spread = [&](double low, double high) {
    return low * std::pow(high / low, u(random));
  };
  for (int n = 0; n < 40; ++n) {
    const double omega0 = spread(2, 20);
    const double period = 6.28 / omega0;
    const double release = spread(0.1, 3.1);
    const double periods = spread(5, 80);
    const double noise = 0.005 * release;
    const test::Values truth{
        {"omega0", omega0},
        {"alpha1", spread(0.01, 0.5) / periods},
        {"alpha2", spread(0.01, 0.3) / periods},
        {"alpha_c", n % 2 * release * spread(0.01, 0.2) / periods},
        {"phi0", release},
        {"rate0", n % 4 == 0 ? 2.3 * omega0 : omega0 * release * (u(random) - 0.5) / 4},
        {"offset", 0.1 * (u(random) - 0.5)}};
    problem::Spec spec = bare_spec();
    test::add_simulated_run(spec, truth, periods * period, spread(12, 400) / period, noise);
    recording::Series& data = spec.runs[0].data;
    for (std::vector<double>* column : {&data.time, data.value.data()}) {
      const auto size = std::ssize(*column);
      column->erase(column->begin() + size / 2, column->begin() + size * 6 / 10);
    }
    const Fit found = fit_one(spec);
    const problem::Point exact = test::point_with(found.problem, truth);
    EXPECT_LE(found.objective,
              1.001 * found.problem.evaluate({&exact, 1}, found.steps)[0].objective)
        << n;
  }
}

TEST(Fit, AGyroscopesRateGivesTheCoefficientsAndItsBias) {
  problem::Spec spec = bare_spec();
  test::add_simulated_run(
      spec, {{"omega0", 6}, {"alpha1", 0.01}, {"alpha2", 0.02}, {"phi0", -1.3}, {"offset", 0.05}},
      40, 100, 0.01, recording::Quantity::rate);
  const Fit found = fit_one(spec);
  EXPECT_NEAR(value_of(found, "alpha2"), 0.02, 2e-4);
  EXPECT_NEAR(value_of(found, "phi0"), -1.3, 1e-3);
  EXPECT_NEAR(value_of(found, "offset"), 0.05, 1e-3);
}

TEST(Fit, ACoefficientEndsExactlyOnTheBoundThatStopsIt) {
  problem::Spec spec = bare_spec();
  test::add_simulated_run(spec, {{"omega0", 6}, {"alpha1", 0.02}, {"phi0", 1}}, 20, 50, 0.002);
  spec.settings["alpha1"] = {.max = 0.015};
  spec.settings["offset"] = {.min = 0.001};
  const Fit found = fit_one(spec);
  EXPECT_EQ(value_of(found, "alpha1"), 0.015);
  EXPECT_EQ(value_of(found, "offset"), 0.001);
}

TEST(Fit, ARobustLossSeesPastOutliers) {
  problem::Spec spec = test::spec_for({.name = "bare"}, {"viscous"});
  test::add_simulated_run(spec, {{"omega0", 6}, {"alpha1", 0.02}, {"phi0", 1}}, 20, 50, 0.002);
  std::vector<double>& angle = spec.runs[0].data.value[0];
  std::fill(angle.begin() + 700, angle.begin() + 780, 0.0);
  EXPECT_GT(std::abs(value_of(fit_one(spec), "alpha1") - 0.02), 4e-4);
  for (const problem::Loss loss : {problem::Loss::huber, problem::Loss::cauchy}) {
    spec.loss = loss;
    EXPECT_NEAR(value_of(fit_one(spec), "alpha1"), 0.02,
                loss == problem::Loss::huber ? 1e-4 : 4e-5);
  }
}

TEST(Fit, AChaoticDropGivesItsDampingBackFromARoughRig) {
  problem::Spec spec = test::spec_for(test::bench_rig(), {"viscous", "coulomb"});
  test::add_simulated_run(
      spec, {{"coulomb1", 2.6e-3}, {"viscous2", 2e-5}, {"phi0_1", 2.8}, {"phi0_2", 3}}, 12, 250,
      3e-3);
  const problem::Problem exact(spec);
  spec.rigs[0].build.links[1].com->value *= 1.1;
  const Fit found = fit_one(spec, 0);
  EXPECT_NEAR(value_of(found, "a_b"), exact.values()[0], 0.01);
  const double scale =
      found.problem.mechanics(found.point, 0).inertia / exact.mechanics(exact.values(), 0).inertia;
  EXPECT_NEAR(value_of(found, "coulomb1") / scale, 2.6e-3, 0.05 * 2.6e-3);
  EXPECT_NEAR(value_of(found, "viscous2") / scale, 2e-5, 0.05 * 2e-5);
  EXPECT_LT(found.solver_error, 1e-5);
}

TEST(Starts, ScatteredStartsFillTheirBoundsEvenly) {
  problem::Spec spec = bare_spec();
  test::add_simulated_run(spec, {{"omega0", 6}, {"alpha1", 0.02}, {"phi0", 1}}, 10, 50);
  spec.settings["alpha1"] = {.min = -1, .max = 1};
  spec.settings["alpha2"] = {.min = 2, .max = 3};
  const problem::Problem problem(spec);
  const problem::Point centre = estimate_start(problem);
  std::set<std::pair<int, int>> cells;
  for (std::size_t i = 0; i < 128; ++i) {
    const problem::Point point = scattered_start(problem, centre, 3, i);
    cells.emplace(std::floor(2 * (point[1] + 1)), std::floor(4 * (point[2] - 2)));
    EXPECT_NEAR(point[0], 6, 0.1);
  }
  EXPECT_EQ(cells.size(), 16U);
  EXPECT_EQ(*cells.begin(), std::pair(0, 0));
  EXPECT_EQ(*cells.rbegin(), std::pair(3, 3));
  EXPECT_NE(scattered_start(problem, centre, 3, 0), scattered_start(problem, centre, 4, 0));
}

}  // namespace
}  // namespace pendula::search
