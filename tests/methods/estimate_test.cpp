#include "methods/estimate.hpp"

#include <gtest/gtest.h>

#include "methods/swings.hpp"
#include "search/starts.hpp"
#include "support/errors.hpp"

namespace pendula::methods {
namespace {

using namespace test;

TEST(Estimate, EveryMethodServesItsDefaultDamping) {
  for (const Method method : all_methods) {
    const auto spec = one_link({.releases = {1, 2}, .duration = 2}, default_damping(method));
    EXPECT_EQ(refusal(spec, {method}), std::nullopt);
  }
}

TEST(Estimate, AMethodRefusesWhatItCannotServe) {
  const auto refused = [](const problem::Spec& spec, Method method, std::string_view word) {
    return refuses([&] { estimate_all(spec, {method}); }, {name(method), word});
  };
  const Swing brief{.duration = 2};
  EXPECT_TRUE(
      refused(one_link(brief, {"viscous", "quadratic"}), Method::bisection, "alpha1, alpha2"));
  EXPECT_TRUE(refused(one_link(brief, {"viscous", "quadratic"}), Method::intersection, "two runs"));
  EXPECT_TRUE(
      refused(one_link({.releases = {1, 2}, .duration = 2}), Method::intersection, "[sweep]"));
  EXPECT_TRUE(refused(one_link(brief, {"quadratic"}), Method::finite_difference, "viscous"));
  EXPECT_TRUE(
      refused(one_link({.rate = 20, .duration = 2}), Method::finite_difference, "49 samples"));
  EXPECT_TRUE(refused(two_links(1e-3, 1e-4, {1}), Method::bisection, "one link"));

  problem::Spec spec = one_link(brief);
  spec.settings["alpha1"] = {.value = 0.008, .fixed = true};
  EXPECT_TRUE(refused(spec, Method::gradient, "not fixed"));
  spec.runs[0].data.quantity = recording::Quantity::rate;
  EXPECT_TRUE(refused(spec, Method::energy, "run1 holds rates"));
}

TEST(Estimate, NegativeDampingIsFoundIfAllowedAndFlaggedByEveryMethod) {
  problem::Spec spec =
      one_link({.alpha1 = -0.004, .releases = {0.5}, .duration = 5, .noise = 1e-4});
  for (const Method method : all_methods) {
    if (method == Method::intersection) continue;
    SCOPED_TRACE(name(method));
    spec.allow_negative = false;
    const search::Fit bounded = estimate_one(spec, {method});
    EXPECT_EQ(value_of(bounded, "alpha1"), 0);
    EXPECT_EQ(warning_of(bounded.findings, Code::unphysical), "");
    spec.allow_negative = true;
    const search::Fit fit = estimate_one(spec, {method});
    EXPECT_NEAR(value_of(fit, "alpha1"), -0.004, 1e-4);
    EXPECT_NE(warning_of(fit.findings, Code::unphysical).find("alpha1"), std::string::npos);
  }
}

TEST(Estimate, EveryMethodHoldsAnUnknownFrequencyAndOffsetAtLeastSquares) {
  problem::Spec spec = one_link({});
  spec.initial_state = problem::InitialState::fit;
  spec.settings.clear();
  spec.rigs[0].build.links = {{}};
  for (double& angle : spec.runs[0].data.value[0]) angle += 0.2;
  for (const Method method : all_methods) {
    if (method == Method::intersection) continue;
    SCOPED_TRACE(name(method));
    const search::Fit fit = estimate_one(spec, {method});
    EXPECT_NEAR(value_of(fit, "omega0"), 8, 0.002);
    EXPECT_NEAR(value_of(fit, "alpha1"), 0.008, 0.02 * 0.008);
  }
}

TEST(Estimate, MethodsThatReadTheAnglesUndoTheSensorsCorrections) {
  problem::Spec spec = one_link({.alpha2 = 0.003, .releases = {2}, .rate = 250, .noise = 0},
                                {"viscous", "quadratic"});
  spec.initial_state = problem::InitialState::fit;
  spec.corrections = {"scale", "zero_drift", "precession"};
  recording::Series& data = spec.runs[0].data;
  for (std::size_t i = 0; i < data.time.size(); ++i) {
    const double gain = 1.1 - 2e-4 * data.time[i] * data.time[i];
    data.value[0][i] = gain * data.value[0][i] + 0.02 + 0.01 * data.time[i];
    data.time[i] += 100;
  }
  for (const Method method : {Method::finite_difference, Method::energy}) {
    const search::Fit fit = estimate_one(spec, {method});
    EXPECT_NEAR(value_of(fit, "alpha1"), 0.008, 0.01 * 0.008) << name(method);
    EXPECT_NEAR(value_of(fit, "alpha2"), 0.003, 0.01 * 0.003) << name(method);
  }
}

TEST(Estimate, StartsAllowForAMovingZeroThatOneRigStates) {
  problem::Spec spec = one_link({.releases = {0.3}});
  spec.initial_state = problem::InitialState::fit;
  spec.rigs[0].settings["zero_drift"] = {};
  recording::Series& data = spec.runs[0].data;
  for (std::size_t i = 0; i < data.time.size(); ++i) data.value[0][i] += 0.2 * data.time[i];
  const problem::Problem problem(spec);
  EXPECT_NEAR(value_of({problem, search::estimate_start(problem)}, "zero_drift"), 0.2, 0.01);
}

}  // namespace
}  // namespace pendula::methods
