#include <algorithm>
#include <cmath>

#include "recording/infer/half_cycles.hpp"
#include "recording/infer/meaning.hpp"
#include "signal/oscillation.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {
namespace {

/// The share of a cycle that is spent above its middle. It is a half for any free swing, however
/// large or damped, two thirds for a speed without its sign, and near 0 or 1 for pulses.
double duty_cycle(std::span<const double> time, std::span<const double> value) {
  const std::vector<HalfCycle> halves = clear_half_cycles(time, value);
  std::vector<double> shares;
  for (std::size_t k = 1; k < halves.size(); ++k) {
    const HalfCycle &rise = halves[k - 1], &fall = halves[k];
    if (rise.end != fall.begin || value[rise.end] < value[rise.begin]) continue;
    shares.push_back((fall.middle - rise.middle) / (rise.duration + fall.duration));
  }
  constexpr std::size_t fewest_cycles = 8;  // so that a hand's do not count
  return shares.size() < fewest_cycles ? 0.5 : signal::median(std::move(shares));
}

/// Whether it keeps leaping from one end of its range to the other.
bool switches(std::span<const double> time, std::span<const double> value) {
  constexpr double leap = 0.8;  // of the range; a swing's step is less at four samples a period
  constexpr int fewest_leaps = 4;
  int leaps = 0;
  const auto [low, high] = std::ranges::minmax(value);
  const double least = leap * (high - low), gap = missed_sample * signal::sample_interval(time);
  // A swing can leap across a gap, but it also takes the values between its ends.
  const bool has_two_levels = std::ranges::none_of(
      value, [from = high - least, to = low + least](double v) { return v > from && v < to; });
  for (std::size_t i = 1; i < value.size(); ++i) {
    const bool counts = has_two_levels || time[i] - time[i - 1] < gap;
    if (counts && std::abs(value[i] - value[i - 1]) > least) ++leaps;
  }
  return leaps >= fewest_leaps;
}

/// A creep through oil goes one way too, but is sampled faster, or soon comes to rest.
bool lists_peaks(std::span<const double> time, std::span<const double> value) {
  constexpr double shortest_half_period = 0.15, longest_interval = 0.6, slowest_creep = 8;  // s
  constexpr double at_rest = 0.03, sigmas = 4;  // of the range, and of the noise
  const double interval = signal::sample_interval(time);
  const double width = signal::robust_range(value).width();
  if (interval < shortest_half_period || signal::turning_points(value, width / 3).size() > 2)
    return false;
  const auto left = [&](double share) {
    const auto near = [&](double v) { return std::abs(v - value.back()) <= share * width; };
    return time[static_cast<std::size_t>(std::ranges::find_if(value, near) - value.begin())];
  };
  const double late_change = std::abs(value.back() - value[value.size() * 3 / 4]);
  return interval > longest_interval || left(0.2) - left(0.5) > slowest_creep ||
         late_change > at_rest * width + sigmas * signal::noise_level(value);
}

}  // namespace

void require_a_swing(const Samples& samples, const Choices& choices) {
  const std::vector<double>&time = samples.time, &value = samples.value[0];
  // White noise spans five of its standard deviations, and its neighbours do not correlate.
  constexpr double sigmas = 7, least_correlation = 0.3;
  if (signal::robust_range(value).width() < sigmas * signal::noise_level(value) &&
      signal::autocorrelation(value) < least_correlation) {
    choices.refuse(
        "no swing stands out from the noise: the pendulum did not move, the values are a light "
        "gate's brief pulses, or there are fewer than five samples a period");
  }
  if (samples.family->is_chaotic) return;
  // Wraps and outliers leap too, until they are undone.
  constexpr double most_lopsided = 0.1;
  const bool repaired = !samples.per_radian.empty() && !choices.unwrap.given() &&
                        (!choices.drop_outliers.given() || *choices.drop_outliers);
  if (std::abs(duty_cycle(time, value) - 0.5) > most_lopsided ||
      (repaired && switches(time, value))) {
    choices.refuse(
        "the values do not rise and fall as a swing does, and seem to be a light gate's pulses or "
        "a speed without its sign. A fit needs the angle or its rate. If they are counts that wrap "
        "around, give --angle-unit counts:N. If the link strikes a stop, write that as a term in a "
        "study, and name the angle's column under `columns`");
  }
  if (lists_peaks(time, value)) {
    choices.refuse(
        "the values do not go to and fro, and seem to be a list of peaks, periods or intervals. A "
        "fit needs the angle itself, several times a period. If the link only creeps, check "
        "--time-unit");
  }
}

}  // namespace pendula::recording
