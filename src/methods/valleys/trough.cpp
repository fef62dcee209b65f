#include "methods/valleys/trough.hpp"

#include <algorithm>
#include <cmath>

#include "problem/lists.hpp"
#include "signal/sampling.hpp"

namespace pendula::methods {
namespace {

/// The lowest point of one cut.
struct CutMinimum {
  std::ptrdiff_t cut = 0;
  std::ptrdiff_t index = 0;  ///< of its lowest cell
  Cell lowest;
  double across = 0;    ///< between the cells
  double distance = 0;  ///< there
  double width = 0;     ///< NaN if the cells are too far apart to tell
};

/// Residuals are linear in a parameter near the floor, so the squared distance is a parabola there,
/// however sharp the distance itself is.
std::optional<CutMinimum> minimum_of(const Cuts& cuts, std::size_t cut) {
  const std::span<const Cell> cells = cuts.cut(cut);
  const std::ptrdiff_t i = std::ranges::min_element(cells, {}, &Cell::distance) - cells.begin();
  if (i == 0 || i + 1 == std::ssize(cells)) return std::nullopt;
  const auto square = [&](std::ptrdiff_t k) { return cells[k].distance * cells[k].distance; };
  const std::vector<double>& at = cuts.across;
  const double before = (square(i) - square(i - 1)) / (at[i] - at[i - 1]);
  const double after = (square(i + 1) - square(i)) / (at[i + 1] - at[i]);
  const double bend = (after - before) / (at[i + 1] - at[i - 1]);
  if (!std::isfinite(bend) || bend <= 0) return std::nullopt;
  const double vertex = (at[i - 1] + at[i] - before / bend) / 2;
  const double least = std::max(0.0, square(i) - bend * (vertex - at[i]) * (vertex - at[i]));
  return CutMinimum{static_cast<std::ptrdiff_t>(cut),
                    i,
                    cells[i],
                    vertex,
                    std::sqrt(least),
                    least > 0 ? 2 * std::sqrt(3 * least / bend) : NAN};
}

/// Halfway from the lowest cell to the typical one. Side troughs are a swing out of step with the
/// data, and lie near the typical level.
double ceiling_of(const Cuts& cuts) {
  return (std::ranges::min(cuts.cells, {}, &Cell::distance).distance + cuts.typical) / 2;
}

double lowest_distance(const CutMinimum& minimum) { return minimum.lowest.distance; }

/// The minima that join the deepest without a leap, which would be to another trough.
std::vector<CutMinimum> main_floor(const Cuts& cuts) {
  const double ceiling = ceiling_of(cuts);
  std::vector<CutMinimum> minima;
  for (std::size_t cut = 0; cut < cuts.places.size(); ++cut) {
    if (const auto minimum = minimum_of(cuts, cut); minimum && minimum->distance <= ceiling)
      minima.push_back(*minimum);
  }
  if (minima.size() < 3) return {};

  std::vector<double> drifts;  // cells a cut, from each minimum to the next
  for (std::size_t k = 1; k < minima.size(); ++k) {
    drifts.push_back(static_cast<double>(minima[k].index - minima[k - 1].index) /
                     static_cast<double>(minima[k].cut - minima[k - 1].cut));
  }
  const double usual = signal::median(drifts);
  const auto joins_next = [&](std::ptrdiff_t k) {
    return minima[k + 1].cut - minima[k].cut <= 3 &&
           std::abs(drifts[k] - usual) <= 2 + 2 * std::abs(usual);
  };
  std::ptrdiff_t first = std::ranges::min_element(minima, {}, lowest_distance) - minima.begin();
  std::ptrdiff_t last = first;
  while (first > 0 && joins_next(first - 1)) --first;
  while (last + 1 < std::ssize(minima) && joins_next(last)) ++last;
  if (last - first < 2) return {};
  return {minima.begin() + first, minima.begin() + last + 1};
}

/// Cuts that cross the trough, and finely, have their lowest cells nearest to its floor.
bool is_better(const std::vector<CutMinimum>& one, const std::vector<CutMinimum>& other) {
  constexpr std::size_t ample = 7;
  if (std::min(one.size(), other.size()) < ample) return one.size() > other.size();
  return signal::median(transformed(one, lowest_distance)) <
         signal::median(transformed(other, lowest_distance));
}

/// The floor's principal axis, which unlike a regression does not depend on which axis is x.
void fit_line(Trough& trough) {
  Valley& valley = trough.valley;
  trough.centre = {mean_of(valley.floor, &FloorPoint::x), mean_of(valley.floor, &FloorPoint::y)};
  double uu = 0, uv = 0, vv = 0;
  for (const FloorPoint& point : valley.floor) {
    const double u = (point.x - trough.centre[0]) / trough.extent[0];
    const double v = (point.y - trough.centre[1]) / trough.extent[1];
    uu += u * u;
    uv += u * v;
    vv += v * v;
  }
  const double angle = std::atan2(2 * uv, uu - vv) / 2;
  const double excess = std::hypot(2 * uv, uu - vv);  // the spread along the line, less that across
  trough.direction = {std::cos(angle), std::sin(angle)};
  valley.slope = std::tan(angle) * trough.extent[1] / trough.extent[0];
  valley.intercept = trough.centre[1] - valley.slope * trough.centre[0];
  valley.straightness = 2 * excess / (uu + vv + excess);
}

}  // namespace

std::optional<Trough> find_trough(const std::array<Cuts, 2>& sets) {
  const std::array floors{main_floor(sets[0]), main_floor(sets[1])};
  const std::size_t set = is_better(floors[1], floors[0]) ? 1 : 0;
  if (floors[set].empty()) return std::nullopt;

  Trough trough;
  for (std::size_t k = 0; k < 2; ++k) {
    trough.corner[k] = sets[1 - k].across.front();
    trough.extent[k] = sets[1 - k].across.back() - trough.corner[k];
  }
  for (const CutMinimum& minimum : floors[set]) {
    FloorPoint point{sets[set].places[minimum.cut], minimum.across, minimum.distance,
                     minimum.lowest.node};
    if (set == 1) std::swap(point.x, point.y);
    trough.valley.floor.push_back(point);
  }
  fit_line(trough);
  trough.valley.width = std::ranges::min(floors[set], {}, lowest_distance).width *
                        (set == 1 ? std::abs(trough.valley.slope) : 1);
  return trough;
}

}  // namespace pendula::methods
