// What sensors and trackers do to a signal: wrapping, clipping and freezes.
#pragma once

#include <span>
#include <vector>

#include "signal/sampling.hpp"

namespace pendula::signal {

/// Of a signal's range. A smaller fault does no harm, and real sensors are no smoother than this.
constexpr double negligible_share = 0.01;

/// Whether neighbouring samples ever differ by about `turn`, other than across a gap or a spike.
bool wraps(std::span<const double> time, std::span<const double> value, double turn);

/// Undoes each jump of over half a turn. Across a gap, where the jump tells nothing, it takes the
/// whole turns that keep the middle of the motion in place.
void unwrap(std::span<const double> time, std::span<double> value, double turn);

/// The values at which a sensor clips: its extremes, if it runs into them at speed and stays.
/// `least_step` is its resolution, here and below.
std::vector<double> clipping_levels(std::span<const double> value, double least_step);

/// The repeats of a value that the signal ran into, or left, at speed. A turn or a rest on one
/// step of an encoder is approached slowly, and is not among them.
std::vector<IndexRange> frozen_stretches(std::span<const double> time,
                                         std::span<const double> value, double least_step);

}  // namespace pendula::signal
