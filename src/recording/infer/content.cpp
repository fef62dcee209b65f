#include "recording/infer/content.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/family.hpp"
#include "signal/circle.hpp"
#include "signal/oscillation.hpp"
#include "signal/regression.hpp"

namespace pendula::recording {
namespace {

struct Steps {
  double all = 0;
  double up = 0;
  double down = 0;
  double of_one = 0;
};

Steps count_steps(const Column& column) {
  Steps steps;
  double last = no_value;
  for (const double value : column.values) {
    if (std::isnan(value)) continue;
    steps.all += std::isnan(last) ? 0 : 1;
    steps.up += value > last ? 1 : 0;
    steps.down += value < last ? 1 : 0;
    steps.of_one += value == last + 1 && value == std::floor(value) ? 1 : 0;
    last = value;
  }
  return steps;
}

/// How far the column travels from each turn to the next.
std::vector<double> travels(const Column& column, double share_of_range) {
  const std::vector<double> values = present(column);
  const std::vector<std::size_t> turns =
      signal::turning_points(values, share_of_range * signal::robust_range(values).width());
  std::vector<double> lengths;
  for (std::size_t k = 1; k < turns.size(); ++k) {
    lengths.push_back(std::abs(values[turns[k]] - values[turns[k - 1]]));
  }
  return lengths;
}

/// In rows.
double rough_period(const Column& column) {
  const std::vector<double> values = present(column);
  std::vector<double> rows(values.size());
  std::iota(rows.begin(), rows.end(), 0.0);
  return signal::period(rows, values).value_or(0);
}

/// After its largest swing, it never grows much again.
bool dies_away(const Column& column) {
  // Of its range, a swing that is surely no noise; and by how much beats make a swing grow.
  constexpr double clear = 0.03, growth = 1.5, wobble = 0.05;
  const std::vector<double> lengths = travels(column, clear);
  const auto largest = std::ranges::max_element(lengths);
  double least = HUGE_VAL;
  for (auto at = largest; lengths.end() - at > 4; at += 4) {
    const double size = *std::max_element(at, at + 4);
    if (size > growth * least + wobble * *largest) return false;
    least = std::min(least, size);
  }
  return true;
}

/// A few thousand rows in which both columns have a number. With a `reach`, the first column's is
/// its change over that many rows each way.
std::array<std::vector<double>, 2> paired(const Column& a, const Column& b, std::size_t reach = 0) {
  std::array<std::vector<double>, 2> pairs;
  for (const std::size_t i : signal::scattered_indices(a.values.size())) {
    if (a.values.size() != b.values.size() || i < reach || i + reach >= a.values.size()) continue;
    const double value = reach > 0 ? a.values[i + reach] - a.values[i - reach] : a.values[i];
    if (std::isnan(value + b.values[i])) continue;
    pairs[0].push_back(value);
    pairs[1].push_back(b.values[i]);
  }
  return pairs;
}

/// The correlation of `b` with `a`, or with the slope of `a`.
double likeness(const Column& a, const Column& b, bool slope) {
  constexpr double reaches_a_period = 40;  // long enough to quieten the noise
  const auto [of_a, of_b] =
      paired(a, b, slope ? std::max(1.0, rough_period(a) / reaches_a_period) : 0);
  return signal::correlation(of_a, of_b);
}

/// The same numbers in another unit, or from another zero, to within their rounding.
bool is_copy(const Column& a, const Column& b) {
  // Four significant digits miss by this share of the range, and two roundings by this of a step.
  constexpr double least_miss = 1e-4, of_a_step = 0.5;
  const auto step = [](const std::vector<double>& v) {
    return signal::resolution(v) / signal::extent(v);
  };
  const auto [of_a, of_b] = paired(a, b);
  signal::Regression<2> line;
  for (std::size_t i = 0; i < of_a.size(); ++i) line.add({1, of_a[i] - of_a[0]}, of_b[i] - of_b[0]);
  return std::sqrt(line.residual_variance()) / signal::extent(of_b) <
         std::max(least_miss, of_a_step * std::max(step(present(a)), step(present(b))));
}

}  // namespace

std::vector<double> present(const Column& column) {
  std::vector<double> values = column.values;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

bool is_steady(const Column& column) {
  const Steps steps = count_steps(column);
  const double most = std::max(steps.up, steps.down);
  constexpr double moving = 0.3, one_way = 0.9;  // a coarse clock repeats, and any may start again
  return most > moving * steps.all && most > one_way * (steps.up + steps.down);
}

bool is_rounded_clock(const Column& column) {
  const Steps steps = count_steps(column);
  constexpr double fewest_steps = 20;  // more than a column of settings has
  return steps.down == 0 && steps.up > 2 * steps.of_one + fewest_steps;
}

bool counts_rows(const Column& column) {
  const Steps steps = count_steps(column);
  constexpr double most = 0.8;  // a tracker may lose the other frames
  return steps.of_one > most * steps.all;
}

bool varies(const Column& column) {
  const Steps steps = count_steps(column);
  return steps.up + steps.down > 0;
}

bool oscillates(const Column& column) {
  const std::vector<double> values = present(column);
  // The correlation of neighbours at five samples a period; two steps; a share of the range.
  constexpr double smooth = 0.4, steps_of_a_switch = 2.5, clear_turn = 0.1;
  if (values.size() < 8) return false;
  const signal::Range range = signal::robust_range(values);
  const auto from = [&](std::size_t first) {
    return signal::scattered(values.size() - 1, [&](std::size_t i) {
      return std::clamp(values[first + i], range.low, range.high);
    });
  };
  return range.width() >= steps_of_a_switch * signal::resolution(values) &&
         signal::correlation(from(0), from(1)) > smooth && !is_steady(column) &&
         travels(column, clear_turn).size() >= 3;
}

bool trace_an_arc(const Column& x, const Column& y) {
  constexpr double about_half = 0.65, worst_miss = 0.05;  // of x's period; of the arc's height
  if (rough_period(y) > about_half * rough_period(x)) return false;
  const auto [xs, ys] = paired(x, y);
  const signal::Circle circle = signal::fit_circle(xs, ys);
  return circle.rms < worst_miss * std::min(signal::robust_range(ys).width(), circle.radius);
}

Columns likely_angles(Columns columns, std::size_t links) {
  constexpr std::size_t too_many_to_compare = 16;
  // The correlation of two noisy records of one thing; the error of a rough period.
  constexpr double alike = 0.9, rough = 0.1;
  if (columns.size() > too_many_to_compare) return columns;
  const auto is_no_rate = [&](const Column& column) {
    return std::ranges::none_of(columns, [&](const Column* other) {
      return other != &column && likeness(*other, column, true) > alike;
    });
  };
  columns = preferring(columns, is_no_rate, links);
  if (model::linkage(static_cast<int>(links)).is_chaotic) return columns;
  columns = preferring(columns, [&](const Column& column) {
    return std::none_of(columns.begin(), std::ranges::find(columns, &column), [&](auto other) {
      // A sine of the angle is nearly a copy too, so one of the two must say what it is.
      return other->heading.role != Role::unknown && is_copy(*other, column);
    });
  });
  // Noise may hide the decay of a measured swing, which must not lose to its model for that.
  columns = preferring(columns, [&](const Column& column) {
    return std::ranges::any_of(columns, [&](const Column* other) {
      return std::abs(likeness(*other, column, false)) > alike && dies_away(*other);
    });
  });
  return preferring(columns, [&](const Column& column) {
    const double period = rough_period(column);
    return std::ranges::none_of(columns, [&](const Column* other) {
      return std::abs(period / rough_period(*other) - 0.5) < rough;
    });
  });
}

}  // namespace pendula::recording
