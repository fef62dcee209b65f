#include "analysis/profile.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/quadratic.hpp"
#include "analysis/readings.hpp"
#include "analysis/tables.hpp"
#include "analysis/tasks.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

constexpr int profile_points = 13;
constexpr double profile_reach = 3;  ///< in sigmas

struct ProfileNode {
  std::size_t parameter = 0;
  problem::Point start;  ///< the parameter's value, and the others where the quadratic puts them
  double unit_rise = 0;  ///< the quadratic's rise at one sigma
};

std::vector<ProfileNode> profile_nodes(const search::Fit& fit, const Jackknife& spread) {
  std::vector<ProfileNode> nodes;
  if (spread.empty()) return nodes;
  const std::vector<problem::Parameter>& parameters = fit.problem.parameters();
  const std::vector<std::size_t> indices = estimated(fit.problem);
  const std::vector<double> sigma = sigmas(
      fit, spread, [&](const problem::Point& point) { return reading_values(fit.problem, point); });
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::size_t index = indices[i];
    if (!std::isfinite(sigma[index]) || sigma[index] == 0) continue;
    std::vector<bool> held = held_by_bounds(fit);
    held[i] = false;
    const Eigen::VectorXd valley = inverse(spread.hessian, held).col(i);
    const double reach = profile_reach * sigma[index];
    const double low = std::max(parameters[index].lower - fit.point[index], -reach);
    const double high = std::min(parameters[index].upper - fit.point[index], reach);
    for (int k = 0; k < profile_points; ++k) {
      const double shift = std::lerp(low, high, k / (profile_points - 1.0));
      problem::Point start = fit.point;
      for (std::size_t j = 0; j < indices.size(); ++j) {
        const problem::Parameter& other = parameters[indices[j]];
        const double moved = start[indices[j]] + shift * valley[j] / valley[i];
        start[indices[j]] = std::clamp(moved, other.lower, other.upper);
      }
      nodes.push_back({index, std::move(start), sigma[index] * sigma[index] / (2 * valley[i])});
    }
  }
  return nodes;
}

problem::Spec with_one_held(problem::Spec spec, const problem::Parameter& parameter, double value) {
  const problem::Setting held{.value = value, .fixed = true};
  if (!parameter.rig) return problem::with_setting(std::move(spec), parameter.name, held);
  spec.rigs[*parameter.rig].settings[parameter.name] = held;
  return spec;
}

double profile_at(const search::Fit& fit, const ProfileNode& node) {
  const problem::Problem held(with_one_held(
      fit.problem.spec(), fit.problem.parameters()[node.parameter], node.start[node.parameter]));
  // The fit's own steps: others would shift the objective by more than a profile rises.
  return search::descend(held, {&node.start, 1}, fit.steps).front().objective;
}

}  // namespace

std::vector<problem::Table> profiles(const std::vector<search::Fit>& fits,
                                     const std::vector<Jackknife>& spreads,
                                     search::Runner& runner) {
  std::vector<std::vector<ProfileNode>> nodes(fits.size());
  std::vector<std::size_t> counts(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) {
    nodes[i] = profile_nodes(fits[i], spreads[i]);
    counts[i] = nodes[i].size();
  }
  const auto results = gather_by_fit(runner, "profiles", counts, [&](std::size_t i, std::size_t k) {
    return search::Payload{profile_at(fits[i], nodes[i][k])};
  });
  std::vector<problem::Table> tables(
      fits.size(), {"profiles", "Profile likelihoods", problem::Table::Reach::terminal});
  for (std::size_t i = 0; i < fits.size(); ++i) {
    for (std::size_t k = 0; k < nodes[i].size(); ++k) {
      const ProfileNode& node = nodes[i][k];
      const double objective = results[i][k].front();
      append(tables[i], "parameter", label(fits[i].problem, node.parameter));
      append(tables[i], "value", "", node.start[node.parameter]);
      append(tables[i], "objective", "", objective);
      append(tables[i], "deviance", "1", (objective - fits[i].objective) / node.unit_rise);
    }
  }
  return tables;
}

}  // namespace pendula::analysis
