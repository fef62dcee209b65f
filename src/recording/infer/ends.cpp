// A hand near an end of a swing leaves too few half-cycles beyond it to be found as a knock. But a
// free swing all but repeats itself each period, and the hand's work does not.
#include <algorithm>
#include <cmath>

#include "recording/infer/half_cycles.hpp"
#include "recording/infer/windows.hpp"

namespace pendula::recording {
namespace {

/// So many half-cycles at an end are searched, beyond those that show what a period changes.
constexpr std::size_t outer_halves = 7, reference_halves = 5;

/// The largest difference between these samples and the angle a `period` earlier.
double change_in_period(std::span<const double> time, std::span<const double> angle,
                        signal::IndexRange samples, double period) {
  constexpr double longest_interval = 0.2;  // of the period: a chord across more is no swing
  double largest = 0;
  for (std::size_t i = samples.begin; i < samples.end; ++i) {
    const double earlier = time[i] - period;
    const std::size_t next = signal::end_of_interval(time, earlier);
    if (time[next] - time[next - 1] > longest_interval * period) continue;
    largest = std::max(largest, std::abs(angle[i] - signal::interpolate(time, angle, earlier)));
  }
  return largest;
}

/// How many samples come before the last turn that precedes a disturbance of the end; or all.
std::size_t undisturbed_samples(std::span<const double> time, std::span<const double> angle) {
  constexpr double least_change = 0.1;  // of the largest amplitude: more than a tracker's errors
  constexpr double sudden = 3;          // times the change just before, which decay explains
  const std::vector<HalfCycle> halves = clear_half_cycles(time, angle);
  if (halves.size() < reference_halves) return time.size();
  const double least = least_change * std::ranges::max(halves, {}, &HalfCycle::amplitude).amplitude;
  std::vector<double> changes;
  const std::size_t first =
      halves.size() - std::min(halves.size(), outer_halves + reference_halves);
  for (std::size_t k = first + 3; k <= halves.size(); ++k) {
    const HalfCycle &last = halves[k - 1], &second = halves[k - 2], &third = halves[k - 3];
    if (third.end != second.begin || second.end != last.begin) break;
    const std::size_t end = k < halves.size() ? halves[k].end : time.size();
    const double change =
        change_in_period(time, angle, {last.end, end}, last.middle - third.middle);
    if (changes.size() >= 2 &&
        change > least + sudden * std::max(changes.back(), changes.end()[-2]))
      return last.begin + 1;
    changes.push_back(change);
  }
  return time.size();
}

}  // namespace

Window without_disturbed_ends(std::span<const double> time, std::span<const double> angle,
                              Window window, bool from_rest) {
  signal::IndexRange& samples = window.samples;
  if (const std::size_t kept = undisturbed_samples(samples.of(time), samples.of(angle));
      kept < samples.size()) {
    samples.end = samples.begin + kept;
    window.why_end = "the last turn before something disturbs the swing";
  }
  // A wide swing changes fast at first, so its start is in doubt only if a hand came before.
  if (samples.begin == 0 || from_rest) return window;
  std::vector<double> back_time, back_angle;
  for (std::size_t i = samples.end; i-- > samples.begin;) {
    back_time.push_back(-time[i]);
    back_angle.push_back(angle[i]);
  }
  if (const std::size_t kept = undisturbed_samples(back_time, back_angle); kept < samples.size()) {
    samples.begin = samples.end - kept;
    window.why_begin = "the first turn after something disturbed the swing";
  }
  return window;
}

}  // namespace pendula::recording
