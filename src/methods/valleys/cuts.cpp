// Reduces one run's surface to cuts, as it is read.
#include <algorithm>
#include <bit>
#include <set>

#include "methods/valleys/trough.hpp"
#include "search/sweep/refinement.hpp"
#include "signal/sampling.hpp"

namespace pendula::methods {
namespace {

constexpr std::size_t slab_nodes = 1 << 19;
constexpr std::size_t fewest_cuts = 16;

/// From a node to its place among an axis's distinct values.
struct AxisRanks {
  AxisRanks(const search::Grid& grid, std::size_t axis) : values(distinct_values(grid.axes[axis])) {
    for (const double value : grid.axes[axis].values) {
      ranks.push_back(std::ranges::lower_bound(values, value) - values.begin());
    }
    for (std::size_t k = axis + 1; k < grid.axes.size(); ++k) stride *= grid.axes[k].values.size();
  }

  std::size_t of(std::size_t node) const { return ranks[node / stride % ranks.size()]; }

  std::vector<double> values;
  std::vector<std::size_t> ranks;
  std::size_t stride = 1;
};

/// The median distance of every so many cells, in every so many cuts.
double median_over(const Cuts& cuts, std::size_t cut_spacing, std::size_t cell_spacing) {
  std::vector<double> distances;
  for (std::size_t cut = 0; cut < cuts.places.size(); cut += cut_spacing) {
    for (std::size_t i = 0; i < cuts.across.size(); i += cell_spacing) {
      if (std::isfinite(cuts.cut(cut)[i].distance)) distances.push_back(cuts.cut(cut)[i].distance);
    }
  }
  return signal::median(distances);
}

}  // namespace

std::vector<double> distinct_values(const search::Axis& axis) {
  const std::set values(axis.values.begin(), axis.values.end());
  return {values.begin(), values.end()};
}

std::array<Cuts, 2> read_cuts(const search::Grid& grid, std::size_t x, std::size_t y,
                              std::size_t run, const ReadDistances& read, std::size_t budget,
                              std::span<const std::size_t> listed) {
  const std::array<AxisRanks, 2> axes{AxisRanks(grid, x), AxisRanks(grid, y)};
  std::array<Cuts, 2> sets;
  std::array<std::size_t, 2> spacing{};
  for (std::size_t k = 0; k < 2; ++k) {
    const std::vector<double>& along = axes[k].values;
    sets[k].across = axes[1 - k].values;
    spacing[k] = std::bit_ceil(1 + (along.size() - 1) /
                                       std::max(fewest_cuts, budget / sets[k].across.size()));
    for (std::size_t i = 0; i < along.size(); i += spacing[k]) sets[k].places.push_back(along[i]);
    sets[k].cells.resize(sets[k].places.size() * sets[k].across.size());
  }

  const std::size_t nodes = listed.empty() ? grid.nodes() : listed.size();
  std::vector<double> slab;
  for (std::size_t first = 0; first < nodes; first += slab_nodes) {
    slab.resize(std::min(slab_nodes, nodes - first));
    read(run, first, slab);
    for (std::size_t i = 0; i < slab.size(); ++i) {
      const std::size_t node = listed.empty() ? first + i : listed[first + i];
      const std::array ranks{axes[0].of(node), axes[1].of(node)};
      for (std::size_t k = 0; k < 2; ++k) {
        if (ranks[k] % spacing[k] != 0) continue;
        Cell& cell = sets[k].cells[ranks[k] / spacing[k] * sets[k].across.size() + ranks[1 - k]];
        if (slab[i] < cell.distance) cell = {slab[i], node};
      }
    }
  }
  const std::array coarse{search::coarse_spacing(grid, x), search::coarse_spacing(grid, y)};
  for (std::size_t k = 0; k < 2; ++k) {
    sets[k].typical =
        median_over(sets[k], std::max<std::size_t>(1, coarse[k] / spacing[k]), coarse[1 - k]);
  }
  return sets;
}

}  // namespace pendula::methods
