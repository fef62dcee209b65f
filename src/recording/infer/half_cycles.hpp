// One link's motion as half-cycles from turn to turn. A free swing's half-cycles shorten steadily,
// and a hand's do not; and neither depends on where the angle's zero is.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pendula::recording {

/// An interval of this many usual ones has lost a sample.
constexpr double missed_sample = 1.5;

/// Two periods: the least that shows what a free swing of this pendulum is like.
constexpr int fewest_halves = 4;

struct HalfCycle {
  std::size_t begin = 0;  ///< the sample at one turn
  std::size_t end = 0;    ///< the sample at the next
  double travel = 0;
  double duration = 0;
  bool whole = true;  ///< both its turns were seen: it touches no gap and neither end of the record
  double amplitude = 0;  ///< half the travel, between turns that are placed between samples
  double middle = 0;     ///< the time at which it is half way
};

struct HalfCycles {
  std::vector<HalfCycle> list;
  double band = 0;      ///< the least travel that counts as a half-cycle
  double duration = 0;  ///< a typical half-cycle's: half a period

  double clear_travel() const { return 3 * band; }  ///< which stands well clear of the noise
};

HalfCycles find_half_cycles(std::span<const double> time, std::span<const double> angle);

/// A vibration on top of the swing adds brief and small half-cycles. As in rainflow counting, each
/// that lies within both its neighbours is joined with them into one.
HalfCycles without_vibration(HalfCycles halves);

/// The whole half-cycles that stand well clear of the noise, with their amplitudes and middles.
std::vector<HalfCycle> clear_half_cycles(std::span<const double> time,
                                         std::span<const double> angle);

}  // namespace pendula::recording
