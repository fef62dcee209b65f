#include "analysis/diagnostics/pattern.hpp"
#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"
#include "problem/variations.hpp"
#include "support/pendulums.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

constexpr Swing bob_swing{.omega0 = 5.2,
                          .alpha1 = 0.01,
                          .alpha2 = 0.006,
                          .release = 0.9,
                          .duration = 40,
                          .sample_rate = 40};

FitReport reviewed(const problem::Spec& spec, const ReviewOptions& options = {}) {
  tasks::SerialRunner runner;
  return review(search::fit({problem::Problem(spec)}, {}, runner), options, runner).reports.front();
}

template <class Change>
recording::Series changed(recording::Series data, const Change& change) {
  for (std::size_t i = 0; i < data.time.size(); ++i)
    data.value[0][i] = change(data.time[i], data.value[0][i]);
  return with_noise(std::move(data), 0.002, 7);
}

void expect_covered(const FitReport& report, const std::string& name, double truth) {
  const Estimate& estimate = named(report.parameters, name);
  EXPECT_NEAR(estimate.value, truth, 3.5 * estimate.sigma) << name;
}

bool has(const FitReport& report, const std::string& code) {
  return std::ranges::count(codes(report.findings), code) > 0;
}

TEST(Noise, IsFoundAtTwelveSamplesAPeriodAndAtIrregularTimes) {
  const recording::Series coarse =
      simulate({.release = 1.5, .duration = 300, .sample_rate = 12 * 8 / (2 * std::numbers::pi)});
  EXPECT_NEAR(white_noise(coarse.time, with_noise(coarse, 0.002, 1).value[0]), 0.002, 2e-4);

  const recording::Series fine = with_noise(simulate({}), 0.002, 2);
  std::mt19937 random(3);
  recording::Series some{.value = {{}}};
  for (std::size_t i = 0; i < fine.time.size(); i += 1 + random() % 4) {
    some.time.push_back(fine.time[i]);
    some.value[0].push_back(fine.value[0][i]);
  }
  EXPECT_NEAR(white_noise(some.time, some.value[0]), 0.002, 2e-4);
}

TEST(Verdict, RandomSwingsAreGoodAndWithinTheirSigmas) {
  constexpr unsigned swings = 60;
  double good = 0, covered = 0, squares = 0;
  for (unsigned seed = 1; seed <= swings; ++seed) {
    const auto [truth, noise, data] = random_swing(seed);
    const FitReport report = default_fit({data});
    good += report.verdict == Verdict::good ? 1 : 0;
    EXPECT_LT(report.rms, 1.5 * noise) << "seed " << seed;
    for (const auto& [name, error] : errors_in_sigmas(report, truth)) {
      EXPECT_LT(std::abs(error), 5) << name << " with seed " << seed;
      covered += std::abs(error) <= 2 ? 1 : 0;
      squares += error * error;
    }
  }
  EXPECT_GE(good, 0.95 * swings);
  EXPECT_GE(covered, 0.9 * 4 * swings);
  EXPECT_LT(std::sqrt(4 * swings / squares), 1.4);
}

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

TEST(Sigma, AndQAreNotSpoiltBySpikesAtRest) {
  const Swing truth{.omega0 = 6.5,
                    .alpha1 = 0.017,
                    .alpha_c = 1e-3,
                    .release = 0.3,
                    .duration = 90,
                    .sample_rate = 30};
  for (unsigned seed = 1; seed <= 6; ++seed) {
    recording::Series data = with_noise(simulate(truth), 0.002, seed);
    const double clean = named(default_fit({data}).parameters, "q").value;
    data.value[0][2500] += 0.025;
    data.value[0][2501] -= 0.02;
    const FitReport report = default_fit({data});
    EXPECT_NEAR(named(report.parameters, "q").value, clean, 0.02 * clean) << seed;
    EXPECT_LT(std::abs(errors_in_sigmas(report, truth)["alpha_c"]), 4) << seed;
  }
}

