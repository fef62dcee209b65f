// A fit against recordings that it has not seen.
#pragma once

#include <vector>

#include "analysis/examination.hpp"

namespace pendula::analysis {

struct EarlierFit {
  problem::Problem problem;
  problem::Point point;
};

/// Fits only the initial states of the runs and holdouts of `recordings`, with the model, the rig
/// and the damping of an earlier fit. The solver, the loss and the initial state are those of
/// `recordings`. There is a Fit for each of its rigs, ready for summarise(). It leaves out a stop
/// as an ordinary fit would.
///
/// A rig takes the earlier rig of its name. Failing that, coefficients per unit length serve any
/// rig that states its build, and a lone earlier rig serves where no name matches. Otherwise
/// InputError is thrown.
std::vector<search::Fit> score(const std::vector<EarlierFit>& earlier,
                               const problem::Spec& recordings, tasks::Runner& runner);

/// For each fit with holdouts, the fit of their initial states alone, with them as its runs.
Variants score_holdouts(const std::vector<Examined>& fits, tasks::Runner& runner);

}  // namespace pendula::analysis
