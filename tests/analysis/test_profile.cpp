#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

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
