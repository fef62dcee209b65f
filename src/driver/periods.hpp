#pragma once

#include <vector>

#include "problem/findings.hpp"
#include "problem/spec.hpp"

namespace pendula::driver {

/// Warns of each rig of one link whose runs' periods differ by over 5%: they are hardly of one
/// pendulum. The periods are first reduced to small swings, since a wide swing is slower.
std::vector<problem::Warning> check_periods(const problem::Spec& spec);

}  // namespace pendula::driver
