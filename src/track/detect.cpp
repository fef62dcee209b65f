#include "track/detect.hpp"

namespace pendula::track {
namespace {

/// Measures the most promising peaks, each marker once.
std::vector<Blob> blobs_of(const Field& field, const Field& before, const Look& look) {
  constexpr int most_attempts = 48;
  const double radius = look.radius / field.step();
  const int threshold = std::max(6, static_cast<int>(0.2 * look.contrast));
  std::vector<Peak> peaks = field.peaks(radius, threshold, before);
  // Of the scenery, only what could be a marker on the pivot is worth measuring.
  std::erase_if(peaks, [&](const Peak& peak) {
    return field.at(peak.x, peak.y) - look.backdrop->at(peak.x, peak.y) < threshold &&
           !peak.changed && peak.prominence() < 0.6 * peak.contrast();
  });
  std::ranges::stable_sort(peaks, std::greater{}, [](const Peak& peak) {
    return (peak.contrast() + 0.25 * peak.prominence()) * (peak.changed ? 1.5 : 1);
  });
  std::vector<Blob> blobs;
  std::vector<Point> tried;
  for (const Peak& peak : peaks) {
    const Point at = field.in_pixels(Point(peak.x, peak.y));
    const auto near = [&](Point other) { return length(at - other) < 1.6 * look.radius; };
    if (std::ranges::any_of(tried, near) || std::ranges::any_of(blobs, near, &Blob::at)) continue;
    if (tried.size() == most_attempts) break;
    tried.push_back(at);
    std::optional<Blob> blob = measure(field, peak, radius, look.cut, &*look.backdrop);
    if (!blob && look.cut == Cut::low)
      blob = measure(field, peak, radius, Cut::high, &*look.backdrop);
    if (!blob || blob->area < 0.4 * square(look.radius)) continue;
    const auto same = [&](Point other) { return length(blob->at - other) < look.radius; };
    if (std::ranges::none_of(blobs, same, &Blob::at)) blobs.push_back(*blob);
  }
  return blobs;
}

}  // namespace

std::vector<Blob> Detector::operator()(const Frame& frame) {
  std::vector<Blob> all;
  for (std::size_t i = 0; i < looks_.size(); ++i) {
    const Field field(frame, looks_[i].channel);
    if (before_.size() == i) before_.push_back(field);
    for (Blob blob : blobs_of(field, before_[i], looks_[i])) {
      if (is_colour(looks_[i].channel) || looks_[i].cut == Cut::neck) {
        blob.at = centre_of_rim({frame, Channel::bright}, blob);
      }
      blob.at = view_.shown(blob.at);
      blob.strength *= static_cast<float>(worth(looks_[i].channel));
      blob.look = static_cast<int>(i);
      all.push_back(blob);
    }
    before_[i] = field;
  }
  return all;
}

}  // namespace pendula::track
