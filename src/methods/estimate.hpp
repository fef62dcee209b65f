// One entry to every estimator.
//
// The papers' methods estimate damping alone. Whatever else is free (ω0, initial states) is held at
// the least-squares fit. docs/methods.md lists the tables that each leaves in a Fit's findings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "methods/options.hpp"
#include "problem/spec.hpp"
#include "search/fit.hpp"

namespace pendula::methods {

/// Why the method cannot serve this Spec, one of problem::split()'s; nothing if it can.
std::optional<std::string> refusal(const problem::Spec& spec, const Options& options);

/// A Fit for each of the Specs that problem::split() gives, but for `bisection`, which gives one
/// for each run, named after it. Throws InputError with the refusal, before any work.
std::vector<search::Fit> estimate(const std::vector<problem::Spec>& specs, const Options& options,
                                  tasks::Runner& runner);

/// The loss that the fit's terms predict along the measured path, over the measured drop, for all
/// runs together: 1 if they agree. NaN where no angle was measured, or no energy lost.
///
/// It integrates no trajectory. The derivatives are smoothed, unless estimate() was told otherwise.
double energy_closure(const search::Fit& fit);

/// True if the method's estimate is meant to be the objective's minimum, so that the objective's
/// curvature speaks of its uncertainty.
constexpr bool minimises_objective(Method method) {
  return method == Method::lm || method == Method::gradient || method == Method::bisection;
}

}  // namespace pendula::methods
