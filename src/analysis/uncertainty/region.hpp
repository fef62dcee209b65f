// The joint confidence region of two parameters, from the profile of the objective.
#pragma once

#include <string>

#include "analysis/report.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

/// Adds the table `region_<x>_<y>` to the report: the outline within which the pair lies with 95%
/// confidence. It is widened by as much as the report's sigmas exceed those of white noise. There
/// is none unless both are estimated, and shared by all runs.
void add_confidence_region(const search::Fit& fit, const std::string& x, const std::string& y,
                           tasks::Runner& runner, FitReport& report);

}  // namespace pendula::analysis
