#include "signal/oscillation.hpp"

#include <algorithm>
#include <cmath>

#include "signal/derivatives.hpp"

namespace pendula::signal {
namespace {

/// How far beyond a level the signal must go to have crossed it.
double hysteresis(std::span<const double> value) {
  constexpr double sigmas = 4, least = 0.005, most = 0.3;  // the limits are shares of the amplitude
  const double amplitude = robust_range(value).width() / 2;
  return std::clamp(sigmas * noise_level(value), least * amplitude, most * amplitude);
}

/// The crossings of an unbroken stretch. Noise makes a passage through the band cross several
/// times, and the middle of the first and the last is unbiased.
std::vector<double> passages(std::span<const double> time, std::span<const double> value,
                             double level, double band) {
  std::vector<double> found;
  int side = 0;
  bool crossed = false;
  double first = 0;
  double last = 0;
  for (std::size_t i = 0; i < time.size(); ++i) {
    const double here = value[i] - level;
    if (i > 0 && (here > 0) != (value[i - 1] > level)) {
      last = time[i] - (time[i] - time[i - 1]) * here / (value[i] - value[i - 1]);
      if (!crossed) first = last;
      crossed = true;
    }
    if (std::abs(here) <= band) continue;
    const int new_side = here > 0 ? 1 : -1;
    if (new_side == -side) found.push_back((first + last) / 2);
    side = new_side;
    crossed = false;
  }
  return found;
}

/// The vertex near sample `top`, from a polynomial over the samples within `reach` seconds of it.
Peak vertex(std::span<const double> time, std::span<const double> value, std::size_t top,
            double reach) {
  const auto within = std::ranges::upper_bound(time, time[top] + reach) -
                      std::ranges::lower_bound(time, time[top] - reach);
  const int points = std::max(5, static_cast<int>(within));
  const Local local = local_polynomial(time, value, time[top], points, 4);
  const double shift = -local.rate / local.acceleration;
  const double limit = std::max(reach, (time[top + 1] - time[top - 1]) / 2);
  if (!(std::abs(shift) < limit)) return {time[top], local.value};
  const Local there = local_polynomial(time, value, time[top] + shift, points, 4);
  const double rest = -there.rate / there.acceleration;
  if (!(std::abs(rest) < limit)) return {time[top] + shift, there.value};
  return {time[top] + shift + rest, there.value + there.rate * rest / 2};
}

void append_peaks(std::span<const double> time, std::span<const double> value, double level,
                  double band, std::vector<Peak>& found) {
  std::vector<double> ends = passages(time, value, level, band);
  ends.push_back(time.back());
  std::size_t begin = 0;
  for (const double end_time : ends) {
    std::size_t top = begin;
    std::size_t end = begin;
    for (; end < time.size() && time[end] <= end_time; ++end) {
      if (std::abs(value[end] - level) > std::abs(value[top] - level)) top = end;
    }
    const auto stands_out = [&](double other) { return std::abs(value[top] - other) > band; };
    // A half swing that the record cuts short has a peak only if the signal is seen to turn.
    if (top > 0 && top + 1 < time.size() && stands_out(level) &&
        (begin > 0 || stands_out(value.front())) &&
        (end < time.size() || stands_out(value.back()))) {
      constexpr double like_a_quartic = 0.4;  // of the time from a peak to a crossing
      const double reach = like_a_quartic * std::min(time[top] - time[begin], end_time - time[top]);
      found.push_back(vertex(time, value, top, reach));
    }
    begin = end;
  }
}

}  // namespace

std::vector<double> crossings(std::span<const double> time, std::span<const double> value,
                              double level) {
  const double band = hysteresis(value);
  std::vector<double> found;
  for (const IndexRange& part : unbroken_stretches(time))
    std::ranges::copy(passages(part.of(time), part.of(value), level, band),
                      std::back_inserter(found));
  return found;
}

std::vector<Peak> peaks(std::span<const double> time, std::span<const double> value, double level) {
  const double band = hysteresis(value);
  std::vector<Peak> found;
  for (const IndexRange& stretch : unbroken_stretches(time)) {
    append_peaks(stretch.of(time), stretch.of(value), level, band, found);
  }
  return found;
}

double centre(std::span<const double> time, std::span<const double> value) {
  // A long hold moves the median, and a turn over the top moves the middle of the range.
  const double by_median = median(scattered(value));
  const double by_range = robust_range(value).middle();
  const double rough =
      crossings(time, value, by_range).size() > crossings(time, value, by_median).size()
          ? by_range
          : by_median;
  const std::vector<Peak> tops = peaks(time, value, rough);
  std::vector<double> middles;
  for (std::size_t i = 2; i < tops.size(); ++i) {
    const double a = tops[i - 2].value, b = tops[i - 1].value, c = tops[i].value;
    const bool alternate = (a > rough) != (b > rough) && (b > rough) != (c > rough);
    if (alternate) middles.push_back((a + 2 * b + c) / 4);
  }
  return middles.empty() ? rough : median(std::move(middles));
}

std::optional<double> period(std::span<const double> time, std::span<const double> value) {
  const double level = centre(time, value);
  const double band = hysteresis(value);
  std::vector<double> wholes;
  std::vector<double> halves;
  for (const IndexRange& stretch : unbroken_stretches(time)) {
    const std::vector<double> at = passages(stretch.of(time), stretch.of(value), level, band);
    for (std::size_t i = 1; i < at.size(); ++i) {
      halves.push_back(at[i] - at[i - 1]);
      if (i > 1) wholes.push_back(at[i] - at[i - 2]);
    }
  }
  if (!wholes.empty()) return median(std::move(wholes));
  if (!halves.empty()) return 2 * median(std::move(halves));
  return std::nullopt;
}

std::vector<std::size_t> turning_points(std::span<const double> value, double band) {
  std::vector<std::size_t> points;
  std::size_t lowest = 0;
  std::size_t highest = 0;
  int direction = 0;
  for (std::size_t i = 1; i < value.size(); ++i) {
    if (value[i] < value[lowest]) lowest = i;
    if (value[i] > value[highest]) highest = i;
    if (direction <= 0 && value[i] > value[lowest] + band) {
      points.push_back(lowest);
      highest = i;
      direction = 1;
    } else if (direction >= 0 && value[i] < value[highest] - band) {
      points.push_back(highest);
      lowest = i;
      direction = -1;
    }
  }
  if (direction != 0) points.push_back(direction > 0 ? highest : lowest);
  return points;
}

}  // namespace pendula::signal
