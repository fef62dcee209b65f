// The torques and energies along a fitted motion, and the modes of two links.
#pragma once

#include <vector>

#include "analysis/report.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

/// Adds the table `motion`, and `energy_shares` with what each term took at each joint. That adds
/// up to the fall in the model's energy.
void add_dynamics(problem::Findings& findings, const search::Fit& fit, std::size_t run,
                  problem::Motion motion);

/// The runs' tables `energy_shares`, added up.
problem::Table energy_shares(const std::vector<RunReport>& runs, problem::Table::Reach reach);

/// The table `modes`. A measured frequency is NaN unless the runs end in small swings that show it.
problem::Table modes(const search::Fit& fit);

}  // namespace pendula::analysis
