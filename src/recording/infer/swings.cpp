#include <algorithm>
#include <cmath>

#include "recording/infer/half_cycles.hpp"
#include "recording/infer/windows.hpp"
#include "recording/pendulum.hpp"
#include "signal/oscillation.hpp"

namespace pendula::recording {
namespace {

using signal::IndexRange;

/// Whether a half-cycle cannot follow these whole ones of a free swing: too long, slow or short.
bool interrupts(const HalfCycle& half, std::span<const HalfCycle> before,
                const HalfCycles& halves) {
  // Beyond these ratios to the recent half-cycles, no lens or uneven frames are to blame.
  constexpr double longer = 1.4, slower = 1.8, shorter = 0.4;
  if (before.empty()) return false;
  const std::span<const HalfCycle> recent =
      before.last(std::min<std::size_t>(before.size(), fewest_halves));
  const double longest = std::ranges::max(recent, {}, &HalfCycle::travel).travel;
  if (half.travel > longer * longest + 2 * halves.band) return true;
  if (!half.whole || recent.size() < 3) return false;
  const double slowest = std::ranges::max(recent, {}, &HalfCycle::duration).duration;
  if (half.duration > slower * std::max(slowest, halves.duration) &&
      half.travel > halves.clear_travel())
    return true;
  // Dry friction shortens them fastest, and in a straight line. The last may be cut short.
  const HalfCycle& second = recent[recent.size() - 2];
  const HalfCycle& third = recent[recent.size() - 3];
  if (half.begin != recent.back().end || second.end != recent.back().begin ||
      third.end != second.begin)
    return false;
  const double expected = second.travel - 2 * std::abs(third.travel - second.travel);
  return half.travel < shorter * expected - halves.band;
}

/// The runs of half-cycles that no hand interrupts.
std::vector<IndexRange> uninterrupted(const HalfCycles& halves) {
  std::vector<HalfCycle> whole;
  return signal::divide(halves.list.size(), [&](std::size_t k) {
    if (halves.list[k - 1].whole) whole.push_back(halves.list[k - 1]);
    const bool interrupted = interrupts(halves.list[k], whole, halves);
    if (interrupted) whole.clear();
    return interrupted;
  });
}

/// Spikes in a long rest can follow each other at a swing's intervals by chance. Unlike a swing's
/// samples, neighbouring ones then do not correlate.
bool is_spiky(std::span<const double> time, std::span<const double> angle, double half_period) {
  constexpr double largest_shortfall = 0.5;  // half way from a smooth swing to white noise
  const double of_swing = std::cos(half_turn * signal::sample_interval(time) / half_period);
  return signal::autocorrelation(angle) < of_swing - largest_shortfall;
}

/// The swings between long gaps.
std::vector<Window> swings_of_part(std::span<const double> time, std::span<const double> angle,
                                   double least_travel, bool from_rest) {
  HalfCycles halves = without_vibration(find_half_cycles(time, angle));
  if (halves.list.size() < fewest_halves) return {};
  // Where the link sticks, the noise puts the last half-cycle's extreme anywhere in the stillness.
  constexpr double overlong = 1.5;
  if (HalfCycle& half = halves.list.back(); half.duration > overlong * halves.duration) {
    const double rest = angle[half.end];
    while (std::abs(angle[half.end - 1] - rest) < halves.band) --half.end;
    half.duration = time[half.end] - time[half.begin];
  }
  // A stillness at the end is a half-cycle that goes nowhere.
  const std::size_t last = halves.list.back().end;
  if (time.back() - time[last] > 2 * halves.duration &&
      time[last + 1] - time[last] < halves.duration) {
    halves.list.back().whole = true;
    halves.list.push_back({last, time.size() - 1, 0, time.back() - time[last]});
  }
  std::vector<Window> windows;
  for (const IndexRange& chain : uninterrupted(halves)) {
    const std::span<const HalfCycle> own =
        std::span(halves.list).subspan(chain.begin, chain.size());
    const auto regular = std::ranges::count_if(own, [&](const HalfCycle& half) {
      return half.travel > least_travel && half.duration > halves.duration / 2 &&
             half.duration < 2 * halves.duration;
    });
    if (regular < fewest_halves) continue;
    const IndexRange samples{own.front().begin, own.back().end + 1};
    if (is_spiky(samples.of(time), samples.of(angle), halves.duration)) continue;
    Window window{{0, time.size()}};
    place_begin(window, time, angle, own, chain.begin == 0, from_rest);
    if (chain.end < halves.list.size()) {
      window.samples.end = own.back().begin + 1;
      window.why_end = "the last turn before something disturbs the swing";
    }
    if (window.samples.begin < window.samples.end) windows.push_back(window);
  }
  return windows;
}

/// Divides the record at each gap that is very long, or after which the swing is larger.
std::vector<IndexRange> parts_between_gaps(std::span<const double> time,
                                           std::span<const double> angle, double period) {
  // Over more periods and seconds than these, a fit would lose count of the swings.
  constexpr double most_periods = 20, most_seconds = 15, larger = 1.2;
  const auto width = [&](double from) {
    return signal::extent(IndexRange{signal::nearest_index(time, from),
                                     signal::nearest_index(time, from + 3 * period) + 1}
                              .of(angle));
  };
  return signal::divide(time.size(), [&](std::size_t i) {
    const double gap = time[i] - time[i - 1];
    return gap >= 2 * period && (gap > std::max(most_periods * period, most_seconds) ||
                                 width(time[i]) > larger * width(time[i - 1] - 3 * period));
  });
}

/// Whether the half-cycles grow too often for a hand to be the cause, as a double pendulum's do.
bool is_erratic(const HalfCycles& halves, double least_travel) {
  constexpr double growth = 1.15, most_by_hand = 10, share_by_hand = 0.15;
  double large = 0, grown = 0;
  for (std::size_t k = 1; k < halves.list.size(); ++k) {
    if (!halves.list[k].whole || !halves.list[k - 1].whole || halves.list[k].travel < least_travel)
      continue;
    ++large;
    grown += halves.list[k].travel > growth * halves.list[k - 1].travel + halves.band ? 1 : 0;
  }
  return grown > most_by_hand && grown > share_by_hand * large;
}

}  // namespace

std::vector<Window> find_swings(std::span<const double> time, std::span<const double> angle,
                                bool from_rest) {
  const HalfCycles halves = find_half_cycles(time, angle);
  if (halves.list.size() < fewest_halves) return {};
  constexpr double tremor = 0.04;  // of the largest swing: a hand's, which is no swing
  const double least_travel =
      tremor * std::min(std::ranges::max(halves.list, {}, &HalfCycle::travel).travel, whole_turn);
  std::vector<Window> windows;
  for (const IndexRange& part : parts_between_gaps(time, angle, 2 * halves.duration)) {
    for (Window window : swings_of_part(part.of(time), part.of(angle), least_travel, from_rest)) {
      if (window.samples.begin == 0 && part.begin > 0)
        window.why_begin = "the first sample after a long gap";
      if (window.samples.end == part.size() && part.end < time.size())
        window.why_end = "the last sample before a long gap";
      window.samples = window.samples + part.begin;
      windows.push_back(window);
    }
  }
  if (windows.size() > 2 && is_erratic(halves, least_travel)) return {};
  return windows;
}

}  // namespace pendula::recording
