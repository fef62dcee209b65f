#pragma once

#include <Eigen/Core>

namespace pendula::search {

/// The x within [lower, upper] that minimises gradientᵀx + ½ xᵀ hessian x, by an active set. The
/// box must hold the origin. An x that ends on a bound equals it exactly.
Eigen::VectorXd minimise_in_box(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& gradient,
                                const Eigen::VectorXd& lower, const Eigen::VectorXd& upper);

}  // namespace pendula::search
