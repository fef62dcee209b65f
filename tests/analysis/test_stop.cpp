// Simulated swings whose stop or rest is not what their motion leads to.
#include "analysis/comparison/compare.hpp"
#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"
#include "analysis/score.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

constexpr double sensor_noise = 2e-4;

Swing stopping_swing(unsigned seed) {
  return {.omega0 = 6,
          .alpha1 = 0.02,
          .alpha2 = 0.01,
          .alpha_c = 0.003,
          .release = 0.6 + 0.01 * seed,
          .duration = 40};
}

/// Static friction holds the link at the first turn where gravity cannot overcome it.
recording::Series with_static_friction(const Swing& truth) {
  constexpr double static_over_sliding = 2.9;
  recording::Series data = simulate(truth);
  std::vector<double>& angle = data.value[0];
  for (std::size_t i = 1; i + 1 < angle.size(); ++i) {
    const bool turns = (angle[i] - angle[i - 1]) * (angle[i + 1] - angle[i]) < 0;
    if (turns && std::abs(angle[i]) < static_over_sliding * truth.alpha_c)
      std::ranges::fill(std::span(angle).subspan(i + 1), angle[i]);
  }
  return data;
}

problem::Spec spec_with_friction(const std::vector<recording::Series>& runs) {
  return spec_of(runs, {"viscous", "quadratic", "coulomb"});
}

void expect_unbiased(const FitReport& report, const Swing& truth) {
  EXPECT_EQ(report.verdict, Verdict::good);
  EXPECT_NEAR(named(report.parameters, "alpha_c").value, truth.alpha_c, 0.002 * truth.alpha_c);
  for (const auto& [name, error] : errors_in_sigmas(report, truth))
    EXPECT_LT(std::abs(error), 4) << name;
}

TEST(Stop, ByStaticFrictionBiasesNoCoefficient) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    const Swing truth = stopping_swing(seed);
    expect_unbiased(default_fit({with_noise(with_static_friction(truth), sensor_noise, seed)}),
                    truth);
  }
}

TEST(Stop, ThatTheUserKeepsIsCoveredBySigma) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const Swing truth = stopping_swing(seed);
    problem::Spec spec =
        spec_with_friction({with_noise(with_static_friction(truth), sensor_noise, seed)});
    spec.choose_corrections = false;
    const FitReport report = reviewed(spec);
    EXPECT_FALSE(has(report, "stop_left_out"));
    for (const auto& [name, error] : errors_in_sigmas(report, truth))
      EXPECT_LT(std::abs(error), 4) << name << " with seed " << seed;
  }
}

TEST(Stop, AReadingAtRestThatIsOffByLessThanTheNoiseIsFoundAndIsNoMovingZero) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    SCOPED_TRACE(seed);
    const Swing truth = stopping_swing(seed);
    recording::Series data = simulate(truth);
    const double rest = data.value[0].back();
    std::ranges::replace(data.value[0], rest, rest + 0.6 * sensor_noise);
    const FitReport report = default_fit({with_noise(data, sensor_noise, seed)});
    expect_unbiased(report, truth);
    EXPECT_EQ(codes(report.findings), std::vector<std::string>{"stop_left_out"});
  }
}

TEST(Stop, OfATrueModelIsKept) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const FitReport report =
        default_fit({with_noise(simulate(stopping_swing(seed)), sensor_noise, seed)});
    EXPECT_FALSE(has(report, "stop_left_out")) << seed;
  }
}

TEST(Stop, OfTheModelHidesNoMotionThatGoesOn) {
  recording::Series data = simulate(stopping_swing(1));
  for (std::size_t i = 0; i < data.time.size(); ++i) {
    if (data.time[i] > 35) data.value[0][i] += 0.04 * std::sin(6 * (data.time[i] - 35));
  }
  const FitReport report = default_fit({with_noise(data, sensor_noise, 1)});
  EXPECT_NE(report.verdict, Verdict::good);
  EXPECT_FALSE(has(report, "stop_left_out"));
}

