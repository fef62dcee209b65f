#include "analysis/uncertainty/region.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/uncertainty/quadratic.hpp"
#include "problem/elimination.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

constexpr double region_chi_square = 5.991;  // 95%, with two degrees of freedom
constexpr std::size_t outline_tasks = 10;
constexpr std::size_t rays_in_a_task = 4;  // one pack of lanes

struct Region {
  problem::Problem held;  ///< with the pair fixed
  problem::Point centre;
  std::array<std::size_t, 2> indices{};
  Eigen::Matrix2d ellipse;  ///< maps the unit circle to the outline of the quadratic model
  double chi_square = 0;    ///< on the outline, if the residuals were white
};

/// Searches along some rays from the centre for the outline, or a bound. Gives x and y of each.
/// A ray never falls short of the ellipse, so that the region claims no more than the sigmas do.
std::vector<double> trace_outline(const search::Fit& fit, const Region& region,
                                  const std::vector<problem::Parameter>& bounds, std::size_t task) {
  constexpr int rounds = 6;          // one would do if the profile were a parabola
  constexpr double most_growth = 3;  // of a ray in a round, where the profile is flat
  std::vector<Eigen::Vector2d> rays;
  for (std::size_t i = task * rays_in_a_task; rays.size() < rays_in_a_task; ++i) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(i) / (outline_tasks * rays_in_a_task);
    rays.emplace_back(region.ellipse * Eigen::Vector2d(std::cos(angle), std::sin(angle)));
  }
  std::vector points(rays.size(), region.centre);
  std::vector lengths(rays.size(), 1.0);
  std::vector<double> outline;
  for (int round = 0;; ++round) {
    outline.clear();
    for (std::size_t i = 0; i < rays.size(); ++i) {
      for (int k = 0; const std::size_t index : region.indices) {
        points[i][index] = std::clamp(region.centre[index] + lengths[i] * rays[i][k++],
                                      bounds[index].lower, bounds[index].upper);
        outline.push_back(points[i][index]);
      }
    }
    if (round == rounds) return outline;
    const auto descents =
        search::descend(region.held, points, fit.steps,
                        {.tolerance = search::negligible_share(fit.problem.spec()) / 10});
    for (std::size_t i = 0; i < rays.size(); ++i) {
      points[i] = descents[i].last;
      const double rise = search::chi_square_between(fit, descents[i].objective);
      const double growth = rise <= 0 ? most_growth : std::sqrt(region.chi_square / rise);
      lengths[i] = std::fmax(1, lengths[i] * std::min(growth, most_growth));
    }
  }
}

/// The pair's covariance for white noise, with all else at its best.
Eigen::Matrix2d white_covariance(const search::Fit& fit, const problem::Problem& free,
                                 const Region& region) {
  const problem::Quadratic shared =
      problem::Elimination(free.parameters())
          .reduce(free.linearise({&region.centre, 1}, fit.steps).front().weighted());
  const auto places = transformed(region.indices, [&](std::size_t index) {
    return std::ranges::find(shared.indices, index) - shared.indices.begin();
  });
  const double unit_rise =
      fit.objective / search::chi_square_between(fit, std::numbers::e * fit.objective);
  return 2 * unit_rise * inverse(shared.hessian)(places, places);
}

}  // namespace

void add_confidence_region(const search::Fit& fit, const std::string& x, const std::string& y,
                           tasks::Runner& runner, FitReport& report) {
  const std::array names{x, y};
  problem::Spec spec = fit.problem.spec();
  std::array<double, 2> sigma{};
  for (int k = 0; k < 2; ++k) {
    const Estimate* estimate = find_named(report.parameters, names[k]);
    if (!estimate || !(estimate->sigma > 0)) return;
    sigma[k] = estimate->sigma;
    // The fit may have the same coefficient in another form.
    if (fit.problem.find(names[k]).empty()) spec = problem::with_setting(spec, names[k], {});
  }
  const problem::Problem free(spec);
  Region region{free, problem::transfer(fit.problem, fit.point, free)};
  for (int k = 0; k < 2; ++k) {
    const std::vector<std::size_t> found = free.find(names[k]);
    if (found.size() != 1) return;
    const problem::Parameter& parameter = free.parameters()[region.indices[k] = found[0]];
    if (parameter.fixed || problem::scope_of(parameter) != problem::Scope::shared) return;
  }
  region.held = free.holding(region.indices);
  const Eigen::Matrix2d white = white_covariance(fit, free, region);
  const double widening =
      std::max({1.0, sigma[0] * sigma[0] / white(0, 0), sigma[1] * sigma[1] / white(1, 1)});
  region.chi_square = region_chi_square * widening;
  const Eigen::LLT<Eigen::Matrix2d> factors(region.chi_square * white);
  region.ellipse = factors.matrixL();
  if (factors.info() != Eigen::Success || !region.ellipse.allFinite()) return;

  const auto trace = [&](std::size_t task) {
    return trace_outline(fit, region, free.parameters(), task);
  };
  problem::Table table{"region_" + x + "_" + y, "The joint 95% confidence region",
                       problem::Table::Reach::json};
  for (const std::vector<double>& outline :
       runner.gather<std::vector<double>>({"region", outline_tasks, trace})) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      append(table, names[i % 2], free.parameters()[region.indices[i % 2]].unit, outline[i]);
    }
  }
  add(report.findings, std::move(table));
}

}  // namespace pendula::analysis
