#include <gtest/gtest.h>

#include <numeric>

#include "methods/estimators.hpp"
#include "methods/swings.hpp"

namespace pendula::methods {
namespace {

using namespace test;

TEST(Regression, BothOptimisersMeetTheOptimalityConditionsWithinAnyBounds) {
  std::mt19937 random(7);
  std::normal_distribution<double> normal;
  const std::array<problem::Parameter, 4> kinds{
      {{.lower = 0}, {}, {.lower = 0.1, .upper = 0.4}, {.upper = 0}}};
  for (int trial = 0; trial < 20000; ++trial) {
    problem::Linearisation rows{{}, Eigen::VectorXd(12), Eigen::MatrixXd(12, trial % 6 + 1)};
    for (double& value : rows.residuals) value = -normal(random);
    std::vector<problem::Parameter> bounds;
    for (int k = 0; k <= trial % 6; ++k) {
      rows.indices.push_back(k);
      bounds.push_back(kinds[random() % kinds.size()]);
      for (int i = 0; i < 12; ++i) rows.jacobian(i, k) = i + 0.3 * normal(random);  // much alike
    }
    for (const Optimiser optimiser : {Optimiser::nnls, Optimiser::bfgs}) {
      const problem::Point x =
          solve_within(rows.sums(0, 12), bounds, problem::Point(bounds.size()), optimiser);
      const Eigen::VectorXd residual = rows.residuals + rows.jacobian.lazyProduct(as_vector(x));
      for (int k = 0; k <= trial % 6; ++k) {
        const double pull = -residual.dot(rows.jacobian.col(k));
        const double room = pull > 0 ? bounds[k].upper - x[k] : x[k] - bounds[k].lower;
        ASSERT_GE(room, 0);
        ASSERT_TRUE(std::abs(pull) < 1e-6 || room == 0) << trial << ": " << pull << ", " << room;
      }
    }
  }
}

TEST(Energy, FindsBothTermsOfOneLinkByEitherOptimiser) {
  const problem::Spec spec =
      one_link({.alpha2 = 0.003, .releases = {1, 2.5}, .duration = 20, .noise = 1e-3},
               {"viscous", "quadratic"});
  const search::Fit exact = estimate_one(spec, {Method::energy});
  EXPECT_NEAR(value_of(exact, "alpha1"), 0.008, 0.02 * 0.008);
  EXPECT_NEAR(value_of(exact, "alpha2"), 0.003, 0.02 * 0.003);
  const search::Fit bfgs =
      estimate_one(spec, {.method = Method::energy, .optimiser = Optimiser::bfgs});
  EXPECT_NEAR(value_of(bfgs, "alpha2"), value_of(exact, "alpha2"), 1e-9);
  const double lifted = 9.81 * bob_length * (1 - std::cos(1));
  EXPECT_NEAR(column_of(exact.findings, "energy_profile", "predicted").numbers.front(), lifted,
              0.01 * lifted);
}

TEST(Energy, FindsEachJointsDampingAndShare) {
  const search::Fit fit = estimate_one(two_links(2e-3, 4e-4, {1.5, 2.2}), {Method::energy});
  EXPECT_NEAR(value_of(fit, "viscous1"), 2e-3, 0.02 * 2e-3);
  EXPECT_NEAR(value_of(fit, "viscous2"), 4e-4, 0.02 * 4e-4);
  EXPECT_TRUE(fit.problem.parameters()[fit.problem.find("a_b").at(0)].fixed);
  EXPECT_NEAR(energy_closure(fit), 1, 0.01);
  EXPECT_LT(fit.objective / 2 / std::sqrt(2 * 3000), 1e-3) << "the segments' states are fitted";

  const auto& own = column_of(fit.findings, "energy_trials", "viscous1").numbers;
  EXPECT_DOUBLE_EQ(column_of(fit.findings, "energy_scatter", "mean").numbers[0],
                   (own[0] + own[1]) / 2);
  EXPECT_NEAR(column_of(fit.findings, "energy_scatter", "scatter").numbers[0],
              std::abs(own[0] - own[1]) / std::sqrt(2), 1e-12);
  const std::vector<std::string> joints{"upper", "lower", "all", "upper", "lower", "all"};
  EXPECT_EQ(column_of(fit.findings, "loss_shares", "joint").texts, joints);
  const auto& shares = column_of(fit.findings, "loss_shares", "share").numbers;
  EXPECT_NEAR(shares[0] + shares[1], 100, 1e-9);
}

TEST(Energy, ListsATermWithTwoSourcesOnce) {
  problem::Spec spec = one_link({.noise = 1e-3});
  spec.sharing = problem::Sharing::overall;
  spec.laws = {"bob", "pivot"};
  const search::Fit fit = estimate_one(spec, {Method::energy});
  const std::vector<std::string> terms{"viscous", "all"};
  EXPECT_EQ(column_of(fit.findings, "loss_shares", "term").texts, terms);
  EXPECT_NEAR(column_of(fit.findings, "loss_shares", "share").numbers[0], 100, 1e-9);
}

TEST(Closure, IsTheShareOfTheTrueDampingAtAnySampleRate) {
  for (const double rate : {15, 100, 5000}) {
    const problem::Problem problem(one_link({.rate = rate, .noise = 1e-3}));
    search::Fit fit{problem, problem.values()};
    fit.point[problem.find("alpha1").at(0)] = 0.004;
    EXPECT_NEAR(energy_closure(fit), 0.5, 0.015) << rate << " Hz";
  }
}

TEST(Closure, CountsNoLossInAGap) {
  problem::Spec spec = one_link({.noise = 1e-4});
  recording::Series& data = spec.runs[0].data;
  for (auto* samples : {&data.time, &data.value[0]})
    samples->erase(samples->begin() + 300, samples->begin() + 700);
  EXPECT_NEAR(energy_closure(estimate_one(spec, {})), 1, 0.01);
}

TEST(Closure, TakesTheDerivativesThatTheEstimateWasTold) {
  const problem::Spec spec = one_link({.releases = {0.3}, .rate = 500});
  EXPECT_NEAR(energy_closure(estimate_one(spec, {})), 1, 0.05);
  // Plain differences of the noise add 1.1 (rad/s)² to the mean squared rate of 2.1.
  EXPECT_NEAR(energy_closure(estimate_one(spec, {.derivatives = Derivatives::plain})), 1.5, 0.3);
}

}  // namespace
}  // namespace pendula::methods
