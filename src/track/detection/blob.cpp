#include "track/detection/blob.hpp"

#include "signal/regression.hpp"

namespace pendula::track {
namespace {

struct Patch {
  Point offset;  ///< of the centroid from the peak
  double area = 0;
  double extent = 0;  ///< from the peak to the farthest side
};

/// A square of samples around a peak, from 0 at the peak's base to 1 at its top. Before clutter, a
/// sample's level is how far it has come from the clutter to the top.
cv::Mat1f levels_around(const ChannelImage& image, const ChannelImage* background, const Peak& peak,
                        int half, int pitch, double radius) {
  const auto levels_of = [&](const ChannelImage& source) {
    cv::Mat1f levels;
    source.cutout(peak.x, peak.y, half, pitch)
        .convertTo(levels, CV_32F, 1 / peak.contrast(), -peak.base() / peak.contrast());
    return levels;
  };
  cv::Mat1f level = levels_of(image);
  if (background == nullptr) return level;
  cv::Mat1f behind = levels_of(*background);
  if (cv::countNonZero(level < behind - 0.4) > square(radius))
    return level;  // the marker's link covers it
  behind.setTo(0, (behind < 0) | (behind >= 0.8));
  return (level - behind) / (1 - behind);
}

/// The patch around the peak that lies above `floor`, a share of the contrast, if it closes within
/// `radii` of the marker. Large markers are sampled sparsely, so all cost the same.
std::optional<Patch> patch_of(const ChannelImage& image, const ChannelImage* background,
                              const Peak& peak, double radius, double radii, bool neck,
                              double floor) {
  const int pitch = std::max(1, static_cast<int>(radius / (radii > 4 ? 3 : 5)));
  radius /= pitch;
  const double smoothing = std::max(1.5, (neck ? 1.1 : 0.5) * radius);
  const int margin = static_cast<int>(smoothing);
  const int half = static_cast<int>(radii * radius) + margin + 2;
  const cv::Mat1f level = levels_around(image, background, peak, half, pitch, radius);

  // Clipping at both ends hides the background's pattern and the marker's shading. Smoothing then
  // fades a string or a rod of the marker's own colour; a square kernel would favour the diagonals.
  cv::Mat1f disc(2 * margin + 1, 2 * margin + 1);
  for (int i = 0; i < disc.size().area(); ++i)
    disc(i) = std::hypot(i % disc.cols - margin, i / disc.cols - margin) <= smoothing ? 1 : 0;
  cv::Mat1f cover = cv::min(cv::max((level - floor) / std::min(0.5, 1 - floor), 0), 1);
  cv::filter2D(cover, cover, -1, disc / cv::sum(disc)[0]);

  // The peak may lie on the marker's flank, so start from the highest sample near it.
  const int near = static_cast<int>(radius * (neck ? 1 : 0.5));
  const cv::Rect core(half - near, half - near, 2 * near + 1, 2 * near + 1);
  double top = 0;
  cv::Point summit;
  cv::minMaxLoc(cover(core), nullptr, &top, nullptr, &summit);
  if (top < 0.15) return std::nullopt;
  cover -= (neck ? 0.78 : 0.3) * top;
  cv::Mat1b region = cover > 0;
  cv::Rect box;
  cv::floodFill(region, summit + core.tl(), 1, &box);
  const int extent =
      std::max({half - box.x, half - box.y, box.br().x - 1 - half, box.br().y - 1 - half});
  if (extent >= half - margin) return std::nullopt;
  const cv::Moments moments = cv::moments(cover.setTo(0, region != 1));
  const Point centre = Point(moments.m10, moments.m01) / moments.m00;
  // Cut at the neck, the region is only the marker's core.
  if (neck)
    cv::circle(region, {cvRound(centre.real()), cvRound(centre.imag())}, cvFloor(1.3 * radius), 1,
               cv::FILLED);
  cv::Mat inside = cv::min(cv::max(2.5 * (level - 0.3), 0), 1);
  const double area = cv::sum(inside.setTo(0, region != 1))[0];
  return Patch{(centre - Point(half, half)) * (1.0 * pitch), area * pitch * pitch,
               1.0 * extent * pitch};
}

/// Just above the brightest background nearby, as a share of the contrast.
double floor_around(const Peak& peak) {
  double floor = 0.33;
  for (const int sample : peak.ring) {
    const double share = (sample - peak.base()) / peak.contrast();
    if (share < 0.5) floor = std::max(floor, share + 0.05);
  }
  return floor;
}

/// The peak, with the top of the marker's fullest part: a glint on a dark bob lowers its mean.
Peak with_full_top(const ChannelImage& image, Peak peak, double radius) {
  if (radius < 4) return peak;
  const cv::Mat1b core = image.cutout(peak.x, peak.y, 2, static_cast<int>(0.3 * radius));
  peak.top = std::max(peak.top, quantile({core.begin(), core.end()}, 0.84));
  return peak;
}

std::optional<Patch> outline(const ChannelImage& image, const ChannelImage* background,
                             const Peak& peak, double radius, Segmentation segmentation) {
  constexpr double high_floor = 0.72;
  if (peak.contrast() < 1) return std::nullopt;
  const double floor = segmentation == Segmentation::high ? high_floor : floor_around(peak);
  const bool neck = segmentation == Segmentation::neck;
  const auto close = patch_of(image, background, peak, radius, 2.2, neck, floor);
  if (close || !peak.changed) return close;
  return patch_of(image, background, peak, radius, 8, neck, floor);  // for a streak
}

}  // namespace

std::optional<Blob> measure(const ChannelImage& image, const Peak& peak, double radius,
                            Segmentation segmentation, const ChannelImage* background) {
  Peak seed = with_full_top(image, peak, radius);
  std::optional<Patch> patch = outline(image, background, seed, radius, segmentation);
  // A seed on the marker's flank misjudges both its top and its base.
  if (patch && length(patch->offset) > std::max(0.3 * radius, 0.8)) {
    seed = image.probe(seed.x + cvRound(patch->offset.real()),
                       seed.y + cvRound(patch->offset.imag()), radius);
    seed = with_full_top(image, seed, radius);
    seed.changed = peak.changed;
    patch = outline(image, background, seed, radius, segmentation);
  }
  if (!patch) return std::nullopt;
  const int clearance =
      std::min({seed.x, seed.y, image.samples.cols - 1 - seed.x, image.samples.rows - 1 - seed.y});
  if (clearance < patch->extent) return std::nullopt;
  return Blob{image.in_pixels(Point(seed.x, seed.y) + patch->offset),
              static_cast<float>(patch->area * square(image.step)),
              static_cast<float>(seed.contrast())};
}

Point centre_of_rim(const ChannelImage& brightness, const Blob& blob) {
  constexpr double largest = 16;     // pixels; a larger blob is precise enough
  constexpr double band = 2.5;       // pixels to each side of the rim
  constexpr double equal_slope = 5;  // levels a pixel, at which rim and centroid weigh the same
  const double radius = std::sqrt(blob.area / pi);
  if (radius > largest) return blob.at;
  const int half = static_cast<int>(radius + band) + 3;
  const Point middle(std::round(blob.at.real()), std::round(blob.at.imag()));
  const cv::Mat1b level =
      brightness.cutout(static_cast<int>(middle.real()), static_cast<int>(middle.imag()), half, 1);
  Point centre = blob.at;
  double rim = radius;
  for (int pass = 0; pass < 3; ++pass) {
    signal::Regression<3> shift(least_ridge);  // of the centre and of the rim
    const double prior = square(equal_slope) * 2 * pi * radius;
    shift.add({1.0, 0.0, 0.0}, (blob.at - centre).real(), prior);
    shift.add({0.0, 1.0, 0.0}, (blob.at - centre).imag(), prior);
    shift.add({0.0, 0.0, 1.0}, radius - rim, prior);
    for (int y = 1 - half; y < half; ++y) {
      for (int x = 1 - half; x < half; ++x) {
        const Point arm = middle + Point(x, y) - centre;
        const double miss = length(arm) - rim;
        if (std::abs(miss) >= band || length(arm) < 1) continue;
        const Point out = arm / length(arm);
        const std::uint8_t* at = &level(y + half, x + half);
        const Point slope =
            Point(at[1] - at[-1], at[level.cols] - at[-level.cols]) * std::conj(out) / 2.0;
        // Only an edge that faces the centre is the marker's own.
        const double edge = square(slope.real()) - 4 * square(slope.imag());
        if (edge <= 0) continue;
        shift.add({out.real(), out.imag(), 1.0}, miss, edge * (1 - square(miss / band)));
      }
    }
    const Eigen::Vector3d step = shift.solution();
    centre += Point(step[0], step[1]);
    rim += step[2];
  }
  return centre;
}

}  // namespace pendula::track