TEST(Q, IsThatOfTheSwingThoughTheRigIsBumpedAtRest) {
  const Swing truth{.omega0 = 6.5,
                    .alpha1 = 0.017,
                    .alpha2 = 0,
                    .alpha_c = 1e-3,
                    .release = 0.3,
                    .duration = 90,
                    .sample_rate = 30};
  const FitReport report = default_fit({changed(simulate(truth), [](double time, double angle) {
    return angle + (std::abs(time - 75) < 0.5 ? 0.015 : 0);
  })});
  // Its amplitude is (0.3 + b) e^(-α1 ω0 t / 2) - b, with b = 4 αc / π α1, and so it stops at 29 s.
  const double amplitude = named(report.parameters, "median_amplitude").value;
  EXPECT_NEAR(amplitude, 0.093, 0.01);
  const double q = 1 / (truth.alpha1 + 4 * truth.alpha_c / std::numbers::pi / amplitude);
  EXPECT_NEAR(named(report.parameters, "q").value, q, 0.03 * q);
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

TEST(Corrections, OneThatIsNotAdoptedIsCoveredBySigma) {
  // Correlated noise keeps any correction from making the fit good.
  const FitReport report = reviewed(
      spec_of({with_noise(drifting_swing(-3e-5, recording::Quantity::angle), 0.002, 1, 0.1)}));
  EXPECT_EQ(report.verdict, Verdict::approximate);
  EXPECT_FALSE(has(report, "corrected"));
  const Estimate omega0 = named(report.parameters, "omega0");
  EXPECT_NEAR(omega0.value, bob_swing.omega0, 1.5 * omega0.sigma);
}

TEST(Verdict, RunsWhoseFrequenciesDifferGetTheirOwn) {
  std::vector<recording::Series> runs;
  for (const double omega0 : {5.18, 5.2, 5.25}) {
    Swing swing = bob_swing;
    swing.omega0 = omega0;
    runs.push_back(with_noise(simulate(swing), 0.002, runs.size()));
  }
  const FitReport report = reviewed(spec_of(runs));
  EXPECT_EQ(report.verdict, Verdict::good);
  EXPECT_NEAR(named(report.parameters, "omega0").value, 5.21, 1e-4);
  EXPECT_NEAR(measure(report.runs[2].findings, "omega0"), 5.25, 1e-4);
  expect_covered(report, "alpha2", bob_swing.alpha2);

  runs.back() = with_noise(simulate({.omega0 = 6, .alpha1 = 0.01, .alpha2 = 0.006}), 0.002, 9);
  const FitReport mixed = reviewed(spec_of(runs));
  EXPECT_TRUE(mixed.refused);
  EXPECT_NE(mixed.reason.find("--each"), std::string::npos) << mixed.reason;
}

TEST(Verdict, APoorFitKeepsItsNumbersOnlyByTheUsersChoice) {
  const auto beats = [](double time, double angle) {
    return angle * (1 + 0.4 * std::sin(0.5 * time));
  };
  const problem::Spec driven = spec_of({changed(simulate(bob_swing), beats)}, {"viscous"});
  const FitReport refused = reviewed(driven);
  EXPECT_TRUE(refused.refused);
  EXPECT_TRUE(refused.parameters.empty());
  EXPECT_FALSE(column(refused.runs[0].findings, "motion", "fitted").empty());
  const FitReport accepted = reviewed(driven, {.accept_poor = true});
  EXPECT_EQ(accepted.verdict, Verdict::poor);
  EXPECT_FALSE(accepted.parameters.empty());

  const recording::Series drag = simulate({.alpha1 = 0, .alpha2 = 0.1, .release = 2.5});
  const FitReport simpler = reviewed(spec_of({with_noise(drag, 0.002, 1)}, {"coulomb"}));
  EXPECT_EQ(simpler.verdict, Verdict::poor);
  EXPECT_FALSE(simpler.refused);
}

TEST(Verdict, AClockThatMakesUpItsLossesIsRefused) {
  const auto kicked = [](double time, double angle) {
    return angle * std::exp(0.025 * 4 * std::floor(time / 4));
  };
  const recording::Series free =
      simulate({.omega0 = 5, .alpha1 = 0.01, .alpha2 = 0, .release = 0.05, .duration = 60});
  EXPECT_TRUE(reviewed(spec_of({changed(free, kicked)})).refused);
}

TEST(Verdict, AFitThatContradictsItsRigIsRefused) {
  problem::Spec spec = spec_of({short_swing(1, {.omega0 = 8 * 1.07})});
  spec.rigs[0].build = bob();
  EXPECT_FALSE(reviewed(spec).refused);
  spec.runs[0].data = short_swing(1, {.omega0 = 8 * 1.3});
  EXPECT_TRUE(reviewed(spec).refused);
}

TEST(Verdict, TwoLinksWithoutARigGiveTheirRatios) {
  problem::Spec spec = spec_for(bench_rig(), {"viscous"});
  add_simulated_run(spec, {{"viscous1", 3e-4}, {"viscous2", 4e-5}, {"phi0_1", 2}, {"phi0_2", 1}}, 6,
                    100, 1e-3);
  const model::TwoLinkConstants truth = *model::two_link_constants(bench_rig());
  spec.rigs[0].build.links = {{}, {}};
  const FitReport report = reviewed(spec);
  EXPECT_EQ(report.verdict, Verdict::good);
  expect_covered(report, "a_b", truth.a / truth.b);
  expect_covered(report, "g2_b", truth.g2 / truth.b);
  expect_covered(report, "viscous1", 3e-4 / truth.b);
}

TEST(Readings, AreThoseOfTheTextbookForASmallViscousSwing) {
  const FitReport report = reviewed(
      spec_of({with_noise(simulate({.alpha1 = 0.01, .alpha2 = 0, .release = 0.05}), 1e-4, 1)},
              {"viscous"}));
  expect_covered(report, "period", 2 * std::numbers::pi / 8);
  expect_covered(report, "equivalent_length", 9.81 / 64);
  expect_covered(report, "q", 1 / 0.01);
  expect_covered(report, "decay_time", 2 / (0.01 * 8));
  EXPECT_NEAR(named(report.parameters, "median_amplitude").value, 0.05 * std::exp(-0.04 * 15),
              2e-4);
  EXPECT_LT(named(report.parameters, "q").sigma, 0.1);
}

TEST(Profile, FollowsACurvedValleyToItsBounds) {
  const problem::Spec spec =
      spec_of({random_swing(1051).data}, {"viscous", "quadratic", "coulomb"});
  const search::Fit fit = fitted(spec);
  const FitReport report = reported(fit, {.profile = true});
  const auto& names = named(named(report.findings.tables, "profiles").columns, "parameter").texts;
  const std::vector<double> values = column(report.findings, "profiles", "value");
  const std::vector<double> objectives = column(report.findings, "profiles", "objective");
  EXPECT_EQ(values.front(), 0) << names.front();

  // Each point below the best dry friction is as low as a whole search with that value fixed.
  const double best = named(report.parameters, "alpha_c").value;
  int compared = 0;
  for (std::size_t row = 0; row < names.size(); ++row) {
    if (names[row] != "alpha_c" || values[row] >= best) continue;
    const problem::Setting held{.value = values[row], .fixed = true};
    const search::Fit whole = fitted(problem::with_setting(spec, "alpha_c", held));
    EXPECT_LT(search::chi_square_between(whole, objectives[row]), 0.5) << values[row];
    ++compared;
  }
  EXPECT_GE(compared, 5);
  EXPECT_EQ(column(report.findings, "profile_intervals", "minus").back(), best);

  // Towards heavier damping the valley stays flat, well beyond the search's budget of steps.
  EXPECT_FALSE(column(report.findings, "profile_intervals", "plus").front() <
               2 * named(report.parameters, "omega0").sigma);
}

TEST(Profile, FindsAnEndWhereAnotherTermMeetsItsBound) {
  // Up to there the viscous term can take the others' share, and then the objective leaps.
  const problem::Spec spec =
      spec_of({random_swing(100071).data}, {"viscous", "quadratic", "coulomb"});
  const search::Fit fit = fitted(spec);
  const FitReport report = reported(fit, {.profile = true});
  const double end = named(report.parameters, "alpha1").value +
                     column(report.findings, "profile_intervals", "plus")[1];
  const search::Fit there =
      fitted(problem::with_setting(spec, "alpha1", {.value = end, .fixed = true}));
  EXPECT_GT(search::chi_square_between(fit, there.objective), 2);
  EXPECT_LT(search::chi_square_between(fit, there.objective), 8);
}

TEST(Profile, IsWidenedByTheRigsUncertainty) {
  problem::Spec spec =
      spec_of({short_swing(1, {.alpha_a = 0.05})}, {"viscous", "quadratic", "added_inertia"});
  spec.rigs[0].build = bob();
  spec.rigs[0].build.links[0].inertia->sigma = 0.01 * spec.rigs[0].build.links[0].inertia->value;
  const FitReport report = reviewed(spec, {.profile = true});
  EXPECT_NEAR(column(report.findings, "profile_intervals", "plus").back(), 2 * 0.01 * 1.05, 2e-4);
  EXPECT_NEAR(column(report.findings, "profile_intervals", "minus").back(), 2 * 0.01 * 1.05, 2e-4);
}

}  // namespace
}  // namespace pendula::analysis
