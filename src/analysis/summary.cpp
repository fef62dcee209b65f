#include "analysis/summary.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/evidence.hpp"
#include "analysis/motion/damping_curve.hpp"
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
    evidence.data_sigma =
        sigmas(evidence.fit.point, evidence.spread, [&](const problem::Point& at) {
          return reading_values(evidence.fit.problem, at, evidence.examined.amplitudes);
        });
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
  report.findings.measures.push_back(
      {name, mean_of(transformed(all, &problem::Measure::value)), all.back().unit});
}

void add_runs(FitReport& report, const Examined& examined) {
  const search::Fit& fit = examined.fit;
  const std::size_t runs = fit.problem.spec().runs.size();
  const auto count = static_cast<double>(runs);
  if (const std::size_t outputs = fit.problem.spec().links; outputs > 1)
    report.rms_by_link.assign(outputs, 0.0);
  std::vector<Loss> losses;
  for (std::size_t run = 0; run < runs; ++run) {
    RunSummary summary = summarise_run(examined, run);
    report.noise += summary.report.noise / count;
    report.rms += summary.report.rms / count;
    report.avg += summary.report.avg / count;
    for (std::size_t link = 0; link < report.rms_by_link.size(); ++link) {
      report.rms_by_link[link] += summary.rms_by_link[link] / count;
    }
    losses.insert(losses.end(), summary.losses.begin(), summary.losses.end());
    report.runs.push_back(std::move(summary.report));
  }
  for (const char* name : {"fit_percent", "fpe", "envelope_rms", "envelope_avg"}) {
    add_mean(report, name);
  }
  // A method's own account of the losses, along the measured path, takes the terminal.
  const bool told = find_named(report.findings.tables, "loss_shares") != nullptr;
  add(report.findings, energy_shares(losses, told ? Reach::json : Reach::terminal));
}

void add_holdouts(FitReport& report, const Examined& examined) {
  const search::Fit& scored = examined.fit;
  const std::size_t runs = scored.problem.spec().runs.size();
  double rms = 0;
  for (std::size_t run = 0; run < runs; ++run) {
    report.runs.push_back(summarise_run(examined, run).report);
    report.runs.back().holdout = true;
    rms += report.runs.back().rms / static_cast<double>(runs);
  }
  // A rig that is held out altogether has its ω0 from here.
  for (const std::size_t index : estimated(scored.problem)) {
    Estimate* own = find_named(report.parameters, methods::parameter_label(scored.problem, index));
    if (own) own->value = scored.point[index];
  }
  report.findings.measures.push_back(
      {"holdout_rms", rms, scored.problem.spec().runs.front().data.unit()});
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

problem::Table correlation_table(const FitReport& report, const Evidence& evidence) {
  constexpr std::ptrdiff_t most_in_terminal = 6;
  const auto [indices, matrix] = correlations(evidence.fit, evidence.spread);
  const std::vector<bool> held = held_by_bounds(evidence.fit, {indices});
  const auto size = std::ranges::count(held, false);
  problem::Table table{"correlations", "Correlations",
                       size > most_in_terminal ? Reach::json : Reach::terminal};
  if (size < 2) return table;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (held[i]) continue;
    append(table, "parameter", report.parameters[indices[i]].name);
    for (std::size_t j = 0; j < indices.size(); ++j) {
      if (!held[j]) append(table, report.parameters[indices[j]].name, "1", matrix(i, j));
    }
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

FitReport report_on(const Evidence& evidence, const std::optional<Examined>& holdouts) {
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
  add(report.findings, correlation_table(report, evidence));
  add(report.findings, run_fits(spec, report, evidence));
  add_warnings(report, evidence);
  return report;
}

}  // namespace

std::vector<FitReport> summarise(const std::vector<Examined>& fits, const SummaryOptions& options,
                                 tasks::Runner& runner) {
  auto evidence = transformed(fits, [](const Examined& fit) { return Evidence{fit}; });
  if (methods::minimises_objective(options.method)) find_sigmas(evidence, runner);
  const std::vector<std::optional<Examined>> holdouts = score_holdouts(fits, runner);
  std::vector<FitReport> reports(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) reports[i] = report_on(evidence[i], holdouts[i]);
  if (options.profile) add_profiles(reports, evidence, runner);
  return reports;
}

}  // namespace pendula::analysis
