#pragma once

#include <Eigen/Core>
#include <vector>

#include "problem/problem.hpp"

namespace pendula::problem {

/// Gauss–Newton's model of the objective about a point, over the free parameters:
/// f(p + s) ≈ f(p) + gradientᵀs + ½ sᵀ hessian s.
///
/// Each run adds w·JᵀJ and w·Jᵀr, where w is 2 for the sum of squares, and one over the run's
/// distance for the sum of distances. Parameters of different pieces do not meet, so the hessian is
/// kept as an arrow: the shared parameters, and a block for each piece.
struct Normal {
  struct Block {
    std::vector<std::size_t> indices;  ///< into the problem's parameters
    Eigen::MatrixXd hessian;
    Eigen::MatrixXd cross;  ///< this block's parameters × the shared ones
    Eigen::VectorXd gradient;
    std::vector<double> sums;  ///< the piece's own rᵀr, Jᵀr and JᵀJ, from which all else follows
  };

  Evaluation evaluation;
  std::vector<std::size_t> indices;  ///< the shared parameters
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;
  std::vector<Block> blocks;  ///< one for each piece, empty if it has nothing free
};

/// Solves matrix · x = right for a JᵀJ, in which a parameter may have no effect at all.
Eigen::MatrixXd solve_semidefinite(Eigen::MatrixXd matrix, const Eigen::MatrixXd& right);

}  // namespace pendula::problem
