// Salamon et al., 4.3, 5.2 and 6: the gradient method over the damping, from many starts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "methods/estimators.hpp"
#include "methods/walk.hpp"
#include "problem/normal.hpp"
#include "search/starts.hpp"

namespace pendula::methods {
namespace {

constexpr int iterations_a_task = 250;  // what a kill may cost

/// All the walks on one problem.
struct MultiStart {
  const search::Fit& held;
  Indices indices;
  std::vector<Range> ranges;
  std::vector<Walk> walks;

  problem::Point point(std::span<const double> position) const {
    return with_values(held.point, indices, position);
  }
};

/// The paper steps in dimensionless coefficients. Those in SI share no unit, so each is scaled to
/// the same effect on the residuals.
std::vector<double> step_scales(const search::Fit& held, const Indices& indices) {
  const auto dimensionless = [&](std::size_t i) {
    return held.problem.parameters()[i].unit == "1";
  };
  if (!std::all_of(indices.begin(), indices.end(), dimensionless))
    return equal_effects(held, indices);
  std::vector<double> ones(indices.size(), 1);
  return ones;
}

/// The coefficients' scales, and the first start: the study's values, or else the data's.
using Prepared = std::pair<std::vector<double>, problem::Point>;

Prepared prepare_walks(const search::Fit& held) {
  return {step_scales(held, free_coefficients(held.problem)),
          search::with_given_values(held.problem, search::estimate_start(held.problem))};
}

MultiStart begin_multi_start(const search::Fit& held, const Prepared& prepared,
                             const search::FitOptions& options) {
  const auto& [scales, centre] = prepared;
  MultiStart multi_start{held, free_coefficients(held.problem)};
  for (std::size_t k = 0; k < scales.size(); ++k) {
    const problem::Parameter& parameter = held.problem.parameters()[multi_start.indices[k]];
    multi_start.ranges.push_back({parameter.lower, parameter.upper, scales[k]});
  }
  for (std::size_t start = 0; start <= options.starts; ++start) {
    const problem::Point first =
        start == 0 ? centre
                   : search::scattered_start(held.problem, centre, options.seed, start - 1);
    multi_start.walks.push_back(
        begin_walk(values_at(first, multi_start.indices), multi_start.ranges));
  }
  return multi_start;
}

/// Some walks of one multi-start, which share the lanes.
struct StartBatch {
  const MultiStart* multi_start = nullptr;
  std::vector<Walk*> walks;
};

std::vector<StartBatch> open_batches(std::vector<MultiStart>& searches) {
  std::vector<StartBatch> batches;
  for (MultiStart& multi_start : searches) {
    const bool lanes = multi_start.held.problem.spec().solver.solver == integrate::Solver::simd;
    const std::size_t walks_a_task = lanes ? 8 : 1;
    for (std::size_t open = 0; Walk & walk : multi_start.walks) {
      if (walk.done) continue;
      if (open++ % walks_a_task == 0) batches.push_back({&multi_start});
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
std::vector<Walk> walk_batch(const StartBatch& batch, const Options& options) {
  const MultiStart& multi_start = *batch.multi_start;
  std::vector<Walk> walks;
  for (const Walk* walk : batch.walks) walks.emplace_back(*walk).path.clear();
  for (int iteration = 0; iteration < iterations_a_task; ++iteration) {
    std::vector<problem::Point> points;
    for (const Walk& walk : walks) {
      if (!walk.done) points.push_back(multi_start.point(walk.position));
    }
    if (points.empty()) break;
    const auto normals = multi_start.held.problem.linearise(points, multi_start.held.steps);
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

search::Fit conclude(const MultiStart& multi_start, const Options& options) {
  const search::Fit& held = multi_start.held;
  search::Fit fit{held.problem};
  problem::Table& path =
      fit.findings.tables.emplace_back(empty_path(held.problem, multi_start.indices));
  for (const Walk& walk : multi_start.walks) {
    for (const auto& row : walk.path)
      add_row(path, {}, {static_cast<double>(fit.starts.size())}, row);
    const auto first = std::span(walk.path.front()).last(walk.position.size());
    fit.starts.push_back({multi_start.point(first), multi_start.point(walk.position),
                          walk.objective, walk.status, walk.iteration});
  }
  const search::Descent& best = search::best_of(fit.starts);
  fit.point = best.last;
  for (const Walk& walk : multi_start.walks) {
    if (walk.objective <= 1.0001 * best.objective) ++fit.reached;
  }
  fit.findings.measures.push_back({"iterations", static_cast<double>(best.iterations), "1"});
  if (!is_at_minimum(best, held)) {
    fit.findings.warnings.push_back(
        {Code::not_converged, held.problem.spec().name, "",
         fmt::format("the gradient method did not converge: {}. Its objective is {:.6g}, where "
                     "--method lm reaches {:.6g}",
                     why_it_ended(best, options), best.objective, held.objective)});
  }
  return fit;
}

}  // namespace

Fits follow_gradient(const Fits& held, const Options& options, tasks::Runner& runner) {
  const auto prepared = runner.gather<Prepared>(
      {"gradient starts", held.size(), [&](std::size_t k) { return prepare_walks(held[k]); }});
  std::vector<MultiStart> searches;
  for (std::size_t k = 0; k < held.size(); ++k) {
    searches.push_back(begin_multi_start(held[k], prepared[k], options.fit));
  }
  for (auto batches = open_batches(searches); !batches.empty(); batches = open_batches(searches)) {
    const auto task = [&](std::size_t k) { return walk_batch(batches[k], options); };
    auto results = runner.gather<std::vector<Walk>>({"gradient", batches.size(), task});
    for (std::size_t k = 0; k < batches.size(); ++k) {
      for (std::size_t next = 0; Walk * walk : batches[k].walks) {
        Walk& further = results[k][next++];
        further.path.insert(further.path.begin(), walk->path.begin(), walk->path.end());
        *walk = std::move(further);
      }
    }
  }
  return transformed(searches, [&](const MultiStart& one) { return conclude(one, options); });
}

}  // namespace pendula::methods
