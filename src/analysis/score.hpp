// An earlier fit against recordings that it has not seen.
#pragma once

#include <vector>

#include "search/fit.hpp"

namespace pendula::analysis {

struct EarlierFit {
  problem::Problem problem;
  problem::Point point;
};

/// Fits only the initial states of the runs and holdouts of `recordings`, with the model, the rig
/// and the damping of an earlier fit. A run takes the fit that has a rig of its rig's name, or else
/// the only rig there is; InputError is thrown if neither settles it. The solver, the loss and the
/// initial state are those of `recordings`.
///
/// There is a Fit for each earlier fit that got a run, ready for summarise().
std::vector<search::Fit> score(const std::vector<EarlierFit>& earlier,
                               const problem::Spec& recordings, search::Runner& runner);

}  // namespace pendula::analysis
