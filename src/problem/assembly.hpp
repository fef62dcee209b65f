// Combines the pieces' sums into the objective and its normal equations.
#pragma once

#include <vector>

#include "problem/layout.hpp"
#include "problem/normal.hpp"

namespace pendula::problem {

/// From each run's sum of squares.
Evaluation evaluation_of(Objective objective, std::vector<double> squares);

/// `sums[piece]` is laid out as integrate::sums_size() describes, over the piece's free parameters.
Normal assemble(const Spec& spec, const std::vector<Piece>& pieces, const Layout& layout,
                const std::vector<const double*>& sums);

/// For one piece's sum of squares, with nothing shared.
Normal assemble_piece(const Layout& layout, std::size_t piece, const double* sums);

}  // namespace pendula::problem
