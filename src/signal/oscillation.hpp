// Features of an oscillating signal. Times rise strictly, and may be irregular or have gaps.
#pragma once

#include <optional>

#include "signal/sampling.hpp"

namespace pendula::signal {

/// The level about which the signal oscillates.
double centre(std::span<const double> time, std::span<const double> value);

/// The times at which the signal crosses `level`, with hysteresis against noise; none in a gap.
std::vector<double> crossings(std::span<const double> time, std::span<const double> value,
                              double level);

/// The typical period, from the crossings of the centre; nothing without half a swing.
std::optional<double> period(std::span<const double> time, std::span<const double> value);

struct Peak {
  double time = 0;
  double value = 0;
};

/// The extreme of each half swing about `level`, maxima and minima alike, placed between samples.
std::vector<Peak> peaks(std::span<const double> time, std::span<const double> value, double level);

/// The samples at which the signal turns by more than `band`, whatever its level, with the
/// extremes before the first turn and after the last.
std::vector<std::size_t> turning_points(std::span<const double> value, double band);

}  // namespace pendula::signal
