#include "analysis/diagnostics/pattern.hpp"
#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"
#include "support/pendulums.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

TEST(Noise, IsFoundAtTwelveSamplesAPeriodAndAtIrregularTimes) {
  const recording::Series coarse =
      simulate({.release = 1.5, .duration = 300, .sample_rate = 12 * 8 / (2 * std::numbers::pi)});
  EXPECT_NEAR(white_noise(coarse.time, with_noise(coarse, 0.002, 1).value[0]), 0.002, 2e-4);

  const recording::Series fine = with_noise(simulate({}), 0.002, 2);
  std::mt19937 random(3);
  recording::Series some{.value = {{}}};
  for (std::size_t i = 0; i < fine.time.size(); i += 1 + random() % 4) {
    some.time.push_back(fine.time[i]);
    some.value[0].push_back(fine.value[0][i]);
  }
  EXPECT_NEAR(white_noise(some.time, some.value[0]), 0.002, 2e-4);
}

TEST(Verdict, RandomSwingsAreGoodAndWithinTheirSigmas) {
  constexpr unsigned swings = 60;
  double good = 0, covered = 0, squares = 0;
  for (unsigned seed = 1; seed <= swings; ++seed) {
    const auto [truth, noise, data] = random_swing(seed);
    const FitReport report = default_fit({data});
    good += report.verdict == Verdict::good ? 1 : 0;
    EXPECT_LT(report.rms, 1.5 * noise) << "seed " << seed;
    for (const auto& [name, error] : errors_in_sigmas(report, truth)) {
      EXPECT_LT(std::abs(error), 5) << name << " with seed " << seed;
      covered += std::abs(error) <= 2 ? 1 : 0;
      squares += error * error;
    }
  }
  EXPECT_GE(good, 0.95 * swings);
  EXPECT_GE(covered, 0.9 * 4 * swings);
  EXPECT_LT(std::sqrt(4 * swings / squares), 1.4);
}

TEST(Verdict, RunsWhoseFrequenciesDifferGetTheirOwn) {
  std::vector<recording::Series> runs;
  for (const double omega0 : {5.18, 5.2, 5.25}) {
    Swing swing = bob_swing;
    swing.omega0 = omega0;
    runs.push_back(with_noise(simulate(swing), 0.002, runs.size()));
  }
  const FitReport report = reviewed(spec_of(runs));
  EXPECT_EQ(report.verdict, Verdict::good);
  EXPECT_NEAR(named(report.parameters, "omega0").value, 5.21, 1e-4);
  EXPECT_NEAR(measure(report.runs[2].findings, "omega0"), 5.25, 1e-4);
  expect_covered(report, "alpha2", bob_swing.alpha2);

  runs.back() = with_noise(simulate({.omega0 = 6, .alpha1 = 0.01, .alpha2 = 0.006}), 0.002, 9);
  const FitReport mixed = reviewed(spec_of(runs));
  EXPECT_TRUE(mixed.refused);
  EXPECT_NE(mixed.reason.find("--each"), std::string::npos) << mixed.reason;
}

TEST(Verdict, APoorFitKeepsItsNumbersOnlyByTheUsersChoice) {
  const auto beats = [](double time, double angle) {
    return angle * (1 + 0.4 * std::sin(0.5 * time));
  };
  const problem::Spec driven = spec_of({changed(simulate(bob_swing), beats)}, {"viscous"});
  const FitReport refused = reviewed(driven);
  EXPECT_TRUE(refused.refused);
  EXPECT_TRUE(refused.parameters.empty());
  EXPECT_FALSE(column(refused.runs[0].findings, "motion", "fitted").empty());
  const FitReport accepted = reviewed(driven, {.accept_poor = true});
  EXPECT_EQ(accepted.verdict, Verdict::poor);
  EXPECT_FALSE(accepted.parameters.empty());

  const recording::Series drag = simulate({.alpha1 = 0, .alpha2 = 0.1, .release = 2.5});
  const FitReport simpler = reviewed(spec_of({with_noise(drag, 0.002, 1)}, {"coulomb"}));
  EXPECT_EQ(simpler.verdict, Verdict::poor);
  EXPECT_FALSE(simpler.refused);
}

TEST(Verdict, AClockThatMakesUpItsLossesIsRefused) {
  const auto kicked = [](double time, double angle) {
    return angle * std::exp(0.025 * 4 * std::floor(time / 4));
  };
  const recording::Series free =
      simulate({.omega0 = 5, .alpha1 = 0.01, .alpha2 = 0, .release = 0.05, .duration = 60});
  EXPECT_TRUE(reviewed(spec_of({changed(free, kicked)})).refused);
}

TEST(Verdict, AFitThatContradictsItsRigIsRefused) {
  problem::Spec spec = spec_of({short_swing(1, {.omega0 = 8 * 1.07})});
  spec.rigs[0].build = bob();
  EXPECT_FALSE(reviewed(spec).refused);
  spec.runs[0].data = short_swing(1, {.omega0 = 8 * 1.3});
  EXPECT_TRUE(reviewed(spec).refused);
}

TEST(Verdict, TwoLinksWithoutARigGiveTheirRatios) {
  problem::Spec spec = spec_for(bench_rig(), {"viscous"});
  add_simulated_run(spec, {{"viscous1", 3e-4}, {"viscous2", 4e-5}, {"phi0_1", 2}, {"phi0_2", 1}}, 6,
                    100, 1e-3);
  const model::TwoLinkConstants truth = *model::two_link_constants(bench_rig());
  spec.rigs[0].build.links = {{}, {}};
  const FitReport report = reviewed(spec);
  EXPECT_EQ(report.verdict, Verdict::good);
  expect_covered(report, "a_b", truth.a / truth.b);
  expect_covered(report, "g2_b", truth.g2 / truth.b);
  expect_covered(report, "viscous1", 3e-4 / truth.b);
}

}  // namespace
}  // namespace pendula::analysis
