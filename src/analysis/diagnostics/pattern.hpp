// What one run's residuals look like: the figures on which the verdict rests.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "analysis/diagnostics/rests.hpp"
#include "problem/normal.hpp"

namespace pendula::analysis {

/// Of each test of whiteness. With one link's twelve, up to about 2% of true models are not called
/// good.
inline constexpr double false_alarms = 0.002;

/// Residuals can be uncorrelated and yet far larger than the noise, if a few of them are wild.
inline constexpr double largest_over_noise = 1.5;

/// A pattern below this, in rad, is the solver's own. Rates carry it ten times over. Like the
/// tolerance, it is a share of a small output's range.
inline constexpr double solver_level = 3e-5;

/// The tests of white noise. Each correction has one too, after these: its score test.
enum WhitenessTest {
  by_autocorrelation,
  by_spectrum,
  by_cycle,
  by_block,
  by_own_fit,
  by_hold,
  by_transient,
  by_rest,
  by_sensor_errors,
  by_correction
};

/// One swing of the model, from a rising pass through the bottom to the next.
struct Cycle {
  double time = 0;  ///< of its middle
  double amplitude = 0;
  double period = 0;
  double amplitude_error = 0;  ///< the measured amplitude over the model's, less 1
  double delay = 0;            ///< of the measured swing behind the model's, in seconds

  void serialize(auto& archive) { archive(time, amplitude, period, amplitude_error, delay); }
};

struct Pattern {
  double scale = 0;       ///< what the solver's level is a share of, for the largest output
  double noise = 0;       ///< of the sensor, from the samples alone
  double variance = 0;    ///< of a weighted residual
  double excess = 0;      ///< the rms of what is not white in the residuals
  double misfit = 0;      ///< that, over the rms of the swing
  double over_noise = 0;  ///< the residuals' rms over its white part, less that ratio's own scatter
  double signal_to_noise = 0;
  double explained = 0;  ///< the χ² that the model takes out of the samples

  std::size_t worst_output = 0;  ///< of a custom model
  double worst_misfit = 0;       ///< that output's own

  /// −ln of each test's p-value.
  std::array<double, by_correction + problem::correction_names.size()> surprise{};
  double autocorrelation = 0;  ///< from one sample to the next
  double peak_frequency = 0;   ///< of the spectrum, in Hz
  double peak_share = 0;       ///< of the excess

  // The rest concerns one link. Errors are relative, rms over the cycles, less the noise's part.
  double periods = 0;
  double envelope_error = 0;
  double envelope_change = 0;  ///< the spread of the model's own amplitudes
  double lost_share = 0;       ///< of the samples, if their loss is what makes the period jump
  double phase_error = 0;      ///< in rad
  double median_amplitude = 0;
  std::vector<Cycle> cycles;
  FaultAtStart hold, transient;
  Stop stop;

  /// Whether no test finds the residuals less like noise than this one does.
  bool is_most_significant(WhitenessTest test) const {
    return surprise[test] == std::ranges::max(surprise);
  }

  void serialize(auto& archive) {
    archive(scale, noise, variance, excess, misfit, over_noise, signal_to_noise, explained,
            worst_output, worst_misfit, surprise, autocorrelation, peak_frequency, peak_share,
            periods, envelope_error, envelope_change, lost_share, phase_error, median_amplitude,
            cycles, hold, transient, stop);
  }
};

/// `segments` are all those of the run, in order, and `own_fit` is the run's JᵀJ and Jᵀr with its
/// initial states eliminated.
Pattern pattern_of(const problem::Problem& problem, const problem::Point& point, std::size_t run,
                   std::span<const problem::Linearisation> segments,
                   const problem::Quadratic& own_fit);

/// Fills in the pattern's figures of one link. `moving` counts the samples before a tail at rest,
/// `white` is the variance of the residuals' white part, and `energy_at_top` is 2 ω0².
void add_cycles(Pattern& pattern, const problem::Linearisation& run, std::span<const double> time,
                std::size_t moving, double white, double energy_at_top);

/// The standard deviation of the white noise on a smooth signal, from its divided differences of
/// high order. Times may be irregular, and the odd outlier or jump does not count.
double white_noise(std::span<const double> time, std::span<const double> value);

/// −ln of the chance that χ² with so many degrees of freedom is at least `value`.
double chi_square_surprise(double value, double freedom);

}  // namespace pendula::analysis
