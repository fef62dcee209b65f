#include "analysis/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/evidence.hpp"
#include "analysis/motion/damping_curve.hpp"
#include "analysis/motion/dynamics.hpp"
#include "analysis/score.hpp"
#include "methods/coefficients.hpp"
#include "methods/estimate.hpp"
#include "problem/parameters/laws.hpp"

namespace pendula::analysis {
namespace {

using Reach = problem::Table::Reach;

void find_sigmas(std::vector<Evidence>& all, tasks::Runner& runner) {
  for (Evidence& evidence : all) {
    evidence.spread = spread_of(evidence.examined);
    add_moves_to_less_inertia(evidence.fit, evidence.spread);
    evidence.data_sigma =
        sigmas(evidence.fit.point, evidence.spread,
               reading_values(evidence.fit.problem, evidence.examined.amplitudes));
  }
  find_rig_sigmas(all, runner);
  find_refits(all, runner);
}

double value_alone(const RunAlone& run, const Estimate& estimate) {
  const auto found = run.values.find(estimate.quantity);
  return found == run.values.end() ? missing : found->second;
}

/// The standard deviation of an estimate between the own fits of the runs that it concerns.
double scatter_of(const Estimate& estimate, const Evidence& evidence) {
  std::vector<double> values;
  for (std::size_t run = 0; run < evidence.runs_alone.size(); ++run) {
    if (estimate.rig && *estimate.rig != evidence.fit.problem.spec().runs[run].rig) continue;
    const double value = value_alone(evidence.runs_alone[run], estimate);
    if (std::isfinite(value)) values.push_back(value);
  }
  return standard_deviation(values);
}

std::vector<Estimate> estimates(const Evidence& evidence) {
  const search::Fit& fit = evidence.fit;
  std::vector<Estimate> all = readings(fit.problem, fit.point, evidence.examined.amplitudes);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!std::isfinite(fit.objective)) {
      if (all[i].state != State::fixed) all[i].value = missing;
    } else if (!evidence.data_sigma.empty()) {
      const double sigma = std::hypot(evidence.data_sigma[i], evidence.rig_sigma[i]);
      if (sigma > 0) all[i].sigma = sigma;
      if (evidence.data_sigma[i] > 0) all[i].scatter = scatter_of(all[i], evidence);
    }
  }
  return all;
}

/// Adds the mean of a measure over the report's runs, of those that have it.
void add_mean(FitReport& report, const std::string& name) {
  std::vector<problem::Measure> all;
  for (const RunReport& run : report.runs) {
    if (const auto* found = find_named(run.findings.measures, name)) all.push_back(*found);
  }
  if (all.empty()) return;
  report.findings.measures.push_back({name, mean_of(all, &problem::Measure::value), all[0].unit});
}

void add_runs(FitReport& report, const Examined& examined) {
  report.runs = summarise_runs(examined);
  report.noise = mean_of(report.runs, &RunReport::noise);
  report.rms = mean_of(report.runs, &RunReport::rms);
  report.avg = mean_of(report.runs, &RunReport::avg);
  const std::size_t outputs = report.runs.front().rms_by_link.size();
  for (std::size_t i = 0; outputs > 1 && i < outputs; ++i) {
    report.rms_by_link.push_back(
        mean_of(report.runs, [&](const RunReport& run) { return run.rms_by_link[i]; }));
  }
  for (const char* name : {"fit_percent", "fpe", "envelope_rms", "envelope_avg"}) {
    add_mean(report, name);
  }
  // A method's own account of the losses, along the measured path, takes the terminal.
  const bool told = find_named(report.findings.tables, "loss_shares") != nullptr;
  add(report.findings, energy_shares(report.runs, told ? Reach::json : Reach::terminal));
}

void add_holdouts(FitReport& report, const Examined& examined) {
  const search::Fit& scored = examined.fit;
  std::vector<RunReport> runs = summarise_runs(examined);
  report.findings.measures.push_back(
      {"holdout_rms", mean_of(runs, &RunReport::rms), scored.problem.spec().runs[0].data.unit()});
  for (RunReport& run : runs) report.runs.emplace_back(std::move(run)).holdout = true;
  // A rig that is held out altogether has its ω0 from here.
  for (const std::size_t index : estimated(scored.problem)) {
    Estimate* own = find_named(report.parameters, methods::parameter_label(scored.problem, index));
    if (own) own->value = scored.point[index];
  }
}

