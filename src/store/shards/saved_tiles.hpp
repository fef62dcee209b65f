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

  bool operator==(const NodeRange&) const = default;
};

/// A stage of tiles.
struct SavedTiles {
  std::uint64_t stage = 0;
  std::vector<search::Surface> surfaces;  ///< on which they were computed, each with its tile_size

  std::vector<NodeRange> tiles(const search::Grid& grid) const;
};

/// The description of such a stage. `specs` are the study's, whose samples it does not repeat.
tasks::Payload describe_tiles(const std::vector<search::Surface>& surfaces,
                              const search::Grid& grid, const std::vector<problem::Spec>& specs);

/// The reverse. Throws InputError if the description does not fit the runs of `specs`.
std::vector<search::Surface> read_surfaces(const tasks::Payload& description,
                                           const std::vector<problem::Spec>& specs);

}  // namespace pendula::store
