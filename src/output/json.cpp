#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "output/output.hpp"
#include "output/rows.hpp"
#include "pendula/version.hpp"
#include "problem/parameters/laws.hpp"

namespace pendula::output {
namespace {

/// It writes NaN and infinity as null.
using Json = nlohmann::ordered_json;

constexpr int json_format = 1;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json rows_json(const problem::Table& table) {
  Json rows = Json::array();
  for (const problem::Column& column : table.columns) {
    for (std::size_t i = 0; i < column.numbers.size(); ++i)
      rows[i][column.name] = column.numbers[i];
    for (std::size_t i = 0; i < column.texts.size(); ++i) rows[i][column.name] = column.texts[i];
  }
  return rows;
}

Json measures_json(const std::vector<problem::Measure>& measures) {
  Json object = Json::object();
  for (const problem::Measure& found : measures) object[found.name] = found.value;
  return object;
}

/// A measure becomes a plain key, and a table a list of rows. Neither displaces a fixed key.
void add_findings(Json& object, const problem::Findings& findings) {
  for (const problem::Measure& found : findings.measures) object.emplace(found.name, found.value);
  for (const problem::Table& table : findings.tables) {
    if (table.reach == problem::Table::Reach::file) continue;
    object[object.contains(table.name) ? table.name + "_table" : table.name] = rows_json(table);
  }
}

/// Each segment's span and initial state, from the model's motion; nothing for one link.
Json segments_json(const analysis::RunReport& run) {
  const problem::Table* motion = find_named(run.findings.tables, "motion");
  const problem::Column* numbers = motion ? find_named(motion->columns, "segment") : nullptr;
  Json segments;
  for (std::size_t i = 0; numbers && i < numbers->numbers.size(); ++i) {
    const double time = motion->columns.front().numbers[i];
    if (std::isnan(numbers->numbers[i])) continue;
    if (i == 0 || numbers->numbers[i] != numbers->numbers[i - 1]) {
      segments.push_back(
          {{"from", time}, {"to", time}, {"phi0", Json::array()}, {"rate0", Json::array()}});
      for (const problem::Column& column : motion->columns) {
        if (column.name.starts_with("angle")) segments.back()["phi0"] += column.numbers[i];
        if (column.name.starts_with("rate")) segments.back()["rate0"] += column.numbers[i];
      }
    }
    segments.back()["to"] = time;
  }
  return segments;
}

Json run_json(const analysis::RunReport& run) {
  Json object{{"name", run.name},       {"rig", run.rig},
              {"holdout", run.holdout}, {"samples", run.samples},
              {"rms", run.rms},         {"avg", run.avg},
              {"noise", run.noise},     {"verdict", name(run.verdict)}};
  add_findings(object, run.findings);
  if (const Json segments = segments_json(run); !segments.empty()) object["segments"] = segments;
  return object;
}

Json fit_json(const analysis::FitReport& fit, const problem::Spec& spec) {
  Json object{{"name", fit.name},
              {"status", status_of(fit)},
              {"message", message_of(fit)},
              {"links", fit.links},
              {"damping", fit.damping}};
  if (spec.is_overall()) object["laws"] = problem::laws_of(spec);
  object["objective"] = fit.objective;
  object["rms"] = fit.rms;
  object["avg"] = fit.avg;
  object["noise"] = fit.noise;
  object["verdict"] = name(fit.verdict);
  object["reason"] = fit.reason;
  if (!fit.rms_by_link.empty()) object["rms_by_link"] = fit.rms_by_link;
  Json::object_t parameters;  // appended to, since a search by key takes ever longer
  for (Json row : rows_json(store::parameter_table(fit))) {
    auto label = row["parameter"].get<std::string>();
    row.erase("parameter");
    parameters.emplace_back(std::move(label), std::move(row));
  }
  object["parameters"] = std::move(parameters);
  object["runs"] = transformed(fit.runs, run_json);
  add_findings(object, fit.findings);
  if (spec.family().has_ratios) {
    object["constants"] = measures_json(load_constants(spec));
    object["conventions"] = two_link_conventions;
  }
  return object;
}

Json failure_json(const store::Failure& failure) {
  return {{"name", failure.name}, {"status", "failed"}, {"message", failure.message}};
}

Json fits_json(const store::Result& result) {
  Json fits = tabulated(result.reports.size(), [&](std::size_t i) {
    return fit_json(result.reports[i], result.fits.at(i).problem.spec());
  });
  for (const store::Failure& failure : result.failures) {
    Json row = failure_json(failure);
    for (const char* key : {"objective", "rms", "avg", "noise", "verdict"}) row[key] = nullptr;
    row["parameters"] = Json::object();
    row["runs"] = Json::array();
    fits.push_back(std::move(row));
  }
  return fits;
}

Json recording_json(const store::Swing& swing) {
  const recording::Recording& source = swing.recording;
  Json object{
      {"name", source.name},
      {"status", "ok"},
      {"message", ""},
      {"rig", swing.rig},
      {"holdout", swing.holdout},
      {"quantity", store::quantity_names.at(static_cast<std::size_t>(source.used.quantity))},
      {"samples", source.used.time.size()},
      {"left_out", source.left_out.time.size()}};
  if (!source.used.time.empty()) {
    object["from"] = source.used.time.front();
    object["to"] = source.used.time.back();
  }
  object["decisions"] = Json::object();
  for (const auto& [key, value, reason] : source.decisions) {
    object["decisions"][key] = {{"value", value}, {"reason", text_or_null(reason)}};
  }
  return object;
}

Json recordings_json(const store::Result& result) {
  Json list = transformed(result.recordings, recording_json);
  for (const store::Failure& failure : result.failures) list.push_back(failure_json(failure));
  return list;
}

Json axes_json(const search::Grid& grid, std::span<const search::Surface> surfaces) {
  return transformed(grid.axes, [&](const search::Axis& axis) {
    return Json{{"name", axis.name},
                {"unit", store::axis_unit(surfaces, axis.name)},
                {"from", axis.values.front()},
                {"to", axis.values.back()},
                {"points", axis.values.size()}};
  });
}

/// Each surface has a best point. Where there are several, the first one's stands for them all.
void add_surfaces(Json& root, const Json& surfaces) {
  root["best"] = surfaces.front()["best"];
  root["surfaces"] = surfaces;
}

void add_sweep(Json& root, const store::SweepResult& result) {
  root["axes"] = axes_json(result.grid, result.surfaces);
  Json surfaces = Json::array();
  for (std::size_t i = 0; i < result.summaries.size(); ++i) {
    const search::SweepSummary& summary = result.summaries[i];
    Json best = measures_json(store::best_node(result, i));
    if (!best.empty()) best["objective"] = summary.best_objective;
    const search::Surface& surface = result.surfaces[i];
    surfaces.push_back({{"name", surface.problem.spec().name},
                        {"best", best.empty() ? Json() : best},
                        {"held", measures_json(store::held_parameters(surface, result.grid))},
                        {"others", surface.others == search::Others::fit ? "fit" : "held"},
                        {"nodes", result.grid.nodes()},
                        {"evaluated", summary.evaluated},
                        {"failed", summary.failed},
                        {"inexact", summary.inexact},
                        {"solver_error", summary.solver_error}});
  }
  add_surfaces(root, surfaces);
}

void add_valleys(Json& root, const store::ValleysResult& result) {
  Json lines = Json::array();
  Json surfaces = Json::array();
  for (const auto& [name, valleys] : result.surfaces) {
    for (const methods::Valley& line : valleys.lines) {
      lines.push_back({{"run", line.run},
                       {"rig", name},
                       {"slope", line.slope},
                       {"intercept", line.intercept},
                       {"width", line.width},
                       {"straightness", line.straightness}});
    }
    Json object{{"name", name}, {"x", valleys.x}, {"y", valleys.y}, {"best", nullptr}};
    if (!valleys.crossings.empty()) {
      const methods::Crossing& best = valleys.crossings.front();
      object["best"] = {{valleys.x, best.x}, {valleys.y, best.y}, {"objective", best.objective}};
    }
    add_findings(object, valleys.findings);
    surfaces.push_back(std::move(object));
  }
  root["lines"] = std::move(lines);
  add_surfaces(root, surfaces);
}

Json warnings_json(const store::Result& result) {
  return transformed(store::all_warnings(result), [](const problem::Warning& warning) {
    return Json{{"code", warning.name()},
                {"fit", text_or_null(warning.fit)},
                {"run", text_or_null(warning.run)},
                {"message", warning.message}};
  });
}

}  // namespace

std::string json(const store::Result& result) {
  const std::string& command = result.provenance.command;
  Json root{{"format_version", json_format}, {"version", version}, {"command", command}};
  if (command == "fit" || !result.reports.empty()) root["fits"] = fits_json(result);
  if (const auto* compared = result.as<store::CompareResult>()) {
    root["by"] = compared->by;
    root["best"] = text_or_null(compared->best);
  }
  if (const auto* sweep = result.as<store::SweepResult>()) add_sweep(root, *sweep);
  if (const auto* valleys = result.as<store::ValleysResult>()) add_valleys(root, *valleys);
  if (const auto* planned = result.as<store::PlanResult>()) {
    root["axes"] = axes_json(planned->grid, {});
    root["parameters"] = planned->plan.parameters;
    add_findings(root, planned->plan.findings);
  }
  root["recordings"] = recordings_json(result);
  root["warnings"] = warnings_json(result);
  add_findings(root, result.findings);
  if (root.contains("gravity")) {  // one row, which every fit has a share in
    const Json gravity = root["gravity"].front();
    root["gravity"] = gravity;
    for (Json& fit : root["fits"]) fit["gravity"] = gravity;
  }
  // A name from a file system need not be UTF-8.
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace pendula::output
