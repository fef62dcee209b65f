// What sensors and trackers do to a signal: wrapping, spikes and freezes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "signal/sampling.hpp"

namespace pendula::signal {

/// Whether neighbouring samples ever differ by about `turn`, other than across a gap or a spike.
bool wraps(std::span<const double> time, std::span<const double> value, double turn);

/// Undoes each jump of over half a turn. Across a gap, where the jump tells nothing, it takes the
/// whole turns that keep the middle of the motion in place.
void unwrap(std::span<const double> time, std::span<double> value, double turn);

/// Of a signal's range. Lesser outliers move a fit by less than its sigmas.
constexpr double gross_share = 0.1;

struct Spike {
  std::size_t index = 0;
  double expected = 0;  ///< from the neighbours
};

/// The samples, up to five in a row, that lie far from a smooth curve through those around them.
std::vector<Spike> spikes(std::span<const double> time, std::span<const double> value);

/// The values between the error codes: those that repeat one number, or are rare, and lie further
/// from all the rest than these span.
Range range_without_codes(std::span<const double> value);

/// The values at which a sensor clips: its extremes, if it often runs into them at speed and stays.
/// `least_step` is its resolution, here and below.
std::vector<double> clipping_levels(std::span<const double> value, double least_step);

/// The repeats of a value that the signal ran into, or left, at speed. A turn or a rest on one
/// step of an encoder is approached slowly, and is not among them.
std::vector<IndexRange> frozen_stretches(std::span<const double> time,
                                         std::span<const double> value, double least_step);

}  // namespace pendula::signal
