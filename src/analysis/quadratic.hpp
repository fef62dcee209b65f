// Small dense quadratic models: f(s) = gradientᵀs + ½ sᵀ hessian s.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "problem/normal.hpp"

namespace pendula::analysis {

struct Quadratic {
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;
};

/// The inverse of a positive semi-definite matrix without the rows and columns that are `held`.
/// Those, and any whose diagonal is zero, come back as zeros. A singular direction comes back huge.
Eigen::MatrixXd inverse(Eigen::MatrixXd matrix, const std::vector<bool>& held = {});

/// The model with the parameters that are not `kept` at their best. Their rows mean nothing.
Quadratic eliminate(const Quadratic& model, const std::vector<bool>& kept);

/// The model over the first `kept` shared parameters, with all the others at their best.
Quadratic reduce(const problem::Normal& normal, std::size_t kept);

/// NaN where a variance is zero.
Eigen::MatrixXd correlations(const Eigen::MatrixXd& covariance);

inline std::vector<double> flatten(const Eigen::MatrixXd& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

/// The matrix of `size` rows and columns that flatten() gave.
inline Eigen::MatrixXd square(const std::vector<double>& numbers, std::size_t size) {
  const auto n = static_cast<Eigen::Index>(size);
  return Eigen::Map<const Eigen::MatrixXd>(numbers.data(), n, n);
}

}  // namespace pendula::analysis
