// Second opinions on a fit: from each run alone, and from the reference solver.
#pragma once

#include <optional>
#include <vector>

#include "search/fit.hpp"

namespace pendula::analysis {

struct Refit {
  double objective = 0;        ///< NaN if it failed
  std::vector<double> values;  ///< for each of the first fit's readings(); NaN for another rig's
};

/// Each run's own fit, as [fit][run], with the run's distance as its objective. A fit with one run
/// or nothing to estimate has none.
std::vector<std::vector<Refit>> fit_runs_alone(const std::vector<search::Fit>& fits,
                                               search::Runner& runner);

/// For each fit by a solver that is never refined, the same fit by CVODE; for the others nothing.
std::vector<std::optional<Refit>> fit_by_reference(const std::vector<search::Fit>& fits,
                                                   search::Runner& runner);

/// The best descent in `problem` from the point of a fit to a like problem, and from the data.
search::Descent refit(const search::Fit& fit, const problem::Problem& problem);

}  // namespace pendula::analysis
