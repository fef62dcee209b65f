// Errors of two links' sensors that follow the motion. They bias every segment alike, so no
// jackknife shows them.
#pragma once

#include <span>

#include "problem/normal.hpp"

namespace pendula::analysis {

/// A delay between the sensors, their smoothing, and each one's scale and first two harmonics.
struct SensorErrors {
  problem::Quadratic eliminated;  ///< the run's JᵀJ and Jᵀr, less these, its states and its offsets
  double surprise = 0;            ///< of their score test: −ln of its p-value
};

/// `variance` is that of a weighted residual.
SensorErrors sensor_errors_of(const problem::Problem& problem, const problem::Point& point,
                              std::size_t run, std::span<const problem::Linearisation> segments,
                              double variance);

}  // namespace pendula::analysis
