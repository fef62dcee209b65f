// The rounding of an encoder with less noise than a count, which is no white noise.
#pragma once

#include <vector>

#include "problem/normal.hpp"

namespace pendula::analysis {

/// An encoder at rest repeats one rounding error, which does not average out. This gives the
/// segment's `sums` the gradient of one sigma of it.
problem::Quadratic rounded_model(const problem::Problem& problem, std::size_t run,
                                 const problem::Linearisation& segment, problem::Quadratic sums);

/// Like readings are rounded alike, which looks like a pattern. But a residual within half a count
/// is no evidence against the model, so it is drawn afresh, as in Dunn and Smyth's randomised
/// residuals. False if the rounding is lost in the `variance`.
bool randomise_rounding(const recording::Series& data, double variance,
                        std::vector<problem::Linearisation>& segments);

}  // namespace pendula::analysis
