#include "analysis/quadratic.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <optional>

namespace pendula::analysis {
namespace {

/// On a unit diagonal: just above what rounding leaves of a singular direction.
constexpr double ridge = 1e-13;

/// The held coordinate that the slope pulls hardest off its bound, if any.
std::optional<Eigen::Index> most_pulled(const Quadratic& model, const Eigen::VectorXd& at,
                                        const Eigen::VectorXd& lower,
                                        const std::vector<bool>& held) {
  const Eigen::VectorXd slope = model.gradient + model.hessian * at;
  std::optional<Eigen::Index> found;
  double strongest = 0;
  for (Eigen::Index i = 0; i < at.size(); ++i) {
    if (!held[i]) continue;
    const double pull = (at[i] <= lower[i] ? -slope[i] : slope[i]) / std::sqrt(model.hessian(i, i));
    if (pull > strongest) {
      strongest = pull;
      found = i;
    }
  }
  return found;
}

}  // namespace

Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix, const std::vector<bool>& held) {
  const Eigen::Index n = matrix.rows();
  if (n == 0) return matrix;
  Eigen::VectorXd scale(n);
  for (Eigen::Index i = 0; i < n; ++i) {
    const bool absent = (!held.empty() && held[i]) || matrix(i, i) <= 0;
    scale[i] = absent ? 0 : 1 / std::sqrt(matrix(i, i));
  }
  const Eigen::MatrixXd scales = scale * scale.transpose();
  Eigen::MatrixXd unit = matrix.cwiseProduct(scales);
  unit.diagonal().setConstant(1 + ridge);
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(n, n);
  const Eigen::MatrixXd solved = unit.ldlt().solve(identity);
  return solved.cwiseProduct(scales);
}

Quadratic eliminate(const Quadratic& model, const std::vector<bool>& kept) {
  const Eigen::MatrixXd gain = model.hessian * inverse(model.hessian, kept);
  Quadratic result = model;
  result.hessian -= gain * model.hessian;
  result.gradient -= gain * model.gradient;
  return result;
}

Quadratic reduce(const problem::Normal& normal, std::size_t kept) {
  Quadratic model{normal.hessian, normal.gradient};
  for (const problem::Normal::Block& block : normal.blocks) {
    if (block.indices.empty()) continue;
    const Eigen::MatrixXd gain = block.cross.transpose() * inverse(block.hessian);
    model.hessian -= gain * block.cross;
    model.gradient -= gain * block.gradient;
  }
  std::vector<bool> is_kept(normal.indices.size(), false);
  std::fill_n(is_kept.begin(), kept, true);
  model = eliminate(model, is_kept);
  const auto n = static_cast<Eigen::Index>(kept);
  return {model.hessian.topLeftCorner(n, n), model.gradient.head(n)};
}

Eigen::VectorXd bounded_minimum(const Quadratic& model, const Eigen::VectorXd& lower,
                                const Eigen::VectorXd& upper) {
  const Eigen::Index n = model.gradient.size();
  Eigen::VectorXd at = Eigen::VectorXd::Zero(n);
  std::vector<bool> held(n, false);
  // An active set. Rounding could make it cycle, so the passes are counted.
  for (Eigen::Index pass = 0; pass < 10 * n; ++pass) {
    const Eigen::VectorXd slope = model.gradient + model.hessian * at;
    const Eigen::VectorXd step = -(inverse(model.hessian, held) * slope);
    const auto wall = [&](Eigen::Index i) { return step[i] < 0 ? lower[i] : upper[i]; };
    double share = 1;
    std::optional<Eigen::Index> blocked;
    for (Eigen::Index i = 0; i < n; ++i) {
      if (step[i] == 0 || !((wall(i) - at[i]) / step[i] < share)) continue;
      share = (wall(i) - at[i]) / step[i];
      blocked = i;
    }
    at += share * step;
    if (blocked) {
      at[*blocked] = wall(*blocked);
      held[*blocked] = true;
    } else if (const auto pulled = most_pulled(model, at, lower, held)) {
      held[*pulled] = false;
    } else {
      break;
    }
  }
  return at;
}

Eigen::MatrixXd correlations(const Eigen::MatrixXd& covariance) {
  const Eigen::VectorXd sigma = covariance.diagonal().cwiseSqrt();
  const Eigen::MatrixXd products = sigma * sigma.transpose();
  return covariance.cwiseQuotient(products);
}

}  // namespace pendula::analysis