/// From a tenth of the release on, the pivot sticks, and the link swings on at a higher frequency.
recording::Series with_swing_after_stop(const Swing& truth, double decay_time) {
  recording::Series data = simulate(truth);
  const std::vector<double> angle = data.value[0];
  const double amplitude = truth.release / 10;
  const std::size_t from =
      count_through_last(angle, [&](double value) { return std::abs(value) > amplitude; });
  for (std::size_t i = from; i < angle.size(); ++i) {
    const double time = data.time[i] - data.time[from];
    data.value[0][i] = angle[from] * std::exp(-time / decay_time) * std::cos(6.3 * time);
  }
  return with_noise(data, sensor_noise, 1);
}

constexpr Swing sticking_pivot{
    .omega0 = 6, .alpha1 = 0.002, .alpha2 = 0, .alpha_c = 0.001, .release = 0.2, .duration = 200};

TEST(Stop, ASmallSwingThatFadesAfterItIsLeftOut) {
  const FitReport report = default_fit({with_swing_after_stop(sticking_pivot, 200)});
  EXPECT_EQ(report.verdict, Verdict::approximate) << report.reason;
  EXPECT_TRUE(has(report, "stop_left_out"));
  EXPECT_NEAR(named(report.parameters, "alpha_c").value, 0.001, 1e-4);
  for (const auto& [name, error] : errors_in_sigmas(report, sticking_pivot))
    EXPECT_LT(std::abs(error), 3) << name;
}

TEST(Stop, ASteadySwingAfterItIsRefusedAndAModelWithoutViscousDampingKeepsAllSamples) {
  EXPECT_TRUE(default_fit({with_swing_after_stop(sticking_pivot, HUGE_VAL)}).refused);
  const problem::Spec dry = spec_of({with_swing_after_stop(sticking_pivot, 200)}, {"coulomb"});
  EXPECT_FALSE(has(reviewed(dry), "stop_left_out"));
}

TEST(Stop, IsLeftOutOfEachRunBesideItsOwnFrequency) {
  Swing faster = stopping_swing(5);
  faster.omega0 *= 1.005;
  const FitReport report =
      default_fit({with_noise(with_static_friction(stopping_swing(2)), sensor_noise, 1),
                   with_noise(with_static_friction(faster), sensor_noise, 2)});
  EXPECT_EQ(report.verdict, Verdict::good);
  EXPECT_TRUE(has(report, "own_frequencies"));
  EXPECT_TRUE(has(report, "stop_left_out"));
  expect_covered(report, "alpha_c", faster.alpha_c);
}

TEST(Stop, IsLeftOutBesideACorrectionThatTheUserChose) {
  const Swing truth = stopping_swing(2);
  problem::Spec spec =
      spec_with_friction({with_noise(with_static_friction(truth), sensor_noise, 1)});
  spec.corrections = {"zero_drift"};
  spec.choose_corrections = false;
  expect_unbiased(reviewed(spec), truth);
}

TEST(Stop, IsLeftOutOfAHoldoutAndOfAScore) {
  const recording::Series data = with_static_friction(stopping_swing(2));
  problem::Spec spec =
      spec_with_friction({with_noise(data, sensor_noise, 1), with_noise(data, sensor_noise, 2)});
  spec.holdouts = {spec.runs.back()};
  spec.runs.pop_back();
  tasks::SerialRunner runner;
  const Reviewed earlier = review({fitted(spec)}, {}, runner);
  EXPECT_NEAR(earlier.reports[0].runs.back().rms, sensor_noise, 0.1 * sensor_noise);

  const search::Fit& fit = earlier.fits[0];
  const FitReport scored = reported(score({{fit.problem, fit.point}}, spec, runner).front());
  EXPECT_TRUE(has(scored, "stop_left_out"));
  EXPECT_NEAR(scored.rms, sensor_noise, 0.1 * sensor_noise);
}

TEST(Stop, IsLeftOutOfEveryRowOfAComparison) {
  const Swing truth = stopping_swing(2);
  tasks::SerialRunner runner;
  const Comparison comparison =
      compare(spec_with_friction({with_noise(with_static_friction(truth), sensor_noise, 1)}),
              {By::damping}, runner);
  EXPECT_EQ(comparison.best, "viscous+quadratic+coulomb");
  expect_unbiased(named(comparison.reports, comparison.best), truth);
  for (const search::Fit& fit : comparison.fits)
    EXPECT_EQ(fit.problem.spec().runs[0].data.weight.at(0).back(), 0);
}

}  // namespace
}  // namespace pendula::analysis
