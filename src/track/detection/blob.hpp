// Measuring one spot to a fraction of a pixel.
#pragma once

#include "track/detection/channel.hpp"

namespace pendula::track {

struct Blob {
  Point at;            ///< the centroid
  float area = 0;      ///< pixels above half the contrast, which blur and light barely change
  float strength = 0;  ///< the contrast, times its appearance's gain
  int appearance = 0;
  int padding = 0;  ///< named, so that a spooled blob has no undefined bytes
};

using Blobs = std::vector<Blob>;

/// How a marker is told from what touches it. Each way shifts the centroid a little, so a marker is
/// cut the same way in every frame.
enum class Segmentation : std::uint8_t {
  low,   ///< just above its surroundings: the most precise
  high,  ///< near its top, above a strong shadow
  neck   ///< where it narrows into a rod of its own colour
};

/// The blob of about `radius` samples around `peak`, in stored pixels; nothing if it has no outline
/// of its own, or meets the border. A `background` is the image without what moves.
std::optional<Blob> measure(const ChannelImage& image, const Peak& peak, double radius,
                            Segmentation segmentation, const ChannelImage* background = nullptr);

/// Moves a small blob onto its rim in the brightness, as far as there is one. That helps where the
/// centroid is poor: codecs keep colour coarsely, and a rod draws it aside.
Point centre_of_rim(const ChannelImage& brightness, const Blob& blob);

}  // namespace pendula::track
