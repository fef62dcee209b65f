// Errors that depend on the angle, such as an encoder's rounding, which are no white noise.
#pragma once

#include <vector>

#include "problem/normal.hpp"

namespace pendula::analysis {

/// A sensor at rest repeats one such error, which does not average out.
struct ErrorAtRest {
  problem::Quadratic model;  ///< the segment's sums, with the gradient of one sigma of it
  double range = 0;          ///< of the values that it may take: an encoder's count
};

ErrorAtRest error_at_rest(const problem::Problem& problem, std::size_t run,
                          const problem::Linearisation& segment, problem::Quadratic sums);

/// Like readings are rounded alike, which looks like a pattern. But a residual within half a count
/// is no evidence against the model, so it is drawn afresh, as in Dunn and Smyth's randomised
/// residuals. False if the rounding is lost in the `variance`.
bool randomise_rounding(const recording::Series& data, double variance,
                        std::vector<problem::Linearisation>& segments);

}  // namespace pendula::analysis
