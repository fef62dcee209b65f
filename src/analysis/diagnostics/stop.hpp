// Where dry friction stops the model of one link, and what the readings do from there on.
#pragma once

#include "problem/normal.hpp"

namespace pendula::analysis {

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
