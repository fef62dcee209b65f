// Times that are not those of the samples. They may have too few digits, or say when each row
// arrived at a computer. Rows that share a time may also just repeat a sample.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "recording/apply/samples.hpp"
#include "signal/regression.hpp"

namespace pendula::recording {
namespace {

/// The rows of each time.
using Groups = std::vector<signal::IndexRange>;

/// Fewer steps cannot show that the rows come at a steady rate.
constexpr std::size_t fewest_time_steps = 10;

/// A rounded time steps up half way between two of its values.
double step_before(const std::vector<double>& time, std::size_t row) {
  return std::midpoint(time[row - 1], time[row]);
}

/// The interval of the line through the steps before these rows, if none is a whole interval off
/// it.
std::optional<double> even_interval(const std::vector<double>& time,
                                    const std::vector<std::size_t>& rows) {
  signal::Regression<2> line;
  for (const std::size_t row : rows)
    line.add({1, static_cast<double>(row)}, step_before(time, row));
  const double start = line.solution()[0], interval = line.solution()[1];
  const auto is_near = [&](std::size_t row) {
    return std::abs(start + interval * static_cast<double>(row) - step_before(time, row)) <
           interval;
  };
  return std::ranges::all_of(rows, is_near) ? std::optional(interval) : std::nullopt;
}

std::optional<double> interval_of_steps(const std::vector<double>& time, const Groups& groups) {
  std::vector<std::size_t> rows;
  for (const signal::IndexRange& group : std::span(groups).subspan(1)) rows.push_back(group.begin);
  return even_interval(time, rows);
}

/// Whether rows follow a pause in a burst, and yet the value moves no further over the pause than
/// within the burst. The samples were then taken evenly, and only arrived late.
bool arrives_in_bursts(const std::vector<double>& time, const std::vector<double>& value,
                       double interval) {
  // In intervals. With true times, the value would move 2.5 times as far over a pause, or more.
  constexpr double pause = 1.25, burst = 0.5, largest_ratio = 1.5;
  constexpr int fewest_in_bursts = 8;  // rows: fewer may be a glitch of the clock
  constexpr double large = 0.9;        // a quantile that a long rest and the odd outlier both spare
  std::vector<double> over_pause, after_pause;
  int in_bursts = 0;
  for (std::size_t i = 2; i < time.size(); ++i) {
    if (time[i] - time[i - 1] > burst * interval) continue;
    ++in_bursts;
    if (time[i - 1] - time[i - 2] < pause * interval) continue;
    over_pause.push_back(std::abs(value[i - 1] - value[i - 2]));
    after_pause.push_back(std::abs(value[i] - value[i - 1]));
  }
  return in_bursts >= fewest_in_bursts &&
         signal::quantile(over_pause, large) < largest_ratio * signal::quantile(after_pause, large);
}

/// A row can arrive late, but never early. So the least delayed rows show the samples' interval.
std::optional<double> interval_of_arrivals(const Samples& samples, const Choices& choices) {
  constexpr std::size_t blocks = 12, fewest_in_block = 10;  // rows, of which one should be prompt
  const std::vector<double>& time = samples.time;
  const double mean = signal::extent(time) / static_cast<double>(time.size() - 1);
  // A model's inputs keep their own times, which its outputs must not leave.
  if (samples.quantity == Quantity::other || choices.sample_rate ||
      time.size() < blocks * fewest_in_block || !arrives_in_bursts(time, samples.value[0], mean))
    return std::nullopt;
  // By the steps, since the times may also be rounded, and more coarsely as they grow.
  const auto delay = [&](std::size_t row) {
    return step_before(time, row) - mean * static_cast<double>(row);
  };
  std::vector<std::size_t> prompt(blocks);  // 0 until the block has a step
  for (std::size_t row = 1; row < time.size(); ++row) {
    if (time[row] == time[row - 1]) continue;
    std::size_t& least = prompt[row * blocks / time.size()];
    if (least == 0 || delay(row) < delay(least)) least = row;
  }
  return std::ranges::count(prompt, 0) > 0 ? std::nullopt : even_interval(time, prompt);
}

/// Over a few groups at a time, since single ones differ by a whole row.
double usual_interval(const std::vector<double>& time, const Groups& groups) {
  constexpr std::size_t span = fewest_time_steps / 2;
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

void space_evenly(Samples& samples, double interval, Choices& choices) {
  std::vector<double>& time = samples.time;
  for (std::size_t i = 1; i < time.size(); ++i)
    time[i] = time[0] + interval * static_cast<double>(i);
  samples.has_inexact_times = true;
  choices.note(Code::repeated_times,
               "The times have too few digits or come in bursts, but fit evenly spaced samples.");
}

}  // namespace

void restore_times(Samples& samples, Choices& choices) {
  const std::vector<double>& time = samples.time;
  if (std::ranges::adjacent_find(time) == time.end()) {
    if (const auto interval = interval_of_arrivals(samples, choices))
      space_evenly(samples, *interval, choices);
    return;
  }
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
  samples.has_inexact_times = signal::quantile(spreads, some) > 0 && !choices.sample_rate;
  const bool has_steps = samples.has_inexact_times && groups.size() > fewest_time_steps;
  std::optional<double> interval = has_steps ? interval_of_steps(time, groups) : std::nullopt;
  if (!interval) interval = interval_of_arrivals(samples, choices);  // by fewer steps, so second
  if (interval) {
    space_evenly(samples, *interval, choices);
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
