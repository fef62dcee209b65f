// Simulated swings whose period jumps from cycle to cycle, by lost samples or by another cause.
#include "analysis/random_swings.hpp"
#include "analysis/reports.hpp"

namespace pendula::analysis {
namespace {

using namespace test;

/// Each sample begins a `packet` of lost ones by this `chance`. The rest are timed as if none were.
recording::Series with_lost_samples(const Swing& truth, double chance, unsigned packet,
                                    unsigned seed) {
  const recording::Series all = simulate(truth);
  std::mt19937 random(seed);
  recording::Series kept{.value = {{}}};
  for (std::size_t i = 0; i < all.time.size(); ++i) {
    kept.time.push_back(all.time[kept.time.size()]);
    kept.value[0].push_back(all.value[0][i]);
    if (static_cast<double>(random()) < chance * 0x1p32) i += packet;
  }
  return with_noise(kept, 0.001, seed);
}

TEST(LostSamples, OnePercentIsRefusedAtAnySampleRate) {
  for (const double rate : {25, 60, 200}) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
      Swing truth = bob_swing;
      truth.sample_rate = rate;
      const unsigned packet = 1 + seed % 2;
      const FitReport report =
          default_fit({with_lost_samples(truth, 0.012 / packet, packet, seed)});
      EXPECT_TRUE(report.refused) << rate << " Hz with seed " << seed;
      EXPECT_NE(report.reason.find("samples were lost"), std::string::npos) << report.reason;
    }
  }
}

TEST(LostSamples, AFewAreCoveredBySigma) {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    Swing truth = bob_swing;
    truth.sample_rate = 120;
    truth.duration = 120;
    truth.alpha1 = 0.002;
    expect_covered(default_fit({with_lost_samples(truth, 0.0012, 1, seed)}), "omega0",
                   truth.omega0);
  }
}

TEST(LostSamples, AreNotBlamedForTheBeatsOfASecondMode) {
  Swing truth = bob_swing;
  truth.sample_rate = 25;
  for (const double omega : {3.1, 7.0, 7.6}) {
    SCOPED_TRACE(omega);
    const auto two_modes = [&](double time, double angle) {
      return angle + 0.06 * std::exp(-time / 20) * std::sin(omega * time);
    };
    const FitReport report = default_fit({changed(simulate(truth), two_modes)});
    EXPECT_EQ(report.verdict, Verdict::approximate) << report.reason;
    for (const auto& [name, error] : errors_in_sigmas(report, truth))
      EXPECT_LT(std::abs(error), 3) << name;
  }
}

}  // namespace
}  // namespace pendula::analysis
