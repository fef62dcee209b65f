#include "search/sweep/evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "model/single_link.hpp"
#include "problem/lists.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;
using problem::Steps;

/// Passes over the segments that are already `done` at their level.
void fill_on_cpu(const Problem& problem, const Nodes& nodes, const Steps& steps,
                 const std::vector<double>& done, std::span<double> table) {
  constexpr std::size_t chunk = 64;  // a whole number of packs in any instruction set
  const std::size_t segments = steps.levels.size();
  const std::span<double> squares = table.last(segments * nodes.count);
  std::vector<Point> points(std::min(chunk, nodes.count), nodes.held);
  for (std::size_t i = 0; i < nodes.count; i += chunk) {
    points.resize(std::min(chunk, nodes.count - i));
    nodes.place(nodes.first + i, points);
    for (std::size_t s = 0; s < segments; ++s) {
      if (!done.empty() && done[s] == steps.levels[s]) continue;
      std::ranges::copy(problem.squares(s, points, steps.levels[s]), &squares[s * nodes.count + i]);
    }
  }
  problem.add_up(table);
}

/// Both take the same steps, and differ by rounding alone. A swing that lingers at the top can
/// magnify even that, so only a difference at most of the nodes is a fault.
void compare_with_cpu(const Problem& problem, const Nodes& nodes, const Steps& steps,
                      std::span<const double> objective) {
  constexpr std::size_t compared = 12;      // one pack of lanes
  constexpr double beyond_rounding = 1e-6;  // as a share of the objective
  const double tolerance = integrate::tolerance(problem.spec().solver);
  if (steps.error > tolerance) return;  // errors grow without limit here, and a warning says so
  const auto node = [&](std::size_t i) { return inner_node(nodes.first, nodes.count, i); };
  const std::vector<double> expected = problem.tabulate(
      tabulated(compared, [&](std::size_t i) { return nodes.at(node(i)); }), steps);
  std::size_t differing = 0;
  for (std::size_t i = 0; i < compared; ++i) {
    const double cpu = expected[i], gpu = objective[node(i) - nodes.first];
    const bool agree = std::isnan(cpu) ? std::isnan(gpu)
                                       : std::abs(gpu - cpu) <= tolerance + beyond_rounding * cpu;
    if (!agree && ++differing > compared / 2) {
      throw std::runtime_error(fmt::format(
          "--device gpu: the GPU gives {} at node {}, where the CPU gives {}. Try another card, or "
          "use --device cpu",
          gpu, node(i), cpu));
    }
  }
}

}  // namespace

Point Nodes::at(std::size_t node) const {
  Point point = held;
  place(node, {&point, 1});
  return point;
}

std::size_t inner_node(std::size_t first, std::size_t count, std::size_t turn) {
  const double share = std::fmod(static_cast<double>(turn) * std::numbers::phi, 1.0);
  return first + static_cast<std::size_t>(share * static_cast<double>(count));
}

bool may_magnify_errors(const Problem& problem, std::span<const Point> corners) {
  if (!integrate::is_refined(problem.spec().solver.solver)) return false;
  if (!problem.spec().family().swings_freely()) return true;
  const std::vector<std::size_t> angles = problem.find("phi0"), rates = problem.find("rate0");
  for (const Point& point : corners) {
    for (std::size_t run = 0; run < angles.size(); ++run) {
      const model::Mechanics link = problem.mechanics(point, problem.spec().runs[run].rig, run);
      const double gravity = link.coefficients[model::SingleLayout::gravity];
      const double angle = point[angles[run]], rate = point[rates[run]];
      if (std::abs(angle) >= std::numbers::pi || rate * rate >= 2 * gravity * (1 + std::cos(angle)))
        return true;
    }
  }
  return false;
}

TileValues evaluate(const Problem& problem, const Nodes& nodes, Steps steps, integrate::Use use,
                    Suspects suspects, std::size_t arrays) {
  const std::size_t totals = 1 + problem.spec().runs.size();
  const bool on_gpu = !nodes.formulas.empty();
  const bool whole = !on_gpu || suspects != Suspects::none;
  std::vector<double> table(nodes.count * (whole ? totals + steps.levels.size() : arrays));
  const auto fill = [&](const Steps& at, const std::vector<double>& done) {
    if (!on_gpu) return fill_on_cpu(problem, nodes, at, done, table);
    problem.tabulate_on_gpu(nodes.formulas, nodes.count, at, table);
  };
  const auto squares = [&] { return std::span(table).subspan(totals * nodes.count); };
  std::vector<double> coarse;
  if (suspects == Suspects::all) {
    fill(steps.scaled(2), {});
    coarse.assign(squares().begin(), squares().end());
  }
  fill(steps, {});
  if (suspects != Suspects::none) {
    const std::vector<double> done = steps.levels;
    const auto point_at = [&](std::size_t i) { return nodes.at(nodes.first + i); };
    steps = problem.refined(steps, squares(), coarse, point_at, use);
    if (steps.levels != done) fill(steps, done);
  }
  if (on_gpu) compare_with_cpu(problem, nodes, steps, table);
  table.resize(arrays * nodes.count);
  table.shrink_to_fit();
  return {.error = steps.error, .arrays = std::move(table), .levels = steps.levels};
}

}  // namespace pendula::search
