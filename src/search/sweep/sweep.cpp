#include "search/sweep/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "search/sweep/tiling.hpp"
#include "support/refusal.hpp"

namespace pendula::search {
namespace {

/// The numbers that every rank keeps of an adaptive map: 2 GB.
constexpr std::size_t most_numbers = 1 << 28;

/// The nodes that CVODE checks: the corners of the grid's first three axes, and its last node.
std::vector<std::size_t> probe_nodes(const Grid& grid) {
  std::vector<std::size_t> nodes{0};
  std::size_t stride = grid.nodes();
  for (std::size_t a = 0; a < std::min<std::size_t>(3, grid.axes.size()); ++a) {
    const std::size_t size = grid.axes[a].values.size();
    stride /= size;
    for (std::size_t i = nodes.size(); size > 1 && i-- > 0;) {
      nodes.push_back(nodes[i] + (size - 1) * stride);
    }
  }
  if (stride > 1) nodes.push_back(grid.nodes() - 1);
  return nodes;
}

Tile tile_of(const TileValues& data, std::size_t surface, std::size_t first, std::size_t count,
             bool per_run, std::size_t refitted) {
  if (!data.written.empty()) return {surface, first, data.error, {}, {}, data.written};
  const std::span<const double> values = data.arrays;
  Tile tile{surface, first, data.error, values.first(count), {}};
  for (std::size_t at = count; at < values.size(); at += count) {
    const bool is_distance = at + refitted * count < values.size();
    (is_distance ? tile.distances : tile.refitted).push_back(values.subspan(at, count));
  }
  if (per_run && tile.distances.empty()) tile.distances.push_back(tile.objective);
  return tile;
}

TileSummary summarise(std::span<const double> objective, std::size_t first) {
  TileSummary summary;
  for (std::size_t i = 0; i < objective.size(); ++i) {
    if (std::isnan(objective[i])) {
      ++summary.failed;
    } else if (!(objective[i] >= summary.best_objective)) {
      summary.best_objective = objective[i];
      summary.best_node = first + i;
    }
  }
  return summary;
}

/// What is learnt of one surface as its tiles pass, in any order.
struct Tally {
  const problem::Spec& spec;
  SweepSummary summary{.best_objective = NAN};
  double tile_error = 0;

