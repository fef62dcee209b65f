#include "methods/walk.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pendula::methods {
namespace {

constexpr double first_step = 0.02;  // of the position's length, like the next
constexpr double last_step = 3e-7;
constexpr double smallest_length = 1e-4;  // so that a walk can begin and end at 0

/// The position's length, in units of the step.
double reach(const Walk& walk, std::span<const Range> ranges) {
  double length = 0;
  for (std::size_t k = 0; k < ranges.size(); ++k)
    length = std::hypot(length, walk.position[k] / ranges[k].scale);
  return std::max(length, smallest_length);
}

/// Minus the gradient, without the components that point out of the bounds.
std::vector<double> downhill(const Walk& walk, std::span<const double> gradient,
                             std::span<const Range> ranges) {
  return tabulated(gradient.size(), [&](std::size_t k) {
    const bool blocked =
        gradient[k] > 0 ? walk.position[k] <= ranges[k].lower : walk.position[k] >= ranges[k].upper;
    return blocked ? 0 : -gradient[k] * ranges[k].scale;
  });
}

}  // namespace

Walk begin_walk(std::vector<double> position, std::span<const Range> ranges) {
  Walk walk{std::move(position)};
  walk.step = first_step * reach(walk, ranges);
  return walk;
}

void advance(Walk& walk, double objective, std::span<const double> gradient,
             std::span<const Range> ranges, const Options& options) {
  std::vector<double> direction = downhill(walk, gradient, ranges);
  const double slope = as_vector(direction).norm();
  walk.objective = objective;
  if (!std::isfinite(objective) || !std::isfinite(slope)) {
    walk.objective = NAN;
    walk.status = search::Status::failed;
  } else if (slope == 0 || walk.step < last_step * reach(walk, ranges)) {
    // One small change in the objective is no sign: a step across the trough gives that too.
    walk.status = search::Status::converged;
  }
  walk.done =
      walk.status != search::Status::iteration_limit || walk.iteration >= options.iterations;
  if (walk.done) return;

  for (double& component : direction) component /= slope;
  if (!walk.direction.empty()) {
    walk.step *=
        options.w1 * (1 + options.w2 * as_vector(direction).dot(as_vector(walk.direction)));
  }
  for (std::size_t k = 0; k < direction.size(); ++k) {
    walk.position[k] = std::clamp(walk.position[k] + walk.step * direction[k] * ranges[k].scale,
                                  ranges[k].lower, ranges[k].upper);
  }
  walk.direction = std::move(direction);
  ++walk.iteration;
}

search::Fit fit_of_walks(const search::Fit& held, const Indices& indices,
                         const std::vector<Walk>& walks) {
  search::Fit fit{held.problem};
  problem::Table path{"search_path",
                      "The path of each search",
                      problem::Table::Reach::file,
                      {{"start", "1"}, {"iteration", "1"}, {"objective", ""}, {"step", "1"}}};
  add_columns(path, held.problem, indices);
  for (const Walk& walk : walks) {
    for (const auto& row : walk.path)
      add_row(path, {}, {static_cast<double>(fit.starts.size())}, row);
    const auto first = std::span(walk.path.front()).last(indices.size());
    fit.starts.push_back({with_values(held.point, indices, first),
                          with_values(held.point, indices, walk.position), walk.objective,
                          walk.status, walk.iteration});
  }
  const search::Descent& best = search::best_of(fit.starts);
  fit.point = best.last;
  for (const Walk& walk : walks) fit.reached += walk.objective <= 1.0001 * best.objective ? 1 : 0;
  fit.findings.tables.push_back(std::move(path));
  return fit;
}

}  // namespace pendula::methods