void add_search(FitReport& report, const search::Fit& fit) {
  std::vector<problem::Measure>& measures = report.findings.measures;
  measures.push_back({"solver_error", fit.solver_error, "rad"});
  if (fit.starts.empty()) return;
  measures.push_back({"starts", static_cast<double>(fit.starts.size()), "1"});
  measures.push_back({"reached", static_cast<double>(fit.reached), "1"});
  const std::vector<std::size_t> indices = estimated(fit.problem);
  problem::Table table{"starts", "Where each search began and ended"};
  for (std::size_t start = 0; start < fit.starts.size(); ++start) {
    const search::Descent& descent = fit.starts[start];
    append(table, "start", "1", static_cast<double>(start + 1));
    append(table, "status", std::string(search::name(descent.status)));
    append(table, "objective", "", descent.objective);
    append(table, "iterations", "1", descent.iterations);
    for (const std::size_t index : indices) {
      const Estimate& estimate = report.parameters[index];
      append(table, "first_" + estimate.name, estimate.unit, descent.first[index]);
      append(table, "last_" + estimate.name, estimate.unit, descent.last[index]);
    }
  }
  add(report.findings, std::move(table));
}

problem::Table correlation_table(const FitReport& report, const Spread& spread) {
  constexpr std::size_t most_in_terminal = 6;
  const auto estimates =
      transformed(spread.shared, [&](std::size_t i) { return report.parameters[i]; });
  const auto shown =
      indices_where(estimates, [](const Estimate& one) { return one.state == State::free; });
  problem::Table table{"correlations", "Correlations",
                       shown.size() > most_in_terminal ? Reach::json : Reach::terminal};
  if (shown.size() < 2) return table;
  for (const std::size_t i : shown) {
    append(table, "parameter", estimates[i].name);
    for (const std::size_t j : shown)
      append(table, estimates[j].name, "1", spread.correlation(i, j));
  }
  return table;
}

problem::Table run_fits(const problem::Spec& spec, const FitReport& report,
                        const Evidence& evidence) {
  problem::Table table{"run_fits", "Each run's own fit", Reach::json};
  for (std::size_t run = 0; run < evidence.runs_alone.size(); ++run) {
    append(table, "run", report.runs[run].name);
    if (spec.rigs.size() > 1) append(table, "rig", report.runs[run].rig);
    append(table, "rms", "", evidence.rms_alone(report, run));
    append(table, "joint_rms", "", report.runs[run].rms);
  }
  std::set<std::string> seen;
  for (const Estimate& estimate : report.parameters) {
    const std::string& name = estimate.quantity;
    const bool fitted = estimate.is_fitted() ||
                        (estimate.state == State::derived && name == "omega0") ||
                        (spec.sharing == problem::Sharing::overall && name.starts_with("alpha"));
    if (!seen.insert(name).second || !fitted) continue;
    const std::vector<double> values = transformed(
        evidence.runs_alone, [&](const RunAlone& run) { return value_alone(run, estimate); });
    if (as_vector(values).array().isNaN().all()) continue;
    table.columns.push_back({name, estimate.unit, values});
  }
  return table;
}

FitReport report_on(const Evidence& evidence, const Examined* holdouts) {
  const Examined& examined = evidence.examined;
  const search::Fit& fit = evidence.fit;
  const problem::Spec& spec = fit.problem.spec();
  FitReport report{.name = spec.name,
                   .links = spec.links,
                   .damping = spec.damping,
                   .objective = fit.objective,
                   .parameters = estimates(evidence),
                   .findings = fit.findings,
                   .verdict = examined.judgement.verdict,
                   .reason = examined.judgement.reason};
  // The laws may have no source for a term.
  std::erase_if(report.damping, [&](const std::string& term) {
    return spec.is_overall() && std::ranges::none_of(model::sources, [&](const auto& source) {
             return source.term == term && problem::has_source(spec, source);
           });
  });
  add_runs(report, examined);
  if (holdouts) add_holdouts(report, *holdouts);
  add_search(report, fit);
  for (const model::TermInfo& term : spec.family().terms) report.damping.emplace_back(term.name);
  if (!std::isfinite(fit.objective)) return report;

  if (spec.family().swings_freely()) {
    add_damping_curves(report, fit, evidence.spread);
  } else if (spec.family().has_ratios) {
    report.findings.measures.push_back({"energy_closure", methods::energy_closure(fit), "1"});
    add(report.findings, modes(fit));
  }
  add(report.findings, correlation_table(report, evidence.spread));
  add(report.findings, run_fits(spec, report, evidence));
  add_warnings(report, evidence);
  return report;
}

}  // namespace

std::vector<FitReport> summarise(const std::vector<Examined>& fits, const ReviewOptions& options,
                                 tasks::Runner& runner) {
  auto evidence = transformed(fits, [](const Examined& fit) { return Evidence{fit}; });
  if (methods::minimises_objective(options.method.method)) find_sigmas(evidence, runner);
  const Variants holdouts = score_holdouts(fits, runner);
  std::vector<FitReport> reports(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i)
    reports[i] = report_on(evidence[i], holdouts.contains(i) ? &holdouts.at(i) : nullptr);
  if (options.profile) add_profiles(reports, evidence, runner);
  return reports;
}

}  // namespace pendula::analysis
