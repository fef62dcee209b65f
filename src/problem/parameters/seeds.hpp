#pragma once

#include "problem/problem.hpp"

namespace pendula::problem {

struct Seeds {
  std::vector<std::vector<double>> states;  ///< [segment][state]
  std::vector<bool> unobserved;             ///< [state]: the outputs and their rates leave it open
};

/// Each segment's initial state, as far as the samples near it tell. `values` are those of the
/// family's own parameters.
Seeds seed_states(const Spec& spec, const std::vector<Segment>& segments,
                  const std::vector<double>& values);

}  // namespace pendula::problem
