#include "analysis/planning/plan.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/planning/release_sets.hpp"
#include "analysis/readings.hpp"
#include "analysis/uncertainty/quadratic.hpp"
#include "methods/coefficients.hpp"
#include "problem/elimination.hpp"

namespace pendula::analysis {
namespace {

constexpr std::size_t nodes_in_task = 8;
constexpr std::size_t ranked_releases = 10;
constexpr std::size_t largest_set = 4;

Release release_at(const problem::Spec& spec, const PlanOptions& options, std::size_t node) {
  const auto [problem, truth] = planned_swing(spec, options, node);
  const problem::NormalEquations normal =
      problem.linearise({&truth, 1}, problem.calibrate({&truth, 1})).front();
  // The hessian of a sum of squares is 2JᵀJ.
  const double scale =
      std::isfinite(normal.evaluation.objective) ? 2 * options.noise * options.noise : missing;
  problem::Elimination states(problem.parameters());
  Release release{.node = node,
                  .information = states.reduce(normal.weighted()).hessian / scale,
                  .truth = as_vector(methods::values_at(truth, estimated(problem)))};
  for (const std::size_t index : estimated(problem)) {
    const problem::Parameter& parameter = problem.parameters()[index];
    release.is_coefficient.push_back(parameter.is_coefficient() || parameter.is_power);
  }

  // Nodes that differ only in their release, or in a length that the coefficients scale with, are
  // experiments on the same coefficients.
  const std::vector<std::size_t> indices = options.grid.indices(node);
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const auto& [name, values] = options.grid.axes[axis];
    if (name == "length" && spec.is_overall()) {
      release.rig = indices[axis];
    } else if (std::ranges::count(spec.family().initial_state, name) == 0) {
      release.family = release.family * values.size() + indices[axis];
    }
  }
  return release;
}

/// The nodes whose swing could be integrated.
std::vector<Release> survey(const problem::Spec& spec, const PlanOptions& options,
                            tasks::Runner& runner) {
  const std::size_t nodes = options.grid.nodes();
  const auto task = [&](std::size_t number) {
    std::vector<Release> found;
    const std::size_t first = number * nodes_in_task;
    for (std::size_t node = first; node < std::min(nodes, first + nodes_in_task); ++node) {
      Release release = release_at(spec, options, node);
      if (release.information.allFinite()) found.push_back(std::move(release));
    }
    return found;
  };
  std::vector<Release> releases;
  const std::size_t tasks = (nodes + nodes_in_task - 1) / nodes_in_task;
  for (auto& found : runner.gather<std::vector<Release>>({"plan", tasks, task, true})) {
    std::ranges::move(found, std::back_inserter(releases));
  }
  return releases;
}

void fill_maps(Plan& plan, const std::vector<Release>& releases, std::size_t nodes) {
  const std::size_t n = plan.parameters.size();
  plan.sigma.assign(n * nodes, missing);
  plan.correlation.assign(n * n * nodes, missing);
  for (const Release& release : releases) {
    const Eigen::MatrixXd covariance = inverse(release.information);
    const Eigen::MatrixXd correlation = correlations(covariance);
    for (std::size_t i = 0; i < n; ++i) {
      plan.sigma[i * nodes + release.node] =
          covariance(i, i) > 0 ? std::sqrt(covariance(i, i)) : HUGE_VAL;
      for (std::size_t j = 0; j < n; ++j) {
        plan.correlation[(i * n + j) * nodes + release.node] = correlation(i, j);
      }
    }
  }
}

/// `problem` is that of any node.
void append_release(problem::Table& table, const Release& release, const ReleaseSet& set,
                    const search::Grid& grid, const problem::Problem& problem) {
  const std::vector<double> coordinates = grid.coordinates(release.node);
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    const std::string& name = grid.axes[axis].name;
    append(table, name, name == "length" ? "m" : find_named(problem.parameters(), name)->unit,
           coordinates[axis]);
  }
  append(table, "worst", "%", 100 * set.worst);
  const std::vector<std::size_t> indices = estimated(problem);
  for (const std::size_t i : indices_where(release.is_coefficient, std::identity())) {
    const problem::Parameter& parameter = problem.parameters()[indices[i]];
    append(table, "sigma_" + parameter.name, parameter.unit, set.sigma[i]);
  }
}

double strongest_correlation(const Release& release) {
  const Eigen::MatrixXd correlation = correlations(inverse(release.information));
  double strongest = missing;
  for (Eigen::Index i = 0; i < correlation.rows(); ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      if (!release.is_coefficient[i] || !release.is_coefficient[j]) continue;
      if (!(std::abs(correlation(i, j)) <= std::abs(strongest))) strongest = correlation(i, j);
    }
  }
  return strongest;
}

void add_plan_tables(problem::Findings& findings, const std::vector<Release>& releases,
                     const search::Grid& grid, const problem::Problem& problem) {
  auto singles = transformed(releases, [](const Release& release) { return assess({&release}); });
  std::ranges::stable_sort(singles, {}, &ReleaseSet::worst);
  problem::Table ranking{"releases", "The best single releases", problem::Table::Reach::terminal};
  for (std::size_t rank = 0; rank < std::min(singles.size(), ranked_releases); ++rank) {
    const Release& release = *singles[rank].members.front();
    append(ranking, "rank", "1", static_cast<double>(rank + 1));
    append_release(ranking, release, singles[rank], grid, problem);
    append(ranking, "correlation", "1", strongest_correlation(release));
  }
  add(findings, std::move(ranking));

  problem::Table sets{"best_sets", "The best sets of releases, fitted together",
                      problem::Table::Reach::terminal};
  for (const ReleaseSet& set : best_sets(releases, largest_set)) {
    for (const Release* release : set.members) {
      append(sets, "releases", "1", static_cast<double>(set.members.size()));
      append_release(sets, *release, set, grid, problem);
    }
  }
  add(findings, std::move(sets));
}

}  // namespace

Plan plan(const problem::Spec& spec, const PlanOptions& options, tasks::Runner& runner) {
  check_plan(spec, options);
  const problem::Problem first = planned_swing(spec, options, 0).problem;
  Plan result;
  for (const std::size_t index : estimated(first)) {
    result.parameters.push_back(first.parameters()[index].name);
    result.units.push_back(first.parameters()[index].unit);
  }

  const std::size_t nodes = options.grid.nodes();
  const std::vector<Release> releases = survey(spec, options, runner);
  fill_maps(result, releases, nodes);
  add_plan_tables(result.findings, releases, options.grid, first);
  if (releases.size() < nodes) {
    result.findings.warn(Code::failed_nodes, "",
                         "the swing could not be integrated at {} of {} nodes",
                         nodes - releases.size(), nodes);
  }
  return result;
}

}  // namespace pendula::analysis
