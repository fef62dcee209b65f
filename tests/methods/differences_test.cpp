// The finite-difference method.

#include <gtest/gtest.h>

#include "methods/swings.hpp"

namespace pendula::methods {
namespace {

using namespace test;

TEST(Differences, FindViscousDampingAtAnySampleRate) {
  for (const double rate : {30, 100, 250, 1000}) {
    const search::Fit fit = estimate_one(one_link({.rate = rate}), {Method::finite_difference});
    EXPECT_NEAR(value_of(fit, "alpha1"), 0.008, 0.05 * 0.008) << rate << " Hz";
    const search::Fit clean =
        estimate_one(one_link({.rate = rate, .noise = 0}), {Method::finite_difference});
    EXPECT_NEAR(value_of(clean, "alpha1"), 0.008, 0.008 * std::pow(8 / rate, 2) / 4)
        << "second order, at " << rate << " Hz";
  }
}

TEST(Differences, GiveTheViscousTorqueAtEverySample) {
  const search::Fit fit =
      estimate_one(one_link({.rate = 250, .noise = 0}), {Method::finite_difference});
  const auto& rate = column_of(fit.findings, "differences", "rate").numbers;
  const auto& torque = column_of(fit.findings, "differences", "Q1").numbers;
  const auto& c1 = column_of(fit.findings, "differences", "c1").numbers;
  const double truth = 0.008 * bob_inertia * 8;
  ASSERT_EQ(rate.size(), 2501U - 9);
  for (std::size_t i = 0; i < rate.size(); ++i) {
    ASSERT_NEAR(torque[i], -truth * rate[i], 0.1 * truth) << i;
    ASSERT_DOUBLE_EQ(c1[i], -torque[i] / rate[i]);
  }
}

TEST(Differences, AsPrintedReadTheAveragesLagAsDamping) {
  const search::Fit fit =
      estimate_one(one_link({.releases = {0.2}, .rate = 250, .noise = 0}),
                   {.method = Method::finite_difference, .average = Average::printed});
  // The derivatives lead the angle by 4.5 samples, which adds ω0 times that time to α1.
  EXPECT_NEAR(value_of(fit, "alpha1"), 0.008 + 8 * 4.5 / 250, 0.006);
}

TEST(Differences, SeparateFurtherTermsAndSkipGaps) {
  problem::Spec spec = one_link({.alpha2 = 0.003, .releases = {0.5, 2.5}, .rate = 250, .noise = 0},
                                {"viscous", "quadratic"});
  recording::Series& data = spec.runs[1].data;
  for (auto* samples : {&data.time, &data.value[0]})
    samples->erase(samples->begin() + 900, samples->begin() + 1100);
  const search::Fit fit = estimate_one(spec, {Method::finite_difference});
  EXPECT_NEAR(value_of(fit, "alpha1"), 0.008, 0.003 * 0.008);
  EXPECT_NEAR(value_of(fit, "alpha2"), 0.003, 0.003 * 0.003);
}

}  // namespace
}  // namespace pendula::methods
