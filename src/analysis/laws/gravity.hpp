// g, and the error that all lengths share, from the rigs' periods.
#pragma once

#include <vector>

#include "analysis/report.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

/// Of small swings. A rig that gives only its length is taken for a bob.
struct RigPeriod {
  model::Rig build;
  double value = 0;
  double sigma = 0;
};

struct Gravity {
  double value = 0;
  double sigma = 0;
  double offset = 0;  ///< to be added to each length; NaN with fewer than three lengths
  double offset_sigma = 0;
};

Gravity fit_gravity(const std::vector<RigPeriod>& periods);

/// Throws InputError unless every rig is one link with a length, which swings freely.
void require_lengths(const problem::Spec& spec);

/// The table `gravity`: one row, from the rigs of all the fits.
void add_gravity(const std::vector<search::Fit>& fits, const std::vector<FitReport>& reports,
                 problem::Findings& findings);

}  // namespace pendula::analysis
