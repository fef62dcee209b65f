#include "analysis/motion/damping_curve.hpp"
#include "analysis/motion/dynamics.hpp"
#include "analysis/motion/envelope.hpp"
#include "analysis/reports.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

TEST(Measures, FollowTheirDefinitions) {
  const problem::Spec spec = spec_of({short_swing(1), short_swing(2, {.release = 0.6})});
  const FitReport report = reported(spec);
  const RunReport& run = report.runs[1];
  const std::vector<double>& seen = spec.runs[1].data.value[0];
  const std::vector<double>& model = column(run.findings, "motion", "fitted");
  ASSERT_EQ(run.samples, 1000U);
  double mean = 0;
  for (const double value : seen) mean += value / 1000;
  double squares = 0;
  double variation = 0;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    squares += std::pow(seen[i] - model[i], 2);
    variation += std::pow(seen[i] - mean, 2);
  }
  EXPECT_NEAR(run.rms, std::sqrt(squares / 1000), 1e-12);
  EXPECT_NEAR(run.avg, std::sqrt(squares) / 1000, 1e-12);
  EXPECT_NEAR(measure(run.findings, "fit_percent"), 100 * (1 - std::sqrt(squares / variation)),
              1e-9);
  EXPECT_NEAR(measure(run.findings, "fpe"), squares / 1000 * 1.006 / 0.994, 1e-15);
  EXPECT_NEAR(measure(run.findings, "phi0"), 0.6, 0.002);
  EXPECT_DOUBLE_EQ(report.rms, (report.runs[0].rms + run.rms) / 2);
  EXPECT_NEAR(report.objective, 2000 * report.avg, 1e-6);
  EXPECT_EQ(column(report.findings, "starts", "last_alpha1").size(),
            measure(report.findings, "starts"));
  EXPECT_EQ(codes(report.findings), std::vector<std::string>{});
}

TEST(Envelope, RecoversAnExactCurve) {
  std::vector<signal::Peak> peaks(20);
  for (int i = 0; i < 20; ++i)
    peaks[i] = {0.3 + 0.6 * i, 1.5 * std::exp(-0.2 * (0.3 + 0.6 * i)) + 0.1};
  const Envelope found = fit_envelope(peaks).value();
  EXPECT_NEAR(found.a, 1.5, 1e-6);
  EXPECT_NEAR(found.beta, 0.2, 1e-6);
  EXPECT_NEAR(found.b, 0.1, 1e-6);
  EXPECT_NEAR(envelope_rms(found, {1.03 * found.a, found.beta, 1.03 * found.b}, 12), 0.03, 1e-9);
  EXPECT_FALSE(fit_envelope(std::span(peaks).first(3)));
}

TEST(Envelope, OfASmallViscousSwingDecaysAtHalfOfAlpha1Omega0) {
  const Swing swing{.alpha1 = 0.04, .alpha2 = 0, .release = 0.05, .duration = 15};
  const FitReport report = reported(spec_of({simulate(swing)}, {"viscous"}));
  const problem::Findings& run = report.runs[0].findings;
  EXPECT_NEAR(measure(run, "envelope_beta"), 0.16, 1e-3);
  EXPECT_NEAR(measure(run, "envelope_a"), 0.05, 1e-4);
  EXPECT_LT(measure(run, "envelope_rms"), 1e-3);
}

TEST(Motion, TorquesAndEnergiesAreInSiWhereTheInertiaIsKnown) {
  problem::Spec spec = spec_of({short_swing(3)});
  spec.rigs[0].build = bob();
  const FitReport report = reported(spec);
  const problem::Findings& run = report.runs[0].findings;
  const std::vector<double>& rate = column(run, "motion", "rate");
  const std::vector<double>& energy = column(run, "motion", "energy");
  const double c1 = named(report.parameters, "c1").value;
  const double c2 = named(report.parameters, "c2").value;
  EXPECT_NEAR(energy.front(), 9.81 * 9.81 / 64 * (1 - std::cos(1.2)), 2e-3);
  EXPECT_NEAR(column(run, "motion", "torque_viscous")[20], -c1 * rate[20], 1e-12);
  double viscous = 0;
  double quadratic = 0;
  for (const double value : rate) {
    viscous += 0.01 * c1 * value * value;
    quadratic += 0.01 * c2 * std::pow(std::abs(value), 3);
  }
  EXPECT_NEAR(viscous + quadratic, energy.front() - energy.back(), 1e-3);
  EXPECT_NEAR(column(report.findings, "energy_shares", "energy")[1], quadratic, 1e-3);
  EXPECT_NEAR(column(report.findings, "energy_shares", "share")[0],
              100 * viscous / (viscous + quadratic), 0.05);
}

