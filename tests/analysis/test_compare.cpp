#include "analysis/comparison/candidates.hpp"
#include "analysis/comparison/compare.hpp"
#include "analysis/reports.hpp"
#include "support/errors.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

Comparison compared(const problem::Spec& spec, By by) {
  tasks::SerialRunner runner;
  return compare(spec, {.by = by, .method = {.fit = {.starts = 0}}}, runner);
}

TEST(Choice, TakesTheFewestTermsThatForecastWithinAFifthOfTheBest) {
  std::vector<Contender> models{{"a", 1, 9, 3.0},
                                {"b", 1, 10, 1.0},
                                {"a+b", 2, 5, 1.19},
                                {"a+c", 2, 7, 0.5},
                                {"a+b+c", 3, 4, 1.0}};
  EXPECT_EQ(choose(models, 0).best, 2U);
  EXPECT_EQ(choose(models, 0).close, std::vector<std::size_t>{4});
  models[2].forecast = 1.21;
  EXPECT_EQ(choose(models, 0).best, 4U);
  EXPECT_EQ(choose(models, 0).close, std::vector<std::size_t>{2});
  models[2].forecast = 2;
  EXPECT_TRUE(choose(models, 0).close.empty());
  EXPECT_EQ(choose(models, 5).best, 0U);
}

TEST(Choice, PassesOverFailures) {
  EXPECT_FALSE(choose({{"a", 1, missing, missing}}, 0).best);
  EXPECT_EQ(choose({{"a", 1, 2, missing}, {"a+b", 2, 1, 1}}, 0).best, 1U);
  const Choice blind = choose({{"a", 1, 2, missing}, {"a+b", 2, 1, missing}}, 0);
  EXPECT_EQ(blind.best, 1U);
  EXPECT_FALSE(blind.by_forecast);
}

TEST(CompareByDamping, FindsTheTermsThatMadeTheSwing) {
  const std::vector<std::string> all{"viscous", "quadratic", "coulomb"};
  const auto best = [&](const Swing& swing, double noise) {
    return compared(spec_of({with_noise(simulate(swing), noise, 1)}, all), By::damping).best;
  };
  EXPECT_EQ(best({}, 0.003), "viscous+quadratic");
  EXPECT_EQ(best({.alpha1 = 0, .alpha_c = 0.002}, 0.003), "quadratic+coulomb");
  EXPECT_EQ(best({.alpha2 = 0}, 0), "viscous");
}

TEST(CompareByDamping, IsNotMisledByALongTailAtRest) {
  const Swing swing{.alpha1 = 0.08, .alpha2 = 0.03, .release = 2, .duration = 60};
  const problem::Spec spec = spec_of({with_noise(simulate(swing), 0.003, 1)});
  EXPECT_EQ(compared(spec, By::damping).best, "viscous+quadratic");
}

TEST(CompareByDamping, UnderARobustLossIsNotMisledByOutliers) {
  problem::Spec spec = spec_of({with_noise(simulate({}), 0.003, 1)});
  spec.loss = problem::Loss::cauchy;
  for (std::size_t i = 50; i < 3000; i += 97) spec.runs[0].data.value[0][i] += 1;
  EXPECT_EQ(compared(spec, By::damping).best, "viscous+quadratic");
}

TEST(CompareByDamping, HoldsOmega0InEveryModelIfOneHasAddedInertia) {
  problem::Spec spec =
      spec_of({short_swing(1, {.alpha2 = 0, .alpha_a = 0.01})}, {"added_inertia", "viscous"});
  spec.rigs[0].build = bob();
  const Comparison comparison = compared(spec, By::damping);
  EXPECT_EQ(comparison.best, "viscous+added_inertia");
  EXPECT_EQ(named(named(comparison.reports, "viscous").parameters, "omega0").state, State::fixed);
  const problem::Table& table = named(comparison.findings.tables, "comparison");
  EXPECT_EQ(named(table.columns, "note").texts.at(2), "best; omega0 held at the rig's");
  EXPECT_TRUE(std::isnan(named(table.columns, "alpha_a").numbers.at(0)));
  EXPECT_GT(named(table.columns, "time").numbers.at(0), 0);
}

TEST(CompareByDamping, ChoosesOneModelForAllRigs) {
  problem::Spec spec = spec_of({short_swing(1, {.alpha1 = 0.02, .alpha2 = 0}),
                                short_swing(2, {.omega0 = 5, .alpha1 = 0.03, .alpha2 = 0})});
  spec.rigs.push_back({{.name = "long"}});
  spec.runs[1].rig = 1;
  const Comparison comparison = compared(spec, By::damping);
  EXPECT_EQ(comparison.best, "viscous");
  EXPECT_NEAR(named(named(comparison.reports, "viscous[long]").parameters, "alpha1").value, 0.03,
              1e-4);
}

TEST(CompareBySolver, FlagsEulersBiasAndPrefersAnUnbiasedSolver) {
  const Swing swing{.omega0 = 3, .alpha1 = 0.03, .alpha2 = 0, .duration = 10, .sample_rate = 10};
  const Comparison comparison = compared(spec_of({simulate(swing)}, {"viscous"}), By::solver);
  EXPECT_EQ(comparison.best, "simd");
  const FitReport& euler = named(comparison.reports, "euler");
  // Euler's step h feeds a small swing as a damping of −h ω0 would.
  EXPECT_NEAR(named(euler.parameters, "alpha1").value, 0.03 + 0.01 * 3, 0.004);
  ASSERT_EQ(codes(euler.findings), std::vector<std::string>{"solver_bias"});
  EXPECT_EQ(euler.findings.warnings[0].fit, "euler");
  EXPECT_FALSE(has_warning(named(comparison.reports, "cvode").findings, Code::solver_bias));
}

TEST(CompareByMethod, SaysWhichMethodsCannotServe) {
  const Comparison comparison =
      compared(spec_of({short_swing(1, {.alpha1 = 0.02, .alpha2 = 0})}, {"viscous"}), By::method);
  EXPECT_EQ(comparison.best, "lm");
  EXPECT_NEAR(named(named(comparison.reports, "bisection").parameters, "alpha1").value, 0.02, 2e-4);
  EXPECT_TRUE(has_warning(comparison.findings, Code::skipped));
  EXPECT_EQ(comparison.reports.size() + comparison.findings.warnings.size(),
            methods::all_methods.size());
}

}  // namespace
}  // namespace pendula::analysis
