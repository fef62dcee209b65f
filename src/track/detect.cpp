#include "track/detect.hpp"

namespace pendula::track {
namespace {

/// A square of samples around a peak. Large markers are sampled sparsely, so all cost the same.
class Window {
 public:
  Window(const Field& field, const Peak& peak, double radius, double radii)
      : pitch_(std::max(1, static_cast<int>(radius / 6))),
        blur_(std::max(1, static_cast<int>(0.4 * radius / pitch_))),
        half_(static_cast<int>(radii * radius / pitch_) + blur_ + 2),
        side_(2 * half_ + 1),
        level_(side_ * side_) {
    const auto base = static_cast<float>(peak.base());
    const auto scale = static_cast<float>(1 / peak.contrast());
    float* level = level_.data();
    for (int y = -half_; y <= half_; ++y) {
      for (int x = -half_; x <= half_; ++x) {
        *level++ =
            (static_cast<float>(field.at(peak.x + x * pitch_, peak.y + y * pitch_)) - base) * scale;
      }
    }
  }

  struct Patch {
    Point offset;  ///< of the centroid from the peak
    double area = 0;
    double extent = 0;  ///< from the peak to the farthest side
  };

  /// The patch around the peak that lies above `floor`, a share of the contrast, if it closes.
  std::optional<Patch> patch(float floor) const {
    std::vector<float> cover = smoothed_cover(floor);
    const int centre = half_ * side_ + half_;
    const float edge = 0.3F * cover[centre];
    if (edge < 0.05F) return std::nullopt;
    Point moment;
    double mass = 0;
    double area = 0;
    int extent = 0;
    std::vector<int> pending{centre};
    while (!pending.empty()) {
      const int i = pending.back();
      pending.pop_back();
      if (cover[i] <= edge) continue;
      const int x = i % side_ - half_;
      const int y = i / side_ - half_;
      extent = std::max({extent, std::abs(x), std::abs(y)});
      if (extent >= half_ - blur_) return std::nullopt;
      const double weight = cover[i] - edge;
      moment += weight * Point(x, y);
      mass += weight;
      area += std::clamp(2.5 * (level_[i] - std::max(0.3F, floor - 0.2F)), 0.0, 1.0);
      cover[i] = 0;
      for (const int next : {i - 1, i + 1, i - side_, i + side_}) {
        if (cover[next] > edge) pending.push_back(next);
      }
    }
    return Patch{moment * (pitch_ / mass), area * pitch_ * pitch_, 1.0 * extent * pitch_};
  }

 private:
  // Clipping at both ends hides the background's pattern and the marker's shading. Smoothing then
  // fades a string or a thin rod of the marker's own colour.
  std::vector<float> smoothed_cover(float floor) const {
    const float gain = 1 / std::min(0.5F, 1 - floor);
    std::vector<float> cover(level_.size());
    for (std::size_t i = 0; i < cover.size(); ++i) {
      const float share = (level_[i] - floor) * gain;
      cover[i] = 0.5F * (std::abs(share) - std::abs(share - 1) + 1);  // clamped to [0, 1]
    }
    const float weight = 1.0F / static_cast<float>(2 * blur_ + 1);
    for (const int stride : {1, side_}) {
      std::vector<float> sum(cover.size());
      const int margin = blur_ * stride;
      const int end = side_ * side_ - margin;
      for (int shift = -margin; shift <= margin; shift += stride) {
        for (int i = margin; i < end; ++i) sum[i] += weight * cover[i + shift];
      }
      cover = std::move(sum);
    }
    return cover;
  }

  int pitch_;
  int blur_;
  int half_;
  int side_;
  std::vector<float> level_;  // 0 at the peak's base, 1 at its top
};

/// Just above the brightest background nearby, as a share of the contrast.
float floor_around(const Peak& peak) {
  double floor = 0.25;
  for (const int sample : peak.ring) {
    const double share = (sample - peak.base()) / peak.contrast();
    if (share < 0.5) floor = std::max(floor, share + 0.05);
  }
  return static_cast<float>(floor);
}

std::optional<Window::Patch> outline(const Field& field, const Peak& peak, double radius) {
  if (peak.contrast() < 1) return std::nullopt;
  const Window close(field, peak, radius, 2.2);
  if (const auto patch = close.patch(floor_around(peak))) return patch;
  if (peak.changed) {
    if (const auto streak = Window(field, peak, radius, 8).patch(floor_around(peak))) return streak;
  }
  return close.patch(0.75F);
}

Point in_pixels(const Field& field, Point sample) {
  const double step = field.step();
  return sample * step + Point(step - 1, step - 1) / 2.0;
}

/// Measures the most promising peaks, each marker once.
std::vector<Blob> blobs_of(const Field& field, const Field& before, const Look& look) {
  constexpr int most_attempts = 48;
  const double radius = look.radius / field.step();
  const int threshold = std::max(6, static_cast<int>(0.2 * look.contrast));
  std::vector<Peak> peaks = field.peaks(radius, threshold, before);
  std::ranges::stable_sort(peaks, std::greater{}, [](const Peak& peak) {
    return (peak.contrast() + 0.25 * peak.prominence()) * (peak.changed ? 1.5 : 1);
  });
  std::vector<Blob> blobs;
  std::vector<Point> tried;
  for (const Peak& peak : peaks) {
    const Point at = in_pixels(field, Point(peak.x, peak.y));
    const auto near = [&](Point other) { return length(at - other) < 1.6 * look.radius; };
    if (std::ranges::any_of(tried, near) || std::ranges::any_of(blobs, near, &Blob::at)) continue;
    if (tried.size() == most_attempts) break;
    tried.push_back(at);
    const std::optional<Blob> blob = measure(field, peak, radius);
    if (!blob || blob->area < 0.4 * square(look.radius)) continue;
    const auto same = [&](Point other) { return length(blob->at - other) < look.radius; };
    if (std::ranges::none_of(blobs, same, &Blob::at)) blobs.push_back(*blob);
  }
  return blobs;
}

}  // namespace

std::optional<Blob> measure(const Field& field, const Peak& peak, double radius) {
  Peak seed = peak;
  std::optional<Window::Patch> patch = outline(field, seed, radius);
  // A seed on the marker's flank misjudges both its top and its base.
  if (patch && length(patch->offset) > std::max(0.3 * radius, 0.8)) {
    seed = field.probe(seed.x + static_cast<int>(std::lround(patch->offset.real())),
                       seed.y + static_cast<int>(std::lround(patch->offset.imag())), radius);
    seed.changed = peak.changed;
    patch = outline(field, seed, radius);
  }
  if (!patch) return std::nullopt;
  const int clearance =
      std::min({seed.x, seed.y, field.width() - 1 - seed.x, field.height() - 1 - seed.y});
  if (clearance < patch->extent) return std::nullopt;
  return Blob{in_pixels(field, Point(seed.x, seed.y) + patch->offset),
              static_cast<float>(patch->area * square(field.step())),
              static_cast<float>(seed.contrast())};
}

std::vector<Blob> Detector::operator()(const Frame& frame) {
  std::vector<Blob> all;
  for (std::size_t i = 0; i < looks_.size(); ++i) {
    const Field field(frame, looks_[i].channel);
    if (before_.size() == i) before_.push_back(field);
    for (Blob blob : blobs_of(field, before_[i], looks_[i])) {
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
