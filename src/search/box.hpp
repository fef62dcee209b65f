#pragma once

#include "problem/normal.hpp"

namespace pendula::search {

/// The x within [lower, upper] that minimises gradientᵀx + ½ xᵀ hessian x, by an active set. The
/// box must hold the origin. An x that ends on a bound equals it exactly.
Eigen::VectorXd minimise_in_box(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& gradient,
                                const Eigen::VectorXd& lower, const Eigen::VectorXd& upper);

/// The same for a step from `point` that keeps the model's parameters within their bounds.
Eigen::VectorXd minimise_within_bounds(const problem::Quadratic& model,
                                       const std::vector<problem::Parameter>& parameters,
                                       const problem::Point& point);

/// The x ≥ 0 that minimises ‖a x − b‖.
Eigen::VectorXd nonnegative_least_squares(const Eigen::MatrixXd& a, const Eigen::VectorXd& b);

}  // namespace pendula::search
