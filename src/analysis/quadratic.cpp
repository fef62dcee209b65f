#include "analysis/quadratic.hpp"

#include <algorithm>

namespace pendula::analysis {

Eigen::MatrixXd inverse(Eigen::MatrixXd matrix, const std::vector<bool>& held) {
  const Eigen::Index n = matrix.rows();
  if (n == 0) return matrix;
  Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(n, n);
  for (Eigen::Index i = 0; i < n; ++i) {
    const bool absent = (!held.empty() && held[i]) || matrix(i, i) <= 0;
    if (!absent) continue;
    matrix.row(i).setZero();
    matrix.col(i).setZero();
    identity(i, i) = 0;
  }
  return problem::solve_semidefinite(std::move(matrix), identity);
}

Quadratic eliminate(const Quadratic& model, const std::vector<bool>& kept) {
  const Eigen::MatrixXd gain = model.hessian.lazyProduct(inverse(model.hessian, kept));
  Quadratic result = model;
  result.hessian -= gain.lazyProduct(model.hessian);
  result.gradient -= gain.lazyProduct(model.gradient);
  return result;
}

Quadratic reduce(const problem::Normal& normal, std::size_t kept) {
  Quadratic model{normal.hessian, normal.gradient};
  for (const problem::Normal::Block& block : normal.blocks) {
    if (block.indices.empty()) continue;
    const Eigen::MatrixXd gain = block.cross.transpose().lazyProduct(inverse(block.hessian));
    model.hessian -= gain.lazyProduct(block.cross);
    model.gradient -= gain.lazyProduct(block.gradient);
  }
  std::vector<bool> is_kept(normal.indices.size(), false);
  std::fill_n(is_kept.begin(), kept, true);
  model = eliminate(model, is_kept);
  const auto n = static_cast<Eigen::Index>(kept);
  return {model.hessian.topLeftCorner(n, n), model.gradient.head(n)};
}

Eigen::MatrixXd correlations(const Eigen::MatrixXd& covariance) {
  const Eigen::VectorXd sigma = covariance.diagonal().cwiseSqrt();
  const Eigen::MatrixXd products = sigma.lazyProduct(sigma.transpose());
  return covariance.cwiseQuotient(products);
}

}  // namespace pendula::analysis
