// The torques and energies along a fitted motion, and the modes of two links.
#pragma once

#include <vector>

#include "analysis/report.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

/// The energy that one term took at one joint.
struct Loss {
  const model::TermInfo* term = nullptr;
  int joint = 0;
  double energy = 0;
  bool si = false;
};

/// Adds the tables `motion` and `energy_shares`. The losses add up to the fall in the model's
/// energy.
std::vector<Loss> add_dynamics(problem::Findings& findings, const search::Fit& fit, std::size_t run,
                               problem::Motion motion);

/// The table `energy_shares`, with the losses of the same term and joint added up.
problem::Table energy_shares(const std::vector<Loss>& losses, problem::Table::Reach reach);

/// The table `modes`. A measured frequency is NaN unless the runs end in small swings that show it.
problem::Table modes(const search::Fit& fit);

}  // namespace pendula::analysis
