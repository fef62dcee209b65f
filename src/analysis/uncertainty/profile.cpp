// Profile likelihoods: the best objective with one parameter held at each of a row of values.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "analysis/evidence.hpp"
#include "methods/coefficients.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

struct ProfileNode {
  std::size_t parameter = 0;
  problem::Point start;  ///< the parameter's value, and the others where the quadratic puts them
  double unit_rise = 0;  ///< the quadratic's rise at one sigma
  double further_sigma = 0;
};

/// Rising values within the bounds: every half sigma out to three. Where another term can come off
/// its bound the profile is flatter than sigma says, so they go on doubling out to three of `wide`.
std::vector<double> profile_values(const problem::Parameter& parameter, double value, double sigma,
                                   double wide) {
  std::vector<double> shifts{0, 0.5, 1, 1.5, 2, 2.5, 3};
  while (shifts.size() < 12 && shifts.back() * sigma < 2.5 * wide)
    shifts.push_back(2 * shifts.back());
  std::set<double> values;
  for (const double shift : shifts) {
    values.insert(std::max(value - shift * sigma, parameter.lower));
    values.insert(std::min(value + shift * sigma, parameter.upper));
  }
  return {values.begin(), values.end()};
}

/// The rise of the objective that is 1 in χ².
double rise_for_white_noise(const search::Fit& fit) {
  const problem::Spec& spec = fit.problem.spec();
  const double free =
      std::ranges::count(fit.problem.parameters(), false, &problem::Parameter::fixed);
  const double rise = fit.objective / std::max(problem::residual_count(spec) - free, 1.0);
  return spec.objective == problem::Objective::sum_of_squares ? rise : rise / 2;
}

/// The column of the inverse Hessian that belongs to one parameter: the valley along it.
problem::Point valley_along(const search::Fit& fit, std::vector<problem::Quadratic> runs,
                            std::size_t index) {
  bool pulled = false;
  for (problem::Quadratic& run : runs) {
    run.gradient.setZero();
    const auto place = std::ranges::find(run.indices, index) - run.indices.begin();
    if (place < run.gradient.size() && !std::exchange(pulled, true)) run.gradient[place] = -1;
  }
  return newton_step(fit, std::move(runs), false);
}

std::vector<ProfileNode> profile_nodes(const search::Fit& fit, Spread spread,
                                       const FitReport& report) {
  std::vector<ProfileNode> nodes;
  if (spread.empty()) return nodes;
  const std::vector<problem::Parameter>& parameters = fit.problem.parameters();
  const std::vector<std::size_t> indices = estimated(fit.problem);
  spread.further.clear();
  const auto itself = [](const problem::Point& point) { return point; };
  const std::vector<double> sigma = sigmas(fit.point, spread, itself);
  const double white_rise = rise_for_white_noise(fit);
  const std::vector<double> white = sigmas(fit.point, {.white = spread.white}, itself);
  for (const std::size_t index : indices) {
    const double total = report.parameters[index].sigma;
    if (!std::isfinite(total) || sigma[index] == 0) continue;
    const problem::Point valley = valley_along(fit, spread.runs, index);
    // A pattern in the residuals flattens the profile by as much as it widens sigma.
    const double unit_rise = white_rise * std::pow(sigma[index] / white[index], 2);
    const double further = std::sqrt(std::max(0.0, std::pow(total, 2) - std::pow(sigma[index], 2)));
    for (const double value : profile_values(parameters[index], fit.point[index], sigma[index],
                                             std::sqrt(2 * unit_rise * valley[index]))) {
      problem::Point start = fit.point;
      for (const std::size_t other : indices) {
        const double moved =
            start[other] + (value - fit.point[index]) * valley[other] / valley[index];
        start[other] = std::clamp(moved, parameters[other].lower, parameters[other].upper);
      }
      start[index] = value;
      nodes.push_back({index, std::move(start), unit_rise, further});
    }
  }
  return nodes;
}

