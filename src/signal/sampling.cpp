#include "signal/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pendula::signal {

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto nth = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<std::size_t> scattered_indices(std::size_t count) {
  constexpr std::size_t most = 4096;
  std::vector<std::size_t> indices(std::min(count, most));
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const std::size_t begin = k * std::max(count, most) / most;
    const std::size_t end = (k + 1) * std::max(count, most) / most;
    const double turns = static_cast<double>(k) * std::numbers::phi;
    indices[k] = begin + static_cast<std::size_t>((turns - std::floor(turns)) *
                                                  static_cast<double>(end - begin));
  }
  return indices;
}

std::vector<double> scattered(std::size_t count, const std::function<double(std::size_t)>& value) {
  std::vector<double> picked;
  std::ranges::transform(scattered_indices(count), std::back_inserter(picked), value);
  return picked;
}

std::vector<double> scattered(std::span<const double> value) {
  return scattered(value.size(), [&](std::size_t i) { return value[i]; });
}

double noise_level(std::span<const double> value) {
  constexpr double normal_median_deviation = 0.6745, sum_of_squared_weights = 70;
  if (value.size() < 5) return 0;
  const double typical = median(scattered(value.size() - 4, [&](std::size_t i) {
    return std::abs(value[i] - 4 * value[i + 1] + 6 * value[i + 2] - 4 * value[i + 3] +
                    value[i + 4]);
  }));
  return typical / normal_median_deviation / std::sqrt(sum_of_squared_weights);
}

Range robust_range(std::span<const double> value) {
  constexpr double outlying = 0.005;  // a swing spends far longer than this share near each turn
  const std::vector<double> some = scattered(value);
  return {quantile(some, outlying), quantile(some, 1 - outlying)};
}

double extent(std::span<const double> value) {
  return value.empty() ? 0 : std::ranges::max(value) - std::ranges::min(value);
}

std::size_t index_at(std::span<const double> time, double when) {
  return std::ranges::lower_bound(time, when) - time.begin();
}

std::size_t nearest_index(std::span<const double> time, double when) {
  const std::size_t next = index_at(time, when);
  if (next == 0) return 0;
  return next == time.size() || when - time[next - 1] < time[next] - when ? next - 1 : next;
}

std::size_t end_of_interval(std::span<const double> time, double when) {
  return std::upper_bound(time.begin() + 1, time.end() - 1, when) - time.begin();
}

double interpolate(std::span<const double> time, std::span<const double> value, double when) {
  if (when <= time.front()) return value.front();
  if (when >= time.back()) return value.back();
  const std::size_t end = end_of_interval(time, when);
  return std::lerp(value[end - 1], value[end],
                   (when - time[end - 1]) / (time[end] - time[end - 1]));
}

double resolution(std::span<const double> value) {
  double smallest = 0;
  for (std::size_t i = 1; i < value.size(); ++i) {
    const double step = std::abs(value[i] - value[i - 1]);
    if (step > 0 && (smallest == 0 || step < smallest)) smallest = step;
  }
  return smallest;
}

double rounding_step(std::span<const double> value) {
  int repeats = 0;
  for (std::size_t i = 1; i < value.size(); ++i) repeats += value[i] == value[i - 1] ? 1 : 0;
  return repeats < fewest_repeats ? 0 : resolution(value);
}

double final_reading(std::span<const double> value) {
  constexpr std::size_t latest = 9;  // samples, whose median is that reading
  const auto last = value.last(std::min(latest, value.size()));
  return median({last.begin(), last.end()});
}

double correlation(std::span<const double> a, std::span<const double> b) {
  const double mean_a = mean(a), mean_b = mean(b);
  double aa = 0, ab = 0, bb = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    aa += (a[i] - mean_a) * (a[i] - mean_a);
    ab += (a[i] - mean_a) * (b[i] - mean_b);
    bb += (b[i] - mean_b) * (b[i] - mean_b);
  }
  return aa > 0 && bb > 0 ? ab / std::sqrt(aa * bb) : 0;
}

double sample_interval(std::span<const double> time) {
  if (time.size() < 2) return 0;
  return median(scattered(time.size() - 1, [&](std::size_t i) { return time[i + 1] - time[i]; }));
}

double autocorrelation(std::span<const double> value) {
  return correlation(value.first(value.size() - 1), value.subspan(1));
}

std::vector<IndexRange> unbroken_stretches(std::span<const double> time) {
  // At a turn, an encoder's interval is at most 4.9 times the one before it.
  constexpr double factor = 6;
  const double typical = sample_interval(time);
  return divide(time.size(), [&](std::size_t i) {
    const double interval = time[i] - time[i - 1];
    const double before = i > 1 ? time[i - 1] - time[i - 2] : interval;
    const double after = i + 1 < time.size() ? time[i + 1] - time[i] : interval;
    return interval > factor * typical && interval > factor * std::min(before, after);
  });
}

}  // namespace pendula::signal
