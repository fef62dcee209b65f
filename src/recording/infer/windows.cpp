#include "recording/infer/windows.hpp"

#include <algorithm>
#include <cmath>

#include "recording/infer/half_cycles.hpp"
#include "signal/oscillation.hpp"

namespace pendula::recording {
namespace {

/// The reading at rest if the record ends so, since a few turns place the centre only roughly.
double gyroscope_bias(std::span<const double> time, std::span<const double> rate) {
  constexpr double still = 0.05;  // of the range, within which noise keeps the last tenth
  constexpr double smooth = 0.5;  // a correlation of neighbours, half way from noise to a swing
  const std::span<const double> late = rate.last(rate.size() / 10 + 1);
  const bool rests =
      signal::extent(late) < still * signal::extent(rate) && signal::autocorrelation(late) < smooth;
  return rests ? signal::mean(late) : signal::centre(time, rate);
}

/// One link's angle without outliers. A rate is summed to one, which drifts but shows the turns.
std::vector<double> clean_angle(const Samples& samples, signal::IndexRange part) {
  const std::span<const double> time = part.of(samples.time);
  std::vector<double> value = without_spikes(time, part.of(samples.value[0]));
  if (samples.quantity == Quantity::angle) return value;
  const double bias = gyroscope_bias(time, value);
  std::vector<double> angle(value.size());
  for (const auto& [begin, end] : signal::unbroken_stretches(time)) {
    if (begin > 0) angle[begin] = angle[begin - 1];
    for (std::size_t i = begin + 1; i < end; ++i) {
      angle[i] = angle[i - 1] + ((value[i - 1] + value[i]) / 2 - bias) * (time[i] - time[i - 1]);
    }
  }
  return angle;
}

/// Joins the swings that go on as they were after a brief interruption: a tracker slipped, no hand.
std::vector<Window> rejoined(std::span<const double> time, std::span<const double> angle,
                             const std::vector<Window>& swings) {
  constexpr double longest_slip = 3, largest_change = 0.2;  // in periods; of the range
  if (swings.size() < 2) return swings;
  const double period = signal::period(time, angle).value_or(0);
  const auto range = [&](double from) {
    return signal::extent(
        signal::IndexRange{signal::index_at(time, from), signal::index_at(time, from + period)}.of(
            angle));
  };
  std::vector<Window> joined{swings[0]};
  for (const Window& next : std::span(swings).subspan(1)) {
    const double stop = time[joined.back().samples.end - 1], start = time[next.samples.begin];
    const double before = range(stop - period);
    if (start - stop < longest_slip * period &&
        std::abs(range(start) - before) < largest_change * before) {
      joined.back().samples.end = next.samples.end;
      joined.back().why_end = next.why_end;
    } else {
      joined.push_back(next);
    }
  }
  return joined;
}

/// A hand that brings the link into place can make a few turns, which pass for a swing. Beside a
/// much longer swing they could add nothing to a fit, but might spoil it.
std::vector<Window> without_fragments(std::span<const double> time, std::span<const double> angle,
                                      const std::vector<Window>& swings) {
  constexpr std::size_t few_halves = 8, much_longer = 5;
  if (swings.size() < 2) return swings;
  std::vector<std::size_t> halves;
  halves.reserve(swings.size());
  for (const Window& swing : swings)
    halves.push_back(find_half_cycles(swing.samples.of(time), swing.samples.of(angle)).list.size());
  std::vector<Window> kept;
  for (std::size_t k = 0; k < swings.size(); ++k) {
    if (halves[k] >= few_halves || much_longer * halves[k] > std::ranges::max(halves))
      kept.push_back(swings[k]);
  }
  return kept;
}

/// A hand that holds the link can tremble regularly enough to pass for a small swing. But a tremor
/// does not decay, and lies further from the zero than the place where the record ends.
bool is_tremor(const Window& swing, std::span<const double> angle) {
  constexpr double small = 0.15;  // of the whole range
  constexpr double steady = 0.9;  // the range of its second half over that of its first
  const std::span<const double> own = swing.samples.of(angle);
  const std::size_t half = own.size() / 2;
  return signal::extent(own) < small * signal::extent(angle) &&
         signal::extent(own.last(half)) > steady * signal::extent(own.first(half)) &&
         std::abs(signal::mean(own)) > std::abs(signal::final_reading(angle));
}

std::vector<Window> windows_in(const Samples& samples, signal::IndexRange part, bool from_rest,
                               const Choices& choices) {
  if (part.size() < Samples::fewest) return {};
  const std::span<const double> time = part.of(samples.time);
  if (!samples.family->swings_freely()) {
    return find_drops(time,
                      std::array{without_spikes(time, part.of(samples.value[0])),
                                 without_spikes(time, part.of(samples.value[1]))},
                      from_rest);
  }
  const std::vector<double> angle = clean_angle(samples, part);
  std::vector<Window> swings = find_swings(time, angle, from_rest);
  if (choices.from) return swings;
  if (std::ranges::all_of(swings, [&](const Window& swing) { return is_tremor(swing, angle); })) {
    const auto fall = after_hold(time, angle, from_rest);
    if (fall && (swings.empty() || fall->samples.begin > swings.back().samples.begin))
      return {*fall};
  }
  std::vector<Window> windows;
  for (const Window& swing : without_fragments(time, angle, rejoined(time, angle, swings))) {
    const Window inner = without_disturbed_ends(time, angle, swing, from_rest);
    std::ranges::copy(undisturbed_parts(time, angle, inner, choices), std::back_inserter(windows));
  }
  return windows;
}

/// No window spans a restart of the clock.
std::vector<Window> free_windows(const Samples& samples, signal::IndexRange range, bool from_rest,
                                 const Choices& choices) {
  std::vector<double> ends = samples.restarts;
  ends.push_back(HUGE_VAL);
  std::vector<Window> windows;
  signal::IndexRange part{range.begin, range.begin};
  for (const double end : ends) {
    part = {part.end, std::clamp(signal::index_at(samples.time, end), part.end, range.end)};
    for (Window window : windows_in(samples, part, from_rest, choices)) {
      window.samples = window.samples + part.begin;
      if (window.samples.size() >= Samples::fewest) windows.push_back(window);
    }
  }
  return windows;
}

}  // namespace

double window_ticks(const Samples& samples) {
  constexpr double usual = 1e6, fine = 1e8, least_ticks_a_sample = 2;
  return usual * signal::sample_interval(samples.time) < least_ticks_a_sample ? fine : usual;
}

signal::IndexRange given_range(const Samples& samples, const Choices& choices) {
  const double slack = 1 / window_ticks(samples);  // for an end that was typed as a sample's time
  const double from = choices.from.value_or(0);
  const double to = choices.to.value_or(samples.time.back());
  const signal::IndexRange range{signal::index_at(samples.time, from - slack),
                                 signal::index_at(samples.time, to + slack)};
  if (range.end < range.begin + Samples::fewest) {
    choices.refuse(
        "the window from {:g} to {:g} s holds fewer than {} samples: --from and --to count "
        "seconds from the first sample, and the last is at {:g} s",
        from, to, Samples::fewest, samples.time.back());
  }
  return range;
}

void check_frame_rate(Samples& samples, Choices& choices) {
  if (!samples.family->swings_freely() || samples.has_inexact_times) return;
  const auto slip =
      slip_by_one_sample(samples.time, clean_angle(samples, {0, samples.time.size()}));
  if (!slip) return;
  samples.has_inexact_times = true;
  choices.note(Code::frame_rate,
               "Near {:.3g} s the swing jumps by one sample, as if a frame was repeated or dropped "
               "to convert the rate. The sigmas cover the error of such a clock.",
               *slip);
}

std::vector<Window> choose_windows(const Samples& samples, bool from_rest, Choices& choices) {
  signal::IndexRange range = given_range(samples, choices);
  const bool may_fold =
      samples.quantity == Quantity::angle && samples.family->swings_freely() && !choices.from;
  const std::size_t unfolded = may_fold ? after_folds(samples.time, samples.value[0]) : 0;
  range.begin = std::clamp(unfolded, range.begin, range.end);
  std::vector<Window> windows = free_windows(samples, range, from_rest, choices);
  if (unfolded > 0) {
    if (windows.empty())
      choices.refuse(
          "the angle folds back at ±90°, as an accelerometer's pitch does: record the roll, or a "
          "smaller swing");
    windows[0].why_begin = "until then the angle folds back at ±90°";
  }
  if (choices.from && windows.size() > 1) {
    choices.note(Code::swings,
                 "The window holds {} separate swings; the second begins at {:.4g} s.",
                 windows.size(), samples.time[windows[1].samples.begin]);
  }
  if (windows.empty() && !choices.from) {
    choices.note(
        Code::no_swing,
        "No steadily decaying swing of two periods or more stands out, so every sample is used.");
  }
  if (choices.from || windows.empty()) windows = {{range, "the first sample"}};
  for (const Window& window : windows) {
    if (from_rest && samples.family->swings_freely() &&
        begins_in_motion(window.samples.of(samples.time), clean_angle(samples, window.samples))) {
      choices.refuse(
          "the swing is in motion at {:g} s, but initial_state = \"first_sample\" needs it "
          "at rest: fit the initial state, or give --from at a turn",
          samples.time[window.samples.begin]);
    }
  }
  return windows;
}

}  // namespace pendula::recording
