#include <algorithm>
#include <cmath>

#include "recording/apply/samples.hpp"
#include "recording/calibration.hpp"
#include "recording/infer/half_cycles.hpp"
#include "recording/infer/meaning.hpp"
#include "recording/infer/trial.hpp"
#include "recording/pendulum.hpp"
#include "recording/text.hpp"
#include "signal/faults.hpp"
#include "signal/oscillation.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {
namespace {

bool all_whole(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
}

/// Of most laboratory pendulums. No two periods that are ten times apart are both usual.
bool is_usual_period(double seconds) { return seconds > 0.4 && seconds < 4; }

/// The units are a thousand apart, and pendulums' periods only about a hundred.
void infer_time_unit(const Samples& samples, Choices& choices) {
  if (samples.time_counts_rows) {
    choices.refuse(
        "no column holds a time, unless one that counts the rows does: give --sample-rate HZ, "
        "--time-file, or --time-column and --time-unit");
  }
  const auto period = signal::period(samples.time, samples.value[0]);
  const double interval = signal::sample_interval(samples.time);
  // In seconds. No real pendulum is faster or slower, and no swing is sampled more slowly.
  constexpr double shortest_period = 0.1, longest_period = 20, longest_interval = 0.5;
  // Every second frame of a slow-motion video would pass for a pendulum a few centimetres long.
  constexpr double most_frames_a_sample = 5, shortest_period_if_frames = 0.5;
  const bool whole = all_whole(samples.time);
  if (!period && !whole && interval < longest_interval)
    return choices.time_unit.decide(1, fmt::format("samples come {:.3g} apart", interval));
  for (const char* name : {"s", "ms", "us", "ns", "day"}) {
    const double unit = parse_unit(name).size, seconds = period.value_or(0) / unit;
    if (seconds < shortest_period || seconds > longest_period || interval / unit > longest_interval)
      continue;
    if (whole && interval < most_frames_a_sample && seconds < shortest_period_if_frames) break;
    // Brackets may hold a unit that is not known, such as "ms x 10".
    if (unit > 1 && samples.time_heading.has_brackets && !is_usual_period(seconds)) break;
    return choices.time_unit.decide(unit, fmt::format("it makes the period {:.3g} s", seconds));
  }
  choices.refuse(
      "the time has no known unit, and the swing's period does not show it: give --time-unit "
      "s|ms|us or a tick such as 0.1ms, or --sample-rate HZ if it counts frames");
}

double time_per_second(const Samples& samples, Choices& choices) {
  if (choices.sample_rate) {
    if (!all_whole(samples.time)) {
      choices.refuse(
          "with --sample-rate the time column must count frames, but it has fractions: "
          "give only one of the two");
    }
    return *choices.sample_rate;
  }
  if (choices.time_unit) return *choices.time_unit;
  const Unit& unit = samples.time_heading.unit;
  if (unit.multiple != 1) {
    constexpr double jitter = 0.2;
    const auto period = signal::period(samples.time, samples.value[0]);
    if (std::abs(signal::sample_interval(samples.time) / unit.multiple - 1) < jitter || !period ||
        !is_usual_period(*period / unit.size)) {
      choices.refuse(
          "the number in the time's header may be its unit, its precision or the interval between "
          "samples: give --time-unit s|ms|us or a tick such as 0.1ms");
    }
  }
  if (unit == parse_unit("ticks"))
    choices.refuse(
        "the time is in ticks: give --time-unit with their length, such as 1ms or 1/1024s");
  if (unit.dimension == Dimension::time) {
    choices.time_unit.decide(unit.size, "from the header");
  } else {
    infer_time_unit(samples, choices);
  }
  return *choices.time_unit;
}

/// The largest swing that goes both to and fro, in the file's unit: a wide range alone may be turns
/// over the top. A rate's is turned into an angle's.
std::optional<double> largest_swing(const Samples& samples) {
  const HalfCycles halves =
      find_half_cycles(samples.time, without_spikes(samples.time, samples.value[0]));
  std::vector<double> amplitudes;
  for (std::size_t k = 1; k < halves.list.size(); ++k)
    amplitudes.push_back(std::min(halves.list[k - 1].travel, halves.list[k].travel) / 2);
  if (amplitudes.size() < 2) return {};
  constexpr double without_whirls = 0.9;  // two links also whirl one way and then the other
  const double amplitude =
      signal::quantile(amplitudes, samples.family->is_chaotic ? without_whirls : 1);
  return samples.quantity == Quantity::rate ? amplitude * halves.duration / half_turn : amplitude;
}

/// In degrees. Nobody records a swing of one link, or of two, below the first two, and few record
/// one below the third. None is wider than the last.
constexpr double least_in_degrees = 0.25, least_of_two_links = 2, small_in_degrees = 0.5,
                 widest_in_degrees = 200;

/// An angle that wraps fills between these shares of a turn. The second allows for rounding.
constexpr double least_filled = 0.9, most_filled = 1.001;

/// A unit is known by how many of it make a turn.
constexpr double rad = whole_turn, deg = degrees_a_turn;

Scale scale_of(double unit) { return {{unit / whole_turn}}; }

struct Verdict {
  double unit = 0;
  std::string reason;
};

/// An angle that jumps from one end of its range to the other shows how long a turn is.
std::optional<Verdict> by_wrapping(const Samples& samples, std::size_t link) {
  if (samples.quantity == Quantity::rate) return {};
  const double width = signal::robust_range(samples.value[link]).width();
  for (const double turn : {rad, deg}) {
    if (width > least_filled * turn && width < most_filled * turn &&
        signal::wraps(samples.time, samples.value[link], turn)) {
      return Verdict{turn, fmt::format("the angle wraps every {:.4g}", turn)};
    }
  }
  return {};
}

/// The misfits of a swing in radians, and of the same numbers in degrees.
std::pair<double, double> rival_misfits(const Samples& samples, const Model& model,
                                        const Choices& choices) {
  const Series swing = longest_swing(samples, scale_of(rad), choices);
  return {misfit(swing, model), misfit(swing, model, degree)};
}

/// The unit that the size of the swing allows or, if it allows both, that fits clearly better.
Verdict choose_unit(const Samples& samples, const Model& model, const Choices& choices) {
  const std::optional<double> swing = largest_swing(samples);
  const double amplitude = swing.value_or(signal::robust_range(samples.value[0]).width() / 2);
  const bool one_link = samples.family->swings_freely();
  const std::string size = fmt::format("a swing of {:.3g} each way", amplitude);
  const double slack = one_link ? 1 : 3;  // for turns over the top
  if (swing && amplitude > slack * widest_swing && amplitude < slack * widest_in_degrees)
    return {deg, size + " is too wide for radians"};
  if (amplitude < (one_link ? least_in_degrees : least_of_two_links))
    return {rad, size + " is too small for degrees"};
  if (one_link && amplitude < widest_swing) {
    const auto [radians, degrees] = rival_misfits(samples, model, choices);
    const std::string margin = fmt::format("a pendulum fits {:.1f} times better that way",
                                           std::max(radians / degrees, degrees / radians));
    if (clearly_better(radians, degrees)) return {rad, margin};
    // A period that does not lengthen shows only that the swing is small, in whatever unit.
    if (!clearly_better(degrees, radians)) {
      if (amplitude < small_in_degrees) return {rad, size + " is too small for degrees"};
    } else if (amplitude > small_in_degrees && samples.headings[0].role == Role::angle) {
      return {deg, margin};
    }
  }
  choices.refuse(
      "the {} has no unit, and {} does not show it: give --angle-unit rad, deg or counts:N",
      samples.quantity == Quantity::rate ? "rate" : "angle", size);
}

Verdict infer_angle_unit(const Samples& samples, const Model& model, const Choices& choices) {
  for (std::size_t link = 0; link < samples.value.size(); ++link) {
    if (const auto verdict = by_wrapping(samples, link)) return *verdict;
  }
  if (all_whole(samples.value[0])) {
    choices.refuse(
        "the angles are whole numbers with no unit: give --angle-unit counts:N with the "
        "encoder's counts in a turn, or --angle-unit deg");
  }
  Verdict verdict = choose_unit(samples, model, choices);
  const Role role = samples.headings[0].role;
  const bool named =
      (role == Role::angle || role == Role::rate) && !samples.headings[0].has_brackets;
  if (named || !samples.family->swings_freely()) return verdict;
  // A bob's x swings as its angle does, at another scale. A plot's "x" and "y" are no positions.
  const bool like_position = (role == Role::x || role == Role::y || role == Role::position) &&
                             samples.time_heading.role != Role::x && !choices.angle_column.given();
  const Evidence shown = evidence(longest_swing(samples, scale_of(verdict.unit), choices), model);
  if (shown == Evidence::contradicts || (like_position && shown == Evidence::none)) {
    const std::string& name = samples.headings[0].base;  // perhaps a spoilt first sample
    choices.refuse(
        "the values{} have no unit, and the period does not {} an angle in {}. If they are a "
        "position, give both x and y; if they are an angle, give --angle-unit rad, deg or counts:N",
        name.empty() ? "" : " under " + quote(name),
        shown == Evidence::none ? "show that they are" : "change as it would for",
        angle_unit_name(verdict.unit));
  }
  return verdict;
}

/// Why the numbers cannot be in this unit; empty if they can.
std::string contradiction(const Samples& samples, double unit, const Model& model,
                          const Choices& choices) {
  if (!samples.family->swings_freely() || (unit != rad && unit != deg)) return "";
  const double width = signal::robust_range(samples.value[0]).width();
  const bool is_angle = samples.quantity == Quantity::angle;
  if (is_angle && (unit == rad) == (width < most_filled * whole_turn)) return "";
  if (const auto wrapped = by_wrapping(samples, 0))
    return wrapped->unit == unit ? "" : wrapped->reason;
  const double amplitude = largest_swing(samples).value_or(0);
  if (unit == rad && amplitude > 1.5 * half_turn)
    return fmt::format("a swing of {:.3g} each way is too wide for radians", amplitude);
  if (unit == rad || amplitude <= least_in_degrees || amplitude >= half_turn) return "";
  const auto [radians, degrees] = rival_misfits(samples, model, choices);
  return clearly_better(radians, degrees)
             ? "the period lengthens as that of a swing in radians does"
             : "";
}

Verdict find_angle_unit(const Samples& samples, std::size_t link, const Model& model,
                        Choices& choices) {
  const Heading& heading = samples.headings[link];
  if (choices.angle_unit) {
    const double unit = choices.angle_unit.of_link(link);
    if (const std::string why = contradiction(samples, unit, model, choices); !why.empty()) {
      choices.note(Code::angle_unit, "The unit is given as {}, but {}.", angle_unit_name(unit),
                   why);
    }
    return {unit};
  }
  const Dimension dimension = heading.unit.dimension;
  if (dimension == Dimension::angle || dimension == Dimension::rate) {
    const double unit = heading.unit.size;
    if (unit == 0)
      choices.refuse(
          "the angle is in counts: give --angle-unit counts:N with the counts in a turn");
    if (const std::string why = contradiction(samples, unit, model, choices); !why.empty()) {
      choices.refuse("the header says {}, but {}: give --angle-unit rad or deg",
                     angle_unit_name(unit), why);
    }
    return {unit, "from the header"};
  }
  if (dimension == Dimension::voltage) {
    choices.refuse(
        "the angle is in volts: give --calibration, or --angle-unit counts:N with the volts in a "
        "turn");
  }
  if (dimension == Dimension::length || dimension == Dimension::other) {
    choices.refuse(
        "the column that oscillates is not in a unit of angle: give --angle-column, or "
        "--x-column and --y-column, or --angle-unit counts:N with its units in a turn");
  }
  return infer_angle_unit(samples, model, choices);
}

Scale apply_calibration(Samples& samples, Choices& choices) {
  if (!samples.family->swings_freely()) choices.refuse("--calibration serves one link only");
  const Calibration line = calibrate(choices.calibration->front());
  for (double& value : samples.value[0]) value = (value - line.zero) / line.per_turn * whole_turn;
  choices.note(Code::calibration,
               "Calibrated on {}: {:.5g} a turn and {:.5g} at zero, which miss by {:.2g}° rms.",
               counted(line.points.size(), "reading"), line.per_turn, line.zero, line.rms / degree);
  choices.raise_scale_sigma(line.scale_sigma, "the calibration fixes the slope no better");
  return scale_of(rad);
}

}  // namespace

