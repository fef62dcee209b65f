#include "analysis/reports.hpp"
#include "analysis/score.hpp"
#include "support/errors.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

/// The jackknife as the textbook has it: a full fit without each eighth.
double sigma_by_refits(const search::Fit& fit, const std::string& name) {
  std::vector<double> estimates;
  for (std::size_t block = 0; block < 8; ++block) {
    problem::Spec spec = fit.problem.spec();
    recording::Series& data = spec.runs[0].data;
    const std::size_t size = data.time.size();
    data.weight = {std::vector<double>(size, 1)};
    for (std::size_t i = size * block / 8; i < size * (block + 1) / 8; ++i) data.weight[0][i] = 0;
    estimates.push_back(
        search::refine(problem::Problem(spec), fit.point).last[fit.problem.find(name)[0]]);
  }
  double mean = 0;
  for (const double estimate : estimates) mean += estimate / 8;
  double squares = 0;
  for (const double estimate : estimates) squares += std::pow(estimate - mean, 2);
  return std::sqrt(squares * 7 / 8);
}

TEST(Sigma, IsThatOfEightFullRefitsUnderCorrelatedNoise) {
  const recording::Series clean = simulate({.alpha1 = 0.02, .alpha2 = 0.01, .duration = 10});
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const search::Fit fit = fitted(spec_of({with_noise(clean, 0.003, seed, 0.1)}));
    const FitReport report = reported(fit);
    for (const char* name : {"omega0", "alpha1"}) {
      EXPECT_NEAR(named(report.parameters, name).sigma / sigma_by_refits(fit, name), 1, 0.03)
          << name << " with seed " << seed;
    }
  }
}

TEST(Sigma, CoversTheTruthUnderCorrelatedNoiseWithoutDwarfingIt) {
  const recording::Series clean = simulate({.duration = 15});
  int covered = 0;
  double claimed = 0;
  double actual = 0;
  for (unsigned seed = 1; seed <= 30; ++seed) {
    const FitReport report = reported(spec_of({with_noise(clean, 0.003, seed, 0.1)}));
    const Estimate& alpha2 = named(report.parameters, "alpha2");
    covered += std::abs(alpha2.value - 0.003) < 2 * alpha2.sigma ? 1 : 0;
    claimed += std::pow(alpha2.sigma, 2);
    actual += std::pow(alpha2.value - 0.003, 2);
  }
  EXPECT_GE(covered, 25);
  EXPECT_LT(std::sqrt(claimed / actual), 2);
}

TEST(Sigma, CarriesThatOfTheRigsInertia) {
  problem::Spec spec =
      spec_of({short_swing(1, {.alpha_a = 0.02})}, {"viscous", "quadratic", "added_inertia"});
  spec.rigs[0].build = bob();
  const FitReport exact = reported(spec);
  EXPECT_TRUE(std::isnan(named(exact.parameters, "omega0").sigma));
  EXPECT_LT(named(exact.parameters, "alpha_a").sigma, 1e-3);

  model::Uncertain& inertia = *spec.rigs[0].build.links[0].inertia;
  inertia.sigma = 0.01 * inertia.value;
  const FitReport loose = reported(spec);
  // The data fix (1 + αa) I, and so the damping in SI too.
  EXPECT_NEAR(named(loose.parameters, "alpha_a").sigma, 0.0102, 1e-4);
  EXPECT_NEAR(named(loose.parameters, "omega0").sigma, 0.04, 1e-6);
  EXPECT_NEAR(named(loose.parameters, "c2").sigma / named(exact.parameters, "c2").sigma, 1, 0.01);
}

TEST(Sigma, IsLeftOutForAMethodThatMinimisesSomethingElse) {
  const FitReport report = reported(fitted(spec_of({short_swing(1)})), {{methods::Method::energy}});
  EXPECT_TRUE(std::isnan(named(report.parameters, "alpha1").sigma));
  EXPECT_NEAR(report.rms, 0.003, 2e-4);
}

TEST(Scatter, ShowsRunsThatDisagree) {
  const FitReport report = reported(spec_of({short_swing(1, {.alpha1 = 0.004, .alpha2 = 0}),
                                             short_swing(2, {.alpha1 = 0.008, .alpha2 = 0}),
                                             short_swing(3, {.alpha1 = 0.012, .alpha2 = 0})},
                                            {"viscous"}));
  EXPECT_NEAR(named(report.parameters, "alpha1").scatter, 0.004, 2e-5);
  EXPECT_NEAR(column(report.findings, "run_fits", "alpha1")[2], 0.012, 2e-5);
  EXPECT_NEAR(column(report.findings, "run_fits", "rms")[2], 0.003, 2e-4);
  EXPECT_TRUE(has_warning(report.findings, Code::runs_disagree));
}

