// Linear least squares within bounds: the last step of the methods that integrate nothing.
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "methods/estimators.hpp"
#include "search/box.hpp"

namespace pendula::methods {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The same problem as search::minimise_in_box(), by BFGS with an exact line search, begun afresh
/// on each face of the box.
VectorXd minimise_by_bfgs(const MatrixXd& gram, const VectorXd& first_gradient,
                          const VectorXd& lower, const VectorXd& upper) {
  const Index n = gram.cols();
  const double flat = 1e-12 * first_gradient.norm();
  VectorXd x = VectorXd::Zero(n);
  MatrixXd inverse = MatrixXd::Zero(n, n);  // of the hessian, over the unknowns that may move
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const VectorXd gradient = first_gradient + gram.lazyProduct(x);
    const auto is_level = [&] {  // along the unknowns that may move
      return gradient.cwiseProduct(inverse.diagonal().cwiseSign()).norm() <= flat;
    };
    if (is_level()) {
      inverse.setZero();
      for (Index k = 0; k < n; ++k) {
        inverse(k, k) = (gradient(k) > 0 ? x(k) > lower(k) : x(k) < upper(k)) ? 1 : 0;
      }
    }
    const VectorXd direction = -inverse.lazyProduct(gradient);
    const double curvature = direction.dot(gram.lazyProduct(direction));
    if (is_level() || !(curvature > 0)) break;

    double length = -gradient.dot(direction) / curvature;
    Index blocked = -1;
    const auto wall = [&](Index k) { return direction(k) < 0 ? lower(k) : upper(k); };
    for (Index k = 0; k < n; ++k) {
      if (direction(k) == 0 || (wall(k) - x(k)) / direction(k) >= length) continue;
      length = (wall(k) - x(k)) / direction(k);
      blocked = k;
    }
    const VectorXd step = length * direction;
    x += step;
    const VectorXd moving = inverse.diagonal().cwiseSign();
    if (blocked >= 0) {
      x(blocked) = wall(blocked);
      inverse = moving.asDiagonal();
      inverse(blocked, blocked) = 0;
      continue;
    }
    const VectorXd change = moving.cwiseProduct(gram.lazyProduct(step));
    const VectorXd guess = inverse.lazyProduct(change);
    const double rise = change.dot(step);
    const VectorXd part = (1 + change.dot(guess) / rise) / 2 * step - guess;
    inverse += (part.lazyProduct(step.transpose()) + step.lazyProduct(part.transpose())) / rise;
  }
  return x;
}

}  // namespace

problem::Point solve_within(const problem::Quadratic& model,
                            const std::vector<problem::Parameter>& parameters, problem::Point point,
                            Optimiser optimiser) {
  // The unknowns count from a point within the bounds, in units that give the hessian a diagonal
  // of ones.
  const Index n = std::ssize(model.indices);
  VectorXd origin(n), scale(n), lower(n), upper(n);
  for (Index k = 0; k < n; ++k) {
    const problem::Parameter& parameter = parameters[model.indices[k]];
    origin(k) = std::clamp(0.0, parameter.lower, parameter.upper);
    scale(k) = model.hessian(k, k) > 0 ? std::sqrt(model.hessian(k, k)) : 1;
    lower(k) = (parameter.lower - origin(k)) * scale(k);
    upper(k) = (parameter.upper - origin(k)) * scale(k);
  }
  const auto minimise = optimiser == Optimiser::bfgs ? minimise_by_bfgs : search::minimise_in_box;
  const VectorXd move = minimise(
      model.hessian.cwiseQuotient(scale.lazyProduct(scale.transpose())),
      (model.gradient + model.hessian.lazyProduct(origin)).cwiseQuotient(scale), lower, upper);
  for (Index k = 0; k < n; ++k) {
    const std::size_t index = model.indices[k];
    point[index] = origin(k) + move(k) / scale(k);
    if (move(k) <= lower(k)) point[index] = parameters[index].lower;
    if (move(k) >= upper(k)) point[index] = parameters[index].upper;
  }
  return point;
}

}  // namespace pendula::methods
