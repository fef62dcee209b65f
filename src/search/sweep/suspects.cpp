#include "search/sweep/suspects.hpp"

#include <algorithm>
#include <cmath>

#include "search/sweep/sweep.hpp"

namespace pendula::search {
namespace {

/// The numbers of the `most` largest sizes above the threshold.
std::vector<std::size_t> largest_of(const std::vector<double>& sizes, double threshold,
                                    std::size_t most) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] > threshold) found.push_back(i);
  }
  std::ranges::stable_sort(found, std::greater(), [&](std::size_t i) { return sizes[i]; });
  found.resize(std::min(found.size(), most));
  return found;
}

}  // namespace

std::vector<problem::Point> least_exact(
    const problem::Problem& problem, const problem::Steps& steps, std::span<const double> objective,
    const std::function<problem::Point(std::size_t)>& point_at) {
  constexpr std::size_t most_suspects = 768;  // a core's whole tile, but a share of a GPU's
  constexpr int fewer_levels = 4;             // half the work, and thirty times the error
  constexpr double visible_share = 0.1;       // of an error in the angle, in the distance
  const problem::Spec& spec = problem.spec();
  if (spec.family().swings_freely() || !integrate::is_refined(spec.solver.solver)) return {};
  const auto at = [&](std::size_t i) { return as_distance(spec, objective[i]); };

  // A node is above suspicion if it lies on the cubic through two neighbours on each side.
  std::vector<double> sizes(objective.size(), HUGE_VAL);
  for (std::size_t i = 2; i + 2 < objective.size(); ++i) {
    sizes[i] = std::fmin(
        HUGE_VAL, std::abs(at(i) - (4 * (at(i - 1) + at(i + 1)) - at(i - 2) - at(i + 2)) / 6));
  }
  const double visible =
      visible_share * integrate::tolerance(spec.solver) * std::sqrt(problem::residual_count(spec));
  const std::vector<std::size_t> suspects = largest_of(sizes, visible, most_suspects);

  std::vector<problem::Point> points(suspects.size());
  std::ranges::transform(suspects, points.begin(), point_at);
  problem::Steps coarser = steps;
  for (int& level : coarser.levels) level -= fewer_levels;
  sizes.clear();
  for (const problem::Evaluation& again : problem.evaluate(points, coarser)) {
    // A node that fails only at the coarser steps is the most suspect.
    const double own = at(suspects[sizes.size()]);
    const double change = std::fmin(HUGE_VAL, std::abs(as_distance(spec, again.objective) - own));
    sizes.push_back(std::isnan(own) ? 0 : change);
  }
  std::vector<problem::Point> worst;
  for (const std::size_t k : largest_of(sizes, visible, spec.family().defaults.lanes))
    worst.push_back(points[k]);
  return worst;
}

}  // namespace pendula::search
