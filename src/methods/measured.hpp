// The motion as it was recorded, with its derivatives.
#pragma once

#include <span>
#include <vector>

#include "methods/options.hpp"
#include "model/mechanics.hpp"
#include "recording/series.hpp"
#include "signal/sampling.hpp"

namespace pendula::methods {

/// The parts between the gaps, if they have at least `fewest` samples.
std::vector<signal::IndexRange> stretches(const recording::Series& data, std::size_t fewest);

/// The samples in a window over which a quintic follows the swing closely: a sixth of the period
/// for one link, and 0.05 s for two. Odd, and at least 7.
int natural_window(const recording::Series& data);

struct MeasuredPath {
  std::vector<double> time;
  std::vector<model::Kinematics> motion;
};

/// The fewest samples without a gap that measured_paths() can use.
std::size_t fewest_for_path(const recording::Series& data);

/// One path for each stretch of a run's true_angles(). A recording whose natural window is long is
/// first averaged in blocks, which keeps the cost in proportion to its samples.
std::vector<MeasuredPath> measured_paths(const search::Fit& fit, std::size_t run,
                                         const Options& options);

/// The means of consecutive blocks of `size` values. A last, shorter block is left out.
std::vector<double> block_means(std::span<const double> values, std::size_t size);

}  // namespace pendula::methods
