#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

TEST(Corrections, AGainAndAMovingZeroAreAdopted) {
  const FitReport scaled = reviewed(
      spec_of({changed(simulate(bob_swing), [](double, double angle) { return 0.97 * angle; })}));
  EXPECT_EQ(scaled.verdict, Verdict::good);
  EXPECT_TRUE(has(scaled, "corrected"));
  expect_covered(scaled, "scale", 0.97);
  expect_covered(scaled, "alpha2", bob_swing.alpha2);

  const FitReport moving = reviewed(spec_of({changed(
      simulate(bob_swing), [](double time, double angle) { return angle - 0.02 * time; })}));
  EXPECT_EQ(moving.verdict, Verdict::good);
  expect_covered(moving, "zero_drift", -0.02);
  expect_covered(moving, "alpha1", bob_swing.alpha1);
}

/// The equation with ω0 (1 + drift · t) itself, by the midpoint rule.
recording::Series drifting_swing(double drift, recording::Quantity quantity) {
  constexpr int substeps = 200;
  const double h = 1 / bob_swing.sample_rate / substeps;
  const auto acceleration = [&](double time, double angle, double rate) {
    const double omega = bob_swing.omega0 * (1 + drift * time);
    return -bob_swing.alpha1 * omega * rate - bob_swing.alpha2 * rate * std::abs(rate) -
           omega * omega * std::sin(angle);
  };
  recording::Series data{.quantity = quantity, .value = {{}}};
  double angle = bob_swing.release, rate = 0;
  for (int step = 0; step * h < bob_swing.duration; ++step) {
    if (step % substeps == 0) {
      data.time.push_back(step * h);
      data.value[0].push_back(quantity == recording::Quantity::angle ? angle : rate);
    }
    const double middle = rate + h / 2 * acceleration(step * h, angle, rate);
    rate += h * acceleration((step + 0.5) * h, angle + h / 4 * (rate + middle), middle);
    angle += h * middle;
  }
  return with_noise(data, 0.002, 5);
}

TEST(Corrections, ADriftIsThatOfTheEquationForAnglesAndForRates) {
  for (const auto quantity : {recording::Quantity::angle, recording::Quantity::rate}) {
    const FitReport report = reviewed(spec_of({drifting_swing(-2e-4, quantity)}));
    EXPECT_EQ(report.verdict, Verdict::good);
    expect_covered(report, "drift", -2e-4);
    expect_covered(report, "omega0", bob_swing.omega0);
    expect_covered(report, "alpha1", bob_swing.alpha1);
  }
}

TEST(Corrections, AWildDriftGivesAFitThatIsBadAndEnds) {
  problem::Spec spec = spec_of({with_noise(simulate(bob_swing), 0.002, 1)});
  spec.corrections = {"drift"};
  const search::Fit fit = fitted(spec);
  problem::Point wild = fit.point;
  wild[fit.problem.find("drift").front()] = 1e9;
  EXPECT_FALSE(fit.problem.evaluate({&wild, 1}, fit.steps)[0].objective < 100 * fit.objective);
}

TEST(Corrections, TwoThatFitAlikeAreBothCoveredBySigma) {
  // As a swing decays, a wrong scale changes its period much as a drift does.
  const Swing truth{.omega0 = 5.2, .alpha1 = 0.001, .alpha2 = 0, .duration = 60, .sample_rate = 20};
  recording::Series exact = simulate(truth);
  for (double& angle : exact.value[0]) angle *= 1.02;
  int drifts = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const FitReport report = reviewed(spec_of({with_noise(exact, 0.01, seed)}));
    expect_covered(report, "omega0", truth.omega0);
    drifts += static_cast<int>(std::ranges::count(report.parameters, "drift", &Estimate::name));
  }
  EXPECT_GT(drifts, 0);
}

TEST(Corrections, OneThatIsAdoptedFindsTheTroughOfDryFriction) {
  for (const unsigned seed : {113, 317, 440, 541, 696}) {
    auto [truth, noise, data] = random_swing(seed);
    for (double& angle : data.value[0]) angle *= 1.08;
    const FitReport report = default_fit({data});
    EXPECT_TRUE(has(report, "corrected")) << seed;
    EXPECT_LT(std::abs(errors_in_sigmas(report, truth)["alpha_c"]), 4) << seed;
  }
}

/// A swing that a camera sees while its plane turns at a steady rate, in rad/s.
recording::Series turning_swing(const Swing& swing, double rate) {
  const auto seen = [&](double time, double angle) {
    return std::atan2(std::sin(angle) * std::cos(rate * time), std::cos(angle));
  };
  return changed(simulate(swing), seen);
}

constexpr Swing on_string{
    .omega0 = 4, .alpha1 = 0.003, .alpha2 = 0.004, .release = 0.35, .duration = 80};

TEST(Corrections, APlaneThatTurnsIsNeverAdoptedAndIsCoveredBySigma) {
  int named_in_reason = 0;
  for (const double rate : {0.002, 0.003, 0.004, 0.005, 0.006}) {
    const FitReport report = default_fit({turning_swing(on_string, rate)});
    for (const char* name : {"alpha1", "alpha2", "alpha_c"})
      EXPECT_LT(std::abs(errors_in_sigmas(report, on_string)[name]), 4) << name << " " << rate;
    EXPECT_EQ(std::ranges::count(report.parameters, "precession", &Estimate::name), 0) << rate;
    if (report.reason.ends_with("`--corrections precession`")) ++named_in_reason;
  }
  EXPECT_GT(named_in_reason, 0);
}

TEST(Corrections, PrecessionIsHalfTheSquareOfThePlanesRate) {
  constexpr double rate = 0.005;
  problem::Spec spec = spec_of({turning_swing(on_string, rate)});
  spec.corrections = {"precession"};
  const FitReport report = reviewed(spec);
  EXPECT_EQ(report.verdict, Verdict::good);
  expect_covered(report, "precession", rate * rate / 2);
  EXPECT_LT(named(report.parameters, "precession").sigma, rate * rate / 20);
  expect_covered(report, "alpha1", on_string.alpha1);
}

TEST(Corrections, OneThatIsNotAdoptedIsCoveredBySigma) {
  // Correlated noise keeps any correction from making the fit good.
  const FitReport report = reviewed(
      spec_of({with_noise(drifting_swing(-3e-5, recording::Quantity::angle), 0.002, 1, 0.1)}));
  EXPECT_EQ(report.verdict, Verdict::approximate);
  EXPECT_FALSE(has(report, "corrected"));
  const Estimate omega0 = named(report.parameters, "omega0");
  EXPECT_NEAR(omega0.value, bob_swing.omega0, 1.5 * omega0.sigma);
}

}  // namespace
}  // namespace pendula::analysis
