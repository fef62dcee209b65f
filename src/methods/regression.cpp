#include "methods/regression.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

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
    if (gradient.cwiseProduct(inverse.diagonal().cwiseSign()).norm() <= flat) {
      inverse.setZero();
      for (Index k = 0; k < n; ++k) {
        inverse(k, k) = (gradient(k) > 0 ? x(k) > lower(k) : x(k) < upper(k)) ? 1 : 0;
      }
    }
    const VectorXd direction = -inverse.lazyProduct(gradient);
    const double curvature = direction.dot(gram.lazyProduct(direction));
    if (direction.norm() <= flat || !(curvature > 0)) break;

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

void Equations::append(const Equations& more) {
  target.insert(target.end(), more.target.begin(), more.target.end());
  columns.resize(more.columns.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    columns[k].insert(columns[k].end(), more.columns[k].begin(), more.columns[k].end());
  }
}

std::vector<Bounds> bounds_of(const problem::Problem& problem, const Indices& indices) {
  std::vector<Bounds> bounds;
  for (const std::size_t i : indices) {
    bounds.push_back({problem.parameters()[i].lower, problem.parameters()[i].upper});
  }
  return bounds;
}

std::vector<double> solve_within(const Equations& equations, std::span<const Bounds> bounds,
                                 Optimiser optimiser) {
  if (bounds.empty()) return {};
  // The unknowns count from a point within the bounds, in units that give each column a length
  // of 1.
  const Index n = std::ssize(bounds);
  const Index rows = std::ssize(equations.target);
  MatrixXd a(rows, n);
  VectorXd misfit = -VectorXd::Map(equations.target.data(), rows);
  VectorXd origin(n), scale(n), lower(n), upper(n);
  for (Index k = 0; k < n; ++k) {
    a.col(k) = VectorXd::Map(equations.columns[k].data(), rows);
    origin(k) = std::clamp(0.0, bounds[k].lower, bounds[k].upper);
    misfit += origin(k) * a.col(k);
    scale(k) = a.col(k).norm() > 0 ? a.col(k).norm() : 1;
    a.col(k) /= scale(k);
    lower(k) = (bounds[k].lower - origin(k)) * scale(k);
    upper(k) = (bounds[k].upper - origin(k)) * scale(k);
  }
  const auto minimise = optimiser == Optimiser::bfgs ? minimise_by_bfgs : search::minimise_in_box;
  const VectorXd move =
      minimise(a.transpose().lazyProduct(a), a.transpose().lazyProduct(misfit), lower, upper);
  std::vector<double> x(n);
  for (Index k = 0; k < n; ++k) {
    x[k] = origin(k) + move(k) / scale(k);
    if (move(k) <= lower(k)) x[k] = bounds[k].lower;
    if (move(k) >= upper(k)) x[k] = bounds[k].upper;
  }
  return x;
}

}  // namespace pendula::methods
