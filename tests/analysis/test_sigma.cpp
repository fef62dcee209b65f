#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"
#include "support/pendulums.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

void expect_within_sigmas(double sigmas, const std::vector<unsigned>& seeds) {
  for (const unsigned seed : seeds) {
    const auto [truth, noise, data] = random_swing(seed);
    for (const auto& [name, error] : errors_in_sigmas(default_fit({data}), truth)) {
      EXPECT_LT(std::abs(error), sigmas) << name << " with seed " << seed;
    }
  }
}

TEST(Sigma, CoversACreepWhoseValleyRunsOnWithoutEnd) {
  // These show only ω0 / α1, and a search that follows the valley meets its budget of steps.
  expect_within_sigmas(4, {568, 5284, 5697, 5873});
}

Swing creep(double alpha1) {
  return {
      .omega0 = 6, .alpha1 = alpha1, .alpha2 = 0, .alpha_c = 0, .duration = 20, .sample_rate = 50};
}

TEST(Sigma, IsInfiniteWhereACreepShowsNoInertiaAndFiniteWhereItShowsSome) {
  for (const double alpha1 : {3.0, 60.0, 150.0}) {
    const Swing truth = creep(alpha1);
    const FitReport report = default_fit({with_noise(simulate(truth), 0.002, 1)});
    for (const auto& [name, error] : errors_in_sigmas(report, truth))
      EXPECT_LT(std::abs(error), 4) << name << " at " << alpha1;
    const auto omega0 = std::ranges::find(report.parameters, "omega0", &Estimate::name);
    EXPECT_EQ(std::isinf(omega0->sigma), alpha1 > 3) << alpha1;
  }
}

problem::Spec creep_of_known_omega0(double alpha1) {
  const Swing truth = creep(alpha1);
  problem::Spec spec = spec_of({with_noise(simulate(truth), 0.002, 1)}, {"viscous"});
  spec.settings["omega0"] = {.value = truth.omega0, .fixed = true};
  return spec;
}

TEST(Sigma, OfACreepJustBeyondTheBudgetOfStepsNeedsNoCorrection) {
  for (const double alpha1 : {17.0, 20.0, 24.0}) {
    const FitReport report = reviewed(creep_of_known_omega0(alpha1));
    EXPECT_EQ(report.verdict, Verdict::good) << alpha1;
    EXPECT_FALSE(has(report, "corrected")) << alpha1;
    expect_covered(report, "alpha1", alpha1);
  }
}

TEST(Sigma, OfACreepFarBeyondTheBudgetComesWithAWarningOrNotAtAll) {
  for (const double alpha1 : {60.0, 150.0}) {
    const FitReport report = reviewed(creep_of_known_omega0(alpha1));
    EXPECT_EQ(report.verdict, Verdict::poor) << alpha1;
    EXPECT_TRUE(report.refused || has(report, "not_converged")) << alpha1;
  }
}

TEST(Sigma, IsNotTakenFromWhereTheBudgetEndsANarrowValley) {
  // So precise a creep shows that there is less inertia than any affordable α1 stands for.
  const Swing truth{.omega0 = 7,
                    .alpha1 = 127,
                    .alpha2 = 0,
                    .alpha_c = 0,
                    .release = 1.74,
                    .duration = 40,
                    .sample_rate = 200};
  problem::Spec spec = spec_of({with_noise(simulate(truth), 7e-5, 1)}, {"viscous"});
  spec.choose_corrections = false;
  const FitReport report = reviewed(spec);
  EXPECT_TRUE(report.refused);
  EXPECT_NE(report.reason.find("more steps"), std::string::npos) << report.reason;
}

TEST(Sigma, CoversACreepWhoseSensorHasItsZeroElsewhere) {
  for (const auto& [seed, zero] : {std::pair(100347, 1.3), {101456, 2.7}, {101997, -2.3}}) {
    auto [truth, noise, data] = random_swing(seed);
    for (double& angle : data.value[0]) angle += zero;
    const FitReport report = default_fit({data});
    EXPECT_EQ(report.verdict, Verdict::good) << seed;
    for (const auto& [name, error] : errors_in_sigmas(report, truth))
      EXPECT_LT(std::abs(error), 4) << name << " with seed " << seed;
  }
}

TEST(Sigma, CoversTheNextTroughOfDryFrictionHoweverNearItLies) {
  // The first swing's troughs are a per cent apart, and the others' 8% to 25%.
  expect_within_sigmas(5, {91, 6050, 6412, 9730, 9959});
}

TEST(Sigma, CoversTheDryFrictionOfALinkThatNeverTurns) {
  // There it is a constant torque, which the offset all but makes up for. The second swing's best
  // value is zero, and the others' lie far along a curved valley.
  expect_within_sigmas(4, {1051, 2518, 6201, 10241, 11080, 11346});
}

TEST(Sigma, CoversAHeavyDampingWhoseFitEndsFarFromIt) {
  // The first search ends in a side trough, and the others at the budget of steps.
  expect_within_sigmas(4, {21467, 27864, 52599});
}

