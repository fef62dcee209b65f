#include "search/sweep/tiling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "search/sweep/refit.hpp"

namespace pendula::search {
namespace {

/// Large enough that finding its steps is a small share of a tile, and small enough to take well
/// under a second on the lanes.
std::size_t cpu_tile_size(const problem::Spec& spec) {
  if (spec.solver.solver != integrate::Solver::simd) return 64;
  if (const std::size_t size = spec.family().defaults.tile_size; size > 0) return size;
  double seconds = 1;
  for (const problem::Run& run : spec.runs) seconds += run.data.time.back() - run.data.time.front();
  return std::clamp<std::size_t>(
      std::bit_floor(static_cast<std::size_t>(spec.family().defaults.seconds_in_tile / seconds)),
      512, 16384);
}

/// A GPU's tile must fill the card several times over, and take it longer than a core takes to find
/// the tile's steps. On cores, the tiles of a vast grid grow, so that the first rank keeps up with
/// their summaries and each write is a stripe of a parallel file system.
std::size_t tile_size(const Surface& surface, std::size_t nodes) {
  constexpr std::size_t cpu_tiles_at_once = 64;
  constexpr std::size_t most_trajectories = 1 << 22;  // bounds a tile's memory, to about 1 GB
  constexpr std::size_t enough_tiles = 1 << 19;       // fifty for each of 10,000 cores
  const std::size_t size = cpu_tile_size(surface.problem.spec());
  if (!surface.refitted().empty()) {
    // A refit costs tens of trajectories, and far more where every segment has a state to fit.
    const std::size_t segments =
        surface.problem.segments().size() / surface.problem.spec().runs.size();
    return std::clamp<std::size_t>(512 / segments, 16, size);
  }
  const std::size_t fitting = most_trajectories / surface.problem.segments().size();
  const auto largest =
      std::clamp<std::size_t>(fitting, integrate::cuda::block_size, cpu_tiles_at_once * size);
  if (surface.device == integrate::Device::gpu) return largest;
  return std::max(size, std::bit_floor(std::min(nodes / enough_tiles, largest)));
}

/// For how many nodes in a row an axis keeps its value.
std::size_t stride_of(const Grid& grid, std::size_t axis) {
  std::size_t stride = 1;
  for (std::size_t a = axis + 1; a < grid.axes.size(); ++a) stride *= grid.axes[a].values.size();
  return stride;
}

/// The least and the greatest value that an axis takes over `count` nodes from `first`.
std::pair<double, double> span_of(const Grid& grid, std::size_t axis, std::size_t first,
                                  std::size_t count) {
  const std::size_t stride = stride_of(grid, axis);
  const std::vector<double>& values = grid.axes[axis].values;
  double low = values[first / stride % values.size()];
  double high = low;
  const std::size_t last = std::min((first + count - 1) / stride, first / stride + values.size());
  for (std::size_t i = first / stride; i <= last; ++i) {
    low = std::min(low, values[i % values.size()]);
    high = std::max(high, values[i % values.size()]);
  }
  return {low, high};
}

std::pair<double, double> span_of(const Grid& grid, std::size_t axis,
                                  std::span<const std::size_t> nodes) {
  const std::size_t stride = stride_of(grid, axis);
  const std::vector<double>& values = grid.axes[axis].values;
  const auto value = [&](std::size_t node) { return values[node / stride % values.size()]; };
  const auto [low, high] = std::ranges::minmax(nodes, {}, value);
  return {value(low), value(high)};
}

}  // namespace

Tiling::Tiling(const Surface& surface, const Grid& grid, std::span<const std::size_t> listed)
    : surface_(surface),
      grid_(grid),
      listed_(listed),
      nodes_(listed.empty() ? grid.nodes() : listed.size()),
      size_(surface.tile_size > 0 ? surface.tile_size : tile_size(surface, nodes_)) {
  for (const Axis& axis : grid.axes) targets_.push_back(surface.problem.find(axis.name));
}

void Tiling::place(const std::vector<double>& coordinates, problem::Point& point) const {
  for (std::size_t a = 0; a < targets_.size(); ++a) {
    for (const std::size_t index : targets_[a]) point[index] = coordinates[a];
  }
}

void Tiling::place_all(std::size_t first, std::span<problem::Point> points) const {
  std::vector<std::size_t> indices;
  std::vector<double> coordinates;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i > 0 && node_at(first + i) == node_at(first + i - 1) + 1) {
      grid_.advance(indices, coordinates);
    } else {
      indices = grid_.indices(node_at(first + i));
      coordinates = grid_.coordinates(node_at(first + i));
    }
    place(coordinates, points[i]);
  }
}

