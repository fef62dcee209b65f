// From the runs' patterns to the verdict on a fit.
#pragma once

#include <string>
#include <vector>

#include "analysis/diagnostics/pattern.hpp"
#include "analysis/report.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

struct Judgement {
  Verdict verdict = Verdict::good;
  bool white = false;  ///< the residuals pass for white noise
  std::string reason;  ///< empty if the fit is good
  std::vector<Verdict> runs;
  bool rounded = false;  ///< it is good, with a pattern that an encoder's rounding explains
};

/// By the residuals alone. Each run has a pattern, and one with its sensor's rounding made random.
Judgement judge(const problem::Spec& spec, const std::vector<Pattern>& patterns,
                const std::vector<Pattern>& beyond_rounding);

/// Why a fit is poor however small its residuals are: it has not converged, it is no pendulum, or
/// it contradicts its rig's own numbers. Empty if nothing is amiss.
std::string objection_to(const search::Fit& fit);

/// Of two links: one of problem::ratio_names, over what the rig's numbers give, less 1. It is 0 if
/// the ratio is fixed, or the rig has no numbers.
double ratio_error(const search::Fit& fit, std::size_t ratio);

}  // namespace pendula::analysis
