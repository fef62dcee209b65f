#include "signal/derivatives.hpp"

#include <gtest/gtest.h>

#include "sampled.hpp"

namespace pendula::signal {
namespace {

TEST(SavitzkyGolay, HasThePublishedFivePointWeights) {
  const auto [time, impulse] = test::sample([](double t) { return t == 6 ? 1 : 0; }, 12, 1);
  const Derivatives response = savitzky_golay(time, impulse, 5, 2);
  const std::vector<double> value{-3, 12, 17, 12, -3}, rate{2, 1, 0, -1, -2},
      acceleration{2, -1, -2, -1, 2};
  for (std::size_t k = 0; k < 5; ++k) {
    EXPECT_NEAR(response.value[4 + k], value[k] / 35, 1e-14);
    EXPECT_NEAR(response.rate[4 + k], rate[k] / 10, 1e-14);
    EXPECT_NEAR(response.acceleration[4 + k], acceleration[k] / 7, 1e-14);
  }
}

TEST(SavitzkyGolay, IsExactForAQuinticOnJitteredTimes) {
  const auto [time, value] =
      test::sample([](double t) { return std::pow(t, 5) - t * t; }, 2, 100, 0, 0.4);
  const Derivatives found = savitzky_golay(time, value, 25, 5);
  for (std::size_t i = 0; i < time.size(); ++i) {
    EXPECT_NEAR(found.rate[i], 5 * std::pow(time[i], 4) - 2 * time[i], 1e-9);
    EXPECT_NEAR(found.acceleration[i], 20 * std::pow(time[i], 3) - 2, 1e-7);
  }
}

TEST(Derivatives, DoNotReachAcrossAGap) {
  const auto stepped = [](double t) { return 3 * t + (t > 1.5 ? 100 : 0); };
  const auto [time, value] = test::without(test::sample(stepped, 3, 50), 1, 2);
  for (const double rate : savitzky_golay(time, value, 9, 2).rate) EXPECT_NEAR(rate, 3, 1e-9);
  for (const double rate : central_differences(time, value).rate) EXPECT_NEAR(rate, 3, 1e-9);
}

TEST(LocalPolynomial, DropsItsDegreeWithFewSamples) {
  const std::vector<double> time{0, 1}, value{1, 3};
  const Local local = local_polynomial(time, value, 0.25, 9, 3);
  EXPECT_NEAR(local.value, 1.5, 1e-14);
  EXPECT_NEAR(local.rate, 2, 1e-14);
  EXPECT_EQ(local.acceleration, 0);
}

}  // namespace
}  // namespace pendula::signal
