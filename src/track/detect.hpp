// Finding, in one frame, everything that looks like a marker.
#pragma once

#include "track/field.hpp"

namespace pendula::track {

/// One kind of marker.
struct Look {
  Channel channel = Channel::bright;
  double radius = 0;    ///< pixels
  double contrast = 0;  ///< levels of the channel, out of 255
};

struct Blob {
  Point at;            ///< the centroid
  float area = 0;      ///< pixels above half the contrast, which blur and light barely change
  float strength = 0;  ///< the contrast, times the channel's worth
  int look = 0;
};

/// The blob of about `radius` samples around `peak`, in stored pixels; nothing if it has no outline
/// of its own, or meets the border.
std::optional<Blob> measure(const Field& field, const Peak& peak, double radius);

class Detector {
 public:
  Detector(std::vector<Look> looks, const View& view) : looks_(std::move(looks)), view_(view) {}

  /// The blobs of the next frame, in the upright picture.
  std::vector<Blob> operator()(const Frame& frame);

 private:
  std::vector<Look> looks_;
  View view_;
  std::vector<Field> before_;
};

}  // namespace pendula::track