/// The tables of the model's motion, with these values.
problem::Findings motion_with(const problem::Spec& spec,
                              const std::map<std::string, double>& values) {
  const problem::Problem problem(spec);
  problem::Point point = problem.values();
  for (const auto& [name, value] : values) point[problem.find(name).at(0)] = value;
  const problem::Steps steps = problem.calibrate({&point, 1});
  problem::Findings findings;
  add_dynamics(findings, {problem, point, steps}, 0, problem.motion(point, steps, 0));
  return findings;
}

TEST(Motion, DryFrictionBalancesGravityOnALinkAtRest) {
  const problem::Findings run =
      motion_with(spec_of({simulate({.duration = 3})}, {"coulomb"}),
                  {{"omega0", 8}, {"alpha_c", 0.1}, {"phi0", 0.45}, {"rate0", 0}});
  const double angle = column(run, "motion", "angle").back();
  EXPECT_NEAR(angle, 0.05, 0.01);
  EXPECT_NEAR(column(run, "motion", "torque_coulomb").back(), 64 * std::sin(angle), 1e-9);
}

TEST(Motion, AJointThatSticksHasTheTorqueThatCarriesTheLowerLink) {
  constexpr double l = 0.2, m = 0.2, d = l / 2, own = m * l * l / 12;
  recording::Series data = simulate({.duration = 0.9});
  data.value.push_back(data.value[0]);
  problem::Spec spec = spec_of({data}, {"coulomb"});
  spec.links = 2;
  const model::Link rod{.length = {{l}}, .mass = {{m}}, .inertia_com = {{own}}};
  spec.rigs[0].build.links = {rod, rod};
  const problem::Findings run = motion_with(spec, {{"coulomb1", 0},
                                                   {"coulomb2", 1},
                                                   {"phi0_1", 0.8},
                                                   {"phi0_2", 0.8},
                                                   {"rate0_1", 0},
                                                   {"rate0_2", 0}});
  const std::vector<double>& angle = column(run, "motion", "angle_2");
  for (std::size_t i = 0; i < angle.size(); ++i) {
    // The two swing as one uniform rod of twice the length.
    const double acceleration = -1.5 * 9.81 / (2 * l) * std::sin(angle[i]);
    const double needed =
        (own + m * d * (l + d)) * acceleration + m * 9.81 * d * std::sin(angle[i]);
    EXPECT_NEAR(column(run, "motion", "torque_coulomb_2")[i], needed, 1e-9) << i;
  }
}

model::Mechanics mechanics_of(const Swing& swing) {
  problem::Spec spec = spec_of({simulate({.duration = 1})}, {"viscous", "quadratic", "coulomb"});
  spec.settings = {{"omega0", {swing.omega0}},
                   {"alpha1", {swing.alpha1}},
                   {"alpha2", {swing.alpha2}},
                   {"alpha_c", {swing.alpha_c}}};
  const problem::Problem problem(spec);
  return problem.mechanics(problem.values(), 0);
}

TEST(EquivalentDamping, OfSmallSwingsIsTheTextbooks) {
  using std::numbers::pi;
  const CycleLoss loss = cycle_loss(mechanics_of({.alpha_c = 1e-4}), 0.02);
  EXPECT_NEAR(loss.alphas[0], 0.004, 1e-12);
  EXPECT_NEAR(loss.alphas[1], 8 / (3 * pi) * 0.003 * 0.02, 1e-8);
  EXPECT_NEAR(loss.alphas[2], 4 / pi * 1e-4 / 0.02, 2e-6);
  EXPECT_NEAR(loss.quality * (loss.alphas[0] + loss.alphas[1] + loss.alphas[2]), 1, 1e-4);
}

TEST(EquivalentDamping, QOfALargeSwingIsThatOfASimulatedCycle) {
  const Swing swing{
      .alpha1 = 4e-5, .alpha2 = 3e-5, .release = 2.5, .duration = 2, .sample_rate = 5000};
  const std::vector<double> angle = simulate(swing).value[0];
  const double next = *std::max_element(angle.begin() + 2500, angle.end());
  const double lost = (std::cos(next) - std::cos(2.5)) / (1 - std::cos(2.5));
  EXPECT_NEAR(cycle_loss(mechanics_of(swing), 2.5).quality * lost / (2 * std::numbers::pi), 1,
              2e-3);
}

TEST(EquivalentDamping, IsBetterDeterminedThanItsTerms) {
  const FitReport report = reported(spec_of({short_swing(4)}));
  const std::vector<double>& amplitude = column(report.findings, "damping_curve", "amplitude");
  EXPECT_NEAR(amplitude.back(), 1.2, 0.002);
  const double sigma = column(report.findings, "damping_curve", "sigma")[amplitude.size() / 2];
  EXPECT_GT(sigma, 0);
  EXPECT_LT(sigma, named(report.parameters, "alpha1").sigma / 5);
}

}  // namespace
}  // namespace pendula::analysis