double profile_at(const search::Fit& fit, const ProfileNode& node) {
  const problem::Problem held(problem::with_held(
      fit.problem.spec(), fit.problem.parameters()[node.parameter], node.start[node.parameter]));
  // The fit's own steps: others would shift the objective by more than a profile rises.
  const search::DescentOptions options{.tolerance = 1e-3 * node.unit_rise / fit.objective};
  return search::descend(held, {&node.start, 1}, fit.steps, options).front().objective;
}

struct ProfilePoint {
  double value = 0;
  double deviance = 0;
};

/// Going outwards from the fit, where the deviance reaches that of two sigmas: or else the bound,
/// if the points reach that.
template <class Iterator>
double interval_end(Iterator inner, Iterator end, double bound) {
  const auto sigmas_at = [](Iterator point) { return std::sqrt(std::max(point->deviance, 0.0)); };
  for (Iterator outer = std::next(inner); outer != end; inner = outer++) {
    if (sigmas_at(outer) < 2) continue;
    const double share = (2 - sigmas_at(inner)) / (sigmas_at(outer) - sigmas_at(inner));
    return std::lerp(inner->value, outer->value, share);
  }
  return inner->value == bound ? bound : missing;
}

void append_interval(problem::Table& table, const search::Fit& fit, std::size_t index,
                     const std::vector<ProfilePoint>& points) {
  const problem::Parameter& parameter = fit.problem.parameters()[index];
  const auto centre = std::ranges::find(points, fit.point[index], &ProfilePoint::value);
  const double low =
      interval_end(std::reverse_iterator(centre + 1), points.rend(), parameter.lower);
  const double high = interval_end(centre, points.end(), parameter.upper);
  append(table, "parameter", methods::parameter_label(fit.problem, index));
  append(table, "value", "", centre->value);
  append(table, "minus", "", centre->value - low);
  append(table, "plus", "", high - centre->value);
}

void add_profile_tables(FitReport& report, const search::Fit& fit,
                        const std::vector<ProfileNode>& nodes,
                        const std::vector<double>& objectives) {
  problem::Table curves{"profiles", "Profile likelihoods", problem::Table::Reach::json};
  problem::Table intervals{"profile_intervals", "95% intervals by profile likelihood",
                           problem::Table::Reach::terminal};
  std::map<std::size_t, std::vector<ProfilePoint>> by_parameter;
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const ProfileNode& node = nodes[k];
    const double objective = objectives[k];
    const problem::Parameter& parameter = fit.problem.parameters()[node.parameter];
    const double centre = fit.point[node.parameter];
    const double shift = node.start[node.parameter] - centre;
    ProfilePoint point{node.start[node.parameter], (objective - fit.objective) / node.unit_rise};
    if (node.further_sigma > 0 && shift != 0) {
      const double widened = std::copysign(
          std::hypot(shift, std::sqrt(std::max(point.deviance, 0.0)) * node.further_sigma), shift);
      point.value = std::clamp(centre + widened, parameter.lower, parameter.upper);
      point.deviance *= std::pow((point.value - centre) / widened, 2);
    }
    by_parameter[node.parameter].push_back(point);
    append(curves, "parameter", report.parameters[node.parameter].name);
    append(curves, "value", "", point.value);
    append(curves, "objective", "", objective);
    append(curves, "deviance", "1", point.deviance);
  }
  for (const auto& [index, points] : by_parameter) append_interval(intervals, fit, index, points);
  add(report.findings, std::move(curves));
  add(report.findings, std::move(intervals));
}

}  // namespace

void add_profiles(std::vector<FitReport>& reports, const std::vector<Evidence>& all,
                  tasks::Runner& runner) {
  std::vector<std::vector<ProfileNode>> nodes(all.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    nodes[i] = profile_nodes(all[i].fit, all[i].spread, reports[i]);
  const auto results = runner.gather_groups(
      "profiles", all.size(), [&](std::size_t i) { return nodes[i].size(); },
      [&](std::size_t i, std::size_t k) { return profile_at(all[i].fit, nodes[i][k]); });
  for (std::size_t i = 0; i < all.size(); ++i)
    add_profile_tables(reports[i], all[i].fit, nodes[i], results[i]);
}

}  // namespace pendula::analysis
