// The selected columns as complete rows in the order of their times, and what is done to them.
#pragma once

#include <span>
#include <vector>

#include "model/family.hpp"
#include "recording/infer/selection.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {

/// A series on its way from a file's numbers to SI units.
struct Samples {
  static constexpr std::size_t fewest = 8;

  Quantity quantity = Quantity::angle;
  const model::Family* family = &model::linkage(1);  ///< whose motion they are taken for
  std::vector<double> time;                ///< strictly rising, from the file's first sample
  std::vector<std::vector<double>> value;  ///< [link][sample]
  std::vector<std::vector<double>> sigma;  ///< [link][sample], or empty
  std::vector<double> restarts;            ///< the times at which the file's clock began again
  double origin = 0;  ///< what the file's clock read at time 0, in its own unit
  Heading time_heading;
  bool time_counts_rows = false;
  bool has_inexact_times = false;
  bool from_positions = false;     ///< until scaled, the values are each link's x, then each y
  std::vector<double> per_radian;  ///< [link], once scaled: the file's units in a radian
  double position_step = 0;        ///< once scaled: a pixel's angle, if positions were rounded
  std::vector<Heading> headings;   ///< [link]

  /// Removes the samples whose flag is set.
  void remove(const std::vector<bool>& flags);
};

Samples gather(Selection& selection);

/// Makes sorted times strictly rising, and restores those that were rounded or delayed.
void restore_times(Samples& samples, Choices& choices);

/// The samples that two files, one for each link, have at the same times.
Samples join_links(Samples upper, Samples lower, Choices& choices);

/// How the file's numbers become radians.
struct Scale {
  std::vector<double> per_radian;              ///< for each link, in the file's units
  std::optional<std::array<double, 2>> pivot;  ///< set if the numbers are positions
  bool y_down = false;
};

void apply_scale(const Scale& scale, Samples& samples, Choices& choices);

/// Exchanges the two links' angles or positions.
void swap_links(Samples& samples);

/// The samples of these stretches, less each link's `zero`.
Series excerpt(const Samples& samples, std::initializer_list<signal::IndexRange> stretches,
               const std::vector<double>& zero);

/// Leaves out values such as -999, which would mislead the search for the unit.
void remove_error_codes(Samples& samples, Choices& choices);

/// Unwraps the angles, and leaves out frozen stretches and outliers.
void repair(Samples& samples, Choices& choices);

/// The values with each outlier replaced by what its neighbours suggest.
std::vector<double> without_spikes(std::span<const double> time, std::span<const double> value);

/// [link][sample] within a window: inverse standard deviations, scaled to an rms of 1.
std::vector<std::vector<double>> weights(const Samples& samples, signal::IndexRange window,
                                         Choices& choices);

}  // namespace pendula::recording
