#include <fmt/format.h>

#include <algorithm>

#include "output/fit_text.hpp"
#include "output/layout.hpp"
#include "output/output.hpp"

namespace pendula::output {
namespace {

std::string decisions_text(const recording::Recording& source) {
  TextColumn flag{"flag"}, value{"value"}, reason{"why"};
  for (const recording::Decision& decision : source.decisions) {
    flag.cells.push_back("--" + decision.key);
    std::ranges::replace(flag.cells.back(), '_', '-');
    value.cells.push_back(decision.value);
    reason.cells.push_back(decision.reason.empty() ? "as you said" : decision.reason);
  }
  return lay_out({flag, value, reason});
}

/// Many files of one kind are read alike, which is then said once.
std::string readings_text(std::span<const store::Swing> swings) {
  std::vector<std::pair<std::string, std::string>> readings;  // the samples, and how they were read
  for (const store::Swing& swing : swings) {
    const std::string whole = recording::describe(swing.recording);
    const std::size_t cut = std::min(whole.find("; ", swing.recording.name.size()), whole.size());
    readings.emplace_back(whole.substr(0, cut), whole.substr(std::min(cut + 2, whole.size())));
  }
  std::string text;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const auto& [samples, how] = readings[i];
    const bool as_before = i > 0 && readings[i - 1].second == how;
    text += paragraph(samples + (as_before ? ", read likewise" : ""), 0);
    if (!as_before && !how.empty()) text += paragraph(how);
  }
  return text;
}

std::string recordings_text(const store::Result& result) {
  if (result.provenance.command != "inspect") return readings_text(result.recordings);
  std::string text;
  for (const store::Swing& swing : result.recordings) {
    text += "\n" + readings_text({&swing, 1}) + "\n" + decisions_text(swing.recording);
  }
  return text;
}

std::string grid_text(const store::Result& result, std::string_view title) {
  TextColumn name{"axis"}, from{"from", "", true}, to{"to", "", true};
  TextColumn points{"points", "", true}, unit{"unit"};
  for (const search::Axis& axis : result.grid.axes) {
    const std::string its_unit = store::axis_unit(result, axis.name);
    name.cells.push_back(axis.name);
    from.cells.push_back(fmt::format("{:.6g}", axis.values.front()));
    to.cells.push_back(fmt::format("{:.6g}", axis.values.back()));
    points.cells.push_back(grouped(axis.values.size()));
    unit.cells.push_back(its_unit == "1" ? "" : its_unit);
  }
  return fmt::format("\n{} over {}\n\n{}", title, counted(result.grid.nodes(), "node"),
                     lay_out({name, from, to, points, unit}));
}

std::string surface_text(const store::Result& result, std::size_t index) {
  const search::Surface& surface = result.surfaces[index];
  const search::SweepSummary& summary = result.summaries[index];
  const problem::Spec& spec = surface.problem.spec();
  std::string text =
      "\n" +
      paragraph(fmt::format("Surface {}: {}", spec.name, counted(spec.runs.size(), "run")), 0);
  const std::vector<problem::Measure> best = store::best_node(result, index);
  if (best.empty()) return text + "  No node gave a trajectory that could be integrated.\n";

  text += paragraph(
      fmt::format("Best node: {}, with an objective of {}.", equations(best),
                  with_unit(figure(summary.best_objective, 6), store::objective_unit(spec))));
  if (const auto held = store::held_parameters(surface, result.grid); !held.empty()) {
    text += paragraph("Held: " + equations(held) + ".");
  }
  if (summary.failed > 0) text += fmt::format("  {} failed.\n", counted(summary.failed, "node"));
  if (summary.inexact > 0) {
    text += fmt::format("  {} may miss the tolerance: /sweep/tiles says where.\n",
                        counted(summary.inexact, "node"));
  }
  if (summary.solver_error > 0) {
    text += fmt::format("  Where it was checked, the angle is within {} rad of CVODE's.\n",
                        figure(summary.solver_error, 2));
  }
  return text;
}

std::string valleys_text(const store::SurfaceValleys& surface) {
  const methods::Valleys& valleys = surface.valleys;
  std::string text = "\n" + paragraph("Valleys of " + surface.surface, 0);
  text += terminal_tables(valleys.findings);
  if (valleys.crossings.empty()) return text;
  const methods::Crossing& best = valleys.crossings.front();
  return text + "\n" +
         paragraph(fmt::format("Best crossing: {}, with an objective of {}.",
                               equations({{valleys.x, best.x}, {valleys.y, best.y}}),
                               figure(best.objective, 6)));
}

std::string troubles_text(const store::Result& result) {
  std::string text;
  for (const store::Failure& failure : result.failures) {
    text += paragraph(fmt::format("failed: {}: {}", failure.name, failure.message), 0);
  }
  const bool several = result.reports.size() > 1 || result.surfaces.size() > 1;
  for (const problem::Warning& warning : store::all_warnings(result)) {
    const auto fit = std::ranges::find(result.reports, warning.fit, &analysis::FitReport::name);
    // The models that a comparison passed over are expected to be flawed.
    if (result.compared_by == "damping" && fit != result.reports.end() &&
        !store::is_chosen(result, *fit)) {
      continue;
    }
    std::string place = several && !warning.fit.empty() ? warning.fit + ": " : "";
    if (!warning.run.empty() && warning.message.find(warning.run) == std::string::npos &&
        place != warning.run + ": ") {
      place += warning.run + ": ";
    }
    text += paragraph(fmt::format("warning: {}{} [{}]", place, warning.message, warning.code), 0);
  }
  return text.empty() ? text : "\n" + text;
}

}  // namespace

std::string text(const store::Result& result) {
  std::string page = recordings_text(result) + terminal_tables(result.findings);
  if (!result.findings.measures.empty()) {
    page += "\n" + paragraph(equations(result.findings.measures));
  }
  if (!result.best.empty()) {
    page += "\n" + paragraph(fmt::format("Best by {}: {}", result.compared_by, result.best), 0);
  }
  page += fits_text(result);
  if (!result.summaries.empty()) page += grid_text(result, "Sweep");
  for (std::size_t i = 0; i < result.summaries.size(); ++i) page += surface_text(result, i);
  for (const store::SurfaceValleys& surface : result.valleys) page += valleys_text(surface);
  if (result.plan) page += grid_text(result, "Plan") + terminal_tables(result.plan->findings);
  page += troubles_text(result);
  return page.erase(0, page.find_first_not_of('\n'));
}

}  // namespace pendula::output
