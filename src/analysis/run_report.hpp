// How well the model follows one run.
#pragma once

#include <vector>

#include "analysis/dynamics.hpp"
#include "analysis/report.hpp"

namespace pendula::analysis {

/// Sums over the samples that count: those whose weight is not zero.
struct Misfit {
  double count = 0;
  double squares = 0;    ///< of the residuals
  double variation = 0;  ///< of the data about each link's mean
  std::vector<double> rms_by_link;

  double rms() const;
};

/// Over the samples from `first` on.
Misfit misfit(const recording::Series& data, const problem::Motion& motion, std::size_t first = 0);

struct RunSummary {
  RunReport report;
  std::vector<double> rms_by_link;
  std::vector<Loss> losses;
};

RunSummary summarise_run(const search::Fit& fit, std::size_t run);

}  // namespace pendula::analysis
