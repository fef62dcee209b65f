// From finished fits to their reports.
//
// Below, * marks a column of texts, and <p> a column for each free parameter of the rigs and the
// damping, under its label. A column marked (k) is `name` for one link, and `name_1` and `name_2`
// for two. What does not apply is left out, so readers look everything up by name.
//
// A fit's measures
//   starts, reached              how many searches there were, and how many reached the best value
//   solver_error                 the largest difference from CVODE
//   fit_percent, fpe, envelope_rms, envelope_avg    the means over the fitted runs
//   holdout_rms                  the mean over the holdouts
//   energy_closure               two links
//
// A fit's tables
//   starts              start, status*, objective, iterations, first_<p>, last_<p>
//   correlations        parameter*, <p>: without those at a bound, or of one rig among several
//   run_fits            run*, rms, joint_rms, <p> without their rigs: each of several runs' own fit
//   profiles            parameter*, value, objective, deviance: on request. A parabola's
//                       deviance is 1 at one sigma
//   profile_intervals   parameter*, value, minus, plus: how far it is to a deviance of 4, or to a
//                       bound; NaN beyond the profile's end
//   damping_curve       one link: rig*, amplitude, alpha_eq, sigma, Q, and each term's part of
//                       alpha_eq under the term's name
//   equivalent_damping  rig*, amplitude, alpha_eq, sigma, Q at a few round amplitudes
//   energy_shares       term*, joint, energy, share (%): the loss over all fitted runs
//   modes               two links: mode*, rig, fitted, measured (Hz)
//
// A run's measures
//   phi0, rate0, offset          of two links, those of the upper link; then the same with _2
//   omega0                       where each run has its own
//   fit_percent, fpe
//   envelope_a, envelope_beta, envelope_b    one link: A·exp(−βt) + B through the measured maxima,
//                                            less the offset, with t from the first sample used
//   model_envelope_a, model_envelope_beta, model_envelope_b    the same through the model's
//   envelope_rms, envelope_avg   the relative errors between the two
//
// A run's tables
//   motion         time, angle (k), rate (k), fitted (k), torque_<term> (k), energy; and for two
//                  links `segment`, from 1. One row for each sample used. `fitted` is what the
//                  sensor would read. Salamon's Q1, Q2 and Qa are torque_viscous, torque_quadratic
//                  and torque_added_inertia
//   envelope       time, peak, measured, model: each measured maximum, and both curves there
//   cycles         one link: time, amplitude, period, and measured_amplitude, measured_period and
//                  delay, for each whole swing of the model
//   energy_shares  as for the fit
#pragma once

#include <vector>

#include "analysis/examination.hpp"
#include "analysis/review.hpp"

namespace pendula::analysis {

/// A report for each fit. Its runs are those of the fit's Spec, in order, and then the holdouts. A
/// parameter of one rig among several is named as Problem::label() gives it. A fit whose objective
/// is NaN gets NaN figures, and runs without tables. Only a method that minimises the objective
/// gets sigmas.
std::vector<FitReport> summarise(const std::vector<Examined>& fits, const ReviewOptions& options,
                                 tasks::Runner& runner);

std::vector<RunReport> summarise_runs(const Examined& examined);

}  // namespace pendula::analysis