TEST(Profile, OfAWellDeterminedFitIsTheParabolaOfItsSigma) {
  const FitReport report = reported(fitted(spec_of({short_swing(1)})), {.profile = true});
  const auto& names = named(named(report.findings.tables, "profiles").columns, "parameter").texts;
  ASSERT_EQ(names.size(), 3 * 13U);
  for (std::size_t row = 0; row < names.size(); ++row) {
    const Estimate& estimate = named(report.parameters, names[row]);
    const double away = column(report.findings, "profiles", "value")[row] - estimate.value;
    EXPECT_NEAR(column(report.findings, "profiles", "deviance")[row],
                std::pow(away / estimate.sigma, 2), 0.2);
  }
  const double sigma = named(report.parameters, "alpha1").sigma;
  EXPECT_NEAR(column(report.findings, "profile_intervals", "minus")[1] / sigma, 2, 0.02);
  EXPECT_NEAR(column(report.findings, "profile_intervals", "plus")[1] / sigma, 2, 0.02);
}

TEST(Profile, OfATermAtItsBoundGivesAnUpperLimit) {
  const problem::Spec spec = spec_of({short_swing(1, {.alpha1 = 0.02, .alpha2 = -0.001})});
  const FitReport report = reported(fitted(spec), {.profile = true});
  EXPECT_EQ(column(report.findings, "profile_intervals", "minus")[2], 0);
  EXPECT_GT(column(report.findings, "profile_intervals", "plus")[2], 0);
  EXPECT_LT(column(report.findings, "profile_intervals", "plus")[2],
            2 * named(report.parameters, "alpha2").sigma);
}

TEST(Warnings, NameATermAtItsBoundWhichKeepsASigma) {
  const problem::Spec spec = spec_of({short_swing(1, {.alpha1 = 0.02, .alpha2 = -0.001})});
  const FitReport report = reported(spec);
  EXPECT_EQ(named(report.parameters, "alpha2").state, State::at_bound);
  EXPECT_GT(named(report.parameters, "alpha2").sigma, 0);
  EXPECT_EQ(codes(report.findings), std::vector<std::string>{"at_bound"});

  problem::Spec unbounded = spec;
  unbounded.allow_negative = true;
  EXPECT_EQ(codes(reported(unbounded).findings), std::vector<std::string>{"unphysical"});
}

TEST(Warnings, NameTermsThatASwingOfOneAmplitudeCannotSeparate) {
  problem::Spec spec = spec_of({short_swing(1, {.alpha1 = 5e-4, .alpha2 = 5e-4, .release = 0.5})});
  spec.allow_negative = true;
  const FitReport report = reported(spec);
  EXPECT_TRUE(has_warning(report.findings, Code::inseparable));
  EXPECT_TRUE(has_warning(report.findings, Code::undetermined));
  EXPECT_LT(column(report.findings, "correlations", "alpha1")[2], -0.999);
}

TEST(Holdouts, AreScoredAndNeverFittedTo) {
  problem::Spec spec = spec_of({short_swing(1)});
  const FitReport without = reported(spec);
  spec.holdouts = {{"same", 0, short_swing(2, {.release = 1})},
                   {"oiled", 0, short_swing(3, {.alpha1 = 0.001})}};
  const FitReport report = reported(spec);
  EXPECT_EQ(named(report.parameters, "alpha1").value, named(without.parameters, "alpha1").value);
  EXPECT_EQ(report.rms, without.rms);
  EXPECT_TRUE(named(report.runs, "same").holdout);
  EXPECT_NEAR(named(report.runs, "same").rms, 0.003, 3e-4);
  ASSERT_EQ(codes(report.findings), std::vector<std::string>{"poor_holdout"});
  EXPECT_EQ(report.findings.warnings[0].run, "oiled");
}

TEST(Score, HoldsAnEarlierFitAndFindsTheNewRelease) {
  const search::Fit earlier = fitted(spec_of({short_swing(1)}));
  problem::Spec later = spec_of({short_swing(2, {.release = 1})}, {"coulomb"});
  later.rigs[0].build.name = "tuesday";
  tasks::SerialRunner runner;
  const FitReport report = reported(score({{earlier.problem, earlier.point}}, later, runner).at(0));
  EXPECT_EQ(report.name, "tuesday");
  EXPECT_EQ(named(report.parameters, "alpha2").state, State::fixed);
  EXPECT_EQ(named(report.parameters, "alpha2").value,
            earlier.point[earlier.problem.find("alpha2")[0]]);
  EXPECT_NEAR(measure(report.runs[0].findings, "phi0"), 1, 0.002);
  EXPECT_NEAR(report.rms, 0.003, 3e-4);
}

TEST(Score, RefusesToGuessBetweenRigs) {
  std::vector<EarlierFit> earlier;
  for (const char* name : {"short", "long"}) {
    problem::Spec spec = spec_of({short_swing(1)});
    spec.rigs[0].build.name = name;
    const problem::Problem problem(spec);
    earlier.push_back({problem, problem.values()});
  }
  tasks::SerialRunner runner;
  EXPECT_TRUE(refuses([&] { score(earlier, spec_of({short_swing(2)}), runner); },
                      {"no rig 'rig'", "short, long"}));
}

}  // namespace
}  // namespace pendula::analysis
