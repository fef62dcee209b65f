// What the lengths of half-cycles alone do not show: a drive, a knock, a hold before few turns.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "recording/infer/half_cycles.hpp"
#include "recording/infer/windows.hpp"
#include "recording/pendulum.hpp"

namespace pendula::recording {
namespace {

/// The half-cycles on each side that a knock is judged by.
constexpr std::size_t halves_a_side = 6;

struct Shift {
  double size;
  double excess;   ///< over what the scatter could feign
  std::size_t at;  ///< the item
};

/// How a slowly changing list shifts for good.
Shift lasting_shift(std::span<const double> values) {
  constexpr double unmoved = 0.7;      // the share of the steps that a knock leaves alone
  constexpr double significance = 12;  // times the scatter, which few values estimate badly
  std::vector<double> steps, before, after;
  for (std::size_t k = 2; k < values.size(); ++k) steps.push_back((values[k] - values[k - 2]) / 2);
  const double trend = signal::median(steps);
  for (std::size_t k = 0; k < halves_a_side - 1; ++k) {
    const std::size_t late = values.size() - 1 - k;
    before.push_back(values[k] - trend * static_cast<double>(k));
    after.push_back(values[late] - trend * static_cast<double>(late));
  }
  for (double& step : steps) step = std::abs(step - trend);
  const double shift = std::abs(signal::median(after) - signal::median(before));
  return {shift, shift - significance * signal::quantile(steps, unmoved),
          static_cast<std::size_t>(std::ranges::max_element(steps) - steps.begin()) + 1};
}

/// Both are in radians of the swing.
struct Jump {
  Shift amplitude, phase;
  double delay;  ///< the phase's, in seconds
};

/// Within the half-cycles from `first` on, unless one of them is missing.
std::optional<Jump> jump_in(std::span<const HalfCycle> halves, std::size_t first) {
  const std::span<const HalfCycle> near = halves.subspan(first, 2 * halves_a_side + 1);
  const auto apart = [](const HalfCycle& a, const HalfCycle& b) { return a.end != b.begin; };
  if (std::ranges::adjacent_find(near, apart) != near.end()) return {};
  // On this clock a free swing's half-cycles take equally long, whatever their amplitude.
  std::vector<double> amplitudes{near[0].amplitude}, clock{0};
  for (std::size_t k = 1; k < near.size(); ++k) {
    const double factor = period_factor(std::midpoint(near[k - 1].amplitude, near[k].amplitude));
    clock.push_back(clock.back() + (near[k].middle - near[k - 1].middle) / factor);
    amplitudes.push_back(near[k].amplitude);
  }
  const double travel = 2 * halves_a_side * half_turn * std::ranges::min(amplitudes);
  const double speed = travel / clock.back();
  for (double& time : clock) time *= speed;
  const Shift phase = lasting_shift(clock);
  return Jump{lasting_shift(amplitudes), phase,
              phase.size / travel * (near.back().middle - near.front().middle)};
}

/// How far noise or uneven frames commonly shift the swing from one cycle to the next, in radians.
double jitter(std::span<const HalfCycle> halves) {
  constexpr double upper_quartile = 0.75;
  std::vector<double> shifts;
  for (std::size_t k = 3; k < halves.size(); ++k) {
    const double now = halves[k].middle - halves[k - 1].middle,
                 then = halves[k - 2].middle - halves[k - 3].middle;
    shifts.push_back(halves[k].amplitude * half_turn * std::abs(now / then - 1));
  }
  return signal::quantile(std::move(shifts), upper_quartile);
}

/// The half-cycles in or next to which the amplitude or the phase jumps.
std::vector<std::size_t> knocks(std::span<const HalfCycle> halves) {
  constexpr double least_jump = 0.04;  // of the first amplitude: as much as a lens distorts
  const double least = least_jump * halves[0].amplitude + 3 * jitter(halves);
  std::vector<std::size_t> found;
  for (std::size_t first = 0; first + 2 * halves_a_side < halves.size(); ++first) {
    const std::optional<Jump> jump = jump_in(halves, first);
    if (!jump) continue;
    const Shift larger = std::ranges::max(jump->amplitude, jump->phase, {}, &Shift::excess);
    if (larger.excess < least) continue;
    found.push_back(first + larger.at);
    first += larger.at + 1;
  }
  return found;
}

/// How far an amplitude must differ from another before noise and wobble are ruled out.
double amplitude_tolerance(std::span<const HalfCycle> halves) {
  constexpr double wobble = 0.02, median_bends = 5;  // of the first amplitude; about eight sigmas
  std::vector<double> bends;
  for (std::size_t k = 2; k < halves.size(); ++k)
    bends.push_back(
        std::abs(halves[k].amplitude - 2 * halves[k - 1].amplitude + halves[k - 2].amplitude));
  return wobble * halves[0].amplitude + median_bends * signal::median(std::move(bends));
}

/// How many half-cycles pass before the swing begins to decay. Friction takes most from the largest
/// swing, so a free swing's amplitudes never bulge above the chord from the first to the last.
std::size_t driven_half_cycles(std::span<const HalfCycle> halves) {
  constexpr std::size_t fewest_driven = 3;
  const double slope = (halves.back().amplitude - halves[0].amplitude) / double(halves.size() - 1);
  const auto bulge = [&](const HalfCycle& half) {
    return half.amplitude - halves[0].amplitude -
           slope * static_cast<double>(&half - halves.data());
  };
  const auto corner = std::ranges::max_element(halves, {}, bulge);
  const auto count = static_cast<std::size_t>(corner - halves.begin());
  const double tolerance = amplitude_tolerance(halves.first(std::max(count, halves_a_side)));
  const double lost = halves[0].amplitude - corner->amplitude;
  if (count < fewest_driven || bulge(*corner) < tolerance ||
      lost > std::min(tolerance, bulge(*corner) / 5))
    return 0;
  // Noise may put the corner early.
  const auto decays = std::find_if(corner, halves.end(), [&](const HalfCycle& half) {
    return half.amplitude < corner->amplitude - tolerance;
  });
  const auto driven = static_cast<std::size_t>(decays - halves.begin());
  return driven + halves_a_side < halves.size() ? driven : 0;
}

/// A drive that is a little out of tune makes the swing beat, so that it falls for as long as it
/// rose. Only a longer fall shows that the drive has ceased.
void refuse_beat(std::span<const double> time, std::span<const double> angle,
                 signal::IndexRange window, const Choices& choices) {
  constexpr double growth = 1.5, longer = 1.5;  // each well beyond noise
  const signal::IndexRange around{window.begin - std::min(window.begin, 4 * window.size()),
                                  window.end};
  const std::vector<HalfCycle> halves = clear_half_cycles(around.of(time), around.of(angle));
  const auto inside = std::ranges::find_if(
      halves, [&](const HalfCycle& half) { return around.begin + half.end > window.begin; });
  if (inside == halves.end()) return;
  // The window may begin just after the peak.
  const auto peak = std::ranges::max_element(std::ranges::prev(inside, 2, halves.begin()),
                                             halves.end(), {}, &HalfCycle::amplitude);
  auto first = peak;
  while (first - halves.begin() >= 2 && first[-2].amplitude < first->amplitude) --first;
  const auto rising = static_cast<double>(peak - first),
             falling = static_cast<double>(halves.end() - peak);
  if (rising < halves_a_side || peak->amplitude < growth * first->amplitude ||
      falling > longer * rising)
    return;
  choices.refuse(
      "the swing grows until {:.4g} s, so something drives it, and too little follows to show that "
      "it decays freely: give --from and --to if a part of it does",
      peak->middle);
}

}  // namespace

std::vector<Window> undisturbed_parts(std::span<const double> time, std::span<const double> angle,
                                      Window window, const Choices& choices) {
  refuse_beat(time, angle, window.samples, choices);
  const std::size_t offset = window.samples.begin;
  const std::vector<HalfCycle> all =
      clear_half_cycles(window.samples.of(time), window.samples.of(angle));
  std::span<const HalfCycle> halves = all;
  if (halves.size() <= 2 * halves_a_side) return {window};
  const double early = std::ranges::max(halves.first(3), {}, &HalfCycle::amplitude).amplitude;
  if (const std::size_t driven = driven_half_cycles(halves)) {
    halves = halves.subspan(driven);
    window.samples.begin = offset + halves[0].begin;
    window.why_begin = "until then something keeps the swing up";
  }
  const std::vector<std::size_t> breaks = knocks(halves);
  const double late = std::ranges::min(halves.last(3), {}, &HalfCycle::amplitude).amplitude;
  if (breaks.empty() && late > early + amplitude_tolerance(halves)) {
    choices.refuse(
        "the swing is larger at {:.4g} s than at {:.4g} s, so something drives it. Only a swing "
        "that decays freely can be fitted: give --from and --to if a part of it does",
        time[window.samples.end - 1], time[offset]);
  }
  std::vector<Window> parts;
  for (const std::size_t half : breaks) {
    parts.push_back({{window.samples.begin, offset + halves[half - 1].begin + 1},
                     window.why_begin,
                     "the last turn before a knock or a lost frame"});
    window.samples.begin = offset + halves[half + 1].end;
    window.why_begin = "the first turn after a knock or a lost frame";
  }
  parts.push_back(window);
  return parts;
}

std::optional<double> slip_by_one_sample(std::span<const double> time,
                                         std::span<const double> angle) {
  constexpr double leeway = 0.3;  // of a sample in the delay, and of the phase in the amplitude
  constexpr double counts = 2.5;  // a swing that moves less in a sample keeps step with the samples
  const double interval = signal::sample_interval(time), least = counts * signal::resolution(angle);
  const std::vector<HalfCycle> halves = clear_half_cycles(time, angle);
  for (std::size_t first = 0; first + 2 * halves_a_side < halves.size(); ++first) {
    const std::optional<Jump> jump = jump_in(halves, first);
    if (!jump || jump->phase.excess <= 0 || jump->phase.size < least) continue;
    if (std::abs(jump->delay / interval - 1) < leeway &&
        jump->amplitude.size < leeway * jump->phase.size)
      return halves[first + jump->phase.at].middle;
  }
  return {};
}

std::optional<Window> after_hold(std::span<const double> time, std::span<const double> angle,
                                 bool from_rest) {
  const HalfCycles halves = find_half_cycles(time, angle);
  if (halves.list.empty()) return {};
  // A fall counts from this share of the longest, and this many bands. A hand shakes by the third.
  constexpr double least_share = 0.3, least_bands = 5, shake = 0.02, sigmas = 8;
  const double noise = sigmas * signal::noise_level(angle);
  const double longest = std::ranges::max(halves.list, {}, &HalfCycle::travel).travel;
  for (const HalfCycle& half : std::views::reverse(halves.list)) {
    const double band = std::max({halves.band, noise, shake * half.travel});
    if (half.travel < std::max(least_share * longest, least_bands * band)) continue;
    const auto fallen = [&](std::size_t i) { return std::abs(angle[i] - angle[half.begin]); };
    std::size_t arrived = half.begin, left = half.begin;
    while (arrived > 0 && fallen(arrived - 1) < band) --arrived;
    while (fallen(left) < band) ++left;
    std::size_t further = left;
    while (fallen(further) < 4 * band) ++further;
    // From rest, a fall of one band takes as long as the next three. A turn takes twice that.
    const double fall = time[further] - time[left - 1];
    if (time[left - 1] - time[arrived] < (arrived == 0 ? 1.5 : 3) * fall) continue;
    // What leaves the place where it comes to rest was pushed, for a while that does not show.
    if (std::abs(angle[half.begin] - signal::final_reading(angle)) < band &&
        half.end + 1 < time.size())
      return Window{{half.end, time.size()}, "the first turn after a push"};
    const std::size_t release = signal::index_at(time, 2 * time[left] - time[further]);
    if (from_rest) return Window{{release, time.size()}, "the release"};
    return Window{{left, time.size()}, "a hand has let go"};
  }
  return {};
}

std::size_t after_folds(std::span<const double> time, std::span<const double> angle) {
  constexpr double limit = half_turn / 2, noise = 0.03, step = 0.2;
  const auto [low, high] = std::ranges::minmax(angle);
  if (std::abs(high - limit) > noise || std::abs(low + limit) > noise) return 0;
  // At a fold the angle comes back from the limit, and turns without passing the bottom.
  const auto folds =
      std::ranges::count_if(find_half_cycles(time, angle).list, [&](const HalfCycle& half) {
        return half.whole && std::abs(angle[half.begin]) > limit - step &&
               angle[half.begin] * angle[half.end] > 0;
      });
  std::size_t begin = folds > 2 ? angle.size() : 0;
  while (begin > 0 && std::abs(angle[begin - 1]) < limit - noise) --begin;
  return begin;
}

}  // namespace pendula::recording
