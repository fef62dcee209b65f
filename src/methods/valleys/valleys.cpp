#include "methods/valleys/valleys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "methods/coefficients.hpp"
#include "methods/valleys/trough.hpp"
#include "search/sweep/refit.hpp"
#include "support/refusal.hpp"

namespace pendula::methods {
namespace {

// Noise moves the crossing of such lines by much of the grid's width, and beyond the grid, where
// the lines are extrapolated, by more.
constexpr double parallel_degrees = 1;
constexpr double parallel_degrees_outside = 5;
constexpr double least_straightness = 0.99;

// Every run is integrated at every crossing, so their number must not grow with the runs'.
constexpr std::size_t most_crossings = 120;            // all pairs of 16 runs
constexpr std::size_t most_points_at_a_crossing = 16;  // which the lanes take at once

/// The two axes, by their places in the grid.
using Plane = std::array<std::size_t, 2>;

Plane choose_plane(const search::Grid& grid, const std::vector<std::string>& wanted) {
  const std::vector<std::string> names = transformed(grid.axes, &search::Axis::name);
  if (names.size() < 2) {
    refuse("valleys need a sweep over two axes or more, but this one has only {}",
           fmt::join(names, ", "));
  }
  if (!wanted.empty() && (wanted.size() != 2 || wanted[0] == wanted[1])) {
    refuse("--axes is '{}', but must name two different axes of {}", fmt::join(wanted, ","),
           fmt::join(names, ", "));
  }
  Plane plane{0, 1};
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    plane[k] = std::find(names.begin(), names.end(), wanted[k]) - names.begin();
    if (plane[k] == names.size()) {
      refuse("--axes names '{}', but the sweep's axes are {}", wanted[k], fmt::join(names, ", "));
    }
  }
  for (const std::size_t axis : plane) {
    if (const std::size_t count = distinct_values(grid.axes[axis]).size(); count < 3) {
      refuse("the axis {} has {} values, but a valley needs at least 3", names[axis], count);
    }
  }
  return plane;
}

/// Of lines that are exactly parallel, x and y are not finite.
Crossing cross(const Trough& a, const Trough& b) {
  const double sine = a.direction[0] * b.direction[1] - a.direction[1] * b.direction[0];
  const double along = -b.across(a.centre) / sine;
  const Eigen::Array2d at = a.centre + along * a.direction * a.extent;
  return {a.valley.run, b.valley.run, at[0], at[1],
          std::asin(std::min(1.0, std::abs(sine))) * 180 / std::numbers::pi};
}

bool is_too_parallel(const Crossing& crossing, const Trough& trough) {
  const Eigen::Array2d at(crossing.x, crossing.y);
  const bool inside = (at >= trough.corner && at <= trough.corner + trough.extent).all();
  return crossing.angle < (inside ? parallel_degrees : parallel_degrees_outside);
}

/// A sum of distances, and not of their squares, so that a stray line has little say.
double distance_from_lines(const Crossing& crossing, const std::vector<Trough>& troughs) {
  constexpr std::size_t most_lines = 100;  // a sample of them serves, since there are many pairs
  double sum = 0;
  for (std::size_t k = 0; k < troughs.size(); k += 1 + (troughs.size() - 1) / most_lines)
    sum += std::abs(troughs[k].across({crossing.x, crossing.y}));
  return sum;
}

std::size_t nearest_node(const Trough& trough, const Crossing& crossing) {
  const auto away = [&](const FloorPoint& point) {
    return std::hypot((point.x - crossing.x) / trough.extent[0],
                      (point.y - crossing.y) / trough.extent[1]);
  };
  return std::ranges::min(trough.valley.floor, {}, away).node;
}

/// The objective at a crossing and its point. The further axes take the best of the values that
/// they most often have on the valleys' floors nearby.
std::pair<double, problem::Point> integrate_at(const Crossing& crossing,
                                               const std::vector<Trough>& troughs,
                                               const search::Surface& surface,
                                               const search::Grid& grid, const Plane& plane) {
  std::map<std::vector<double>, int> votes;
  for (const Trough& trough : troughs) {
    std::vector<double> coordinates = grid.coordinates(nearest_node(trough, crossing));
    coordinates[plane[0]] = crossing.x;
    coordinates[plane[1]] = crossing.y;
    ++votes[coordinates];
  }
  std::vector<std::pair<std::vector<double>, int>> places(votes.begin(), votes.end());
  std::ranges::stable_sort(places, std::greater(), [](const auto& place) { return place.second; });
  std::vector<problem::Point> points(std::min(places.size(), most_points_at_a_crossing));
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = surface.at(grid, places[k].first);
  if (surface.others == search::Others::fit) {
    search::refit(surface, grid, surface.problem.calibrate(points), points);
  }
  const auto values = surface.problem.evaluate(points, surface.problem.calibrate(points));
  const auto best = std::ranges::min_element(
      values, {}, [](const problem::Evaluation& at) { return or_infinite(at.objective); });
  return {best->objective, points[best - values.begin()]};
}

std::vector<Trough> find_troughs(const search::Surface& surface, const search::Grid& grid,
                                 const Plane& plane, const ReadDistances& read, Valleys& valleys) {
  const problem::Spec& spec = surface.problem.spec();
  problem::Findings& findings = valleys.findings;
  std::vector<Trough> troughs;
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const std::string& name = spec.runs[run].name;
    std::optional<Trough> trough =
        find_trough(read_cuts(grid, plane[0], plane[1], run, read, most_cells, surface.listed));
    if (!trough) {
      findings
          .warn(Code::no_valley, spec.name,
                "{} has no trough inside the grid of {} and {}: widen the grid, or refine it", name,
                valleys.x, valleys.y)
          .run = name;
      continue;
    }
    if (trough->valley.straightness < least_straightness) {
      findings
          .warn(Code::curved_valley, spec.name,
                "the floor of {} is far from straight ({:.3f}), so its line is a poor guide", name,
                trough->valley.straightness)
          .run = name;
    }
    trough->valley.run = name;
    valleys.lines.push_back(trough->valley);
    troughs.push_back(std::move(*trough));
  }
  return troughs;
}

