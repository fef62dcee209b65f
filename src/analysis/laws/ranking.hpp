// Ranks sets of laws by how well they predict a rig that is left out. They are fitted to the rigs'
// own coefficients, by generalised least squares, so that no trajectory is integrated again.
#pragma once

#include <vector>

#include "analysis/laws/rigs_alone.hpp"

namespace pendula::analysis {

struct LawFit {
  problem::Problem problem;
  problem::Point point;
  double chi_square = 0;
  double forecast = 0;  ///< the sum over the rigs of the χ² that each adds to a fit of the others
};

struct Ranking {
  std::vector<LawFit> fits;  ///< the choice comes first, and those that are ruled out last
  double freedom = 0;        ///< how many numbers the rigs gave
  double margin = 0;         ///< by which a forecast must be worse to count as worse
  double least = 0;          ///< the best forecast

  bool rules_out(const LawFit& fit) const { return !(fit.forecast <= least + margin); }
};

/// The sets that these rigs could tell apart, and that hold every law that the settings name. The
/// first has the most.
std::vector<std::vector<std::string>> law_sets(const problem::Spec& spec);

/// `near` supplies the start, and what belongs to one rig.
LawFit fit_laws(problem::Spec spec, const std::vector<RigAlone>& rigs, const search::Fit& near);

Ranking rank_laws(const problem::Spec& spec, const std::vector<RigAlone>& rigs,
                  const search::Fit& near);

}  // namespace pendula::analysis
