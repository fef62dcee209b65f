// What a reader should be told before trusting a fit.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/evidence.hpp"
#include "methods/coefficients.hpp"
#include "problem/parameters/layout.hpp"

namespace pendula::analysis {
namespace {

/// An rms below this is the solver's doing, and two such have no meaningful ratio.
constexpr double negligible_rms = 1e-4;

void warn_of_bounds(FitReport& report, const search::Fit& fit) {
  for (const std::size_t index : estimated(fit.problem)) {
    const Estimate& estimate = report.parameters[index];
    if (estimate.state != State::at_bound) continue;
    const bool needless = fit.problem.parameters()[index].term != nullptr && estimate.value == 0;
    report.findings.warn(
        Code::at_bound, report.name, "{} rests on its bound of {:g}: {}", estimate.name,
        estimate.value,
        needless ? "the data do not call for this term" : "the best value may lie beyond it");
  }
}

void warn_of_undetermined(FitReport& report, const Evidence& evidence) {
  std::vector<std::string> names;
  for (const std::size_t index : estimated(evidence.fit.problem)) {
    const Estimate& estimate = report.parameters[index];
    if (estimate.state == State::free &&
        2 * evidence.data_sigma[index] > std::abs(estimate.value)) {
      names.push_back(estimate.name);
    }
  }
  if (names.empty()) return;
  report.findings.warn(Code::undetermined, report.name,
                       "the data do not determine {}: {} within two sigma of zero",
                       fmt::join(names, ", "), names.size() == 1 ? "it is" : "each is");
}

/// The coefficients of a good fit are strongly correlated too. It matters only once it leaves both
/// of a pair loose.
void warn_of_inseparable(FitReport& report, const Evidence& evidence) {
  const std::vector<std::size_t>& indices = evidence.spread.shared;
  const Eigen::MatrixXd& correlation = evidence.spread.correlation;
  const auto looseness = [&](std::size_t i) {
    return evidence.data_sigma[indices[i]] / std::abs(report.parameters[indices[i]].value);
  };
  std::vector<std::string> pairs;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    for (std::size_t j = i + 1; j < indices.size(); ++j) {
      const bool loose =
          std::max(looseness(i), looseness(j)) > 0.25 && std::min(looseness(i), looseness(j)) > 0.1;
      const bool tied = std::abs(correlation(i, j)) > 0.9;
      if (!loose || !tied) continue;
      pairs.push_back(fmt::format("{} from {} (correlation {:.3f})",
                                  report.parameters[indices[i]].name,
                                  report.parameters[indices[j]].name, correlation(i, j)));
    }
  }
  if (pairs.empty()) return;
  report.findings.warn(
      Code::inseparable, report.name,
      "the data cannot separate {}. Fix or drop a term, or record a wider range of amplitudes",
      fmt::join(pairs, ", nor "));
}

void warn_of_disagreement(FitReport& report, const Evidence& evidence) {
  const std::size_t runs = evidence.runs_alone.size();
  // A fit that stopped early is poor for that reason, whatever the runs have in common.
  if (runs == 0 || has_warning(report.findings, Code::not_converged)) return;
  double alone = 0;
  std::size_t worst = 0;
  const auto excess = [&](std::size_t run) {
    return report.runs[run].rms - evidence.rms_alone(report, run);
  };
  for (std::size_t run = 0; run < runs; ++run) {
    alone += evidence.rms_alone(report, run) / static_cast<double>(runs);
    if (excess(run) > excess(worst)) worst = run;
  }
  if (!(report.rms > std::max(2 * alone, negligible_rms))) return;
  report.findings.warn(
      Code::runs_disagree, report.name,
      "together the runs fit with an rms of {:.3g}, and each alone with {:.3g}; {} "
      "suffers most. The rig changed between runs, or the model lacks a term. Sigma "
      "allows for their scatter",
      report.rms, alone, report.runs[worst].name);
}

void warn_of_holdouts(FitReport& report) {
  for (const RunReport& run : report.runs) {
    const bool worse = run.rms > std::max(2 * report.rms, negligible_rms);
    if (!run.holdout || (!worse && run.verdict != Verdict::poor)) continue;
    problem::Warning& warning = report.findings.warn(
        Code::poor_holdout, report.name,
        "{}the holdout {} has an rms of {:.3g}, against {:.3g} for the fitted runs",
        run.verdict == Verdict::poor ? "the fit does not describe what it has not seen: " : "",
        run.name, run.rms, report.rms);
    warning.run = run.name;
  }
}

void warn_of_ratios(FitReport& report, const search::Fit& fit) {
  std::vector<std::string> moves;
  for (std::size_t i = 0; i < problem::ratio_names.size(); ++i) {
    const double percent = 100 * ratio_error(fit, i);
    if (std::abs(percent) > 2)
      moves.push_back(fmt::format("{} by {:+.1f}%", problem::ratio_names[i], percent));
  }
  if (moves.empty()) return;
  report.findings.warn(Code::ratio_moved, report.name,
                       "the fit moved {} from the rig's: check its masses, lengths and inertias, "
                       "which also set the scale of every value in SI",
                       fmt::join(moves, ", "));
}

void warn_of_solver(FitReport& report, const Evidence& evidence) {
  const search::Fit& fit = evidence.fit;
  if (!std::isfinite(evidence.by_reference->objective)) return;
  std::vector<std::string> moves;
  for (const std::size_t index : estimated(fit.problem)) {
    const double reference = evidence.by_reference->last[index];
    const double move = std::abs(fit.point[index] - reference);
    if (move > 1e-3 * std::abs(reference) && move > evidence.data_sigma[index] / 2) {
      moves.push_back(fmt::format("{} from {:.5g} to {:.5g}", report.parameters[index].name,
                                  fit.point[index], reference));
    }
  }
  if (moves.empty()) return;
  report.findings.warn(Code::solver_bias, report.name,
                       "the estimate has absorbed the error of {}: CVODE moves {}",
                       integrate::name(fit.problem.spec().solver.solver), fmt::join(moves, ", "));
}

}  // namespace

void add_warnings(FitReport& report, const Evidence& evidence) {
  const search::Fit& fit = evidence.fit;
  warn_of_bounds(report, fit);
  // methods::estimate() has warned of this, but a corrected fit or a score does not come from
  // there.
  if (!has_warning(report.findings, Code::unphysical))
    methods::flag_negative(fit.problem, fit.point, report.findings);
  if (!evidence.spread.empty()) {
    warn_of_undetermined(report, evidence);
    warn_of_inseparable(report, evidence);
    warn_of_disagreement(report, evidence);
  }
  warn_of_holdouts(report);
  if (fit.problem.spec().family().has_ratios) warn_of_ratios(report, fit);
  if (fit.problem.is_stiff(fit.point, fit.steps)) {
    report.findings.warn(
        Code::stiff, report.name,
        "the equations are stiff, so CVODE's BDF integrates them, which is slower");
  }
  if (evidence.by_reference) warn_of_solver(report, evidence);
}

}  // namespace pendula::analysis
