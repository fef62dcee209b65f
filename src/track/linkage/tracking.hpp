// Following a known linkage from frame to frame.
#pragma once

#include "track/linkage/linkage.hpp"

namespace pendula::track {

/// A link's angle in every frame: radians, anticlockwise, unwrapped, and NaN in a gap.
struct Angles {
  std::vector<double> value;
  std::vector<double> sigma;

  std::size_t measured() const { return std::ranges::count(value, false, is_gap); }
  double typical_sigma() const;
};

struct Tracks {
  std::vector<double> time;
  std::vector<Angles> links;  ///< from the picture's downward vertical
  Spool markers;              ///< a blob for each marker, link by link; of no area where hidden

  /// The share of the frames in which all links have an angle.
  double coverage() const { return 1.0 * links.back().measured() / time.size(); }
};

Tracks follow(const Linkage& linkage, const Spool& spool);

/// Adds whole turns so that the angle is continuous and starts within half a turn of zero.
void unwrap(std::span<const double> time, std::span<double> angle);

}  // namespace pendula::track
