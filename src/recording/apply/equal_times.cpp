// Rows that share a time: either they repeat a sample, or the times have too few digits. A rounded
// time steps up half way between two of its values, and these steps place the rows.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "recording/apply/samples.hpp"
#include "signal/regression.hpp"

namespace pendula::recording {
namespace {

/// The rows of each time.
using Groups = std::vector<signal::IndexRange>;

/// Fewer steps cannot show that the rows come at a steady rate.
constexpr std::size_t fewest_steps = 10;

double step_before(const std::vector<double>& time, std::size_t row) {
  return std::midpoint(time[row - 1], time[row]);
}

/// Spaces all rows evenly, if the steps lie on a line to within a row.
bool space_evenly(std::vector<double>& time, const Groups& groups) {
  const auto later = std::span(groups).subspan(1);
  signal::Regression<2> line;
  for (const signal::IndexRange& group : later)
    line.add({1, static_cast<double>(group.begin)}, step_before(time, group.begin));
  const double start = line.solution()[0], interval = line.solution()[1];
  const bool even = std::ranges::all_of(later, [&](const signal::IndexRange& group) {
    const double expected = start + interval * static_cast<double>(group.begin);
    return std::abs(expected - step_before(time, group.begin)) < interval;
  });
  for (std::size_t i = 1; even && i < time.size(); ++i)
    time[i] = time[0] + interval * static_cast<double>(i);
  return even;
}

/// Over a few groups at a time, since single ones differ by a whole row.
double usual_interval(const std::vector<double>& time, const Groups& groups) {
  constexpr std::size_t span = fewest_steps / 2;
  std::vector<double> intervals;
  for (std::size_t k = 1; k + span < groups.size(); ++k) {
    const signal::IndexRange rows{groups[k].begin, groups[k + span].begin};
    intervals.push_back((step_before(time, rows.end) - step_before(time, rows.begin)) /
                        static_cast<double>(rows.size()));
  }
  return signal::median(intervals);
}

/// Spaces each group's rows between its two steps, if most rows can be placed so. A group at an end
/// or beside a gap has too few rows for that span, and is removed.
bool space_between_steps(Samples& samples, const Groups& groups) {
  constexpr double spare_rows = 1.5, spare_share = 0.1;  // for rounding, and for the odd lost row
  const double interval = usual_interval(samples.time, groups);
  std::vector<double> time = samples.time;
  std::vector<bool> unplaced(time.size(), true);
  for (const auto [begin, end] : groups) {
    if (begin == 0 || end == time.size()) continue;
    const double from = step_before(samples.time, begin), to = step_before(samples.time, end);
    const auto rows = static_cast<double>(end - begin);
    if (std::abs((to - from) / interval - rows) > spare_rows + spare_share * rows) continue;
    for (std::size_t i = begin; i < end; ++i) {
      if (rows > 1) time[i] = std::lerp(from, to, (static_cast<double>(i - begin) + 0.5) / rows);
      unplaced[i] = false;
    }
  }
  if (2 * std::ranges::count(unplaced, true) > std::ssize(time)) return false;
  samples.time = std::move(time);
  samples.remove(unplaced);
  return true;
}

}  // namespace

void settle_equal_times(Samples& samples, Choices& choices) {
  const std::vector<double>& time = samples.time;
  if (std::ranges::adjacent_find(time) == time.end()) return;
  const std::size_t rows = time.size();
  const Groups groups = signal::divide(rows, [&](auto i) { return time[i] != time[i - 1]; });
  std::vector<bool> surplus(rows, true);
  std::vector<double> spreads;
  for (const signal::IndexRange& group : groups) {
    surplus[std::midpoint(group.begin, group.end - 1)] = false;
    spreads.push_back(signal::extent(group.of(samples.value[0])));
  }
  // Times are rounded if the value moves within some of them. They are too coarse if, within many,
  // it moves by this share of its range.
  constexpr double some = 0.9, many = 0.75, share = 0.05;
  samples.has_rounded_times = signal::quantile(spreads, some) > 0 && !choices.sample_rate;
  const bool has_steps = samples.has_rounded_times && groups.size() > fewest_steps;
  if (has_steps && space_evenly(samples.time, groups)) {
    choices.note(Code::repeated_times,
                 "The times have too few digits, but fit evenly spaced samples.");
  } else if (signal::quantile(spreads, many) <=
             share * signal::robust_range(samples.value[0]).width()) {
    choices.note(Code::repeated_times, "Left out: {} with the time of another.",
                 counted(rows - groups.size(), "row"));
    samples.remove(surplus);
  } else if (has_steps && space_between_steps(samples, groups)) {
    choices.note(Code::repeated_times,
                 "The times have too few digits, and some rows were lost or late. The rows of "
                 "each time are spaced evenly. Left out: {} with no sure place.",
                 counted(rows - time.size(), "row"));
  } else {
    choices.refuse(
        "{} share only {} different times, too coarse for the swing: "
        "save the times with more digits, or give --sample-rate HZ if no row was lost",
        counted(rows, "row"), groups.size());
  }
}

}  // namespace pendula::recording
