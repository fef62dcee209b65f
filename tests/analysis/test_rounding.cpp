// Simulated encoders, whose rounding is no white noise.
#include <numbers>

#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

constexpr double encoder_count = 2 * std::numbers::pi / 1024;

/// `noise` and `zero` are in counts.
recording::Series encoded(const Swing& swing, double noise, double zero, unsigned seed) {
  recording::Series data = with_noise(simulate(swing), noise * encoder_count, seed);
  for (double& angle : data.value[0])
    angle = encoder_count * std::round(angle / encoder_count + zero);
  return data;
}

Swing swing_to_rest(double alpha_c) {
  return {
      .omega0 = 6, .alpha1 = 0.2, .alpha2 = 0, .alpha_c = alpha_c, .release = 1.2, .duration = 40};
}

TEST(Rounding, AtRestIsCoveredBySigmaThoughTheReadingFlickers) {
  for (const double noise : {0.0, 0.15}) {
    for (unsigned seed = 1; seed <= 12; ++seed) {
      const Swing truth = swing_to_rest(0.002 * (seed % 3));
      const FitReport report = default_fit({encoded(truth, noise, seed / 12.5, seed)});
      EXPECT_LT(std::abs(errors_in_sigmas(report, truth)["alpha_c"]), 4) << noise << ", " << seed;
    }
  }
}

TEST(Rounding, AtRestIsNoMovingZero) {
  Swing truth{.omega0 = 6, .alpha1 = 0.02, .alpha2 = 0, .alpha_c = 0.002, .duration = 70};
  truth.sample_rate = 20;
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const FitReport report = default_fit({encoded(truth, 0.15, seed / 12.5, seed)});
    EXPECT_EQ(std::ranges::count(report.parameters, "zero_drift", &Estimate::name), 0) << seed;
  }
}

TEST(Rounding, OfASlowSwingIsNoPatternButAWaveOfAFifthOfACountIs) {
  const Swing truth{
      .omega0 = 3, .alpha1 = 0.01, .release = 0.15, .duration = 30, .sample_rate = 200};
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const recording::Series data = encoded(truth, 0, seed / 4.5, seed);
    const FitReport report = default_fit({data});
    EXPECT_EQ(report.verdict, Verdict::good) << seed;
    for (const auto& [name, error] : errors_in_sigmas(report, truth))
      EXPECT_LT(std::abs(error), 4) << name << " with seed " << seed;
  }
  recording::Series shaken = simulate(truth);
  for (std::size_t i = 0; i < shaken.time.size(); ++i) {
    double& angle = shaken.value[0][i];
    angle = encoder_count * std::round(angle / encoder_count + 0.2 * std::sin(17 * shaken.time[i]));
  }
  EXPECT_EQ(default_fit({shaken}).verdict, Verdict::approximate);
}

}  // namespace
}  // namespace pendula::analysis
