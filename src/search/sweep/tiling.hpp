// One surface's nodes in tiles, each with steps of its own. The tiles depend on the study alone.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "search/sweep/evaluation.hpp"

namespace pendula::search {

class Tiling {
 public:
  /// Covers the `listed` nodes, or with none the whole grid. first() counts along that list. All
  /// three must outlive it.
  Tiling(const Surface& surface, const Grid& grid, std::span<const std::size_t> listed = {});

  std::size_t tiles() const { return (nodes_ + size_ - 1) / size_; }
  std::size_t first(std::size_t tile) const { return tile * size_; }
  std::size_t count(std::size_t tile) const { return std::min(size_, nodes_ - first(tile)); }

  /// They also meet the tolerance at the `further` points.
  problem::Steps steps(std::size_t tile, std::vector<problem::Point> further = {}) const;

  TileValues compute(std::size_t tile, bool per_run) const;

  /// The difference from CVODE of the node at this place, at the steps of its tile.
  double check(std::size_t place) const;

 private:
  void place(const std::vector<double>& coordinates, problem::Point& point) const;

  std::size_t node_at(std::size_t place) const { return listed_.empty() ? place : listed_[place]; }

  integrate::Use use() const {
    return surface_.refitted().empty() && surface_.device == integrate::Device::cpu
               ? integrate::Use::values
               : integrate::Use::derivatives;
  }

  std::vector<problem::Point> probe_points(std::size_t tile) const;

  /// The same as steps(tile). Those that a check has found are kept, for later checks and the tile.
  problem::Steps known_steps(std::size_t tile) const;

  /// Moves the points to the nodes at consecutive places from `first`.
  void place_all(std::size_t first, std::span<problem::Point> points) const;

  /// The nodes of a profile with their other parameters fitted, or none. That moves the
  /// trajectories, so their steps are found again.
  std::vector<problem::Point> refit_nodes(std::size_t tile, problem::Steps& found) const;

  /// Those of the grid, or else the points that a refit has `solved`, which must outlive them.
  Nodes nodes_of(std::size_t tile, std::span<const problem::Point> solved) const;

  const Surface& surface_;
  const Grid& grid_;
  std::span<const std::size_t> listed_;
  std::vector<std::vector<std::size_t>> targets_;  ///< the parameters that each axis sets
  std::size_t nodes_;
  std::size_t size_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, problem::Steps> checked_;  ///< by tile
};

}  // namespace pendula::search
