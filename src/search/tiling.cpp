#include "search/tiling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace pendula::search {
namespace {

/// Large enough that finding its steps is a small share of a tile, and small enough to take well
/// under a second on the lanes.
std::size_t tile_size(const problem::Spec& spec) {
  if (spec.solver.solver != integrate::Solver::simd) return 64;
  if (spec.links == 2) return 768;
  double seconds = 1;
  for (const problem::Run& run : spec.runs) seconds += run.data.time.back() - run.data.time.front();
  return std::clamp<std::size_t>(std::bit_floor(static_cast<std::size_t>(2.5e5 / seconds)), 512,
                                 16384);
}

/// The least and the greatest value that an axis takes over `count` nodes from `first`.
std::pair<double, double> span_of(const Grid& grid, std::size_t axis, std::size_t first,
                                  std::size_t count) {
  std::size_t stride = 1;
  for (std::size_t a = axis + 1; a < grid.axes.size(); ++a) stride *= grid.axes[a].values.size();
  const std::vector<double>& values = grid.axes[axis].values;
  double low = values[first / stride % values.size()];
  double high = low;
  for (std::size_t i = first / stride; i <= (first + count - 1) / stride; ++i) {
    low = std::min(low, values[i % values.size()]);
    high = std::max(high, values[i % values.size()]);
  }
  return {low, high};
}

}  // namespace

Tiling::Tiling(const Surface& surface, const Grid& grid)
    : surface_(surface),
      grid_(grid),
      nodes_(grid.nodes()),
      size_(tile_size(surface.problem.spec())) {
  for (const Axis& axis : grid.axes) targets_.push_back(surface.problem.find(axis.name));
}

void Tiling::place(const std::vector<double>& coordinates, problem::Point& point) const {
  for (std::size_t a = 0; a < targets_.size(); ++a) {
    for (const std::size_t index : targets_[a]) point[index] = coordinates[a];
  }
}

/// Errors are largest where damping is least and energy most, so the probes are the corners of the
/// tile's box. Lanes that those leave idle take nodes from within.
problem::Steps Tiling::steps(std::size_t tile) const {
  constexpr std::size_t most_corners = 64;
  std::vector<std::vector<double>> probes{grid_.coordinates(first(tile))};
  for (std::size_t a = 0; a < grid_.axes.size() && probes.size() < most_corners; ++a) {
    const auto [low, high] = span_of(grid_, a, first(tile), count(tile));
    for (std::size_t i = probes.size(); low < high && i-- > 0;) {
      probes[i][a] = low;
      probes.push_back(probes[i]);
      probes.back()[a] = high;
    }
  }
  const problem::Spec& spec = surface_.problem.spec();
  const std::size_t pack = spec.links == 1 ? 16 : 12;
  const std::size_t lanes = spec.solver.solver == integrate::Solver::simd ? pack : 0;
  for (std::size_t i = probes.size(); i < lanes; ++i) {
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    probes.push_back(grid_.coordinates(
        first(tile) + static_cast<std::size_t>(share * static_cast<double>(count(tile)))));
  }
  std::vector<problem::Point> points(probes.size(), surface_.held);
  for (std::size_t i = 0; i < probes.size(); ++i) place(probes[i], points[i]);
  return surface_.problem.calibrate(points);
}

Payload Tiling::compute(std::size_t tile, bool per_run) const {
  constexpr std::size_t chunk = 192;  // a whole number of packs in any instruction set
  const std::size_t nodes = count(tile);
  const problem::Spec& spec = surface_.problem.spec();
  const std::size_t arrays = payload_arrays(spec, per_run);
  const problem::Steps found = steps(tile);
  Payload payload(1 + nodes * arrays);
  payload[0] = found.error;
  std::vector<problem::Point> points(chunk, surface_.held);
  std::vector<std::size_t> indices = grid_.indices(first(tile));
  std::vector<double> coordinates = grid_.coordinates(first(tile));
  for (std::size_t done = 0; done < nodes; done += chunk) {
    points.resize(std::min(chunk, nodes - done));
    for (problem::Point& point : points) {
      place(coordinates, point);
      grid_.advance(indices, coordinates);
    }
    const std::vector<double> table = surface_.problem.tabulate(points, found);
    for (std::size_t array = 0; array < arrays; ++array) {
      for (std::size_t i = 0; i < points.size(); ++i) {
        payload[1 + array * nodes + done + i] = table[i * (1 + spec.runs.size()) + array];
      }
    }
  }
  return payload;
}

double Tiling::check(std::size_t node) const {
  return surface_.problem.check(surface_.at(grid_, grid_.coordinates(node)), steps(node / size_));
}

}  // namespace pendula::search
