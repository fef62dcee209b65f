#pragma once

#include <cmath>

#include "problem/normal.hpp"

namespace pendula::search {

/// Does the job of problem::solve_semidefinite(), for one right-hand side.
using LinearSolver = decltype(&problem::solve_semidefinite);

/// The step from `point` to the model's minimum within its parameters' bounds, by an active set.
/// A step that ends on a bound equals the distance to it exactly. A parameter that is singular at 0
/// changes by at most the factor `most_change`, if that is finite.
Eigen::VectorXd minimise_within_bounds(const problem::Quadratic& model,
                                       const std::vector<problem::Parameter>& parameters,
                                       const problem::Point& point,
                                       LinearSolver solve = problem::solve_semidefinite,
                                       double most_change = HUGE_VAL);

/// The x ≥ 0 that minimises ‖a x − b‖.
Eigen::VectorXd nonnegative_least_squares(const Eigen::MatrixXd& a, const Eigen::VectorXd& b);

}  // namespace pendula::search
