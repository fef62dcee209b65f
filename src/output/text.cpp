#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "output/layout.hpp"
#include "output/output.hpp"
#include "output/rows.hpp"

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
  std::string text;
  std::optional<std::string> earlier;
  for (const store::Swing& swing : swings) {
    const std::string whole = recording::describe(swing.recording);  // the samples, and then how
    const std::size_t cut = std::min(whole.find("; ", swing.recording.name.size()), whole.size());
    const std::string how = whole.substr(std::min(cut + 2, whole.size()));
    text += paragraph(whole.substr(0, cut) + (how == earlier ? ", read likewise" : ""), 0);
    if (how != earlier && !how.empty()) text += paragraph(how);
    earlier = how;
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

std::string grid_text(const search::Grid& grid, std::span<const search::Surface> surfaces,
                      std::string_view title) {
  TextColumn name{"axis"}, from{"from", "", true}, to{"to", "", true};
  TextColumn points{"points", "", true}, unit{"unit"};
  for (const search::Axis& axis : grid.axes) {
    const std::string its_unit = store::axis_unit(surfaces, axis.name);
    name.cells.push_back(axis.name);
    from.cells.push_back(fmt::format("{:.6g}", axis.values.front()));
    to.cells.push_back(fmt::format("{:.6g}", axis.values.back()));
    points.cells.push_back(grouped(axis.values.size()));
    unit.cells.push_back(its_unit == "1" ? "" : its_unit);
  }
  return fmt::format("\n{} over {}\n\n{}", title, counted(grid.nodes(), "node"),
                     lay_out({name, from, to, points, unit}));
}

std::string surface_text(const store::SweepResult& result, std::size_t index) {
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
  if (const auto names = store::free_others(surface); !names.empty()) {
    text += paragraph(
        surface.others == search::Others::fit
            ? fmt::format("This map is a profile: it fits {} at each node.", fmt::join(names, ", "))
            : fmt::format("This map is a slice: it holds {}, so its valleys are narrower than the "
                          "data allow. --others fit fits them at each node.",
                          fmt::join(names, ", ")));
  }
  if (summary.evaluated < result.grid.nodes()) {
    text +=
        fmt::format("  Computed {}, and left out the rest.\n", counted(summary.evaluated, "node"));
  }
  if (summary.failed > 0) text += fmt::format("  {} failed.\n", counted(summary.failed, "node"));
  if (summary.inexact > 0) {
    text += fmt::format("  {} may miss the tolerance.\n", counted(summary.inexact, "node"));
  }
  if (summary.solver_error > 0) {
    text +=
        "  Where it was checked, the " + agreement_with_cvode(spec, summary.solver_error) + ".\n";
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

/// Warnings of one code. Of many, the first stands for all, and the JSON has the rest.
std::string warnings_text(std::span<const problem::Warning> warnings, bool several_fits) {
  constexpr std::size_t most_in_full = 3;
  constexpr std::size_t most_named = 6;
  std::string text;
  const std::size_t in_full = warnings.size() > most_in_full ? 1 : warnings.size();
  for (const problem::Warning& warning : warnings.first(in_full)) {
    std::string place = several_fits && !warning.fit.empty() ? warning.fit + ": " : "";
    if (!warning.run.empty() && warning.message.find(warning.run) == std::string::npos &&
        place != warning.run + ": ") {
      place += warning.run + ": ";
    }
    text += paragraph(fmt::format("warning: {}{} [{}]", place, warning.message, warning.name()), 0);
  }
  if (in_full == warnings.size()) return text;
  std::vector<std::string> places;
  for (const problem::Warning& warning : warnings.subspan(in_full)) {
    const std::string& place = warning.run.empty() ? warning.fit : warning.run;
    if (places.size() > most_named) break;
    if (!place.empty() && std::ranges::count(places, place) == 0) places.push_back(place);
  }
  if (places.size() > most_named) places.back() = "others";
  return text + paragraph(fmt::format("There are {} more of this kind{}{}; --json lists them.",
                                      warnings.size() - in_full, places.empty() ? "" : ", for ",
                                      fmt::join(places, ", ")));
}

std::string troubles_text(const store::Result& result) {
  std::string text;
  for (const store::Failure& failure : result.failures) {
    text += paragraph(fmt::format("failed: {}: {}", failure.name, failure.message), 0);
  }
  const auto* compared = result.as<store::CompareResult>();
  std::set<std::string> passed_over;  // by a comparison, and so expected to be flawed
  for (const analysis::FitReport& fit : result.reports) {
    if (compared != nullptr && (compared->by == "damping" || compared->by == "law") &&
        !store::is_chosen(result, fit))
      passed_over.insert(fit.name);
    if (fit.refused && result.each)
      text += paragraph(fmt::format("failed: {}: {}", fit.name, fit.reason), 0);
  }
  std::vector<Code> codes;
  std::map<Code, std::vector<problem::Warning>> by_code;
  for (problem::Warning& warning : store::all_warnings(result)) {
    if (passed_over.contains(warning.fit)) continue;
    if (!by_code.contains(warning.code)) codes.push_back(warning.code);
    by_code[warning.code].push_back(std::move(warning));
  }
  const auto* sweep = result.as<store::SweepResult>();
  const bool several =
      result.reports.size() > 1 || (sweep != nullptr && sweep->surfaces.size() > 1);
  for (const Code code : codes) text += warnings_text(by_code[code], several);
  return text.empty() ? text : "\n" + text;
}

}  // namespace

std::string refusal(const store::Result& result, bool each) {
  std::vector<std::string> lines;
  for (const analysis::FitReport& fit : result.reports) {
    if (fit.refused) lines.push_back(fmt::format("{} is refused: {}.", fit.name, fit.reason));
  }
  if (lines.empty() || (each && lines.size() < result.reports.size())) return "";
  return fmt::format(
      "{}\n--report draws the residuals, and --accept-poor gives the numbers all the same",
      fmt::join(lines, "\n"));
}

std::string text(const store::Result& result) {
  std::string page = recordings_text(result) + terminal_tables(result.findings);
  if (!result.findings.measures.empty()) {
    page += "\n" + paragraph(equations(result.findings.measures));
  }
  if (const auto* compared = result.as<store::CompareResult>();
      compared && !compared->best.empty()) {
    page += "\n" + paragraph(fmt::format("Best by {}: {}", compared->by, compared->best), 0);
  }
  page += fits_text(result);
  if (const auto* sweep = result.as<store::SweepResult>()) {
    page += grid_text(sweep->grid, sweep->surfaces, "Sweep");
    for (std::size_t i = 0; i < sweep->summaries.size(); ++i) page += surface_text(*sweep, i);
  } else if (const auto* valleys = result.as<store::ValleysResult>()) {
    for (const store::SurfaceValleys& surface : valleys->surfaces) page += valleys_text(surface);
  } else if (const auto* planned = result.as<store::PlanResult>()) {
    page += grid_text(planned->grid, {}, "Plan") + terminal_tables(planned->plan.findings);
  }
  page += troubles_text(result);
  return page.erase(0, page.find_first_not_of('\n'));
}

}  // namespace pendula::output
