#include "methods/regression.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "search/nnls.hpp"

namespace pendula::methods {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Exact for lower bounds alone. An unbounded unknown is the difference of two that are positive.
VectorXd solve_above(const MatrixXd& a, const VectorXd& b, const VectorXd& lower,
                     const VectorXd& upper) {
  VectorXd origin = VectorXd::Zero(a.cols());
  MatrixXd spread = MatrixXd::Zero(a.cols(), 2 * a.cols());
  Index unknowns = 0;
  for (Index k = 0; k < a.cols(); ++k) {
    if (lower(k) < upper(k)) spread(k, unknowns++) = 1;
    if (std::isfinite(lower(k))) {
      origin(k) = lower(k);
    } else {
      spread(k, unknowns++) = -1;
    }
  }
  if (unknowns == 0) return origin;
  spread.conservativeResize(a.cols(), unknowns);
  return origin + spread * search::nonnegative_least_squares(a * spread, b - a * origin);
}

/// By convexity, one of the unknowns that overshoot rests on its upper bound at the optimum.
VectorXd solve_exactly(const MatrixXd& a, const VectorXd& b, const VectorXd& lower,
                       const VectorXd& upper) {
  const VectorXd relaxed = solve_above(a, b, lower, upper);
  VectorXd best = relaxed;
  double least = HUGE_VAL;
  for (Index k = 0; k < a.cols(); ++k) {
    if (!(relaxed(k) > upper(k))) continue;
    VectorXd pinned = lower;
    pinned(k) = upper(k);
    const VectorXd x = solve_exactly(a, b, pinned, upper);
    if (const double misfit = (a * x - b).squaredNorm(); misfit < least) {
      least = misfit;
      best = x;
    }
  }
  return best;
}

/// BFGS with an exact line search, begun afresh on each face of the bounds.
VectorXd solve_by_bfgs(const MatrixXd& a, const VectorXd& b, const VectorXd& lower,
                       const VectorXd& upper) {
  const Index n = a.cols();
  const MatrixXd gram = a.transpose() * a;
  const VectorXd pull = a.transpose() * b;
  const double flat = 1e-12 * pull.norm();
  VectorXd x = VectorXd::Zero(n).cwiseMax(lower).cwiseMin(upper);
  MatrixXd inverse = MatrixXd::Zero(n, n);  // of the hessian, over the unknowns that may move
  for (int iteration = 0; iteration < 2000; ++iteration) {
    const VectorXd gradient = gram * x - pull;
    if (gradient.cwiseProduct(inverse.diagonal().cwiseSign()).norm() <= flat) {
      inverse.setZero();
      for (Index k = 0; k < n; ++k) {
        inverse(k, k) = (gradient(k) > 0 ? x(k) > lower(k) : x(k) < upper(k)) ? 1 : 0;
      }
    }
    const VectorXd direction = -inverse * gradient;
    const double curvature = direction.dot(gram * direction);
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
    const VectorXd change = moving.cwiseProduct(gram * step);
    const MatrixXd turn = MatrixXd::Identity(n, n) - step * change.transpose() / change.dot(step);
    inverse = turn * inverse * turn.transpose() + step * step.transpose() / change.dot(step);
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
  const auto as_vector = [](const std::vector<double>& values) {
    return VectorXd(VectorXd::Map(values.data(), std::ssize(values)));
  };
  // Columns of length 1, since the coefficients differ by orders of magnitude.
  const Index n = std::ssize(bounds);
  MatrixXd a(std::ssize(equations.target), n);
  VectorXd scale(n), lower(n), upper(n);
  for (Index k = 0; k < n; ++k) {
    const VectorXd column = as_vector(equations.columns[k]);
    scale(k) = column.norm() > 0 ? column.norm() : 1;
    a.col(k) = column / scale(k);
    lower(k) = bounds[k].lower * scale(k);
    upper(k) = bounds[k].upper * scale(k);
  }
  const auto solve = optimiser == Optimiser::bfgs ? solve_by_bfgs : solve_exactly;
  const VectorXd scaled = solve(a, as_vector(equations.target), lower, upper);
  std::vector<double> x(n);
  for (Index k = 0; k < n; ++k) {
    x[k] = std::clamp(scaled(k) / scale(k), bounds[k].lower, bounds[k].upper);
  }
  return x;
}

}  // namespace pendula::methods