void find_crossings(const problem::Spec& spec, const std::vector<Trough>& troughs,
                    Valleys& valleys) {
  std::multimap<double, Crossing> nearest;
  std::size_t found = 0;
  std::string parallel;
  std::size_t too_parallel = 0;
  for (std::size_t a = 0; a < troughs.size(); ++a) {
    for (std::size_t b = a + 1; b < troughs.size(); ++b) {
      const Crossing crossing = cross(troughs[a], troughs[b]);
      if (is_too_parallel(crossing, troughs[a])) {
        if (too_parallel++ == 0) parallel = crossing.first + " and " + crossing.second;
        continue;
      }
      ++found;
      const double away = distance_from_lines(crossing, troughs);
      if (nearest.size() == most_crossings && away >= nearest.rbegin()->first) continue;
      nearest.emplace(away, crossing);
      if (nearest.size() > most_crossings) nearest.erase(std::prev(nearest.end()));
    }
  }
  for (const auto& [away, crossing] : nearest) valleys.crossings.push_back(crossing);
  if (found > most_crossings) {
    valleys.findings.warn(Code::many_crossings, spec.name,
                          "of {} crossings, only the {} that lie nearest to all the lines are "
                          "integrated and listed",
                          found, most_crossings);
  }
  if (!parallel.empty()) {
    valleys.findings.warn(
        Code::parallel_valleys, spec.name,
        "the valleys of {}{} are too nearly parallel to give a crossing; "
        "releases that differ more separate {} from {}",
        parallel, too_parallel == 1 ? "" : fmt::format(" (and of {} more pairs)", too_parallel - 1),
        valleys.x, valleys.y);
  } else if (valleys.crossings.empty()) {
    valleys.findings.warn(Code::no_crossing, spec.name,
                          "a crossing needs the valleys of two runs with different releases");
  }
}

void add_valley_tables(const problem::Problem& problem, Valleys& valleys) {
  using Reach = problem::Table::Reach;
  const auto column = [&](const std::string& axis) {
    const problem::Parameter* found = find_named(problem.parameters(), axis);
    return problem::Column{axis, found ? found->unit : ""};
  };
  const problem::Column x = column(valleys.x);
  const problem::Column y = column(valleys.y);
  problem::Table lines{
      "valley_lines",
      fmt::format("Valleys: {} = slope * {} + intercept", y.name, x.name),
      Reach::terminal,
      {{"run"}, {"slope"}, {"intercept", y.unit}, {"width", y.unit}, {"straightness", "1"}}};
  problem::Table floors{
      "valley_floors", "The valleys' floors", Reach::file, {{"run"}, x, y, {"distance"}}};
  problem::Table crossings{"crossings",
                           "Where the valleys cross, the best first",
                           Reach::terminal,
                           {{"first"}, {"second"}, x, y, {"angle", "deg"}, {"objective"}}};
  for (const Valley& line : valleys.lines) {
    add_row(lines, {line.run}, {line.slope, line.intercept, line.width, line.straightness});
    for (const FloorPoint& at : line.floor) add_row(floors, {line.run}, {at.x, at.y, at.distance});
  }
  for (const Crossing& at : valleys.crossings) {
    add_row(crossings, {at.first, at.second}, {at.x, at.y, at.angle, at.objective});
  }
  valleys.findings.tables = {lines, floors, crossings};
}

}  // namespace

Valleys find_valleys(const search::Surface& surface, const search::Grid& grid,
                     const std::vector<std::string>& axes, const ReadDistances& read,
                     tasks::Runner& runner) {
  const Plane plane = choose_plane(grid, axes);
  const problem::Spec& spec = surface.problem.spec();
  Valleys valleys{grid.axes[plane[0]].name, grid.axes[plane[1]].name};
  const std::vector<Trough> troughs = find_troughs(surface, grid, plane, read, valleys);
  find_crossings(spec, troughs, valleys);

  std::vector<Crossing>& crossings = valleys.crossings;
  const auto results = runner.gather<std::pair<double, problem::Point>>(
      {"crossings", crossings.size(),
       [&](std::size_t k) { return integrate_at(crossings[k], troughs, surface, grid, plane); }});
  for (std::size_t k = 0; k < crossings.size(); ++k) {
    std::tie(crossings[k].objective, crossings[k].point) = results[k];
  }
  std::ranges::stable_sort(crossings, {},
                           [](const Crossing& at) { return or_infinite(at.objective); });
  if (!crossings.empty()) flag_negative(surface.problem, crossings.front().point, valleys.findings);
  add_valley_tables(surface.problem, valleys);
  return valleys;
}

}  // namespace pendula::methods
