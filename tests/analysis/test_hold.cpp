// Simulated swings whose records begin in a hand, or just before a free turn.
#include "analysis/comparison/compare.hpp"
#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"
#include "analysis/score.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

constexpr Swing released{.omega0 = 6, .alpha1 = 0.02, .alpha2 = 0.01, .release = 1, .duration = 15};
constexpr double reading_noise = 1e-3;

/// The first reading stands for so many samples more.
recording::Series held_for(recording::Series data, std::size_t samples, unsigned seed) {
  std::vector<double>& value = data.value[0];
  value.insert(value.begin(), samples, double{value[0]});
  value.resize(data.time.size());
  return with_noise(data, reading_noise, seed);
}

/// By central differences of a swing that is sampled a hundred times as densely.
recording::Series by_gyroscope(Swing swing) {
  constexpr std::size_t denser = 100;
  swing.sample_rate *= denser;
  const recording::Series dense = simulate(swing);
  recording::Series data{.quantity = recording::Quantity::rate, .time = {0}, .value = {{0}}};
  for (std::size_t i = denser; i + 1 < dense.time.size(); i += denser) {
    data.time.push_back(dense.time[i]);
    data.value[0].push_back((dense.value[0][i + 1] - dense.value[0][i - 1]) * swing.sample_rate /
                            2);
  }
  return data;
}

TEST(Hold, OfAFewSamplesIsLeftOutAndBiasesNoCoefficient) {
  int good = 0;
  for (const recording::Series& data : {simulate(released), by_gyroscope(released)}) {
    for (unsigned samples = 3; samples <= 10; ++samples) {
      SCOPED_TRACE(samples);
      const FitReport report = default_fit({held_for(data, samples, samples)});
      good += report.verdict == Verdict::good ? 1 : 0;
      for (const auto& [name, error] : errors_in_sigmas(report, released))
        EXPECT_LT(std::abs(error), 4) << name;
      EXPECT_TRUE(has(report, "hold_left_out"));
      EXPECT_FALSE(has(report, "corrected"));
    }
  }
  EXPECT_GE(good, 15);  // of 16, since white noise fails a test once in 50 times
}

/// So high a swing spends the search's first horizons on the way down, which is left out.
TEST(Hold, NearTheTopIsLeftOutToo) {
  for (const auto& [release, samples] : {std::pair(2.7, 30U), {2.9, 20U}, {3.03, 40U}}) {
    SCOPED_TRACE(release);
    Swing high = released;
    high.release = release;
    const FitReport report = default_fit({held_for(simulate(high), samples, 1)});
    EXPECT_TRUE(has(report, "hold_left_out"));
    EXPECT_EQ(report.verdict, Verdict::good);
    for (const auto& [name, error] : errors_in_sigmas(report, high))
      EXPECT_LT(std::abs(error), 3) << name;
  }
}

/// The fault is over within a few samples, and leaves the rms near the noise.
TEST(Transient, OfAHandThatSlowsTheLinkIsLeftOut) {
  for (const auto& [hand, seconds] : {std::pair(3.0, 0.06), {0.6, 0.11}, {0.15, 0.19}}) {
    Swing slowed = released;
    slowed.hand = hand;
    slowed.hand_seconds = seconds;
    for (const recording::Series& data : {simulate(slowed), by_gyroscope(slowed)}) {
      SCOPED_TRACE(hand);
      const FitReport report = default_fit({held_for(data, 0, 1)});
      EXPECT_TRUE(has(report, "transient_left_out") || has(report, "hold_left_out"));
      EXPECT_EQ(report.verdict, Verdict::good);
      for (const auto& [name, error] : errors_in_sigmas(report, released))
        EXPECT_LT(std::abs(error), 3) << name;
    }
  }
}

TEST(Transient, OfASensorThatIsSettlingIsLeftOut) {
  for (const double first_error : {-0.01, 0.01}) {
    recording::Series data = held_for(simulate(released), 0, 2);
    for (std::size_t i = 0; i < data.time.size(); ++i)
      data.value[0][i] += first_error * std::exp(-data.time[i] / 0.08);
    const FitReport report = default_fit({data});
    EXPECT_TRUE(has(report, "transient_left_out") || has(report, "hold_left_out"));
    for (const auto& [name, error] : errors_in_sigmas(report, released))
      EXPECT_LT(std::abs(error), 3) << name;
  }
}

TEST(Hold, CostsAHeavilyDampedSwingLittleOfItsFall) {
  for (const double alpha1 : {0.8, 1.6, 3.0}) {
    SCOPED_TRACE(alpha1);
    const Swing truth{.omega0 = 5, .alpha1 = alpha1, .alpha2 = 0, .release = 1, .duration = 4};
    const FitReport report = default_fit({held_for(by_gyroscope(truth), 4, 1)});
    EXPECT_TRUE(has(report, "hold_left_out"));
    EXPECT_NEAR(named(report.parameters, "alpha1").value, alpha1, 0.02 * alpha1);
    expect_covered(report, "alpha1", alpha1);
  }
}

TEST(Hold, IsNotFoundInAFreeSwingThatBeginsJustBeforeItsTurn) {
  const recording::Series whole = simulate(released);
  const auto lowest = std::ranges::min_element(whole.value[0]);
  for (unsigned samples = 0; samples <= 10; ++samples) {
    SCOPED_TRACE(samples);
    recording::Series data = whole;
    data.value[0].assign(lowest - samples, whole.value[0].end());
    data.time.resize(data.value[0].size());
    // The sensor's zero wanders, so that the fit looks for what it might leave out.
    const FitReport report =
        default_fit({with_noise(with_noise(data, reading_noise, samples), 0.01, samples + 99, 30)});
    EXPECT_EQ(report.verdict, Verdict::approximate);
    EXPECT_FALSE(has(report, "hold_left_out") || has(report, "transient_left_out"));
  }
}

TEST(Hold, ThatTheUserKeepsIsNoGoodFit) {
  problem::Spec spec = spec_of({held_for(simulate(released), 3, 1)});
  spec.choose_corrections = false;
  const FitReport report = reviewed(spec);
  EXPECT_EQ(report.verdict, Verdict::approximate);
  EXPECT_FALSE(has(report, "hold_left_out"));
}

TEST(Hold, IsLeftOutOfAHoldoutAndOfAScore) {
  const recording::Series data = simulate(released);
  problem::Spec spec = spec_of({held_for(data, 0, 1), held_for(data, 8, 2)});
  problem::Spec held = spec;
  held.runs.erase(held.runs.begin());
  spec.holdouts = held.runs;
  spec.runs.pop_back();
  tasks::SerialRunner runner;
  const Reviewed earlier = review({fitted(spec)}, {}, runner);
  EXPECT_NEAR(earlier.reports[0].runs.back().rms, reading_noise, 0.1 * reading_noise);

  const search::Fit& fit = earlier.fits[0];
  const FitReport scored = reported(score({{fit.problem, fit.point}}, held, runner).front());
  EXPECT_NEAR(scored.rms, reading_noise, 0.1 * reading_noise);
}

TEST(Hold, IsLeftOutOfEveryRowOfAComparison) {
  tasks::SerialRunner runner;
  const Comparison comparison =
      compare(spec_of({held_for(simulate(released), 8, 1)}), {By::damping}, runner);
  EXPECT_EQ(comparison.best, "viscous+quadratic");
  for (const search::Fit& fit : comparison.fits)
    EXPECT_EQ(fit.problem.spec().runs[0].data.weight.at(0).front(), 0);
}

}  // namespace
}  // namespace pendula::analysis
