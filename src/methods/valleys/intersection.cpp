// Salamon et al., 5.1: a sweep, and the best crossing of the runs' valleys as the estimate.

#include <algorithm>
#include <cmath>

#include "methods/estimators.hpp"
#include "methods/valleys/valleys.hpp"
#include "problem/variations.hpp"
#include "support/refusal.hpp"

namespace pendula::methods {
namespace {

/// Each coefficient from 0 to twice the value at which it would do the work of both.
search::Grid grid_about(const search::Fit& held, tasks::Runner& runner) {
  constexpr int intervals = 100;
  const Indices indices = free_losses(held.problem);
  const auto task = [&](std::size_t) { return equal_effects(held, indices); };
  const auto scales = runner.gather<std::vector<double>>({"grid", 1, task}).front();
  const double both =
      std::abs(held.point[indices[0]]) / scales[0] + std::abs(held.point[indices[1]]) / scales[1];
  search::Grid grid;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double end = 2 * both * scales[axis];
    grid.axes.push_back({held.problem.parameters()[indices[axis]].name});
    for (int k = 0; k <= intervals; ++k) grid.axes[axis].values.push_back(end * k / intervals);
  }
  return grid;
}

Valleys map_valleys(const search::Surface& surface, const search::Grid& grid,
                    tasks::Runner& runner) {
  std::vector<std::vector<double>> distances(surface.problem.spec().runs.size(),
                                             std::vector<double>(grid.nodes()));
  const auto keep = [&](const search::Tile& tile) {
    for (std::size_t run = 0; run < distances.size(); ++run) {
      std::ranges::copy(tile.distances[run], &distances[run][tile.first]);
    }
  };
  // Every rank must come to the same crossing.
  const auto summaries =
      search::sweep({surface}, grid, true, runner, keep, {}, tasks::Receivers::every_rank);
  const auto read = [&](std::size_t run, std::size_t first, std::span<double> slab) {
    std::copy_n(&distances[run][first], slab.size(), slab.begin());
  };
  Valleys valleys = find_valleys(surface, grid, {}, read, runner);
  std::ranges::copy(summaries.front().warnings, std::back_inserter(valleys.findings.warnings));
  return valleys;
}

search::Fit best_crossing(const search::Fit& held, const Options& options, tasks::Runner& runner) {
  problem::Spec spec = held.problem.spec();
  const bool given = options.grid.axes.size() >= 2;
  const search::Grid grid = given ? options.grid : grid_about(held, runner);
  const search::Surface surface =
      given ? search::prepare_surfaces({spec}, grid, options.fit, runner).front()
            : search::Surface{held.problem, held.point};
  Valleys valleys = map_valleys(surface, grid, runner);
  if (valleys.crossings.empty()) {
    refuse("--method intersection found no crossing for {}: {}", spec.name,
           valleys.findings.warnings.front().message);
  }
  // The plane is unbounded. estimate() warns of a negative coefficient, as for every method.
  spec.allow_negative |=
      std::erase_if(valleys.findings.warnings, [](const problem::Warning& warning) {
        return warning.code == Code::unphysical;
      }) > 0;
  search::Fit fit{problem::Problem(spec)};
  fit.point = problem::transfer(surface.problem, valleys.crossings.front().point, fit.problem);
  fit.findings = std::move(valleys.findings);
  return fit;
}

}  // namespace

Fits intersect(const Fits& held, const Options& options, tasks::Runner& runner) {
  return transformed(held,
                     [&](const search::Fit& fit) { return best_crossing(fit, options, runner); });
}

}  // namespace pendula::methods
