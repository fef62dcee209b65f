#include "signal/outliers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "signal/faults.hpp"

namespace pendula::signal {
namespace {

/// How many times the usual miss a spike must be: so many that noise never is. At an end, the
/// usual miss is the largest of a few, and not the median.
constexpr double spike_factor = 10, end_factor = 6;

enum class Step { smooth, uneven, leap };

struct OutlierFinder {
  static constexpr std::size_t longest = 5;

  std::span<const double> time;
  std::span<const double> value;
  double floor = 0;
  double gross = 0;

  std::vector<Spike> spikes() const {
    std::vector<Spike> found;
    if (value.size() > 12) {
      append_end(found, 0, 1);
      append_end(found, std::ssize(value) - 1, -1);
    }
    for (std::size_t i = 2; i + 2 < value.size(); ++i) {
      if (std::abs(miss(i)) <= floor) continue;
      const std::optional<IndexRange> run = run_near(i);
      if (!run) continue;
      for (std::size_t k = run->begin; k < run->end; ++k) found.push_back({k, bridge(*run, k)});
      i = run->end + 1;
    }
    return found;
  }

  /// The three samples at an end have no curve on both sides, and must miss that from within
  /// by far more than the next ones do. Those beyond such a sample go with it.
  void append_end(std::vector<Spike>& found, std::ptrdiff_t end, std::ptrdiff_t inward) const {
    const auto at = [&](int k) { return static_cast<std::size_t>(end + k * inward); };
    double usual = floor / 2;
    for (int k = 6; k >= 0; --k) {
      const double expected = cubic({at(k + 1), at(k + 2), at(k + 3), at(k + 4)}, at(k));
      const double off = std::abs(value[at(k)] - expected), level = value[at(k + 1)];
      if (k < 3 && off > end_factor * usual && std::abs(value[at(k)] - level) > gross) {
        for (; k >= 0; --k) found.push_back({at(k), level});
      }
      usual = std::max(usual, off);
    }
  }

  /// The cubic through the two samples on each side of `run`, at sample `at`.
  double bridge(IndexRange run, std::size_t at) const {
    return cubic({run.begin - 2, run.begin - 1, run.end, run.end + 1}, at);
  }

  double cubic(const std::array<std::size_t, 4>& nodes, std::size_t at) const {
    double sum = 0;
    for (const std::size_t a : nodes) {
      double above = value[a];
      double below = 1;
      for (const std::size_t b : nodes) {
        if (b == a) continue;
        above *= time[at] - time[b];
        below *= time[a] - time[b];
      }
      sum += above / below;
    }
    return sum;
  }

  double miss(std::size_t i) const { return value[i] - bridge({i, i + 1}, i); }

  /// A fast swing, sampled slowly, misses its own cubic: a spike must stand out locally too.
  /// The first threshold is for a single sample, and the second for a run of them.
  std::pair<double, double> thresholds_near(std::size_t i) const {
    constexpr std::size_t before = 12, after = 16;  // the longest spike spoils under half of these
    const std::size_t first = std::max(i, before + 2) - before,
                      end = std::min(i + after, value.size() - 2);
    const auto misses = scattered(end - first, [&](auto k) { return std::abs(miss(first + k)); });
    // Three spikes spoil the median, for which twice the lower quartile then stands. That is too
    // low beside a rest, where the last turn would pass for a run of spikes.
    const double usual = median(misses), unspoilt = std::min(usual, 2 * quantile(misses, 0.25));
    // A rest that follows soon lowers the median itself, but not that of the earlier samples.
    const double earlier = median({misses.begin(), misses.begin() + (i - first)});
    return {std::max(floor, spike_factor * unspoilt),
            std::max(floor, spike_factor * std::max(usual, earlier))};
  }

  /// The shortest run that is far from the curve, and whose neighbours are not.
  std::optional<IndexRange> run_near(std::size_t i) const {
    constexpr double abrupt = 0.3;  // the neighbours of a real bump miss by more, as a share of it
    const auto [for_one, for_run] = thresholds_near(i);
    for (std::size_t size = 1; size <= longest; ++size) {
      const double threshold = size == 1 ? for_one : for_run;
      if (std::abs(miss(i)) <= threshold) return {};
      for (std::size_t begin = std::max<std::size_t>(i, 3); begin <= i + 2; ++begin) {
        const IndexRange run{begin, begin + size};
        if (run.end + 2 >= value.size()) break;
        const auto off = [&](std::size_t k) { return std::abs(value[k] - bridge(run, k)); };
        // Between two gross outliers, good samples may go too.
        double least = std::min(off(begin), off(run.end - 1));
        for (std::size_t k = begin; k < run.end && least < gross; ++k)
          least = std::min(least, off(k));
        const IndexRange wider{run.begin - 1, run.end + 1};
        const double beside = std::max(std::abs(value[begin - 1] - bridge(wider, begin - 1)),
                                       std::abs(value[run.end] - bridge(wider, run.end)));
        if (least > threshold && beside < abrupt * least) return run;
      }
    }
    return {};
  }

