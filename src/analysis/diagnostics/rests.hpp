// Where one link rests at an end of its run: in a hand before the release, or after dry friction
// has stopped it.
#pragma once

#include "problem/normal.hpp"

namespace pendula::analysis {

struct FaultAtStart {
  double gain = 0;      ///< in the sum of squares, had the model allowed for it
  std::size_t end = 0;  ///< the first sample that is clear of it

  void serialize(auto& archive) { archive(gain, end); }
};

/// A record that begins a moment before the release looks like a free swing just before its turn.
FaultAtStart hold_of(const problem::Linearisation& run, const recording::Series& data);

/// A hand that slows the link, or a sensor that is settling, leaves an error that fades within the
/// first fall. `sums` are those over all of the run's rows.
FaultAtStart transient_of(const problem::Linearisation& run, const problem::Quadratic& sums,
                          const recording::Series& data);

struct Stop {
  enum Sequel { other_motion, rest, fading_swing };

  Sequel then = other_motion;  ///< also if the model never stops
  std::size_t begin = 0;       ///< the first sample that the stop makes doubtful
  std::size_t end = 0;         ///< the first at which the model rests

  void serialize(auto& archive) { archive(then, begin, end); }
};

/// `moving` counts the samples before the readings rest.
Stop stop_of(const problem::Linearisation& run, const recording::Series& data, std::size_t moving);

}  // namespace pendula::analysis
