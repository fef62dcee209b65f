#include "search/singular_parameters.hpp"

#include <algorithm>
#include <cmath>

#include "problem/elimination.hpp"
#include "problem/lists.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;

constexpr double probe_factor = 1.5;
constexpr int most_probes = 12;  // to either side, which reach a factor of 130

/// The singular parameters whose sigma, by the curvature, is over 1% of their value.
std::vector<std::size_t> weakly_determined(const Problem& problem, const Descent& best) {
  constexpr double least_share = 0.01;
  const std::vector<problem::Parameter>& parameters = problem.parameters();
  std::vector<std::size_t> singular =
      indices_where(parameters, [](const auto& one) { return one.singular && !one.fixed; });
  if (singular.empty() || !std::isfinite(best.objective)) return {};
  const auto normal = problem.linearise({&best.last, 1}, problem.calibrate({&best.last, 1}));
  const problem::Quadratic shared = problem::Elimination(parameters).reduce(normal[0].weighted());
  const Eigen::MatrixXd inverse = problem::solve_semidefinite(
      shared.hessian, Eigen::MatrixXd::Identity(shared.hessian.rows(), shared.hessian.cols()));
  std::erase_if(singular, [&](std::size_t index) {
    const auto k = std::ranges::find(shared.indices, index) - shared.indices.begin();
    const double rise = std::pow(least_share * best.last[index], 2) / inverse(k, k) / 2;
    return chi_square_between(problem.spec(), best.objective, best.objective + rise) > 1;
  });
  return singular;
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

}  // namespace pendula::search
