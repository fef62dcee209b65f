// All that is worked out about a fit for its report, and the steps that work it out. A step with a
// runner serves all the fits in one stage.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/readings.hpp"
#include "analysis/uncertainty/spread.hpp"

namespace pendula::analysis {

/// A run's own fit.
struct RunAlone {
  double distance = 0;                   ///< NaN if it failed
  std::map<std::string, double> values;  ///< of its readings; none if it failed

  void serialize(auto& archive) { archive(distance, values); }
};

struct Evidence {
  const Examined& examined;
  const search::Fit& fit = examined.fit;
  Spread spread;
  std::vector<double> data_sigma;  ///< for each reading, without the rig's part
  std::vector<double> rig_sigma;
  std::vector<RunAlone> runs_alone;  ///< none for a fit with one run, or with nothing to estimate
  std::optional<search::Descent> by_reference;  ///< by CVODE, for a solver that is never refined

  /// The rms that a run has in its own fit.
  double rms_alone(const FitReport& report, std::size_t run) const {
    return report.runs[run].rms * runs_alone[run].distance / examined.models[run].distance;
  }
};

/// What the sigmas of a rig's own numbers do to the readings, to first order. The free parameters
/// follow each change as a new fit would, and different numbers count as independent.
void find_rig_sigmas(std::vector<Evidence>& all, tasks::Runner& runner);

/// Second opinions on a fit: from each run alone, and from the reference solver.
void find_refits(std::vector<Evidence>& all, tasks::Runner& runner);

/// Adds `profiles` and `profile_intervals` to each report that has sigmas. What these have beyond
/// the data's scatter, such as the rig's uncertainty, no profile can show, and it widens the curves
/// in quadrature.
void add_profiles(std::vector<FitReport>& reports, const std::vector<Evidence>& all,
                  tasks::Runner& runner);

/// What a reader should be told before trusting a fit. Needs the report's parameters and runs.
void add_warnings(FitReport& report, const Evidence& evidence);

}  // namespace pendula::analysis
