// What a fit that is not good may make of its model, where the data call for it.
#pragma once

#include "analysis/examination.hpp"

namespace pendula::analysis {

/// Tries, in turn, an ω0 for each run, the motion without its hold and its stop, shorter segments,
/// and each correction. A fit that adopts one is replaced, and gains a warning that says so.
/// Other inputs and the bends of valleys are tried last, for the sigmas alone.
void amend(std::vector<Examined>& fits, const methods::Options& options, tasks::Runner& runner);

/// A fit of one link is made again without the start of each run that begins held, or with a
/// transient.
void leave_out_holds(std::vector<Examined>& fits, const methods::Options& options,
                     tasks::Runner& runner);

/// An approximate fit of one link is made again without each run's last half swing and rest, and a
/// poor one without a small swing that fades after the model has stopped.
void leave_out_stops(std::vector<Examined>& fits, const methods::Options& options,
                     tasks::Runner& runner);

/// A fit adopts the best correction that makes it good, and gains the shifts to others that do so.
/// Otherwise it keeps its model and gains all shifts, and if it is poor its reason names a
/// correction that would serve.
void try_corrections(std::vector<Examined>& fits, tasks::Runner& runner);

/// A fit is repeated with inexact times stretched, and with its inputs interpolated more finely,
/// held, or noisier. It gains the shift to each refit that the data allow. If holding is far
/// better, its reason says so.
void try_other_inputs(std::vector<Examined>& fits, tasks::Runner& runner);

/// Whether `objective` is further below the fit's than a parameter or two would gain by chance.
bool is_significant(const search::Fit& fit, double objective);

/// True for a warning that tells of an amendment.
inline bool is_amendment(const problem::Warning& warning) {
  return support::diagnostic(warning.code).subject == support::Subject::amendment;
}

}  // namespace pendula::analysis
