// The papers' estimators, as estimate() calls them.
#pragma once

#include <string>
#include <vector>

#include "methods/coefficients.hpp"
#include "methods/options.hpp"
#include "problem/normal.hpp"

namespace pendula::methods {

// Each takes least-squares fits, which hold whatever it does not estimate, and returns a Fit for
// each with its own point, starts and findings. estimate() integrates and checks the point.
using Fits = std::vector<search::Fit>;

Fits follow_gradient(const Fits& held, const Options& options, tasks::Runner& runner);
Fits bisect(const Fits& held, tasks::Runner& runner);
Fits intersect(const Fits& held, const Options& options, tasks::Runner& runner);
Fits fit_differences(const Fits& held, const Options& options, tasks::Runner& runner);
Fits fit_energy(const Fits& held, const Options& options, tasks::Runner& runner);

/// Fits the segments' initial states of two links. The offsets must be fixed.
void fit_states(Fits& fits, tasks::Runner& runner);

/// The fewest samples without a gap that fit_differences() can use.
inline constexpr std::size_t fewest_for_differences = 49;

/// Linear least squares: `point` with the model's parameters at their best within their bounds. The
/// model is of a sum of squares about the point where they are all 0.
problem::Point solve_within(problem::Quadratic model,
                            const std::vector<problem::Parameter>& parameters, problem::Point point,
                            Optimiser optimiser);

/// Runs `task` for every run of every fit, as one stage. The results are [fit][run].
auto for_each_run(const std::string& stage, const Fits& fits, tasks::Runner& runner,
                  const auto& task) {
  return runner.gather_groups(
      stage, fits.size(), [&](std::size_t i) { return fits[i].problem.spec().runs.size(); },
      [&](std::size_t i, std::size_t run) { return task(fits[i], run); });
}

}  // namespace pendula::methods
