// Two sensors' recordings of one swing, laid over each other.
#pragma once

#include <cstddef>

#include "recording/recording.hpp"

namespace pendula::recording {

/// `first(t)` matches `sign * second(t + lag) + offset`.
struct Alignment {
  double lag = 0;        ///< s; positive if an event comes later on the second's clock
  int sign = 1;          ///< -1 if the sensors count in opposite senses
  double offset = 0;     ///< rad
  double rms = 0;        ///< of the difference that remains, in rad
  bool by_shape = true;  ///< else only the sensors' scales and clocks tell this swing from the next
  std::size_t samples = 0;  ///< of the first, that the second overlaps
};

/// Aligns the first links by their rates, over all samples, inside the windows or not. Throws
/// InputError if the two do not show the same motion, or if lags half a swing apart fit alike.
Alignment align(const Recording& first, const Recording& second);

}  // namespace pendula::recording
