// Linear least squares within bounds: the last step of the methods that integrate nothing.
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "methods/estimators.hpp"
#include "search/box.hpp"

namespace pendula::methods {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Minimises ½ xᵀ gram x − rightᵀx by BFGS with an exact line search, over the unknowns that are
/// not held. The active set begins it afresh on each face of the box.
MatrixXd solve_by_bfgs(MatrixXd gram, MatrixXd right, const std::vector<bool>& held) {
  constexpr int most_iterations = 200;
  constexpr double level = 1e-12;  // of the first gradient
  VectorXd scale(gram.rows());     // gives the hessian a diagonal of ones
  for (Eigen::Index k = 0; k < scale.size(); ++k)
    scale[k] = held[k] || !(gram(k, k) > 0) ? 0 : 1 / std::sqrt(gram(k, k));
  gram = scale.asDiagonal() * gram * scale.asDiagonal();
  right = scale.asDiagonal() * right;

  VectorXd x = VectorXd::Zero(scale.size());
  MatrixXd inverse = MatrixXd::Identity(x.size(), x.size());  // of the hessian
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const VectorXd gradient = gram.lazyProduct(x) - right;
    const VectorXd direction = -inverse.lazyProduct(gradient);
    const double curvature = direction.dot(gram.lazyProduct(direction));
    if (gradient.norm() <= level * right.norm() || !(curvature > 0)) break;
    const VectorXd step = -gradient.dot(direction) / curvature * direction;
    x += step;
    const VectorXd change = gram.lazyProduct(step);
    const VectorXd guess = inverse.lazyProduct(change);
    const double rise = change.dot(step);
    const VectorXd part = (1 + change.dot(guess) / rise) / 2 * step - guess;
    inverse += (part.lazyProduct(step.transpose()) + step.lazyProduct(part.transpose())) / rise;
  }
  return scale.cwiseProduct(x);
}

}  // namespace

problem::Point solve_within(problem::Quadratic model,
                            const std::vector<problem::Parameter>& parameters, problem::Point point,
                            Optimiser optimiser) {
  // The search begins at a point within the bounds.
  for (const std::size_t i : model.indices)
    point[i] = std::clamp(0.0, parameters[i].lower, parameters[i].upper);
  model.gradient += model.hessian.lazyProduct(as_vector(values_at(point, model.indices)));
  const VectorXd step = search::minimise_within_bounds(
      model, parameters, point,
      optimiser == Optimiser::bfgs ? solve_by_bfgs : problem::solve_semidefinite);
  for (Eigen::Index k = 0; const std::size_t i : model.indices)
    point[i] = parameters[i].moved(point[i], step[k++]);
  return point;
}

}  // namespace pendula::methods
