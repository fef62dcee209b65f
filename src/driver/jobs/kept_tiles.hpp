// Carries a sweep's saved tiles over a change of release, of stages or of the fit's bits.
#pragma once

#include <vector>

#include "driver/jobs/job.hpp"
#include "search/sweep/sweep.hpp"

namespace pendula::driver {

/// Call it on every rank, just before search::sweep(). If the job's shards hold tiles that this
/// release reproduces, `surfaces` become those that they were computed on, with their size of
/// tile, and the job computes only the tiles that are missing. `specs` are those from which
/// `surfaces` were prepared.
void keep_saved_tiles(std::vector<search::Surface>& surfaces,
                      const std::vector<problem::Spec>& specs, const search::Grid& grid,
                      bool per_run, Job& job);

}  // namespace pendula::driver
