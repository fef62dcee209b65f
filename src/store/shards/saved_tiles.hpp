// What a sweep's shards say of its tiles, so that any later release can complete them.
#pragma once

#include <cstdint>
#include <vector>

#include "search/sweep/sweep.hpp"

namespace pendula::store {

/// The nodes of one task. Tasks are numbered surface by surface, in the order of their nodes.
struct NodeRange {
  std::size_t surface = 0;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// For each surface, the nodes in every tile but its last.
using TileSizes = std::vector<std::size_t>;

std::vector<NodeRange> cut_into_tiles(const search::Grid& grid, const TileSizes& sizes);

/// A stage of tiles: the surfaces on which they were computed, and where each of them lies.
struct SavedTiles {
  std::uint64_t stage = 0;
  std::vector<search::Surface> surfaces;  ///< without their fits
  std::vector<NodeRange> tiles;
};

/// The description of such a stage. `specs` are the study's, whose samples it does not repeat.
tasks::Payload describe_tiles(const std::vector<search::Surface>& surfaces, const TileSizes& sizes,
                              const std::vector<problem::Spec>& specs);

/// The reverse. Throws InputError if the description does not fit the runs of `specs`.
SavedTiles read_tiles(const tasks::Payload& description, const std::vector<problem::Spec>& specs,
                      const search::Grid& grid);

}  // namespace pendula::store
