// Samples that are no readings of the signal: spikes, a tracker's excursions and error codes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "signal/sampling.hpp"

namespace pendula::signal {

/// Of a signal's range. Lesser outliers move a fit by less than its sigmas.
constexpr double gross_share = 0.1;

struct Spike {
  std::size_t index = 0;
  double expected = 0;  ///< from the neighbours
};

/// The samples, up to five in a row, that lie far from a smooth curve through those around them.
std::vector<Spike> spikes(std::span<const double> time, std::span<const double> value);

/// The brief stretches that the signal leaps into or out of by a `gross` step, as when a tracker
/// follows something else for a while.
std::vector<IndexRange> excursions(std::span<const double> time, std::span<const double> value,
                                   double gross);

/// The brief stretches in which it stands still but for noise, and from which it then leaps.
std::vector<IndexRange> stalls(std::span<const double> time, std::span<const double> value,
                               double gross);

/// The values between the error codes: those that repeat one number, or are rare, and lie further
/// from all the rest than these span.
Range range_without_codes(std::span<const double> value);

}  // namespace pendula::signal
