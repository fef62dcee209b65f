// One channel of a frame, in which markers are peaks, and the search for those peaks.
#pragma once

#include "track/video/video.hpp"

namespace pendula::track {

/// What sets a marker off from its surroundings. Neighbours in the list are opposites.
enum class Channel : std::uint8_t { bright, dark, red, cyan, green, magenta, blue, yellow };

inline constexpr std::array<std::string_view, 8> channel_names{
    "bright", "dark", "red", "cyan", "green", "magenta", "blue", "yellow"};

inline bool is_colour(Channel channel) { return channel > Channel::dark; }

/// A level of colour counts double: it has half the range, and shadows and glints have none.
inline double channel_gain(Channel channel) { return is_colour(channel) ? 2 : 1; }

/// A spot that stands above the ring around it. Positions are samples of the image.
struct Peak {
  int x = 0;
  int y = 0;
  double top = 0;
  std::array<int, 12> ring{};  ///< ascending
  bool changed = false;        ///< since the frame before

  double base() const { return ring[4]; }
  double contrast() const { return top - base(); }

  /// The contrast on its weakest side: little for an edge, a line or a corner.
  double prominence() const { return top - (ring[9] + ring[10] + ring[11]) / 3.0; }
};

struct ChannelImage {
  cv::Mat1b samples;
  int step = 1;  ///< the width of a sample, in pixels

  /// A colour needs a frame that has colour.
  ChannelImage(const Frame& frame, Channel channel);

  Point in_pixels(Point sample) const { return enlarged(sample, step); }

  /// Beyond the border, the border's value.
  int at(int x, int y) const {
    return samples(std::clamp(y, 0, samples.rows - 1), std::clamp(x, 0, samples.cols - 1));
  }

  /// The samples at every `pitch`, up to `half` of them to each side of (x, y).
  cv::Mat1b cutout(int x, int y, int half, int pitch) const {
    return resample(samples, {2 * half + 1, 2 * half + 1},
                    Point(x - half * pitch, y - half * pitch), pitch, Point(0, pitch),
                    cv::BORDER_REPLICATE, true);
  }

  /// The spot of `radius` samples at (x, y), whether or not it stands out.
  Peak probe(int x, int y, double radius) const;

  /// The spots that stand out by `threshold`, several for each marker. Where the image differs from
  /// `before`, streaks count too: that is how a fast marker looks.
  std::vector<Peak> peaks(double radius, int threshold, const ChannelImage& before) const;
};

}  // namespace pendula::track
