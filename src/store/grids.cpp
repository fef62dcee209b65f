// The parts of a result file that are arrays over a grid: /sweep and /plan.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "store/tables.hpp"
#include "store/writer.hpp"

namespace pendula::store {
namespace {

using Scales = std::vector<h5::Dataset>;

/// Writes each of the grid's axes into `group` as a dimension scale, with its unit.
Scales write_axes(const h5::Group& group, const search::Grid& grid,
                  std::span<const search::Surface> surfaces) {
  Scales scales;
  for (const search::Axis& axis : grid.axes) {
    scales.push_back(group.write(axis.name, axis.values));
    scales.back().make_scale(axis.name);
    scales.back().set_text("units", axis_unit(surfaces, axis.name));
    scales.back().set_integer("axis_index", std::ssize(scales) - 1);
  }
  return scales;
}

/// A dimension whose coordinates are names.
h5::Dataset write_labels(const h5::Group& group, const std::string& name,
                         const std::vector<std::string>& labels) {
  h5::Dataset scale = group.write_texts(name, labels);
  scale.make_scale(name);
  return scale;
}

/// The grid's shape, after some leading dimensions.
h5::Shape shape_over(h5::Shape leading, const search::Grid& grid) {
  for (const search::Axis& axis : grid.axes) leading.push_back(axis.values.size());
  return leading;
}

/// Names the dimensions of a dataset of that shape, and gives it its unit, if it has one.
void label(const h5::Dataset& dataset, Scales leading, const Scales& axes,
           const std::optional<std::string>& unit = {}) {
  leading.insert(leading.end(), axes.begin(), axes.end());
  dataset.attach_scales(leading);
  if (unit) dataset.set_text("units", *unit);
}

/// One number for each node, within a dataset of /sweep.
struct ArrayRow {
  std::string dataset;
  std::size_t index = 0;
};

/// Creates the datasets of a map whose nodes have this shape. Returns each surface's rows, in the
/// order of search::Tile::array().
std::vector<std::vector<ArrayRow>> create_arrays(const h5::Group& sweep,
                                                 const std::vector<search::Surface>& surfaces,
                                                 const h5::Shape& nodes, bool per_run) {
  std::vector<std::vector<ArrayRow>> rows;
  std::map<std::string, std::size_t> counts;
  const auto add = [&](const std::string& dataset, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) rows.back().push_back({dataset, counts[dataset]++});
  };
  for (const search::Surface& surface : surfaces) {
    rows.emplace_back();
    add("objective", 1);
    add("distance", per_run ? surface.problem.spec().runs.size() : 0);
    add("refitted", surface.refitted().size());
  }
  for (const std::string dataset : {"objective", "distance", "refitted"}) {
    h5::Shape shape = nodes;
    if (dataset != "objective" || surfaces.size() > 1) shape.insert(shape.begin(), counts[dataset]);
    if (counts[dataset] > 0) sweep.create_dataset(dataset, shape);
  }
  return rows;
}

void write_surface(const h5::Group& group, const SweepResult& result, std::size_t index) {
  const search::Surface& surface = result.surfaces[index];
  const search::SweepSummary& summary = result.summaries.at(index);
  group.set_number("best_objective", summary.best_objective);
  group.set_integer("best_node", static_cast<std::int64_t>(summary.best_node));
  group.set_text("others", surface.others == search::Others::fit ? "fit" : "held");
  group.set_text("free_others", fmt::to_string(fmt::join(free_others(surface), ",")));
  group.set_integer("evaluated", static_cast<std::int64_t>(summary.evaluated));
  group.set_integer("failed", static_cast<std::int64_t>(summary.failed));
  group.set_integer("inexact", static_cast<std::int64_t>(summary.inexact));
  group.set_number("solver_error", summary.solver_error);
  group.set_number("tolerance", integrate::tolerance(surface.problem.spec().solver));
  write_warnings(group, summary.warnings);
  write_table(group, measure_table("best", best_node(result, index)));
  write_table(group, measure_table("held", held_parameters(surface, result.grid)));
}

/// `omega0`, `phi0[run]`, or for a later segment with the time at which it begins, `phi0[run@2]`.
std::string refitted_label(const problem::Problem& problem, const problem::Parameter& parameter) {
  if (!parameter.run) return problem.label(parameter.name, parameter.rig);
  const problem::Run& run = problem.spec().runs[*parameter.run];
  const std::size_t first = parameter.segment ? problem.segments()[*parameter.segment].first : 0;
  return fmt::format("{}[{}{}]", parameter.name, run.name,
                     first == 0 ? "" : fmt::format("@{}", run.data.time[first]));
}

void label_refitted(const h5::Group& sweep, const SweepResult& result, const Scales& axes) {
  std::vector<std::string> labels, units;
  for (const search::Surface& surface : result.surfaces) {
    const std::string prefix = result.surfaces.size() > 1 ? surface.problem.spec().name + ": " : "";
    for (const std::size_t index : surface.refitted()) {
      labels.push_back(prefix +
                       refitted_label(surface.problem, surface.problem.parameters()[index]));
      units.push_back(surface.problem.parameters()[index].unit);
    }
  }
  const h5::Dataset scale = write_labels(sweep, "other", labels);
  sweep.write_texts("other_unit", units).attach_scales({scale});
  label(sweep.dataset("refitted"), {scale}, axes);
}

void label_arrays(const h5::Group& sweep, const SweepResult& result, const Scales& axes) {
  std::vector<std::string> surfaces, runs, run_surfaces;
  for (const search::Surface& surface : result.surfaces) {
    surfaces.push_back(surface.problem.spec().name);
    for (const problem::Run& run : surface.problem.spec().runs) {
      runs.push_back(run.name);
      run_surfaces.push_back(surfaces.back());
    }
  }
  const h5::Dataset run = write_labels(sweep, "run", runs);
  Scales rig;
  if (surfaces.size() > 1) {
    rig = {write_labels(sweep, "rig", surfaces)};
    sweep.write_texts("run_rig", run_surfaces).attach_scales({run});
  }
  const problem::Spec& spec = result.surfaces.front().problem.spec();
  label(sweep.dataset("objective"), rig, axes, objective_unit(spec));
  if (sweep.has("distance")) label(sweep.dataset("distance"), {run}, axes, residual_unit(spec));
  if (sweep.has("refitted")) label_refitted(sweep, result, axes);
}

}  // namespace

