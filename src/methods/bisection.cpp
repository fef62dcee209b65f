// Salamon et al., 4.2: one coefficient of one run, by halving an interval.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "methods/estimators.hpp"

namespace pendula::methods {
namespace {

/// The objective along the one coefficient; infinite where the trajectory fails.
std::vector<double> objective_along(const search::Fit& held, std::size_t index,
                                    const std::vector<double>& values) {
  std::vector<problem::Point> points(values.size(), held.point);
  for (std::size_t k = 0; k < values.size(); ++k) points[k][index] = values[k];
  return transformed(held.problem.evaluate(points, held.steps), [](const problem::Evaluation& at) {
    return std::isnan(at.objective) ? HUGE_VAL : at.objective;
  });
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

/// Rows of the objective at the interval's middle, its width, and the middle.
std::vector<std::vector<double>> halve(const search::Fit& held, std::size_t index) {
  // Halving finds the minimum only of an interval with one trough, so a scan picks the interval.
  const std::vector<double> scanned = scan_values(held.problem.parameters()[index]);
  const std::vector<double> scan = objective_along(held, index, scanned);
  const std::size_t lowest = std::min_element(scan.begin(), scan.end()) - scan.begin();
  const double left = scanned[lowest == 0 ? 0 : lowest - 1];
  const double right = scanned[std::min(lowest + 1, scanned.size() - 1)];

  constexpr int halvings = 20;
  double middle = (left + right) / 2;
  double width = right - left;
  std::vector<std::vector<double>> rows{{objective_along(held, index, {middle})[0], width, middle}};
  for (int k = 0; k < halvings; ++k) {
    // The central half competes with the paper's two, which can lose a minimum near the middle.
    const std::vector<double> middles{middle, middle - width / 4, middle + width / 4};
    const std::vector<double> objectives = objective_along(held, index, middles);
    const auto best = std::min_element(objectives.begin(), objectives.end());
    middle = middles[best - objectives.begin()];
    width /= 2;
    rows.push_back({*best, width, middle});
  }
  // No middle is ever on a bound, where the minimum may well be.
  if (scan[lowest] <= rows.back()[0]) rows.push_back({scan[lowest], width, scanned[lowest]});
  return rows;
}

search::Fit bisected(const search::Fit& held, const std::vector<std::vector<double>>& rows) {
  const Indices indices = free_losses(held.problem);
  problem::Table path = empty_path(held.problem, indices);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    add_row(path, {}, {0, static_cast<double>(k)}, rows[k]);
  }
  search::Fit fit{held.problem, with_values(held.point, indices, {&rows.back()[2], 1})};
  fit.starts = {{with_values(held.point, indices, {&rows.front()[2], 1}), fit.point, rows.back()[0],
                 search::Status::converged, static_cast<int>(rows.size()) - 1}};
  fit.reached = 1;
  fit.findings.tables.push_back(std::move(path));

  const double found = rows.back()[2];
  const double least_squares = held.point[indices[0]];
  if (std::abs(found - least_squares) > 0.01 * std::abs(least_squares) &&
      rows.back()[0] > 1.001 * held.objective) {
    fit.findings.warnings.push_back(
        {Code::side_trough, held.problem.spec().name, "",
         fmt::format("bisection ended at {} = {:.4g}, but least squares fits better at {:.4g}; "
                     "give a `min` and a `max` around the main trough",
                     parameter_label(held.problem, indices[0]), found, least_squares)});
  }
  return fit;
}

}  // namespace

Fits bisect(const Fits& held, tasks::Runner& runner) {
  const auto results =
      for_each_run("bisect", held, runner, [](const search::Fit& fit, std::size_t) {
        return halve(fit, free_losses(fit.problem).front());
      });
  Fits fits;
  for (std::size_t k = 0; k < held.size(); ++k) fits.push_back(bisected(held[k], results[k][0]));
  return fits;
}

}  // namespace pendula::methods
