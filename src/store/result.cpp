#include "store/result.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "model/laws.hpp"
#include "model/term_info.hpp"
#include "store/tables.hpp"

namespace pendula::store {

std::vector<problem::Warning> all_warnings(const Result& result) {
  std::vector<problem::Warning> warnings;
  std::set<std::array<std::string, 4>> seen;
  const auto add = [&](const std::vector<problem::Warning>& more, const std::string& fit = "") {
    for (problem::Warning warning : more) {
      if (!fit.empty()) warning.fit = fit;
      if (seen.insert({warning.name(), warning.fit, warning.run, warning.message}).second) {
        warnings.push_back(std::move(warning));
      }
    }
  };
  for (const Swing& swing : result.recordings) {
    for (const recording::Note& note : swing.recording.notes) {
      add({{note.code, "", swing.recording.name, note.message}});
    }
  }
  add(result.findings.warnings);
  for (const analysis::FitReport& fit : result.reports) {
    add(fit.findings.warnings, fit.name);
    for (const analysis::RunReport& run : fit.runs) add(run.findings.warnings, fit.name);
  }
  if (const auto* sweep = result.as<SweepResult>()) {
    for (const search::SweepSummary& summary : sweep->summaries) add(summary.warnings);
  } else if (const auto* valleys = result.as<ValleysResult>()) {
    for (const SurfaceValleys& surface : valleys->surfaces) add(surface.valleys.findings.warnings);
  } else if (const auto* planned = result.as<PlanResult>()) {
    add(planned->plan.findings.warnings);
  }
  return warnings;
}

std::string axis_unit(std::span<const search::Surface> surfaces, const std::string& axis) {
  if (!surfaces.empty()) {
    if (const auto* found = find_named(surfaces[0].problem.parameters(), axis)) return found->unit;
  }
  // A plan has no problem to ask, and a rod's length is no parameter.
  if (axis == "length") return "m";
  if (axis == "phi0" || axis == "offset") return "rad";
  if (axis == "rate0" || axis == "omega0") return "rad/s";
  for (const model::TermInfo& term : model::term_catalog()) {
    if (axis == term.si) return std::string(term.si_unit);
  }
  if (const model::Source* source = find_named(model::sources, axis))
    return std::string(source->unit);
  return "1";
}

problem::Table parameter_table(const analysis::FitReport& fit) {
  using analysis::Estimate;
  const auto state = [](const Estimate& estimate) {
    constexpr std::array names{"free", "fixed", "at_bound", "derived"};
    return names.at(static_cast<std::size_t>(estimate.state));
  };
  return {.name = "parameters",
          .title = "Parameters",
          .columns = {column_of("parameter", fit.parameters, &Estimate::name),
                      column_of("value", fit.parameters, &Estimate::value),
                      column_of("sigma", fit.parameters, &Estimate::sigma),
                      column_of("scatter", fit.parameters, &Estimate::scatter),
                      column_of("unit", fit.parameters, &Estimate::unit),
                      column_of("state", fit.parameters, state)}};
}

std::string residual_unit(const problem::Spec& spec) {
  const auto rates = std::ranges::find(spec.runs, recording::Quantity::rate,
                                       [](auto& run) { return run.data.quantity; });
  return spec.runs.empty() ? "rad"
                           : (rates == spec.runs.end() ? spec.runs.front() : *rates).data.unit();
}

std::string objective_unit(const problem::Spec& spec) {
  if (spec.objective == problem::Objective::sum_of_distances) return residual_unit(spec);
  return problem::squared_unit(residual_unit(spec));
}

bool is_chosen(const Result& result, const analysis::FitReport& fit) {
  const auto* compared = result.as<CompareResult>();
  return compared == nullptr || fit.name == compared->best ||
         fit.name.starts_with(compared->best + "[");
}

std::vector<problem::Measure> best_node(const SweepResult& result, std::size_t surface) {
  const search::SweepSummary& summary = result.summaries.at(surface);
  std::vector<problem::Measure> best;
  if (std::isnan(summary.best_objective)) return best;
  for (const double value : result.grid.coordinates(summary.best_node)) {
    const std::string& axis = result.grid.axes[best.size()].name;
    best.push_back({axis, value, axis_unit(result.surfaces, axis)});
  }
  return best;
}

std::vector<std::string> free_others(const search::Surface& surface) {
  std::vector<std::string> names;
  for (const problem::Parameter& parameter : surface.problem.parameters()) {
    if (!parameter.fixed && std::ranges::count(names, parameter.name) == 0)
      names.push_back(parameter.name);
  }
  return names;
}

std::vector<problem::Measure> held_parameters(const search::Surface& surface,
                                              const search::Grid& grid) {
  std::vector<problem::Measure> held;
  const std::vector<problem::Parameter>& parameters = surface.problem.parameters();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const problem::Parameter& parameter = parameters[i];
    if (parameter.run || parameter.segment) continue;
    if (surface.others == search::Others::fit && !parameter.fixed) continue;
    if (std::ranges::count(grid.axes, parameter.name, &search::Axis::name) > 0) continue;
    const bool length_varies = std::ranges::count(grid.axes, "length", &search::Axis::name) > 0;
    if (parameter.name == "omega0" && length_varies) continue;  // it follows the length
    held.push_back(
        {surface.problem.label(parameter.name, parameter.rig), surface.held[i], parameter.unit});
  }
  return held;
}

}  // namespace pendula::store
