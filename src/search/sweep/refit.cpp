#include "search/sweep/refit.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "problem/normal.hpp"

namespace pendula::search {
namespace {

using problem::Point;

/// A start whose distance exceeds the prediction by this share of a run's whole signal may be out
/// of step with the data, and so in a side trough.
constexpr double most_surprise = 0.1;

/// Far from the valley the distance itself is harder to predict, and may be off by this share too.
constexpr double relative_surprise = 0.05;

/// A move of this share of the grid is made whatever it meets, such as the end of a trough.
constexpr double shortest_move = 1.0 / 512;

/// A search at a node ends well within 0.1% of its minimum. One on the way only keeps to the
/// trough.
constexpr DescentOptions at_node{.iterations = 60, .tolerance = 3e-5};
constexpr DescentOptions on_the_way{.iterations = 2, .tolerance = 1e-3};

struct Solution {
  Point point;
  double distance = 0;  ///< the objective, or its root where it is a sum of squares
};

/// One point on its way from a solution to its own values of the axes.
struct Path {
  Point* target;
  Solution last;
  Solution other;   ///< a second one nearby, for the secant
  double left = 1;  ///< as shares of the whole way
  double move = 1;
};

/// The least, over the runs, of the distance between the samples and their mean.
double least_signal(const problem::Spec& spec) {
  double least = HUGE_VAL;
  for (const problem::Run& run : spec.runs) {
    double squares = 0;
    for (std::size_t k = 0; const std::vector<double>& value : run.data.value) {
      const Eigen::ArrayXd signal = as_vector(value).array() - mean_of(value);
      squares += (signal * problem::weights_of(run.data, k++)).square().sum();
    }
    least = std::min(least, std::sqrt(squares));
  }
  return least;
}

class Continuation {
 public:
  Continuation(const Surface& surface, const Grid& grid, const problem::Steps& steps)
      : problem_(surface.problem),
        steps_(steps),
        allowance_(most_surprise * least_signal(problem_.spec())) {
    for (const Axis& axis : grid.axes) {
      const auto [low, high] = std::ranges::minmax(axis.values);
      axes_.emplace_back(problem_.find(axis.name).front(), low < high ? high - low : 1);
    }
    add({surface.held, distance_of(problem_.evaluate({&surface.held, 1}, steps)[0].objective)});
  }

  /// From the nearest solution, with the one that lies opposite it.
  Path path_to(Point& target) const {
    const Solution& first = nearest(place_of(target));
    return {&target, first, nearest(2 * place_of(target) - place_of(first.point))};
  }

  /// Takes the paths side by side, in the lanes. A move is halved if its start is a surprise.
  void follow(std::vector<Path> paths) {
    while (!paths.empty()) {
      std::vector<Solution> ends = correct(choose_starts(paths), paths);
      for (std::size_t k = 0; k < paths.size(); ++k) {
        Path& path = paths[k];
        path.other = std::exchange(path.last, std::move(ends[k]));
        path.left -= path.move;
        path.move = std::min(path.left, 2 * path.move);
        if (path.left > 0) continue;
        *path.target = path.last.point;
        if (std::isfinite(path.last.distance)) add(path.last);
      }
      std::erase_if(paths, [](const Path& path) { return path.left == 0; });
    }
  }

 private:
  std::vector<Point> choose_starts(std::vector<Path>& paths) const {
    std::vector<Point> starts(paths.size());
    std::vector<std::size_t> open(paths.size());
    std::iota(open.begin(), open.end(), 0);
    while (!open.empty()) {
      std::vector<Point> points;
      std::vector<double> limits;
      for (const std::size_t k : open) {
        const auto [point, distance] = predict(paths[k]);
        points.push_back(starts[k] = point);
        limits.push_back(distance * (1 + relative_surprise) + allowance_);
      }
      const std::vector<problem::Evaluation> found = problem_.evaluate(points, steps_);
      for (std::size_t i = 0; const std::size_t k : std::exchange(open, {})) {
        const bool surprise =
            !(distance_of(found[i].objective) <= limits[i]) && !std::isnan(limits[i]);
        ++i;
        if (!surprise ||
            (place_of(starts[k]) - place_of(paths[k].last.point)).norm() <= shortest_move)
          continue;
        paths[k].move /= 2;
        open.push_back(k);
      }
    }
    return starts;
  }

  /// Most starts are so good that one Gauss–Newton step ends their search, which a plain evaluation
  /// confirms. The rest go on by Levenberg–Marquardt.
  std::vector<Solution> correct(std::vector<Point> points, const std::vector<Path>& paths) const {
    constexpr double damping = 1e-6;
    constexpr double most_gain = 0.01;  // as a share, for the objective to be a parabola
    const std::vector<problem::NormalEquations> normals = problem_.linearise(points, steps_);
    std::vector<Point> trials;
    std::vector<double> predicted;
    for (std::size_t k = 0; k < points.size(); ++k) {
      const bool failed = std::isnan(normals[k].evaluation.objective);
      Proposal step = failed ? Proposal{points[k]}
                             : propose(problem_.parameters(), points[k], normals[k], damping);
      trials.push_back(std::move(step.point));
      predicted.push_back(step.predicted_reduction);
    }
    const std::vector<problem::Evaluation> found = problem_.evaluate(trials, steps_);
    std::vector<Solution> ends;
    std::array<std::vector<std::size_t>, 2> unfinished;  // those on the way, and those at its end
    for (std::size_t k = 0; k < points.size(); ++k) {
      const double before = normals[k].evaluation.objective, gain = before - found[k].objective;
      ends.push_back(
          {gain > 0 ? trials[k] : points[k], distance_of(gain > 0 ? found[k].objective : before)});
      // What a line search along the step would still gain; the curvature is 1 in the model.
      const double curvature = 2 - gain / predicted[k];
      const double left = predicted[k] / curvature - std::max(gain, 0.0);
      const double enough = at_node.tolerance * before;
      if (std::abs(predicted[k]) < enough ||
          (curvature > 0 && left < enough && gain < most_gain * before))
        continue;
      unfinished[paths[k].move == paths[k].left].push_back(k);
    }
    for (const bool at_end : {false, true}) {
      points = transformed(unfinished[at_end], [&](std::size_t k) { return ends[k].point; });
      for (std::size_t i = 0;
           Descent & end : descend(problem_, points, steps_, at_end ? at_node : on_the_way)) {
        ends[unfinished[at_end][i++]] = {std::move(end.last), distance_of(end.objective)};
      }
    }
    return ends;
  }

