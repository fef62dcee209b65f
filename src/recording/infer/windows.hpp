// Where in a recording the pendulum moves freely.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "recording/apply/samples.hpp"
#include "recording/infer/half_cycles.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {

struct Window {
  signal::IndexRange samples;
  std::string why_begin = "it moves freely from the first sample";
  std::string why_end = "the last sample";
};

/// A window's ends are rounded to so many ticks a second, and have a slack of one: a microsecond,
/// or a hundredth of that for samples that lie too close for it.
double window_ticks(const Samples& samples);

/// The samples between the ends that the user gave, if any.
signal::IndexRange given_range(const Samples& samples, const Choices& choices);

/// The windows to fit, in order: the one that begins where the user said, or else each free swing.
/// With `from_rest`, throws InputError if one begins in motion.
std::vector<Window> choose_windows(const Samples& samples, bool from_rest, Choices& choices);

/// A converted video repeats or drops a frame now and then, so its clock is right on average and
/// wrong in between. Marks the times as inexact if the swing shows that, within a window or not.
void check_frame_rate(Samples& samples, Choices& choices);

/// The free swings of one link, whose angle may have any offset. After a lift by hand a swing
/// begins at its first pass through the bottom or, `from_rest`, at the release. Empty if the angle
/// goes to and fro less than twice, or erratically.
std::vector<Window> find_swings(std::span<const double> time, std::span<const double> angle,
                                bool from_rest);

/// Moves the window's beginning past what a hand did in this `chain` of half-cycles, or before it
/// unless it `is_first` in the record.
void place_begin(Window& window, std::span<const double> time, std::span<const double> angle,
                 std::span<const HalfCycle> chain, bool is_first, bool from_rest);

/// A window's swing without a driven start, divided at each knock. Throws InputError if it grows,
/// or may be the fall of a beat.
std::vector<Window> undisturbed_parts(std::span<const double> time, std::span<const double> angle,
                                      Window window, const Choices& choices);

/// The first time at which the phase jumps by about one sample, while the amplitude stays.
std::optional<double> slip_by_one_sample(std::span<const double> time,
                                         std::span<const double> angle);

/// The swing without its first or last few half-cycles, if a hand disturbs those. A swing
/// `from_rest` keeps its release.
Window without_disturbed_ends(std::span<const double> time, std::span<const double> angle,
                              Window window, bool from_rest);

/// The motion after the last hold, where there are too few turns for find_swings().
std::optional<Window> after_hold(std::span<const double> time, std::span<const double> angle,
                                 bool from_rest);

/// The first sample after an angle last folds back at ±90°, as an accelerometer's pitch does; or 0.
std::size_t after_folds(std::span<const double> time, std::span<const double> angle);

/// Whether one link is clearly under way at the first sample.
bool begins_in_motion(std::span<const double> time, std::span<const double> angle);

/// The drops of two links, each from just after its release to the end of its motion. A drop
/// `from_rest` that begins with the record keeps its first sample.
std::vector<Window> find_drops(std::span<const double> time,
                               std::span<const std::vector<double>> angles, bool from_rest);

}  // namespace pendula::recording
