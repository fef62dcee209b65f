// Combines the pieces' sums into the objective and its normal equations.
#pragma once

#include <span>
#include <vector>

#include "problem/layout.hpp"
#include "problem/normal.hpp"

namespace pendula::problem {

/// Turns each run's sum of squares into its distance, and returns the objective.
double reduce_to_distances(Objective objective, std::span<double> squares);

/// `sums[piece]` is laid out as integrate::sums_size() describes, over the piece's free parameters.
Normal assemble(const Spec& spec, const std::vector<Piece>& pieces, const Layout& layout,
                const std::vector<const double*>& sums);

/// For one piece's sum of squares, with nothing shared.
Normal assemble_piece(const Layout& layout, std::size_t piece, const double* sums);

}  // namespace pendula::problem
