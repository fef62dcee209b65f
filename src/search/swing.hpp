// What a pendulum's samples say before any fit.
#pragma once

#include <span>
#include <vector>

#include "problem/spec.hpp"

namespace pendula::search {

/// One link's run as a smooth path, at some forty points a period.
struct Swing {
  explicit Swing(const recording::Series& data);

  double period = 0;        ///< the run's duration, if it shows no period
  double offset = 0;        ///< the sensor's, in its own unit
  bool oscillates = false;  ///< it turns at least three times
  double time_to_half = 0;  ///< until it is half way from its first reading to its last
  std::vector<double> time, angle, rate;
  double first_angle = 0, first_rate = 0;  ///< at the run's first sample
};

/// The first sample from which on the angle stays within a range of `span`.
std::size_t first_within(double span, recording::Quantity quantity,
                         const std::vector<double>& angle);

/// The typical period, or that of the first whole turn; the run's duration if it shows neither.
double period_of(const recording::Series& data);

/// The coefficients of SingleLink that fit these swings best: gravity's, and then one for each
/// term, none negative. The equation is integrated against windows one period long, which moves
/// both derivatives from the noisy angle onto the window.
std::vector<double> regress(std::span<const Swing* const> swings,
                            std::span<const model::TermInfo* const> terms);

/// Two links' A/B, C/B, G1/B and G2/B, by regression on the equations without damping, which are
/// linear in them.
std::array<double, 4> regress_ratios(const problem::Spec& spec);

}  // namespace pendula::search
