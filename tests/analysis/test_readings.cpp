#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

TEST(Readings, AndSigmasAreNotSpoiltBySpikesAtRest) {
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

TEST(Readings, AreThoseOfTheSwingThoughTheRigIsBumpedAtRest) {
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

}  // namespace
}  // namespace pendula::analysis