TEST(Sigma, CoversTheTruthThoughDampingMayBeNegative) {
  // The last swing is undamped, and its fit an unstable limit cycle. The others come to rest.
  for (const unsigned seed : {100372, 100375, 100567, 101199, 101030}) {
    const auto [truth, noise, data] = random_swing(seed);
    problem::Spec spec = spec_of({data}, {"viscous", "quadratic", "coulomb"});
    spec.allow_negative = true;
    for (const auto& [name, error] : errors_in_sigmas(reviewed(spec), truth))
      EXPECT_LT(std::abs(error), 4) << name << " with seed " << seed;
  }
}

TEST(Sigma, CoversTheTroughsOfDryFrictionInACustomModel) {
  for (const unsigned seed : {100003, 100243, 100293, 100372}) {
    const auto [truth, noise, data] = random_swing(seed);
    const double w = truth.omega0;
    const std::map<std::string, double> values{
        {"w", w}, {"b", truth.alpha1 * w}, {"q", truth.alpha2}, {"fc", truth.alpha_c * w * w}};
    problem::Spec spec = spec_of({data}, {});
    spec.written =
        model::family_of({.coordinates = {"x"},
                          .declared = {"w", "b", "q", "fc", "zero"},
                          .dry = {{"x", "fc"}},
                          .accelerations = {{"x", "-w^2 * sin(x) - (b + q * abs(x_dot)) * x_dot"}},
                          .outputs = {{"angle", "x + zero"}}});
    spec.segment = HUGE_VAL;
    spec.settings = {{"zero", {.value = 0.0}}};
    for (const auto& [name, value] : values) spec.settings[name] = {.value = 1.05 * value};
    const FitReport report = reviewed(spec);
    for (const auto& [name, value] : values) {
      const Estimate& found = named(report.parameters, name);
      EXPECT_LT(std::abs(found.value - value), 4 * found.sigma) << name << " with seed " << seed;
    }
  }
}

TEST(Sigma, CoversTheTroughsOfDryFrictionOnCvode) {
  const auto [truth, noise, data] = random_swing(100372);
  problem::Spec spec = spec_of({data}, {"viscous", "quadratic", "coulomb"});
  spec.solver.solver = integrate::Solver::cvode;
  EXPECT_LT(std::abs(errors_in_sigmas(reported(spec), truth)["alpha_c"]), 4);
}

TEST(Sigma, CoversTheTroughsOfDryFrictionUnderARobustLoss) {
  for (const unsigned seed : {100933, 102307, 102494}) {
    const auto [truth, noise, data] = random_swing(seed);
    problem::Spec spec = spec_of({data}, {"viscous", "quadratic", "coulomb"});
    spec.loss = problem::Loss::huber;
    EXPECT_LT(std::abs(errors_in_sigmas(reported(spec), truth)["alpha_c"]), 4) << seed;
  }
}

TEST(Sigma, CoversAWeakViscousSwingWhoseOtherTermsRestOnTheirBounds) {
  const Swing truth{.omega0 = 5.5,
                    .alpha1 = 0.0018,
                    .alpha2 = 0,
                    .release = 0.28,
                    .duration = 22,
                    .sample_rate = 50};
  for (unsigned seed = 1; seed <= 20; ++seed) {
    for (const auto& [name, error] :
         errors_in_sigmas(default_fit({with_noise(simulate(truth), 0.002, seed)}), truth)) {
      EXPECT_LT(std::abs(error), 4) << name << " with seed " << seed;
    }
  }
}

TEST(Sigma, GrowsWithAPatternThatPressesATermAgainstItsBound) {
  // Viscous damping that falls during the run looks like drag and a negative dry friction.
  const Swing mean{.alpha1 = 0.01, .alpha2 = 0, .release = 0.3};
  for (const double change : {-0.2, -0.1, -0.05, 0.05, 0.2}) {
    const auto warming = [&](double time, double angle) {
      const double decay = mean.alpha1 * mean.omega0 / 2 * time;
      return angle * std::exp(change * decay * (1 - time / mean.duration));
    };
    const FitReport report = default_fit({changed(simulate(mean), warming, 5e-4)});
    EXPECT_EQ(report.verdict, Verdict::approximate) << change;
    for (const auto& [name, error] : errors_in_sigmas(report, mean))
      EXPECT_LT(std::abs(error), 4) << name << " with a change of " << change;
  }
}

TEST(Sigma, CoversTheScatterBetweenRuns) {
  const Swing truth{
      .omega0 = 5.2, .alpha1 = 0.01, .alpha2 = 0.006, .duration = 20, .sample_rate = 20};
  for (unsigned seed = 1; seed <= 6; ++seed) {
    for (const auto& [name, error] :
         errors_in_sigmas(default_fit(differing_runs(truth, seed)), truth)) {
      EXPECT_LT(std::abs(error), 4) << name << " with seed " << seed;
    }
  }
}

TEST(Sigma, CarriesTheUncertaintyOfTheRecordingsScale) {
  // A small swing cannot show its scale, and α2 goes as one over it.
  recording::Series data =
      with_noise(simulate({.alpha1 = 0, .alpha2 = 0.5, .release = 0.05, .duration = 60}), 5e-5, 1);
  data.scale_sigma = 0.04;
  const Estimate alpha2 = named(reviewed(spec_of({data}, {"quadratic"})).parameters, "alpha2");
  EXPECT_NEAR(alpha2.sigma / alpha2.value, 0.04, 0.003);
}

}  // namespace
}  // namespace pendula::analysis
