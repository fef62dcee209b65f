// Robust statistics of a sampled signal, and the gaps in its times.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace pendula::signal {

/// The value below which `share` of the values lie; 0 if there are none.
double quantile(std::vector<double> values, double share);

double median(std::vector<double> values);
double mean(std::span<const double> values);

/// A few thousand indices below `count`, spread evenly but with no stride that a swing could alias
/// with; all of them, if there are no more.
std::vector<std::size_t> scattered_indices(std::size_t count);

/// The values at the scattered indices: enough for a quantile, however long the signal.
std::vector<double> scattered(std::span<const double> value);
std::vector<double> scattered(std::size_t count, const std::function<double(std::size_t)>& value);

/// The standard deviation of the white noise on a smooth signal, from its fourth differences.
double noise_level(std::span<const double> value);

/// From the least value to the greatest, without the odd outlier.
struct Range {
  double low = 0;
  double high = 0;

  double width() const { return high - low; }
  double middle() const { return (low + high) / 2; }
};

Range robust_range(std::span<const double> value);

/// From the least value to the greatest; 0 if there are none.
double extent(std::span<const double> value);

/// The median interval between samples.
double sample_interval(std::span<const double> time);

/// The first sample at or after a time.
std::size_t index_at(std::span<const double> time, double when);

std::size_t nearest_index(std::span<const double> time, double when);

/// The sample that ends the interval around a time, or the nearest interval. There are two or more.
std::size_t end_of_interval(std::span<const double> time, double when);

/// Linear interpolation. Outside the times, the value is that at the nearest end.
double interpolate(std::span<const double> time, std::span<const double> value, double when);

/// The smallest step that the signal takes: an encoder's count, or the last digit written.
double resolution(std::span<const double> value);

/// More than the odd frame that a camera doubles.
inline constexpr int fewest_repeats = 8;

/// The resolution if readings repeat exactly, as only rounded ones do, and otherwise 0.
double rounding_step(std::span<const double> value);

/// The reading at which a signal ends, in spite of noise or a spike.
double final_reading(std::span<const double> value);

/// The correlation coefficient of two equally long lists; 0 if either is constant.
double correlation(std::span<const double> a, std::span<const double> b);

/// The same of each value with the next. It is near 1 for a smooth signal, and 0 for white noise.
double autocorrelation(std::span<const double> value);

/// The samples from `begin` up to, but without, `end`.
struct IndexRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  IndexRange operator+(std::size_t offset) const { return {begin + offset, end + offset}; }
  std::span<const double> of(std::span<const double> all) const {
    return all.subspan(begin, size());
  }
};

/// The indices below `count`, divided before each one that `begins` a part.
template <class Test>
std::vector<IndexRange> divide(std::size_t count, const Test& begins) {
  std::vector<IndexRange> parts(count > 0 ? 1 : 0, {0, count});
  for (std::size_t i = 1; i < count; ++i) {
    if (!begins(i)) continue;
    parts.back().end = i;
    parts.push_back({i, count});
  }
  return parts;
}

/// The stretches between gaps. A gap is far longer than both the typical interval and a
/// neighbouring one, so the pause of an encoder's steps at a turn is not a gap.
std::vector<IndexRange> unbroken_stretches(std::span<const double> time);

}  // namespace pendula::signal