SurfaceLayout ResultWriter::begin_sweep(const std::vector<search::Surface>& surfaces,
                                        const search::Grid& grid, bool per_run,
                                        const std::filesystem::path& body) {
  body_ = body;
  nodes_ = grid.nodes();
  const h5::Group sweep = file_.create_group("sweep");
  SurfaceLayout layout;
  for (const auto& rows : create_arrays(sweep, surfaces, shape_over({}, grid), per_run)) {
    layout.emplace_back();
    for (const ArrayRow& row : rows) {
      layout.back().push_back(sweep.dataset(row.dataset).address(row.index * nodes_));
    }
  }
  return layout;
}

void ResultWriter::add(const search::Tile& tile) {
  support::add_ranges(checksums_, tile.written);
  const std::size_t count = tile.written.begin()->second.size / sizeof(double);
  tiles_.push_back({tile.surface * nodes_ + tile.first, count, tile.error});
}

void ResultWriter::write_adaptive(const std::vector<search::Surface>& surfaces,
                                  const std::vector<search::SparseMap>& maps, bool per_run) {
  std::vector<double> nodes;
  for (const search::SparseMap& map : maps) {
    for (const auto& entry : map.entries) nodes.push_back(static_cast<double>(entry.node));
    std::inplace_merge(nodes.begin(), nodes.end() - std::ssize(map.entries), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  }
  const h5::Group sweep = file_.create_group("sweep");
  sweep.write("node", nodes);
  const auto rows = create_arrays(sweep, surfaces, {nodes.size()}, per_run);
  for (std::size_t s = 0; s < maps.size(); ++s) {
    // A map does not repeat a lone run's distance where that is the objective.
    const problem::Spec& spec = surfaces[s].problem.spec();
    const std::size_t repeated =
        search::result_arrays(spec, per_run) - search::payload_arrays(spec, per_run);
    for (std::size_t k = 0; k < rows[s].size(); ++k) {
      std::vector<double> values(nodes.size(), HUGE_VAL);
      for (std::size_t i = 0; const auto& entry : maps[s].entries) {
        while (nodes[i] != static_cast<double>(entry.node)) ++i;
        values[i] = maps[s].value(entry, k == 0 ? 0 : k - repeated);
      }
      sweep.dataset(rows[s][k].dataset).write(rows[s][k].index * nodes.size(), values);
    }
  }
}

void ResultWriter::describe_sweep(const SweepResult& result, const ProblemWriter& problems) {
  std::size_t written = 0;
  for (const WrittenTile& tile : tiles_) written += tile.nodes;
  if (written != nodes_ * result.surfaces.size()) throw std::logic_error("the sweep lacks tiles");

  const h5::Group sweep = file_.group("sweep");
  Scales dimensions = write_axes(sweep, result.grid, result.surfaces);
  if (sweep.has("node")) {
    dimensions = {sweep.dataset("node")};
    dimensions.front().make_scale("node");
  }
  label_arrays(sweep, result, dimensions);
  const h5::Group all = sweep.create_group("surfaces");
  for (std::size_t i = 0; i < result.surfaces.size(); ++i) {
    const search::Surface& surface = result.surfaces[i];
    const h5::Group group = create_named(all, surface.problem.spec().name);
    write_surface(group, result, i);
    problems.write(group, surface.problem, surface.held);
  }
  std::ranges::sort(tiles_, {}, &WrittenTile::first);
  write_table(sweep, {.name = "tiles",
                      .columns = {column_of("first", tiles_, &WrittenTile::first),
                                  column_of("nodes", tiles_, &WrittenTile::nodes),
                                  column_of("error", tiles_, &WrittenTile::error, "rad")}});
}

void ResultWriter::write_plan(const PlanResult& result) {
  const analysis::Plan& plan = result.plan;
  const std::size_t count = plan.parameters.size();
  const h5::Group group = file_.create_group("plan");
  const Scales axes = write_axes(group, result.grid, {});
  const h5::Dataset parameter = write_labels(group, "parameter", plan.parameters);
  const h5::Dataset other = write_labels(group, "other", plan.parameters);
  group.write_texts("unit", plan.units).attach_scales({parameter});

  const h5::Dataset sigma = group.create_dataset("sigma", shape_over({count}, result.grid));
  sigma.write(0, plan.sigma);
  label(sigma, {parameter}, axes);
  const h5::Dataset correlation =
      group.create_dataset("correlation", shape_over({count, count}, result.grid));
  correlation.write(0, plan.correlation);
  label(correlation, {parameter, other}, axes, "1");
  write_findings(group, plan.findings);
}

}  // namespace pendula::store
