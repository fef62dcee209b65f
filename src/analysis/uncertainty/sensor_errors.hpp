// Errors of a sensor that follow the motion: a delay, smoothing, a wrong zero or gain, a
// distortion. They bias every part of a run alike, so no jackknife shows them.
#pragma once

#include <span>

#include "problem/normal.hpp"
#include "search/fit.hpp"

namespace pendula::analysis {

struct SensorErrors {
  problem::Quadratic eliminated;  ///< the run's JᵀJ and Jᵀr, less these, its states and its offsets
  double surprise = 0;            ///< of their score test: −ln of its p-value
};

/// `segments` are all those of the run, and `variance` is that of a weighted residual.
SensorErrors sensor_errors_of(const search::Fit& fit, std::size_t run,
                              std::span<const problem::Linearisation> segments, double variance);

}  // namespace pendula::analysis
