// Small dense matrices of information and covariance, and what bounds do to the scatter of an
// estimate.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "problem/normal.hpp"

namespace pendula::analysis {

/// The inverse of a positive semi-definite matrix without the rows and columns that are `held`.
/// Those, and any whose diagonal is zero, come back as zeros. A singular direction comes back huge.
Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix, std::vector<bool> held = {});

/// As columns, the directions along which a Hessian has no curvature but for rounding. Rounding is
/// in proportion to `diagonal`, which is the Hessian's before anything was eliminated from it. Each
/// column has unit length in that measure. A parameter without any effect is in none of them.
Eigen::MatrixXd null_space(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& diagonal);

/// NaN where a variance is zero.
Eigen::MatrixXd correlations(const Eigen::MatrixXd& covariance);

/// An F with F Fᵀ = covariance.
Eigen::MatrixXd square_root(const Eigen::MatrixXd& covariance);

/// The mean square of an estimate's moves within its bounds, given their covariance without them:
/// a parametric bootstrap of the quadratic `model`, with `point` for the truth. It is exact far
/// from the bounds, and does not collapse for an estimate that rests on one.
Eigen::MatrixXd within_bounds(const Eigen::MatrixXd& covariance, problem::Quadratic model,
                              const std::vector<problem::Parameter>& parameters,
                              const problem::Point& point);

/// Terms that the data cannot tell apart leave a flat valley from bound to bound. Estimates fall at
/// its corners, and never at a term that lies between the others, so their scatter misses that one.
/// These are moves along each parameter, either way, to where χ² has risen by 1 or a bound is met.
/// Unless the valley is flat, such a move is about a sigma long.
std::vector<Eigen::VectorXd> reaches(const Eigen::MatrixXd& covariance, problem::Quadratic model,
                                     const std::vector<problem::Parameter>& parameters,
                                     const problem::Point& point);

}  // namespace pendula::analysis
