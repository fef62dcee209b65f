#pragma once

#include "problem/problem.hpp"

namespace pendula::problem {

/// Each segment's initial state, as far as the samples near it tell. `values` are those of the
/// family's own parameters.
std::vector<std::vector<double>> seed_states(const Spec& spec, const std::vector<Segment>& segments,
                                             const std::vector<double>& values);

}  // namespace pendula::problem
