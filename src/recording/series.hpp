#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "signal/sampling.hpp"

namespace pendula::recording {

/// What a sensor measured.
enum class Quantity { angle, rate, other };

/// Samples of one swing, in seconds and radians (or rad/s). Angles are absolute, unwrapped, and
/// counted from hanging straight down. Every number is finite.
struct Series {
  Quantity quantity = Quantity::angle;
  std::vector<double> time;                 ///< strictly rising
  std::vector<std::vector<double>> value;   ///< [link][sample]
  std::vector<std::vector<double>> weight;  ///< [link][sample], multiplies a residual; or empty
  double scale_sigma = 0;                   ///< the relative uncertainty of the values' scale
  double position_step = 0;        ///< a pixel's angle, if they come from rounded positions
  bool has_inexact_times = false;  ///< they were coarsely rounded, delayed or converted
  // The rest concerns the columns that a study names: a value is then an output, taken as it is.
  std::vector<std::string> units;          ///< [output]; empty where the file gives none
  std::vector<double> input_time;          ///< of the whole file, whatever the window
  std::vector<std::vector<double>> input;  ///< [input][sample]

  /// Gives every sample a weight of 1 if there are no weights, so that they can be changed.
  void fill_weights() { weight.resize(value.size(), std::vector(time.size(), 1.0)); }

  /// The step to which a link's readings were rounded; 0 if they show none.
  double rounding_step(std::size_t link) const {
    return std::max(position_step, signal::rounding_step(value[link]));
  }

  /// Of the values, if they all have the same.
  std::string unit() const {
    if (quantity != Quantity::other) return quantity == Quantity::angle ? "rad" : "rad/s";
    return std::ranges::count(units, units.front()) == std::ssize(units) ? units.front() : "";
  }
};

}  // namespace pendula::recording
