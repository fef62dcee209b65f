// Finding, in one frame, everything that looks like a marker.
#pragma once

#include "track/blob.hpp"

namespace pendula::track {

/// One kind of marker.
struct Look {
  Channel channel = Channel::bright;
  double radius = 0;    ///< pixels
  double contrast = 0;  ///< levels of the channel, out of 255
  Cut cut = Cut::low;
  std::optional<Field> backdrop;  ///< the scene without what moves; a Detector needs it
};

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
