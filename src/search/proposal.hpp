// One step of Levenberg–Marquardt.
#pragma once

#include "problem/normal.hpp"

namespace pendula::search {

struct Proposal {
  problem::Point point;
  double promise = 0;  ///< the fall in the objective that the model predicts
};

/// The pieces' own parameters are eliminated by a Schur complement, and the shared ones solved
/// exactly within their bounds: a coefficient that rests on zero is the usual case.
Proposal propose(const std::vector<problem::Parameter>& parameters, const problem::Point& point,
                 const problem::Normal& normal, double damping);

}  // namespace pendula::search
