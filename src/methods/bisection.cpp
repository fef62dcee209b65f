// Salamon et al., 4.2: one coefficient of one run, by halving an interval.
#include <algorithm>
#include <cmath>
#include <set>

#include "methods/estimators.hpp"
#include "methods/walk.hpp"

namespace pendula::methods {
namespace {

/// The objective along the one coefficient; infinite where the trajectory fails.
std::vector<double> objective_along(const search::Fit& held, std::size_t index,
                                    const std::vector<double>& values) {
  std::vector<problem::Point> points(values.size(), held.point);
  for (std::size_t k = 0; k < values.size(); ++k) points[k][index] = values[k];
  return transformed(held.problem.evaluate(points, held.steps),
                     [](const problem::Evaluation& at) { return or_infinite(at.objective); });
}

/// Rising values over the paper's interval from 0 to 1, 5% apart down to a millionth, and as far
/// below 0 if the bounds allow it.
std::vector<double> scan_values(const problem::Parameter& parameter) {
  constexpr int points_a_decade = 48;
  std::set values{std::clamp(0.0, parameter.lower, parameter.upper)};
  for (int k = 0; k <= 6 * points_a_decade; ++k) {
    const double size = std::pow(10.0, -k / static_cast<double>(points_a_decade));
    values.insert(std::clamp(size, parameter.lower, parameter.upper));
    values.insert(std::clamp(-size, parameter.lower, parameter.upper));
  }
  if (std::isfinite(parameter.upper)) values.insert(parameter.upper);
  return {values.begin(), values.end()};
}

/// The walk's position is the interval's middle, and its step the interval's width.
Walk halve(const search::Fit& held, std::size_t index) {
  // Halving finds the minimum only of an interval with one trough, so a scan picks the interval.
  const std::vector<double> scanned = scan_values(held.problem.parameters()[index]);
  const std::vector<double> scan = objective_along(held, index, scanned);
  const std::size_t lowest = std::min_element(scan.begin(), scan.end()) - scan.begin();
  const double left = scanned[lowest == 0 ? 0 : lowest - 1];
  const double right = scanned[std::min(lowest + 1, scanned.size() - 1)];

  constexpr int halvings = 20;
  Walk walk{.step = right - left, .status = search::Status::converged};
  const auto move_to = [&](double middle, double objective) {
    walk.position = {middle};
    walk.objective = objective;
    walk.iteration = static_cast<int>(walk.path.size());
    walk.path.push_back({static_cast<double>(walk.iteration), objective, walk.step, middle});
  };
  move_to((left + right) / 2, objective_along(held, index, {(left + right) / 2})[0]);
  for (int k = 0; k < halvings; ++k) {
    walk.step /= 2;
    // The central half competes with the paper's two, which can lose a minimum near the middle.
    const double middle = walk.position[0];
    const std::vector<double> middles{middle, middle - walk.step / 2, middle + walk.step / 2};
    const std::vector<double> objectives = objective_along(held, index, middles);
    const auto best = std::ranges::min_element(objectives);
    move_to(middles[best - objectives.begin()], *best);
  }
  // No middle is ever on a bound, where the minimum may well be.
  if (scan[lowest] <= walk.objective) move_to(scanned[lowest], scan[lowest]);
  return walk;
}

search::Fit bisected(const search::Fit& held, const Walk& walk) {
  const Indices indices = free_losses(held.problem);
  search::Fit fit = fit_of_walks(held, indices, {walk});
  const double found = walk.position[0];
  const double least_squares = held.point[indices[0]];
  if (std::abs(found - least_squares) > 0.01 * std::abs(least_squares) &&
      walk.objective > 1.001 * held.objective) {
    fit.findings.warn(Code::side_trough, held.problem.spec().name,
                      "bisection ended at {} = {:.4g}, but least squares fits better at {:.4g}; "
                      "give a `min` and a `max` around the main trough",
                      parameter_label(held.problem, indices[0]), found, least_squares);
  }
  return fit;
}

}  // namespace

Fits bisect(const Fits& held, tasks::Runner& runner) {
  const auto task = [&](std::size_t k) { return halve(held[k], free_losses(held[k].problem)[0]); };
  const auto walks = runner.gather<Walk>({"bisect", held.size(), task});
  return tabulated(held.size(), [&](std::size_t k) { return bisected(held[k], walks[k]); });
}

}  // namespace pendula::methods
