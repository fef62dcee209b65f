// A rigid link, and the naming of its markers in one frame.
#pragma once

#include "track/detection/detector.hpp"

namespace pendula::track {

using Frames = std::vector<Blobs>;

struct Marker {
  Point place;  ///< on its link, from the axis
  int appearance = 0;
  double area = 0;  ///< typical values of its blobs
  double strength = 0;
  double area_spread = 0;  ///< relative
  int number = 0;          ///< as the user sees it, from 1

  double radius() const { return std::sqrt(area / pi); }
};

/// The markers' places are the link's neighbour table: they fix the distance and the bearing from
/// each marker to every other and to the axis, however the link turns.
struct Link {
  Point axis;  ///< in the picture for the upper link; on the upper link for the lower
  std::vector<Marker> markers;  ///< from the axis outwards
  double tolerance = 0;         ///< how far from its place a marker may be seen, in pixels
  double scatter = 0;           ///< how far it typically is, along one direction
  double axis_sigma = 0;        ///< pixels, if the axis is fitted
  double held_sigma = 0;        ///< pixels, if it is given or marked
  bool axis_assumed = false;    ///< to be at the last marker of the link above

  double reach() const { return markers.empty() ? 0 : length(markers.back().place); }
};

/// One way to lay a link over a frame's blobs.
struct Pose {
  static constexpr int hidden = -1;

  Point axis;
  double turn = 0;        ///< clockwise
  std::vector<int> blob;  ///< for each marker
  int seen = 0;
  double score = 0;  ///< up to 1 for each marker seen

  Point in_picture(Point place) const { return axis + place * std::polar(1.0, turn); }
  Point on_link(Point at) const { return (at - axis) * std::polar(1.0, -turn); }
};

/// Every pose about `axis` that puts a marker on a blob like it. Blobs in `taken` are not used.
std::vector<Pose> poses(const Link& link, Point axis, const Blobs& blobs,
                        std::span<const int> taken = {});

/// The best pose, unless a different one is nearly as good.
std::optional<Pose> clear_best(std::vector<Pose> candidates);

struct AngleEstimate {
  double angle = 0;
  double sigma = pi;
};

/// The mean and the standard deviation of the turn over all pairs among the axis and the markers in
/// sight. Nothing if each of those markers is partly hidden.
std::optional<AngleEstimate> estimate_turn(const Link& link, const Pose& pose, const Blobs& blobs);

}  // namespace pendula::track
