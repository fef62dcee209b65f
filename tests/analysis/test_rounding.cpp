// Simulated encoders and cameras, whose errors depend on the angle and are no white noise.
#include <numbers>
#include <random>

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

constexpr double radius = 400;  // of a bob's circle, in pixels

/// For a camera that gives `read(angle, phase, random)`. The phase is the pivot's place in its
/// pixel.
template <class Read>
void expect_honest_rest(const Read& read) {
  Swing truth{.omega0 = 6, .alpha1 = 0.02, .alpha2 = 0, .alpha_c = 0.002, .duration = 90};
  truth.sample_rate = 30;
  for (unsigned seed = 1; seed <= 10; ++seed) {
    std::mt19937_64 random(seed);
    recording::Series data = simulate(truth);
    for (double& angle : data.value[0]) angle = read(angle, seed / 10.5, random);
    const FitReport report = default_fit({data});
    EXPECT_LT(std::abs(errors_in_sigmas(report, truth)["alpha_c"]), 4) << seed;
    EXPECT_EQ(std::ranges::count(report.parameters, "zero_drift", &Estimate::name), 0) << seed;
  }
}

TEST(Rounding, OfPixelsIsCoveredInAnglesThatWereComputedFromThem) {
  expect_honest_rest([](double angle, double phase, auto& random) {
    const auto pixel = [&](double place) {
      return std::round(place + phase + std::normal_distribution(0.0, 0.12)(random)) - phase;
    };
    const double x = pixel(radius * std::sin(angle));
    return std::atan2(x, pixel(radius * std::cos(angle)));
  });
}

TEST(Rounding, PixelLockingIsCoveredThoughNoReadingRepeats) {
  expect_honest_rest([](double angle, double phase, auto& random) {
    const double pull = 0.1 * std::sin(2 * std::numbers::pi * (radius * std::sin(angle) + phase));
    return angle + (pull + std::normal_distribution(0.0, 0.02)(random)) / radius;
  });
}

TEST(Rounding, WhiteNoiseAtRestAveragesOut) {
  const Swing truth = swing_to_rest(0.004);
  std::vector<double> errors;
  for (unsigned seed = 1; seed <= 24; ++seed) {
    const FitReport report = default_fit({with_noise(simulate(truth), 0.002, seed)});
    errors.push_back(errors_in_sigmas(report, truth)["alpha_c"]);
  }
  EXPECT_GT(standard_deviation(errors), 0.6);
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