  void add(const TileSummary& tile, std::size_t count, double error) {
    tile_error = std::max(tile_error, error);
    if (error > integrate::tolerance(spec.solver)) summary.inexact += count;
    summary.evaluated += count;
    summary.failed += tile.failed;
    if (tile.failed == count || std::pair(tile.best_objective, tile.best_node) >=
                                    std::pair(summary.best_objective, summary.best_node)) {
      return;
    }
    summary.best_objective = tile.best_objective;
    summary.best_node = tile.best_node;
  }
};

/// The summary with its warnings. `checks` are the differences from CVODE.
SweepSummary conclude(const Tally& tally, const Grid& grid, std::span<const double> checks) {
  const problem::Spec& spec = tally.spec;
  SweepSummary summary = tally.summary;
  for (const double error : checks) summary.solver_error = std::max(summary.solver_error, error);
  const std::string where = summary.inexact > 0
                                ? fmt::format("in tiles that hold {} of the nodes", summary.inexact)
                                : "at the nodes that CVODE checked";
  const double error = summary.inexact > 0 ? tally.tile_error : summary.solver_error;
  if (auto warning = tolerance_warning(spec, error, where)) summary.warnings.push_back(*warning);
  if (summary.failed > 0) {
    summary.warnings.push_back({Code::failed, spec.name, "",
                                fmt::format("{} of {} nodes could not be integrated, and hold NaN",
                                            summary.failed, summary.evaluated)});
  }
  if (std::isnan(summary.best_objective)) return summary;

  const std::vector<double> best = grid.coordinates(summary.best_node);
  std::vector<std::string> edges;
  for (std::size_t a = 0; a < best.size(); ++a) {
    const auto [low, high] = std::ranges::minmax(grid.axes[a].values);
    if (low == high || (best[a] != low && best[a] != high)) continue;
    edges.push_back(fmt::format("{} = {:.6g}", grid.axes[a].name, best[a]));
  }
  if (edges.empty()) return summary;
  summary.warnings.push_back(
      {Code::on_edge, spec.name, "",
       fmt::format("the best node lies on the grid's edge ({}), so the minimum may lie beyond it",
                   fmt::join(edges, ", "))});
  return summary;
}

}  // namespace

std::size_t result_arrays(const problem::Spec& spec, bool per_run) {
  return 1 + (per_run ? spec.runs.size() : 0);
}

std::size_t payload_arrays(const problem::Spec& spec, bool per_run) {
  const bool same = spec.runs.size() == 1 && spec.objective == problem::Objective::sum_of_distances;
  return result_arrays(spec, per_run && !same);
}

std::vector<SweepSummary> sweep(const std::vector<Surface>& surfaces, const Grid& grid,
                                bool per_run, tasks::Runner& runner,
                                const std::function<void(const Tile&)>& sink, const TileFile& file,
                                tasks::Receivers receivers) {
  std::deque<Tiling> tilings;
  std::vector<std::size_t> ends;  // of each surface's tasks
  ends.reserve(surfaces.size());
  std::vector<Tally> tallies;
  double yielded = 0, sent = 0;
  for (const Surface& surface : surfaces) {
    const std::size_t refitted = surface.refitted().size();
    yielded += static_cast<double>(result_arrays(surface.problem.spec(), per_run) + refitted);
    sent += static_cast<double>(payload_arrays(surface.problem.spec(), per_run) + refitted);
    ends.push_back((ends.empty() ? 0 : ends.back()) + tilings.emplace_back(surface, grid).tiles());
    tallies.push_back({surface.problem.spec()});
  }
  const auto locate = [&](std::size_t task) {
    const std::size_t surface = std::ranges::upper_bound(ends, task) - ends.begin();
    return std::pair(surface, task - (surface == 0 ? 0 : ends[surface - 1]));
  };

  const std::vector<std::size_t> probes = probe_nodes(grid);
  const auto check = [&](std::size_t task) {
    return tilings[task / probes.size()].check(probes[task % probes.size()]);
  };
  const auto checks = runner.gather<double>({"check", tilings.size() * probes.size(), check});

  const auto compute = [&](std::size_t task) {
    const auto [surface, tile] = locate(task);
    const Tiling& tiling = tilings[surface];
    TileValues data = tiling.compute(tile, per_run);
    const Tile values = tile_of(data, surface, tiling.first(tile), tiling.count(tile), per_run,
                                surfaces[surface].refitted().size());
    if (file.write) data.written = file.write(values);
    if (data.written.empty()) return data;
    return TileValues{data.error, {}, data.written, summarise(values.objective, values.first)};
  };
  const auto read_back = [&](std::size_t task) {
    const auto [s, tile] = locate(task);
    return file.read_back(s, tilings[s].first(tile), tilings[s].count(tile));
  };
  const tasks::Stage<TileValues> tiles{"sweep", ends.back(),    compute,
                                       true,    yielded / sent, read_back};
  const auto receive = [&](std::size_t task, const TileValues& data) {
    const auto [s, number] = locate(task);
    const std::size_t count = tilings[s].count(number);
    const Tile tile =
        tile_of(data, s, tilings[s].first(number), count, per_run, surfaces[s].refitted().size());
    tallies[s].add(data.written.empty() ? summarise(tile.objective, tile.first) : data.summary,
                   count, tile.error);
    sink(tile);
  };
  runner.stream<TileValues>(tiles, receive, receivers);

  std::vector<SweepSummary> summaries(surfaces.size());
  for (std::size_t s = 0; s < surfaces.size() && tallies[s].summary.evaluated > 0; ++s) {
    const auto own = std::span(checks).subspan(s * probes.size(), probes.size());
    tallies[s].summary.solver_error = tilings[s].check(tallies[s].summary.best_node);
    summaries[s] = conclude(tallies[s], grid, own);
  }
  return summaries;
}

AdaptiveMap sweep_adaptively(const Surface& surface, const Grid& grid, bool per_run,
                             tasks::Runner& runner) {
  const problem::Spec& spec = surface.problem.spec();
  const std::size_t series = payload_arrays(spec, per_run);
  const std::size_t width = series + surface.refitted().size();
  std::vector<double> seed;
  for (const Axis& axis : grid.axes) {
    if (!surface.fit.empty()) seed.push_back(surface.held[surface.problem.find(axis.name).front()]);
  }
  Refinement refinement(grid, series, width, seed);
  Tally tally{spec};
  for (std::vector<std::size_t> nodes; !(nodes = refinement.next()).empty();) {
    if (const std::size_t count = tally.summary.evaluated + nodes.size();
        count * width > most_numbers) {
      refuse(
          "--adaptive: the valleys of {} take more than {} nodes, with {} numbers each, which is "
          "too many to keep in memory. Use fewer points, or `per_run = false` under [output]",
          spec.name, count, width);
    }
    const Tiling tiling(surface, grid, nodes);
    const auto compute = [&](std::size_t tile) { return tiling.compute(tile, per_run); };
    const auto keep = [&](std::size_t tile, const TileValues& values) {
      const auto own = std::span(nodes).subspan(tiling.first(tile), tiling.count(tile));
      refinement.add(own, values.arrays);
      TileSummary summary = summarise(std::span(values.arrays).first(own.size()), 0);
      summary.best_node = own[summary.best_node];
      tally.add(summary, own.size(), values.error);
    };
    runner.stream<TileValues>({"refine", tiling.tiles(), compute, true}, keep,
                              tasks::Receivers::every_rank);
  }

  std::vector<std::size_t> probes = probe_nodes(grid);
  probes.push_back(tally.summary.best_node);
  // A node's own steps are no finer than those of the tile that it was in.
  const auto check = [&](std::size_t i) { return Tiling(surface, grid, {&probes[i], 1}).check(0); };
  const auto checks = runner.gather<double>({"check", probes.size(), check});
  return {std::move(refinement.map()), conclude(tally, grid, checks)};
}

}  // namespace pendula::search
