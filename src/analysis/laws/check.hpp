// Chooses an overall fit's laws, or checks those that were given, against each rig's own fit.
#pragma once

#include <optional>

#include "analysis/laws/ranking.hpp"
#include "analysis/report.hpp"
#include "methods/options.hpp"

namespace pendula::analysis {

struct LawCheck {
  std::vector<RigAlone> rigs;
  Ranking ranking;
  std::optional<LawFit> given;  ///< the study's own laws, if it names any
  double offset_sigma = 0;      ///< of a `length_offset` that was taken from the periods
  bool is_complete = false;     ///< every rig with runs is among `rigs`

  /// True if the given laws are ruled out, and others would do.
  bool refutes() const;
};

/// Makes the fit again if the data call for other laws than it began with, or for an offset to the
/// lengths. Nothing for a fit that is not overall, or whose rigs cannot be fitted alone.
std::optional<LawCheck> settle_laws(Examined& examined, const methods::Options& method,
                                    tasks::Runner& runner);

/// Adds the tables `law_ranking` and `rigs` of docs/lengths.md, and lets the verdict and the sigmas
/// allow for the other laws. The ranking's title says in words which laws the fit has, and why.
void report_laws(const LawCheck& check, const search::Fit& fit, FitReport& report);

}  // namespace pendula::analysis
