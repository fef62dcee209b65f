// A fit's normal equations, shared out over blocks of its record.
#pragma once

#include <vector>

#include "problem/normal.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

inline constexpr std::size_t blocks = 8;

/// Each block as a sum of squares, weighted by the runs' `distances` so that the blocks' hessians
/// and gradients add up to those of the fit's own objective.
std::vector<problem::Normal> block_normals(const search::Fit& fit,
                                           const std::vector<double>& distances);

/// The sum of all parts but one; of all, if `left_out` is none of them.
problem::Normal sum_without(const std::vector<problem::Normal>& parts, std::size_t left_out);

}  // namespace pendula::analysis