  /// The step to sample `i`, against those beside it. A wrong time, or samples that were lost
  /// unnoticed, can change its length, but cannot reverse it.
  Step step_to(std::size_t i) const {
    constexpr double most_lost = 4, longest_loss = 0.05;  // in samples, or for a packet in seconds
    if (i < 2 || i + 2 >= value.size()) return Step::smooth;
    const auto step = [&](std::size_t k) {
      return (value[k] - value[k - 1]) * (time[i] - time[i - 1]) / (time[k] - time[k - 1]);
    };
    const auto [low, high] = std::minmax({step(i - 1), step(i + 1)});
    const double expected = std::clamp(step(i), low, high), off = std::abs(step(i) - expected);
    if (off <= floor || off <= thresholds_near(i).first) return Step::smooth;
    const bool reversed = step(i) * (low + high) < 0 && std::abs(step(i)) > floor;
    const double lost = std::max(most_lost, longest_loss / (time[i] - time[i - 1]));
    const bool foreign = reversed || off > lost * std::abs(expected);
    return foreign && off > gross ? Step::leap : Step::uneven;
  }

  /// Between two steps of which one is a leap. A long stretch between shorter ones is the swing.
  std::vector<IndexRange> excursions() const {
    const std::vector<IndexRange> parts =
        divide(value.size(), [&](std::size_t i) { return step_to(i) != Step::smooth; });
    std::vector<IndexRange> found;
    for (std::size_t k = 1; k + 1 < parts.size(); ++k) {
      if ((step_to(parts[k].begin) == Step::leap || step_to(parts[k].end) == Step::leap) &&
          parts[k].size() <= std::max({parts[k - 1].size(), parts[k + 1].size(), longest}))
        found.push_back(parts[k]);
    }
    return found;
  }

  std::vector<IndexRange> stalls() const {
    std::vector<IndexRange> found;
    for (std::size_t end = 1; end < value.size(); ++end) {
      if (step_to(end) != Step::leap) continue;
      std::size_t begin = end - 1;
      while (begin > 0 && std::abs(value[begin - 1] - value[end - 1]) < floor / 2) --begin;
      if (end - begin > longest) found.push_back({begin == 0 ? 0 : begin + 1, end});
    }
    return found;
  }
};

OutlierFinder finder_for(std::span<const double> value) {
  const double width = robust_range(value).width();
  return {.floor = std::max(
              {spike_factor * noise_level(value), 3 * resolution(value), negligible_share * width}),
          .gross = gross_share * width};
}

/// What `find` gives between the gaps. A long stretch may be a swing of its own, or a rest. And a
/// signal that keeps leaping is a switch's, and has no faults.
std::vector<IndexRange> brief_faults(std::span<const double> time, std::span<const double> value,
                                     double gross,
                                     std::vector<IndexRange> (OutlierFinder::*find)() const) {
  constexpr double longest = 5, largest_share = 0.1;  // in seconds; of the samples, for all of them
  OutlierFinder finder = finder_for(value);
  finder.gross = gross;
  std::vector<IndexRange> found;
  double total = 0;
  for (const IndexRange& stretch : unbroken_stretches(time)) {
    finder.time = stretch.of(time);
    finder.value = stretch.of(value);
    for (const IndexRange& part : (finder.*find)()) {
      if (extent(part.of(finder.time)) > longest) continue;
      found.push_back(part + stretch.begin);
      total += static_cast<double>(part.size());
    }
  }
  if (total > largest_share * static_cast<double>(value.size())) found.clear();
  return found;
}

}  // namespace

std::vector<Spike> spikes(std::span<const double> time, std::span<const double> value) {
  OutlierFinder finder = finder_for(value);
  // Spikes that lie close together hide each other, until those around them are mended.
  constexpr int most_passes = 4;
  std::vector<double> mended(value.begin(), value.end());
  for (const IndexRange& stretch : unbroken_stretches(time)) {
    finder.time = stretch.of(time);
    finder.value = stretch.of(mended);
    for (int pass = 0; pass < most_passes; ++pass) {
      const std::vector<Spike> found = finder.spikes();
      if (found.empty()) break;
      for (const auto& [i, expected] : found) mended[stretch.begin + i] = expected;
    }
  }
  std::vector<Spike> found;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (mended[i] != value[i]) found.push_back({i, mended[i]});
  }
  return found;
}

std::vector<IndexRange> excursions(std::span<const double> time, std::span<const double> value,
                                   double gross) {
  return brief_faults(time, value, gross, &OutlierFinder::excursions);
}

std::vector<IndexRange> stalls(std::span<const double> time, std::span<const double> value,
                               double gross) {
  return brief_faults(time, value, gross, &OutlierFinder::stalls);
}

Range range_without_codes(std::span<const double> value) {
  const auto [low, high] = std::ranges::minmax(value);
  constexpr double least_leap = 0.4;  // of the whole range; this test only saves the sorting
  const auto leaps = [jump = least_leap * (high - low)](double a, double b) {
    return std::abs(a - b) > jump;
  };
  if (std::ranges::adjacent_find(value, leaps) == value.end()) return {low, high};
  std::vector<double> sorted(value.begin(), value.end());
  std::ranges::sort(sorted);
  const std::size_t count = sorted.size(), rare = 1 + count / 100;
  const auto gap = [&](std::size_t i) { return sorted[i] - sorted[i - 1]; };
  std::size_t begin = 1, end = count - 1;  // of the values between the widest gap on each side
  for (std::size_t i = 1; i < count; ++i) {
    std::size_t& widest = i < count / 2 ? begin : end;
    if (gap(i) > gap(widest)) widest = i;
  }
  const double width = sorted[end - 1] - sorted[begin];
  const bool below = width > 0 && gap(begin) > width && (begin <= rare || sorted[begin - 1] == low);
  const bool above = width > 0 && gap(end) > width && (count - end <= rare || sorted[end] == high);
  return {below ? sorted[begin] : low, above ? sorted[end - 1] : high};
}

}  // namespace pendula::signal
