#include "track/detection/detector.hpp"

namespace pendula::track {
namespace {

/// Measures the most promising peaks, each marker once: those of the scenery, or the others.
Blobs blobs_of(const ChannelImage& image, const ChannelImage& before, const Appearance& appearance,
               bool scenery) {
  constexpr int most_attempts = 48;
  const double radius = appearance.radius / image.step;
  const int threshold = std::max(6, static_cast<int>(0.2 * appearance.contrast));
  std::vector<Peak> peaks = image.peaks(radius, threshold, before);
  // Of the scenery, only what could be a marker on the pivot is worth measuring.
  std::erase_if(peaks, [&](const Peak& peak) {
    const bool still =
        !peak.changed &&
        image.at(peak.x, peak.y) - appearance.background->at(peak.x, peak.y) < threshold;
    return still != scenery || (still && peak.prominence() < 0.6 * peak.contrast());
  });
  std::ranges::stable_sort(peaks, std::greater{}, [](const Peak& peak) {
    return (peak.contrast() + 0.25 * peak.prominence()) * (peak.changed ? 1.5 : 1);
  });
  Blobs blobs;
  std::vector<Point> tried;
  for (const Peak& peak : peaks) {
    const Point at = image.in_pixels(Point(peak.x, peak.y));
    const auto near = [&](Point other) { return length(at - other) < 1.6 * appearance.radius; };
    if (std::ranges::any_of(tried, near) || std::ranges::any_of(blobs, near, &Blob::at)) continue;
    if (tried.size() == most_attempts) break;
    tried.push_back(at);
    const auto as = [&](auto way) {
      return measure(image, peak, radius, way, &*appearance.background);
    };
    std::optional<Blob> blob = as(appearance.segmentation);
    if (!blob && appearance.segmentation == Segmentation::low) blob = as(Segmentation::high);
    if (!blob || blob->area < 0.4 * square(appearance.radius)) continue;
    const auto same = [&](Point other) { return length(blob->at - other) < appearance.radius; };
    if (std::ranges::none_of(blobs, same, &Blob::at)) blobs.push_back(*blob);
  }
  return blobs;
}

}  // namespace

Blobs Detector::operator()(const Frame& frame) {
  constexpr std::size_t scenery_interval = 32;  // frames; measuring it in each would be wasted
  const bool refresh = frames_++ % scenery_interval == 0;
  if (refresh) scenery_.clear();
  Blobs all;
  for (int i = 0; i < std::ssize(appearances_); ++i) {
    const Appearance& appearance = appearances_[i];
    const ChannelImage image(frame, appearance.channel);
    if (std::ssize(before_) == i) before_.push_back(image);
    for (const bool scenery : {false, true}) {
      if (scenery && !refresh) break;
      for (Blob blob : blobs_of(image, before_[i], appearance, scenery)) {
        if (is_colour(appearance.channel) || appearance.segmentation == Segmentation::neck) {
          blob.at = centre_of_rim({frame, Channel::bright}, blob);
        }
        (scenery ? scenery_ : all)
            .push_back({view_.shown(blob.at), blob.area,
                        static_cast<float>(blob.strength * appearance.gain), i});
      }
    }
    before_[i] = image;
  }
  for (const Blob& still : scenery_) {
    const auto same = [&](const Blob& blob) {
      return blob.appearance == still.appearance && pi * std::norm(blob.at - still.at) < still.area;
    };
    if (std::ranges::none_of(all, same)) all.push_back(still);
  }
  return all;
}

}  // namespace pendula::track
