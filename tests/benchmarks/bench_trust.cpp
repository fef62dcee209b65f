// Whether the sigmas, the choice of model and the plan keep their promises, on simulated swings.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "analysis/comparison/compare.hpp"
#include "analysis/planning/plan.hpp"
#include "analysis/swings.hpp"

namespace {

using namespace pendula;

constexpr double noise = 0.003;
constexpr test::Swing truth;

struct Coverage {
  int alpha1 = 0;
  int alpha2 = 0;
  double claimed = 0;  ///< the sums of the squares of α2's sigmas, and of its errors
  double actual = 0;

  void count(const analysis::FitReport& report) {
    for (const analysis::Estimate& estimate : report.parameters) {
      const auto covers = [&](double value) {
        return std::abs(estimate.value - value) <= 2 * estimate.sigma ? 1 : 0;
      };
      if (estimate.name == "alpha1") alpha1 += covers(truth.alpha1);
      if (estimate.name != "alpha2") continue;
      alpha2 += covers(truth.alpha2);
      claimed += std::pow(estimate.sigma, 2);
      actual += std::pow(estimate.value - truth.alpha2, 2);
    }
  }
};

/// True if the counts are within their limits.
bool count_trust(const char* title, double memory, unsigned trials) {
  const recording::Series clean = test::simulate(truth);
  tasks::SerialRunner runner;
  Coverage two_terms;
  Coverage three_terms;
  int added = 0;
  int dropped = 0;
  for (unsigned seed = 1; seed <= trials; ++seed) {
    const problem::Spec spec = test::spec_of({test::with_noise(clean, noise, seed, memory)},
                                             {"viscous", "quadratic", "coulomb"});
    const analysis::Comparison comparison = analysis::compare(spec, {}, runner);
    two_terms.count(
        *std::ranges::find(comparison.reports, "viscous+quadratic", &analysis::FitReport::name));
    three_terms.count(comparison.reports.back());
    added += comparison.best.ends_with("coulomb") ? 1 : 0;
    dropped += comparison.best.starts_with("viscous+quadratic") ? 0 : 1;
  }
  fmt::print(
      "{}, of {}: 2 sigma covers alpha1 {} and alpha2 {} times ({} and {} with coulomb fitted "
      "too); a false term is picked {} times, and a true one dropped {}\n",
      title, trials, two_terms.alpha1, two_terms.alpha2, three_terms.alpha1, three_terms.alpha2,
      added, dropped);
  fmt::print("  alpha2's rms sigma over its rms error: {:.2f}\n",
             std::sqrt(two_terms.claimed / two_terms.actual));
  const int covered =
      std::min({two_terms.alpha1, two_terms.alpha2, three_terms.alpha1, three_terms.alpha2});
  return covered >= 0.85 * trials && added <= 0.15 * trials && dropped <= 0.05 * trials;
}

/// True if the prediction is within 25%.
bool check_plan(double release, unsigned trials) {
  tasks::SerialRunner runner;
  problem::Spec spec = test::spec_of({});
  spec.settings = {
      {"omega0", {truth.omega0}}, {"alpha1", {truth.alpha1}}, {"alpha2", {truth.alpha2}}};
  const analysis::Plan plan =
      analysis::plan(spec, {{}, {release}, truth.duration, truth.sample_rate, noise}, runner);

  const recording::Series clean = test::simulate({.release = release});
  std::vector<problem::Problem> problems;
  for (unsigned seed = 1; seed <= trials; ++seed) {
    problems.emplace_back(test::spec_of({test::with_noise(clean, noise, seed)}));
  }
  const std::vector<search::Fit> fits = search::fit(problems, {}, runner);
  fmt::print("plan at {} rad, predicted sigma over the scatter of {} fits:", release, trials);
  bool within = true;
  for (std::size_t i = 0; i < plan.parameters.size(); ++i) {
    const std::size_t index = problems.front().find(plan.parameters[i]).front();
    double mean = 0;
    for (const search::Fit& fit : fits) mean += fit.point[index] / trials;
    double squares = 0;
    for (const search::Fit& fit : fits) squares += std::pow(fit.point[index] - mean, 2);
    const double ratio = plan.sigma[i] / std::sqrt(squares / (trials - 1));
    fmt::print(" {} {:.2f}", plan.parameters[i], ratio);
    within = within && std::abs(ratio - 1) <= 0.25;
  }
  fmt::print("\n");
  return within;
}

}  // namespace

/// bench_trust [TRIALS]. With 100 or more, it fails if a figure is outside its limit.
int main(int argc, char** argv) try {
  const unsigned trials = argc > 1 ? std::stoul(argv[1]) : 100;
  const double period = 2 * std::numbers::pi / truth.omega0;
  const std::array results{count_trust("white noise", 0, trials),
                           count_trust("AR(1) noise over a period", period, trials),
                           check_plan(0.5, trials), check_plan(2, trials)};
  return trials < 100 || std::ranges::all_of(results, std::identity()) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_trust: %s\n", error.what());
  return 1;
}