void convert_time(Samples& samples, Choices& choices) {
  const double per_second = time_per_second(samples, choices);
  for (double& time : samples.time) time /= per_second;
  for (double& time : samples.restarts) time /= per_second;
  const double interval = signal::sample_interval(samples.time);
  constexpr double shortest = 1e-7, longest = 1e4;  // no logger is beyond them
  constexpr double about_a_second = 0.9;
  if (interval <= shortest || interval >= longest ||
      std::ranges::adjacent_find(samples.time) != samples.time.end()) {
    choices.refuse(
        "samples {:.3g} s apart cannot show a swing: check --time-unit and --sample-rate",
        interval);
  }
  if (interval > about_a_second) {
    choices.note(Code::time_unit, "The samples are {:.3g} s apart: check --time-unit.", interval);
  }
}

Scale find_units(Samples& samples, const Model& model, Choices& choices) {
  if (choices.calibration) return apply_calibration(samples, choices);
  Scale scale;
  std::vector<double> units;
  std::string reason;
  for (std::size_t link = 0; link < samples.value.size(); ++link) {
    const Verdict verdict = find_angle_unit(samples, link, model, choices);
    units.push_back(verdict.unit);
    scale.per_radian.push_back(verdict.unit / whole_turn);
    if (link == 0) reason = verdict.reason;
  }
  choices.angle_unit.decide(units, reason);
  return scale;
}

}  // namespace pendula::recording
