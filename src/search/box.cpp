#include "search/box.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace pendula::search {
namespace {

/// The x within [lower, upper] that minimises gradientᵀx + ½ xᵀ hessian x. The box must hold 0.
Eigen::VectorXd minimise_in_box(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& gradient,
                                const Eigen::VectorXd& lower, const Eigen::VectorXd& upper,
                                LinearSolver solve = problem::solve_semidefinite) {
  const Eigen::Index n = gradient.size();
  Eigen::VectorXd x = Eigen::VectorXd::Zero(n);
  std::vector<bool> held(n);
  for (Eigen::Index round = 0; round < 10 * n; ++round) {
    // Go towards the free minimum, as far as the first bound.
    const Eigen::VectorXd step = -solve(hessian, gradient + hessian.lazyProduct(x), held);
    double share = 1;
    Eigen::Index blocking = -1;
    for (Eigen::Index i = 0; i < n; ++i) {
      const double room = (step[i] < 0 ? lower[i] : upper[i]) - x[i];
      if (std::abs(room) >= share * std::abs(step[i])) continue;
      share = room / step[i];
      blocking = i;
    }
    x += share * step;
    if (blocking >= 0) {
      x[blocking] = step[blocking] < 0 ? lower[blocking] : upper[blocking];
      held[blocking] = true;
      continue;
    }

    // Let go the bound whose release gains most.
    const Eigen::VectorXd slope = gradient + hessian.lazyProduct(x);
    double best = 0;
    Eigen::Index release = -1;
    for (Eigen::Index i = 0; i < n; ++i) {
      const bool inwards = slope[i] < 0 ? x[i] < upper[i] : x[i] > lower[i];
      const double reduction = slope[i] * slope[i] / hessian(i, i);
      if (!held[i] || !inwards || !(reduction > best)) continue;
      best = reduction;
      release = i;
    }
    if (release < 0) break;
    held[release] = false;
  }
  return x;
}

}  // namespace

Eigen::VectorXd minimise_within_bounds(const problem::Quadratic& model,
                                       const std::vector<problem::Parameter>& parameters,
                                       const problem::Point& point, LinearSolver solve,
                                       double most_change) {
  Eigen::VectorXd lower(model.indices.size());
  Eigen::VectorXd upper(model.indices.size());
  for (Eigen::Index i = 0; i < lower.size(); ++i) {
    const std::size_t index = model.indices[i];
    lower[i] = std::min(0.0, parameters[index].lower - point[index]);
    upper[i] = std::max(0.0, parameters[index].upper - point[index]);
    if (!parameters[index].singular || point[index] == 0 || std::isinf(most_change)) continue;
    const auto [low, high] = std::minmax({point[index] / most_change, point[index] * most_change});
    lower[i] = std::max(lower[i], low - point[index]);
    upper[i] = std::min(upper[i], high - point[index]);
  }
  return minimise_in_box(model.hessian, model.gradient, lower, upper, solve);
}

Eigen::VectorXd nonnegative_least_squares(const Eigen::MatrixXd& a, const Eigen::VectorXd& b) {
  const Eigen::Index n = a.cols();
  return minimise_in_box(a.transpose().lazyProduct(a), -a.transpose().lazyProduct(b),
                         Eigen::VectorXd::Zero(n), Eigen::VectorXd::Constant(n, HUGE_VAL));
}

}  // namespace pendula::search
