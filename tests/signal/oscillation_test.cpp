#include "signal/oscillation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "sampled.hpp"
#include "signal/sampling.hpp"

namespace pendula::signal {
namespace {

constexpr double pi = std::numbers::pi;

double decaying(double t) { return 0.3 + std::exp(-0.1 * t) * std::cos(2 * pi * t / 1.3); }

TEST(Oscillation, PeriodAndCentreHoldFrom12HzTo10kHzWithNoiseAndAGap) {
  for (const double rate : {12.0, 250.0, 10000.0}) {
    const auto [time, value] = test::without(test::sample(decaying, 12, rate, 0.01, 0.2), 4, 5.1);
    EXPECT_NEAR(period(time, value).value(), 1.3, 0.005) << rate;
    EXPECT_NEAR(centre(time, value), 0.3, 0.008) << rate;
    for (const double at : crossings(time, value, 0.3)) EXPECT_TRUE(at <= 4 || at >= 5.1);
  }
}

TEST(Sampling, InterpolationIsExactOnALineAndHoldsItsEnds) {
  const std::vector time{1.0, 1.5, 4.0}, value{5.0, 6.0, 11.0};
  for (int k = 0; k <= 50; ++k) {
    const double when = 0.1 * k;
    EXPECT_NEAR(interpolate(time, value, when), 3 + 2 * std::clamp(when, 1.0, 4.0), 1e-12);
  }
}

TEST(Oscillation, ALongHoldDoesNotMoveTheCentre) {
  const auto held = [](double t) { return decaying(std::max(t - 20, 0.0)); };
  const auto [time, value] = test::sample(held, 28, 100, 0.002);
  EXPECT_NEAR(centre(time, value), 0.3, 0.003);
}

TEST(Oscillation, PeaksLieBetweenSamples) {
  const auto [time, value] = test::sample([](double t) { return std::sin(3 * t); }, 10, 12);
  const std::vector<Peak> found = peaks(time, value, 0);
  ASSERT_EQ(found.size(), 10U);
  for (int k = 0; k < 9; ++k) {
    EXPECT_NEAR(found[k].time, (k + 0.5) * pi / 3, 1e-3);
    EXPECT_NEAR(found[k].value, k % 2 == 0 ? 1 : -1, 1e-4);
  }
}

TEST(Oscillation, NothingHasAPeriodWithoutHalfASwing) {
  const auto [time, value] = test::sample([](double t) { return t; }, 1, 100);
  EXPECT_FALSE(period(time, value));
  EXPECT_FALSE(period({}, {}));
}

TEST(Sampling, NoiseLevelIsTheNoiseThatWasAdded) {
  EXPECT_NEAR(noise_level(test::sample(decaying, 20, 250, 0.003).value), 0.003, 2e-4);
}

}  // namespace
}  // namespace pendula::signal
