// From estimates to results that may be printed: each is right within its sigma, or is refused.
#pragma once

#include <vector>

#include "analysis/report.hpp"
#include "methods/options.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

struct ReviewOptions {
  methods::Options method;   ///< what made the fits
  bool profile = false;      ///< add the profile likelihoods
  bool accept_poor = false;  ///< a poor fit keeps its numbers
  bool amend = true;         ///< a fit that is not good may change its model: see amendments.hpp
};

struct Reviewed {
  std::vector<search::Fit> fits;
  std::vector<FitReport> reports;  ///< one for each fit
};

/// Judges, amends and summarises the fits. A poor one is refused, unless it is poor only because
/// the user chose a simpler model, a textbook method or a crude solver: that is, unless the full
/// model does describe its recordings.
Reviewed review(std::vector<search::Fit> fits, const ReviewOptions& options, tasks::Runner& runner);

}  // namespace pendula::analysis
