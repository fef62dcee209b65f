#include "search/curved_valleys.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "problem/elimination.hpp"
#include "problem/lists.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;

constexpr double probe_factor = 1.5;
constexpr int most_probes = 12;  // to either side, which reach a factor of 130

/// For each of these parameters, the step along its valley that the Hessian takes for one sigma.
std::vector<Point> steps_of_one_sigma(const Problem& problem, const Point& point, double objective,
                                      const std::vector<std::size_t>& indices) {
  if (indices.empty() || !std::isfinite(objective)) return {};
  const auto normal = problem.linearise({&point, 1}, problem.calibrate({&point, 1}));
  problem::Elimination elimination(problem.parameters());
  const problem::Quadratic shared = elimination.reduce(normal[0].weighted());
  const Eigen::MatrixXd inverse = problem::solve_semidefinite(
      shared.hessian, Eigen::MatrixXd::Identity(shared.hessian.rows(), shared.hessian.cols()));
  // χ² grows with the log of the objective, so this much more of it is 1 in χ².
  const double rise = objective / chi_square_between(problem.spec(), 1, std::numbers::e);
  return transformed(indices, [&](std::size_t index) {
    const auto k = std::ranges::find(shared.indices, index) - shared.indices.begin();
    Point step(point.size());
    for (Eigen::Index i = 0; i < inverse.rows(); ++i)
      step[shared.indices[i]] = inverse(i, k) * std::sqrt(2 * rise / inverse(k, k));
    elimination.follow(step);
    return step;
  });
}

/// The singular parameters whose sigma is over 1% of their value.
std::vector<std::size_t> weakly_determined(const Problem& problem, const Descent& best) {
  constexpr double least_share = 0.01;
  const std::vector<std::size_t> singular = indices_where(
      problem.parameters(), [](const auto& one) { return one.singular && !one.fixed; });
  const std::vector<Point> steps = steps_of_one_sigma(problem, best.last, best.objective, singular);
  std::vector<std::size_t> weak;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const std::size_t index = singular[k];
    if (!(steps[k][index] < least_share * std::abs(best.last[index]))) weak.push_back(index);
  }
  return weak;
}

}  // namespace

std::vector<Descent> probe_singular_parameters(const Problem& problem, Descent& best) {
  std::vector probes{best};
  for (const std::size_t index : weakly_determined(problem, best)) {
    const Problem held = problem.holding({&index, 1});
    const problem::Parameter& parameter = problem.parameters()[index];
    for (const double factor : {probe_factor, 1 / probe_factor}) {
      Point point = best.last;
      // A search may leave it far from the user's value, where it has no effect any more.
      const double way_back = std::log(parameter.value / point[index]) / std::log(factor);
      const double steps = most_probes + std::fmin(std::fmax(way_back, 0), 2 * most_probes);
      for (int step = 0; step < steps; ++step) {
        point[index] = std::clamp(factor * point[index], parameter.lower, parameter.upper);
        const Descent probe = refine(held, point);
        if (!(chi_square_between(problem.spec(), best.objective, probe.objective) <
              significant_chi_square))
          break;
        point = probes.emplace_back(probe).last;
      }
    }
  }
  if (best_of(probes).objective < (1 - negligible_share(problem.spec())) * best.objective)
    best = refine(problem, best_of(probes).last);
  return probes.size() > 1 ? probes : std::vector<Descent>();
}

std::vector<Descent> probe_bends(const Fit& fit) {
  constexpr double least_bend = 2;   // the rise along the tangent, over a straight valley's
  constexpr double most_reach = 10;  // times the value: such a sigma needs no correction
  const Problem& problem = fit.problem;
  const std::vector<problem::Parameter>& parameters = problem.parameters();
  const std::vector<std::size_t> free =
      indices_where(parameters, [](const auto& one) { return one.written && !one.fixed; });
  const std::vector<Point> steps = steps_of_one_sigma(problem, fit.point, fit.objective, free);
  std::vector<Descent> probes;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const std::size_t index = free[k];
    const double size = std::max(std::abs(fit.point[index]), std::abs(parameters[index].value));
    if (!(steps[k][index] < most_reach * size)) continue;
    for (const double side : {-sigmas_across_plateau, sigmas_across_plateau}) {
      const Point point = tabulated(fit.point.size(), [&](std::size_t i) {
        return parameters[i].moved(fit.point[i], side * steps[k][i]);
      });
      const double rise =
          chi_square_between(fit, problem.evaluate({&point, 1}, fit.steps)[0].objective);
      if (rise > least_bend * side * side)
        probes.push_back(refine(problem.holding({&index, 1}), point));
    }
  }
  return probes;
}

}  // namespace pendula::search
