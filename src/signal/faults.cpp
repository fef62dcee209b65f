#include "signal/faults.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace pendula::signal {
namespace {

/// Of a turn: how far a link may move between two samples.
constexpr double largest_step = 0.25;

/// Whether a peak is missing above this flat top, which is then neither a rounded turn nor a stop.
bool is_cut_off(std::span<const double> value, IndexRange top, double range) {
  constexpr double least_height = 0.002;  // of the range: an encoder's rounding hides less
  constexpr double abrupt = 0.7;  // a step over the one before, which is at most 2/3 before a stop
  const auto before = [&](std::size_t k) { return value[top.begin - std::min(k, top.begin)]; };
  // A parabola rises eight times as much in as many samples before its top as within it.
  return std::abs(before(0) - before(top.size())) / 8 > least_height * range &&
         (before(1) - before(2)) / (before(2) - before(3)) > abrupt;
}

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

std::vector<double> clipping_levels(std::span<const double> value, double least_step) {
  // A turn that rests on one step of an encoder is entered by a step or two.
  const double fast = 4 * least_step;
  const auto [low, high] = std::ranges::minmax(value);
  std::vector<double> levels;
  for (const double level : {low, high}) {
    std::vector<double> entries;
    bool is_cut = false;
    const auto at_edge = [&](std::size_t i) {
      return (value[i] == level) != (value[i - 1] == level);
    };
    for (const auto& [begin, end] : divide(value.size(), at_edge)) {
      if (begin < 3 || value[begin] != level || end - begin < 3) continue;
      entries.push_back(std::abs(level - value[begin - 1]));
      is_cut = is_cut || is_cut_off(value, {begin, end}, high - low);
    }
    if ((entries.size() >= 3 || is_cut) && median(entries) > fast) levels.push_back(level);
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
