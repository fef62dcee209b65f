#pragma once

#include <Eigen/Core>

namespace pendula::search {

/// The x ≥ 0 that minimises ‖a x − b‖, exactly, by an active set.
Eigen::VectorXd nonnegative_least_squares(const Eigen::MatrixXd& a, const Eigen::VectorXd& b);

}  // namespace pendula::search
