// Finds where the runs come to rest, and cuts them into the segments that are integrated.
#pragma once

#include <vector>

#include "problem/problem.hpp"

namespace pendula::problem {

/// How many samples come before a long tail at rest, which tells no model from another; all, if
/// there is none. A spike or two do not end a rest.
std::size_t moving_samples(const recording::Series& data);

/// Those and half as many again, in which the last of the motion dies and the sensor shows its
/// zero.
std::size_t samples_before_rest(const recording::Series& data);

/// A rest of more than so many segments becomes one.
inline constexpr double least_rest = 2;

/// A segment for each run. Where the motion is chaotic, a run is cut into several of about equal
/// length, none of which spans a long gap. A long rest is one segment.
/// Throws InputError for runs that the model cannot take.
std::vector<Segment> cut_into_segments(const Spec& spec);

}  // namespace pendula::problem
