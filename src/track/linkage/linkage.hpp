// Learning the pendulum from its blobs. Those of the upper link circle a fixed point; seen from
// that link, those of the lower link do the same.
#pragma once

#include "track/detection/spool.hpp"
#include "track/linkage/link.hpp"

namespace pendula::track {

struct Circle {
  Point centre;
  double radius = 0;
  int appearance = 0;

  double miss(const Blob& blob) const { return std::abs(length(blob.at - centre) - radius); }
};

/// By RANSAC, the circle on which frame after frame has a moving blob. The frames are shuffled.
std::optional<Circle> consensus_circle(std::span<const Blobs> frames, double tolerance,
                                       std::optional<Point> centre);

/// Bundle adjustment of the markers' places and, unless it is held, the axis, with each frame's
/// turn free. For a single marker this is the geometric circle fit.
void adjust(Link& link, std::span<const Blobs> frames, bool hold_axis);

/// The places at which `share` of the frames have a blob, and hardly any have one just beside.
std::vector<Marker> fixed_points(const Frames& frames, double tolerance, double share);

/// As a shadow is, or a glint on a link.
bool too_faint(const Marker& point, const Marker& marker);

/// The frames as a camera fixed to the link would have taken them.
Frames seen_from(const Link& link, const Frames& frames);

/// The link of the best circle among `seeds`, which are some or all of the frames' blobs.
std::optional<Link> find_link(const Frames& frames, const Frames& seeds, double tolerance,
                              std::optional<Point> axis);

struct Linkage {
  /// Upper, then lower. Each lies along the x axis at a turn of zero, with its markers in order of
  /// distance from the axis.
  std::vector<Link> links;
  std::vector<Marker> scenery;  ///< what looks like a marker, but never moves
  bool unexplained = false;     ///< whether, beside one link, something else moves in most frames

  void remove_scenery(Blobs& blobs) const;
};

/// A few hundred frames, spread over the motion and not over time, and shuffled. They hold only the
/// blobs of the given appearances.
Frames key_frames(const Spool& spool, const std::vector<int>& appearances, double marker_radius);

/// Offers `accept` each linkage of one link or two that it finds, the plainest first, until it
/// says that one explains all that moves.
void discover(Frames frames, double marker_radius, std::optional<Point> pivot,
              const std::function<bool(Linkage)>& accept);

/// Keeps the markers whose numbers are in `groups`, a group for each link. Throws InputError for a
/// number that is unknown or repeated, or whose marker does not move with its group's link.
void regroup(Linkage& linkage, const std::vector<std::vector<int>>& groups);

}  // namespace pendula::track
