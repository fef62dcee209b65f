#include "signal/faults.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace pendula::signal {
namespace {

/// How many times the usual miss a spike must be: so many that noise never is. At an end, the
/// usual miss is the largest of a few, and not the median.
constexpr double spike_factor = 10, end_factor = 6;

/// Of a signal's range. A smaller fault does no harm, and real sensors are no smoother than this.
constexpr double negligible_share = 0.01;

/// Of a turn: how far a link may move between two samples.
constexpr double largest_step = 0.25;

struct SpikeFinder {
  static constexpr std::size_t longest = 5;

  std::span<const double> time;
  std::span<const double> value;
  double floor = 0;
  double gross = 0;

  std::vector<Spike> find() const {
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
};

}  // namespace

bool wraps(std::span<const double> time, std::span<const double> value, double turn) {
  // A switch between 0 and 5 V jumps by nearly 2π too, but never fills the turn.
  constexpr double least_range = 0.85;
  constexpr double exact = 0.02;  // of a turn; a spike seldom jumps so nearly by one
  if (extent(value) < least_range * turn) return false;
  for (const auto& [begin, end] : unbroken_stretches(time)) {
    for (std::size_t i = begin + 1; i < end; ++i) {
      const double jump = std::abs(value[i] - value[i - 1]);
      if (std::abs(jump - turn) > largest_step * turn) continue;
      const bool returns = i + 1 < end && std::abs(value[i + 1] - value[i - 1]) < jump / 2;
      const bool returned = i > begin + 1 && std::abs(value[i] - value[i - 2]) < jump / 2;
      if ((!returns && !returned) || std::abs(jump - turn) < exact * turn) return true;
    }
  }
  return false;
}

void unwrap(std::span<const double> time, std::span<double> value, double turn) {
  constexpr std::size_t fewest_for_a_middle = 8;
  std::optional<double> middle;
  for (const IndexRange& stretch : unbroken_stretches(time)) {
    const std::span<double> part = value.subspan(stretch.begin, stretch.size());
    double turns = 0;
    double previous = part[0];
    for (double& sample : part) {
      const double jump = sample - previous;
      // Anything larger is a spike, and comes back by itself.
      if (std::abs(jump) < (1 + largest_step) * turn) turns -= std::round(jump / turn);
      previous = sample;
      sample += turns * turn;
    }
    const double here = robust_range(part).middle();
    const double shift = middle ? turn * std::round((*middle - here) / turn) : 0;
    for (double& sample : part) sample += shift;
    if (!middle || part.size() >= fewest_for_a_middle) middle = here + shift;
  }
}

std::vector<Spike> spikes(std::span<const double> time, std::span<const double> value) {
  const double width = robust_range(value).width();
  const double floor = std::max(
      {spike_factor * noise_level(value), 3 * resolution(value), negligible_share * width});
  // Spikes that lie close together hide each other, until those around them are mended.
  constexpr int most_passes = 4;
  std::vector<double> mended(value.begin(), value.end());
  for (const IndexRange& stretch : unbroken_stretches(time)) {
    const SpikeFinder finder{stretch.of(time), stretch.of(mended), floor, gross_share * width};
    for (int pass = 0; pass < most_passes; ++pass) {
      const std::vector<Spike> found = finder.find();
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

std::vector<double> clipping_levels(std::span<const double> value, double least_step) {
  // A turn that rests on one step of an encoder is entered by a step or two.
  const double fast = 4 * least_step;
  const auto [low, high] = std::ranges::minmax(value);
  std::vector<double> levels;
  for (const double level : {low, high}) {
    std::vector<double> entries;
    for (std::size_t i = 1; i + 2 < value.size(); ++i) {
      if (value[i - 1] != level && value[i] == level && value[i + 1] == level &&
          value[i + 2] == level)
        entries.push_back(std::abs(level - value[i - 1]));
    }
    if (entries.size() >= 3 && median(entries) > fast) levels.push_back(level);
  }
  return levels;
}

std::vector<IndexRange> frozen_stretches(std::span<const double> time,
                                         std::span<const double> value, double least_step) {
  constexpr double counts = 6, sigmas = 8;  // rounding and noise make no larger step
  // A step over the one next to it: less is a turn's slowing, and more is no motion's speeding up.
  constexpr double undiminished = 0.6, catching_up = 1.5, leap = 3;
  const double large = std::max({counts * least_step, sigmas * noise_level(value),
                                 negligible_share * robust_range(value).width()});
  const auto step = [&](std::size_t i) { return std::abs(value[i] - value[i - 1]); };
  std::vector<IndexRange> found;
  for (const IndexRange& whole : unbroken_stretches(time)) {
    for (std::size_t first = whole.begin, end = first; first < whole.end; first = end) {
      while (end < whole.end && value[end] == value[first]) ++end;
      if (end - first < 3) continue;
      const bool ran_in = first > whole.begin + 1 && step(first) > large &&
                          step(first) > undiminished * step(first - 1) &&
                          std::abs(value[first] - value[first - 2]) > large;  // no spike's return
      const bool jumped_out =
          end + 1 < whole.end && step(end) > large && step(end) > catching_up * step(end + 1);
      // Before the tracker first locks on, or after a leap, even the first value is not the bob's.
      const bool foreign = first == 0 || (ran_in && step(first) > leap * step(first - 1) + large);
      if (ran_in || jumped_out) found.push_back({foreign ? first : first + 1, end});
    }
  }
  return found;
}

}  // namespace pendula::signal