  /// The end of the next move, with the free parameters and the distance from the secant.
  Solution predict(const Path& path) const {
    constexpr double most_extrapolation = 2;  // lengths of the secant
    const std::vector<problem::Parameter>& parameters = problem_.parameters();
    Point point = path.last.point;
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (parameters[i].fixed)
        point[i] = std::lerp(point[i], (*path.target)[i], path.move / path.left);
    }
    const Eigen::VectorXd origin = place_of(path.last.point);
    const Eigen::VectorXd secant = place_of(path.other.point) - origin;
    if (secant.isZero(0)) return {point, path.last.distance};
    const double share = std::clamp((place_of(point) - origin).dot(secant) / secant.squaredNorm(),
                                    -most_extrapolation, 1.0);
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (parameters[i].fixed) continue;
      point[i] = std::clamp(std::lerp(point[i], path.other.point[i], share), parameters[i].lower,
                            parameters[i].upper);
    }
    return {point, std::lerp(path.last.distance, path.other.distance, share)};
  }

  double distance_of(double objective) const { return as_distance(problem_.spec(), objective); }

  /// In the grid drawn as a unit cube.
  Eigen::VectorXd place_of(const Point& point) const {
    Eigen::VectorXd place(axes_.size());
    for (Eigen::Index a = 0; const auto& [index, extent] : axes_)
      place[a++] = point[index] / extent;
    return place;
  }

  const Solution& nearest(const Eigen::VectorXd& place) const {
    const auto away = [&](const auto& known) { return (known.first - place).squaredNorm(); };
    return std::ranges::min_element(solutions_, {}, away)->second;
  }

  void add(const Solution& found) { solutions_.emplace_back(place_of(found.point), found); }

  const problem::Problem& problem_;
  const problem::Steps& steps_;
  double allowance_;
  std::vector<std::pair<std::size_t, double>> axes_;  ///< a parameter of each, and its extent
  std::vector<std::pair<Eigen::VectorXd, Solution>> solutions_;  ///< with their places
};

/// A node that fits worse than it would with a neighbour's solution is in a side trough. It is
/// fitted again from there, and then its own neighbours are tried.
void repair(const problem::Problem& problem, const problem::Steps& steps,
            std::vector<Point>& points) {
  constexpr double least_gain = 0.02;  // less is the next shallow trough, far from the valley
  std::vector<problem::Evaluation> own = problem.evaluate(points, steps);
  const auto improves = [&](std::size_t node, double objective) {
    return !std::isnan(objective) && !(objective >= (1 - least_gain) * own[node].objective);
  };
  std::vector<std::size_t> donors(points.size());
  std::iota(donors.begin(), donors.end(), 0);
  while (!donors.empty()) {
    std::vector<Point> offers, starts;
    std::vector<std::size_t> takers, fitted;
    for (const std::size_t donor : std::exchange(donors, {})) {
      for (const std::size_t taker : {donor - 1, donor + 1}) {
        if (taker >= points.size()) continue;
        takers.push_back(taker);
        Point& offer = offers.emplace_back(points[donor]);
        for (std::size_t i = 0; i < offer.size(); ++i) {
          if (problem.parameters()[i].fixed) offer[i] = points[taker][i];
        }
      }
    }
    const std::vector<problem::Evaluation> found = problem.evaluate(offers, steps);
    for (std::size_t k = 0; k < offers.size(); ++k) {
      if (!improves(takers[k], found[k].objective)) continue;
      starts.push_back(offers[k]);
      fitted.push_back(takers[k]);
    }
    for (std::size_t k = 0; const Descent& end : descend(problem, starts, steps, at_node)) {
      const std::size_t node = fitted[k++];
      if (!improves(node, end.objective)) continue;
      points[node] = end.last;
      own[node].objective = end.objective;
      donors.push_back(node);
    }
  }
}

}  // namespace

void refit(const Surface& surface, const Grid& grid, const problem::Steps& steps,
           std::vector<Point>& points) {
  if (surface.refitted().empty()) return;
  // By bisection: a few points spread over the list, then those halfway between them, and so on.
  constexpr std::size_t first_points = 4;  // one pack of lanes
  const std::size_t widest = std::bit_ceil(1 + (points.size() - 1) / first_points);
  Continuation continuation(surface, grid, steps);
  for (std::size_t spacing = widest; spacing > 0; spacing /= 2) {
    std::vector<Path> paths;
    for (std::size_t i = 0; i < points.size(); i += spacing) {
      if (spacing == widest || i % (2 * spacing) != 0)
        paths.push_back(continuation.path_to(points[i]));
    }
    continuation.follow(std::move(paths));
  }
  repair(surface.problem, steps, points);
}

}  // namespace pendula::search
