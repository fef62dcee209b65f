// Derivatives of sampled signals. Times rise strictly, and may be irregular.
#pragma once

#include <span>
#include <vector>

namespace pendula::signal {

struct Local {
  double value = 0;
  double rate = 0;
  double acceleration = 0;
};

/// The least-squares polynomial through the `points` samples nearest to the time `at`, evaluated
/// there. With too few samples for `degree`, the degree drops.
Local local_polynomial(std::span<const double> time, std::span<const double> value, double at,
                       int points, int degree);

struct Derivatives {
  std::vector<double> value;
  std::vector<double> rate;
  std::vector<double> acceleration;
};

/// The Savitzky–Golay filter: a local polynomial at every sample, one-sided at ends and at gaps.
Derivatives savitzky_golay(std::span<const double> time, std::span<const double> value, int points,
                           int degree);

/// Unsmoothed central differences; the acceleration is the same difference of the rate.
Derivatives central_differences(std::span<const double> time, std::span<const double> value);

}  // namespace pendula::signal
