// What markers look like, and finding in one frame everything that looks like them.
#pragma once

#include "track/detection/blob.hpp"

namespace pendula::track {

/// One kind of marker.
struct Appearance {
  Channel channel = Channel::bright;
  double radius = 0;    ///< pixels
  double contrast = 0;  ///< levels of the channel, out of 255
  Segmentation segmentation = Segmentation::low;
  double gain = 1;                         ///< from a blob's contrast to its strength
  std::optional<ChannelImage> background;  ///< the scene without what moves; a Detector needs it
};

class Detector {
 public:
  Detector(std::vector<Appearance> appearances, const View& view)
      : appearances_(std::move(appearances)), view_(view) {}

  /// The blobs of the next frame, in the upright picture.
  Blobs operator()(const Frame& frame);

 private:
  std::vector<Appearance> appearances_;
  View view_;
  std::vector<ChannelImage> before_;
  Blobs scenery_;
  std::size_t frames_ = 0;
};

/// A dozen frames spread over the video. Unless `thorough`, they are those that are cheap to reach.
std::vector<Frame> sample_frames(Video& video, bool thorough);

/// Fills in the `appearances` to detect, and returns sets of their indices to try, the most
/// promising first; none if nothing compact moves. A set has several where the markers differ in
/// colour or size. `channels` limits the search, if it has any.
std::vector<std::vector<int>> select_appearances(const std::vector<Frame>& frames,
                                                 std::span<const Channel> channels,
                                                 std::vector<Appearance>& appearances);

}  // namespace pendula::track
