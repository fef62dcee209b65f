// Salamon et al., 4.3, 5.2 and 6: the gradient method over the damping, from many starts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "methods/estimators.hpp"
#include "methods/walk.hpp"
#include "search/starts.hpp"

namespace pendula::methods {
namespace {

constexpr int iterations_a_task = 250;  // what a kill may cost

/// All the walks on one problem.
struct MultiStart {
  Indices indices;
  std::vector<Range> ranges;
  std::vector<Walk> walks;

  void serialize(auto& archive) { archive(indices, ranges, walks); }
};

/// The first walk begins at the study's values, or else the data's.
MultiStart begin_multi_start(const search::Fit& held, const search::FitOptions& options) {
  const problem::Problem& problem = held.problem;
  const Indices indices = free_coefficients(problem);
  // The paper steps in dimensionless coefficients. Those in SI share no unit, so each is scaled to
  // the same effect on the residuals.
  const auto has_unit = [&](std::size_t i) { return problem.parameters()[i].unit != "1"; };
  const std::vector<double> scales = std::ranges::any_of(indices, has_unit)
                                         ? equal_effects(held, indices)
                                         : std::vector(indices.size(), 1.0);
  MultiStart multi_start{indices};
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const problem::Parameter& parameter = problem.parameters()[indices[k]];
    multi_start.ranges.push_back({parameter.lower, parameter.upper, scales[k]});
  }
  const problem::Point centre = search::with_given_values(problem, search::estimate_start(problem));
  for (std::size_t start = 0; start <= options.starts; ++start) {
    const problem::Point first =
        start == 0 ? centre : search::scattered_start(problem, centre, options.seed, start - 1);
    multi_start.walks.push_back(begin_walk(values_at(first, indices), multi_start.ranges));
  }
  return multi_start;
}

/// Some walks on one problem, which share the lanes.
struct StartBatch {
  std::size_t problem = 0;
  std::vector<Walk*> walks;
};

std::vector<StartBatch> open_batches(const Fits& held, std::vector<MultiStart>& searches) {
  std::vector<StartBatch> batches;
  for (std::size_t k = 0; k < held.size(); ++k) {
    const bool lanes = held[k].problem.spec().solver.solver == integrate::Solver::simd;
    const std::size_t walks_a_task = lanes ? 8 : 1;
    for (std::size_t open = 0; Walk & walk : searches[k].walks) {
      if (walk.done) continue;
      if (open++ % walks_a_task == 0) batches.push_back({k});
      batches.back().walks.push_back(&walk);
    }
  }
  return batches;
}

void take_step(const MultiStart& multi_start, const problem::NormalEquations& normal,
               const Options& options, Walk& walk) {
  std::vector<double> row{static_cast<double>(walk.iteration), normal.evaluation.objective,
                          walk.step};
  row.insert(row.end(), walk.position.begin(), walk.position.end());
  // A long walk crawls along the trough, where every tenth point shows as much.
  const bool kept = walk.iteration < 200 || walk.iteration % 10 == 0;
  const std::vector<double> gradient =
      transformed(multi_start.indices, [&](std::size_t i) { return normal.derivatives(i).first; });
  advance(walk, normal.evaluation.objective, gradient, multi_start.ranges, options);
  if (kept || walk.done) walk.path.push_back(std::move(row));
}

/// The batch's walks as they now stand, with only the new rows of their paths.
std::vector<Walk> walk_batch(const search::Fit& held, const MultiStart& multi_start,
                             const StartBatch& batch, const Options& options) {
  std::vector<Walk> walks;
  for (const Walk* walk : batch.walks) walks.emplace_back(*walk).path.clear();
  for (int iteration = 0; iteration < iterations_a_task; ++iteration) {
    std::vector<problem::Point> points;
    for (const Walk& walk : walks) {
      if (!walk.done) points.push_back(with_values(held.point, multi_start.indices, walk.position));
    }
    if (points.empty()) break;
    const auto normals = held.problem.linearise(points, held.steps);
    for (std::size_t next = 0; Walk & walk : walks) {
      if (!walk.done) take_step(multi_start, normals[next++], options, walk);
    }
  }
  return walks;
}

/// The step also dies away on a narrow trough's floor or in a side trough, so least squares judges.
bool is_at_minimum(const search::Descent& best, const search::Fit& held) {
  const auto agree = [](double a, double b) { return std::abs(a - b) <= 2e-3 * std::abs(b); };
  if (std::ranges::equal(best.last, held.point, agree)) return true;
  return best.status == search::Status::converged && best.objective <= 1.0001 * held.objective;
}

std::string why_it_ended(const search::Descent& best, const Options& options) {
  if (best.status == search::Status::failed) return "no start could be integrated";
  if (best.status == search::Status::iteration_limit) {
    return fmt::format("it was still moving after {} iterations", best.iterations);
  }
  return fmt::format("its step died away after {} iterations{}", best.iterations,
                     options.w1 * (1 + options.w2) > 1
                         ? ""
                         : ", since it cannot grow unless w1 (1 + w2) is above 1");
}

search::Fit conclude(const search::Fit& held, const MultiStart& multi_start,
                     const Options& options) {
  search::Fit fit = fit_of_walks(held, multi_start.indices, multi_start.walks);
  const search::Descent& best = search::best_of(fit.starts);
  fit.findings.measures.push_back({"iterations", static_cast<double>(best.iterations), "1"});
  if (!is_at_minimum(best, held)) {
    fit.findings.warn(Code::not_converged, held.problem.spec().name,
                      "the gradient method did not converge: {}. Its objective is {:.6g}, where "
                      "--method lm reaches {:.6g}",
                      why_it_ended(best, options), best.objective, held.objective);
  }
  return fit;
}

}  // namespace

Fits follow_gradient(const Fits& held, const Options& options, tasks::Runner& runner) {
  const auto begin = [&](std::size_t k) { return begin_multi_start(held[k], options.fit); };
  auto searches = runner.gather<MultiStart>({"gradient starts", held.size(), begin});
  for (std::vector<StartBatch> batches; !(batches = open_batches(held, searches)).empty();) {
    const auto task = [&](std::size_t k) {
      return walk_batch(held[batches[k].problem], searches[batches[k].problem], batches[k],
                        options);
    };
    auto results = runner.gather<std::vector<Walk>>({"gradient", batches.size(), task});
    for (std::size_t k = 0; k < batches.size(); ++k) {
      for (std::size_t next = 0; Walk * walk : batches[k].walks) {
        Walk& further = results[k][next++];
        further.path.insert(further.path.begin(), walk->path.begin(), walk->path.end());
        *walk = std::move(further);
      }
    }
  }
  return tabulated(held.size(),
                   [&](std::size_t k) { return conclude(held[k], searches[k], options); });
}

}  // namespace pendula::methods
