// What release 0.1.0 left unsaid in its files, and worked out again whenever it read them. This is
// part of their format, and must not follow later changes to segments, tiles or stages.
#pragma once

#include <vector>

#include "store/shards/saved_tiles.hpp"
#include "store/shards/shard_set.hpp"

namespace pendula::store {

/// The segments of a stored problem that lists none.
std::vector<problem::Segment> format_one_segments(const problem::Spec& spec);

/// The stages of tiles among shards of format 1, for a sweep of these Specs. If the fit that
/// they were held at is lost, they are taken to be of this release's `surfaces`.
std::vector<SavedTiles> format_one_tiles(ShardSet& shards, const std::vector<problem::Spec>& specs,
                                         const std::vector<search::Surface>& surfaces,
                                         const search::Grid& grid, bool per_run);

}  // namespace pendula::store
