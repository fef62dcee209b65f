// A link that barely clears the top magnifies errors, and may do so at one node between a tile's
// probes. Such nodes are found from the tile's own values, one segment at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "integrate/accuracy.hpp"
#include "problem/data.hpp"

namespace pendula::problem {
namespace {

/// How far each node's distance is from what its neighbours predict: by the quintic through the
/// sums of squares of six of them, around it or to one side. A sum of squares is smooth even at the
/// bottom of a valley, where a distance is not.
std::vector<double> roughness(std::span<const double> squares) {
  constexpr std::array weights{1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0};
  std::vector<double> gaps(squares.size(), HUGE_VAL);
  for (std::size_t first = 0; first + weights.size() <= squares.size(); ++first) {
    const double difference =
        std::inner_product(weights.begin(), weights.end(), &squares[first], 0.0);
    for (const std::size_t k : {0, 3, 6}) {
      const double gap = std::abs(difference / weights[k]) / (2 * std::sqrt(squares[first + k]));
      if (gap < gaps[first + k]) gaps[first + k] = gap;
    }
  }
  return gaps;
}

/// The numbers of the `most` largest sizes above the threshold, in rising order: neighbours take
/// like steps, and so share the lanes well.
std::vector<std::size_t> largest_of(const std::vector<double>& sizes, double threshold,
                                    std::size_t most) {
  auto found = indices_where(sizes, [&](double size) { return size > threshold; });
  std::ranges::stable_sort(found, std::greater(), [&](std::size_t i) { return sizes[i]; });
  found.resize(std::min(found.size(), most));
  std::ranges::sort(found);
  return found;
}

}  // namespace

Steps Problem::refined(Steps steps, std::span<const double> sums, std::span<const double> coarse,
                       const std::function<Point(std::size_t)>& point_at,
                       integrate::Use use) const {
  constexpr std::size_t most_suspects = 768;  // a core's whole tile, but a share of a GPU's
  constexpr double visible_share = 0.1;       // of an error in the angle, in the distance
  const double tolerance = integrate::tolerance(spec().solver);
  const std::size_t nodes = sums.size() / segments().size();
  const Steps longer = steps.scaled(2);
  for (std::size_t segment = 0; segment < segments().size(); ++segment) {
    const auto own = sums.subspan(segment * nodes, nodes);
    const integrate::Integrator& integrator = *data_->integrators[segment];
    const auto residuals = static_cast<double>(integrator.times().size() * spec().links);
    const double visible = visible_share * tolerance * std::sqrt(residuals);
    const std::vector<std::size_t> suspects =
        coarse.empty() ? largest_of(roughness(own), visible, most_suspects)
                       : tabulated(nodes, std::identity());
    if (suspects.empty()) continue;

    std::vector<double> changes =
        coarse.empty()
            ? squares(segment, transformed(suspects, point_at), longer.levels[segment])
            : transformed(suspects, [&](std::size_t i) { return coarse[segment * nodes + i]; });
    for (std::size_t k = 0; k < suspects.size(); ++k) {
      // A node that fails only at the coarser steps is the most suspect.
      const double distance = std::sqrt(own[suspects[k]]);
      changes[k] = std::isnan(distance)
                       ? 0
                       : std::fmin(HUGE_VAL, std::abs(std::sqrt(changes[k]) - distance));
    }
    std::vector<Point> worst;
    for (const std::size_t k : largest_of(changes, visible, data_->family.defaults.lanes))
      worst.push_back(point_at(suspects[k]));
    if (worst.empty()) continue;
    double& level = steps.levels[segment];
    const integrate::Calibration found = integrate::calibrate(
        integrator, data_->inputs(segment, worst).batch(), tolerance, use, level);
    level = found.level;
    steps.error = std::max(steps.error, found.error);
  }
  return steps;
}

}  // namespace pendula::problem