/// Errors are largest where damping is least and energy most, so the probes are the corners of the
/// tile's box. Lanes that those leave idle take nodes from within.
std::vector<problem::Point> Tiling::probe_points(std::size_t tile) const {
  constexpr std::size_t most_corners = 64;
  std::vector<std::vector<double>> probes{grid_.coordinates(node_at(first(tile)))};
  for (std::size_t a = 0; a < grid_.axes.size() && probes.size() < most_corners; ++a) {
    const auto [low, high] = listed_.empty()
                                 ? span_of(grid_, a, first(tile), count(tile))
                                 : span_of(grid_, a, listed_.subspan(first(tile), count(tile)));
    for (std::size_t i = probes.size(); low < high && i-- > 0;) {
      probes[i][a] = low;
      probes.push_back(probes[i]);
      probes.back()[a] = high;
    }
  }
  const problem::Spec& spec = surface_.problem.spec();
  const std::size_t pack = spec.family().defaults.lanes;
  const std::size_t lanes = spec.solver.solver == integrate::Solver::simd ? pack : 0;
  for (std::size_t i = probes.size(); i < lanes; ++i) {
    probes.push_back(grid_.coordinates(node_at(inner_node(first(tile), count(tile), i))));
  }
  std::vector<problem::Point> points;
  for (const std::vector<double>& probe : probes) place(probe, points.emplace_back(surface_.held));
  return points;
}

problem::Steps Tiling::steps(std::size_t tile, std::vector<problem::Point> further) const {
  std::ranges::move(probe_points(tile), std::back_inserter(further));
  return surface_.problem.calibrate(further, 0, use());
}

problem::Steps Tiling::known_steps(std::size_t tile) const {
  if (const std::lock_guard lock(mutex_); checked_.contains(tile)) return checked_[tile];
  return steps(tile);
}

std::vector<problem::Point> Tiling::refit_nodes(std::size_t tile, problem::Steps& found) const {
  if (surface_.refitted().empty()) return {};
  std::vector<problem::Point> solved(count(tile), surface_.held);
  place_all(first(tile), solved);
  refit(surface_, grid_, found, solved);
  std::vector<problem::Point> probes{solved.back()};
  for (std::size_t i = 0; probes.size() < surface_.problem.spec().family().defaults.lanes; ++i) {
    probes.push_back(solved[inner_node(0, count(tile), i)]);
  }
  found = steps(tile, std::move(probes));
  return solved;
}

Nodes Tiling::nodes_of(std::size_t tile, std::span<const problem::Point> solved) const {
  using integrate::cuda::Formula;
  Nodes nodes{first(tile), count(tile), surface_.held};
  nodes.place = [=, this](std::size_t from, std::span<problem::Point> points) {
    if (solved.empty()) return place_all(from, points);
    std::ranges::copy(solved.subspan(from - first(tile), points.size()), points.begin());
  };
  if (surface_.device == integrate::Device::cpu || !solved.empty()) return nodes;
  nodes.formulas.assign(surface_.held.begin(), surface_.held.end());
  for (std::size_t a = 0; a < targets_.size(); ++a) {
    const Formula axis =
        Formula::axis(grid_.axes[a].values, stride_of(grid_, a), first(tile), count(tile));
    for (const std::size_t index : targets_[a]) nodes.formulas[index] = axis;
  }
  return nodes;
}

TileValues Tiling::compute(std::size_t tile, bool per_run) const {
  const problem::Problem& problem = surface_.problem;
  problem::Steps found = known_steps(tile);
  const std::vector<problem::Point> solved = refit_nodes(tile, found);
  const Suspects suspects =
      may_magnify_errors(problem, probe_points(tile)) ? Suspects::rough : Suspects::none;
  TileValues values = evaluate(problem, nodes_of(tile, solved), found, use(), suspects,
                               payload_arrays(problem.spec(), per_run));
  for (const std::size_t index : surface_.refitted()) {
    for (std::size_t i = 0; i < solved.size(); ++i) {
      values.arrays.push_back(std::isnan(values.arrays[i]) ? NAN : solved[i][index]);
    }
  }
  return values;
}

double Tiling::check(std::size_t place) const {
  std::vector<problem::Point> points{surface_.at(grid_, grid_.coordinates(node_at(place)))};
  problem::Steps found = known_steps(place / size_);
  {
    const std::lock_guard lock(mutex_);
    checked_[place / size_] = found;
  }
  if (!surface_.refitted().empty()) {
    refit(surface_, grid_, found, points);
    found = steps(place / size_, points);
  }
  return surface_.problem.check(points.front(), found);
}

}  // namespace pendula::search
