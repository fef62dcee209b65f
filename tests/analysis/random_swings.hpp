// Seeded random swings over the whole range that a lab meets, and how well their fits cover the
// truth.
#pragma once

#include <algorithm>
#include <map>

#include "analysis/review.hpp"
#include "analysis/swings.hpp"

namespace pendula::test {

struct RandomSwing {
  Swing swing;
  double noise = 0;
  recording::Series data;
};

/// ω0 from 1 to 30, releases from 0.1 to 3 rad, α1 up to 5, each term present or absent, 12 to 200
/// samples a period, and 4 to 80 periods. The noise is 0.1% to 1% of the release.
inline RandomSwing random_swing(unsigned seed) {
  std::mt19937 random(seed * 7919 + 1);
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p32; };
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, uniform());
  };
  const auto perhaps = [&](double low, double high) {
    const double value = between(low, high);
    return uniform() < 0.5 ? value : 0;
  };
  Swing swing{.omega0 = between(1, 30), .release = 0.1 + 2.9 * uniform()};
  swing.alpha1 = perhaps(1e-3, 5);
  swing.alpha2 = perhaps(1e-3, 0.3);
  swing.alpha_c = std::sin(swing.release) * perhaps(1e-4, 0.05);
  const double period = 2 * std::numbers::pi / swing.omega0;
  swing.sample_rate = between(12, 200) / period;
  swing.duration = between(4, 80) * period;
  const double noise = swing.release * between(1e-3, 1e-2);
  return {swing, noise, with_noise(simulate(swing), noise, seed)};
}

/// The default fit, as `pendula fit` makes it.
inline analysis::FitReport default_fit(const std::vector<recording::Series>& runs) {
  tasks::SerialRunner runner;
  const problem::Problem problem(spec_of(runs, {"viscous", "quadratic", "coulomb"}));
  return analysis::review(search::fit({problem}, {}, runner), {}, runner).reports.front();
}

/// Each coefficient's error in sigmas; infinite if it has no value.
inline std::map<std::string, double> errors_in_sigmas(const analysis::FitReport& report,
                                                      const Swing& truth) {
  std::map<std::string, double> errors{{"omega0", truth.omega0},
                                       {"alpha1", truth.alpha1},
                                       {"alpha2", truth.alpha2},
                                       {"alpha_c", truth.alpha_c}};
  for (auto& [name, value] : errors) {
    const auto found = std::ranges::find(report.parameters, name, &analysis::Estimate::name);
    value = found == report.parameters.end() ? HUGE_VAL : (found->value - value) / found->sigma;
  }
  return errors;
}

/// Five to eight releases of one pendulum. Between them each term, or ω0, or all, vary about
/// `truth`.
inline std::vector<recording::Series> differing_runs(const Swing& truth, unsigned seed) {
  const recording::Series normal =
      with_noise({.time = {0, 1}, .value = {std::vector<double>(32)}}, 1, seed + 1'000'000);
  auto next = normal.value[0].begin();
  std::vector<recording::Series> runs;
  for (unsigned run = 0; run < 5 + seed % 4; ++run) {
    Swing swing = truth;
    swing.release = 0.4 + 0.2 * run;
    swing.alpha1 *= 1 + (seed % 3 == 1 ? 0 : 0.03) * *next++;
    swing.alpha2 *= 1 + (seed % 3 == 2 ? 0.03 : 0) * *next++;
    swing.omega0 *= 1 + (seed % 3 == 0 ? 0 : 0.003) * *next++;
    runs.push_back(with_noise(simulate(swing), 0.002, 100 * seed + run));
  }
  return runs;
}

}  // namespace pendula::test
