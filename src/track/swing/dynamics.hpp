// Holding tracked angles against a pendulum's equation of motion, by linear regression.
#pragma once

#include "track/linkage/tracking.hpp"

namespace pendula::track {

/// The frames in which every link has an angle.
struct Motion {
  std::vector<double> time;
  std::vector<std::vector<double>> angle;

  explicit Motion(const Tracks& tracks);
};

/// The share of the acceleration that the equation of motion leaves unexplained, for the worse
/// link. It is infinite unless the motion is continuous, and turns back twice or goes right round.
double misfit(const Motion& motion);

/// For each link, the angle at which gravity's torque vanishes. That is the swing's centre, in a
/// sense that also holds for chaos and for flips.
std::vector<AngleEstimate> equilibria(const Motion& motion);

struct Zero {
  std::vector<double> angles;  ///< for each link
  std::string source;          ///< for the user: "the swing's centre"
};

/// From a spell of hanging still before the swing; failing that, from the swing's centre.
Zero find_zero(const Tracks& tracks);

/// From the frames around `at`. Throws InputError if they have no angles.
Zero zero_at(const Tracks& tracks, double at);

}  // namespace pendula::track
