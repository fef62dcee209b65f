// Placing the pivot. An error along the link scales every angle, and a short arc barely shows it.
#include "track/track.hpp"

namespace pendula::track {
namespace {

/// The upper link's outermost marker, as it swings.
struct Arc {
  Point pivot;
  Point arm;             ///< from the pivot to the middle of the swing
  double centre = 0;     ///< the link's angle there
  double amplitude = 0;  ///< of the widest swings

  Arc(const Link& link, const Tracks& tracks) : pivot(link.axis) {
    const signal::Range range = signal::robust_range(Motion(tracks).angle.front());
    centre = range.middle();
    amplitude = range.width() / 2;
    arm = link.markers.back().place * std::polar(1.0, pi / 2 - centre);
  }

  Point at(double angle) const { return pivot + arm * std::polar(1.0, centre - angle); }
};

constexpr int strip_bands = 24;  // along a strip; each is the mean of its rows

struct Strip {
  double angle = 0;  ///< of the link
  cv::Mat image;
};

/// Frames at even steps of the angle through the first wide swings, reduced by `pitch`.
std::vector<Strip> swing_images(Video& video, const Stabiliser& camera, const Arc& arc,
                                const std::vector<double>& angles, double pitch) {
  constexpr std::size_t most = 32;
  std::vector<Strip> strips;
  for (std::size_t i = 0; i < angles.size() && strips.size() < most; ++i) {
    std::optional<Frame> frame = video.next();
    const double step = std::abs(angles[i] - (strips.empty() ? arc.centre : strips.back().angle));
    if (!frame || !(step > (strips.empty() ? 0.7 : 0.25) * arc.amplitude)) continue;
    if (frame = camera.single(*frame); !frame) continue;
    cv::resize(frame->luma, strips.emplace_back(Strip{angles[i]}).image, {}, 1 / pitch, 1 / pitch,
               cv::INTER_AREA);
  }
  return strips;
}

/// Scales each band to unit length, unless it is blank: a hand must not outweigh a string.
cv::Mat1f normalised(cv::Mat1f bands) {
  for (int row = 0; row < bands.rows; ++row)
    bands.row(row) /= std::sqrt(bands.row(row).dot(bands.row(row)) + bands.cols);
  return bands;
}

/// The relative uncertainty of the angles' scale, with the pivot where the markers put it.
double scale_sigma(const Link& link, const Arc& arc, const View& view) {
  // A centroid's error depends on what lies behind the marker, and so is the same in every swing.
  // The whole video is worth three independent frames, where the axis' sigma counts on thirty.
  constexpr double systematic = 3.2;
  constexpr double unseen_bias = 0.04;     // of a marker's radius; it can leave no scatter
  constexpr double lens_curvature = 0.01;  // of a straight line, over the picture's length
  if (link.held_sigma > 0) return link.held_sigma / link.reach();
  const double bias = std::hypot(1, unseen_bias * link.markers.back().radius() / link.scatter);
  const double lens = lens_curvature * link.reach() / std::max(view.width, view.height);
  return std::hypot(systematic * bias * link.axis_sigma / link.reach(),
                    lens * std::cos(std::min(arc.amplitude, pi / 2)));
}

struct PivotEstimate {
  Point at;
  double scale_sigma = 0;
};

/// A string or a rod turns with the bob. Cut a strip from the bob towards the true pivot, and it
/// looks the same on both sides of the swing; towards any other point, it does not. Nothing if no
/// string can be seen.
std::optional<PivotEstimate> pivot_from_string(const Options& options, const Arc& arc,
                                               const Result& result) {
  constexpr double least_correlation = 0.4;  // noise reaches 0.25
  constexpr double step = 0.005;             // in the logarithm of the link's length
  constexpr double string_error = 0.25;      // pixels, across it
  Video video(options.video, options.threads);
  const View& view = video.view();
  const double sigma = result.scale_sigma;
  const Point middle = arc.at(arc.centre);
  const double size = std::max(view.width, view.height);
  // An arc that is all but straight may bend the wrong way.
  const double sense = sigma > 0.3 && arc.arm.imag() < 0 ? 1 : -1;
  const Point arm = sense * arc.arm * std::min(1.0, 2 * size / length(arc.arm));
  const double pitch = std::ceil(size / 1000);  // pixels of the video to one of a strip
  const double start = 2 * result.linkage.links.front().markers.back().radius();
  const double in_view = arm.imag() < 0 ? std::min(length(arm), middle.imag()) : length(arm);
  const double band = (in_view - start) / strip_bands;
  if (band < pitch) return std::nullopt;
  const int half = static_cast<int>(0.5 * start / pitch) + 3;
  const int wide = half + static_cast<int>(0.4 * size / pitch);

  std::vector<Strip> strips =
      swing_images(video, result.camera, arc, result.tracks.links.front().value, pitch);
  if (strips.empty()) return std::nullopt;
  cv::Mat1f sum(strips.front().image.size(), 0.0F);
  for (const Strip& strip : strips) cv::accumulate(strip.image, sum);
  const cv::Mat background = sum / static_cast<double>(strips.size());
  // Near the middle the string tells little, and is blurred.
  std::erase_if(strips,
                [&](auto& s) { return std::abs(s.angle - arc.centre) < 0.4 * arc.amplitude; });
  for (auto& [angle, image] : strips) {
    const Point up = std::polar(1.0, std::arg(middle + arm - arc.at(angle)));
    const auto stored = [&, bob = arc.at(angle)](double along, double across) {
      const Point shown = bob + up * Point(start + along * pitch, (across - wide) * pitch);
      return enlarged(view.stored(shown), 1 / pitch);
    };
    image = resample(cv::Mat1f(image) - background,
                     {2 * wide + 1, cvRound(strip_bands * band / pitch)}, stored(0, 0),
                     stored(0, 1) - stored(0, 0), stored(1, 0) - stored(0, 0), cv::BORDER_CONSTANT);
    cv::resize(image, image, {image.cols, strip_bands}, 0, 0, cv::INTER_AREA);
    cv::Mat shading;
    cv::blur(image, shading, {half | 1, 1});
    image -= shading;
  }

  std::optional<PivotEstimate> best;
  double highest = least_correlation;
  const int steps = static_cast<int>(std::log(1 + 5 * std::clamp(sigma, 0.06, 1.0)) / step);
  for (int i = -steps; i <= steps; ++i) {
    const Point pivot = middle + arm * std::exp(i * step);
    cv::Mat1f left(strip_bands, 8 * half, 0.0F);  // four samples to a pixel
    cv::Mat1f right = left.clone();
    for (const auto& [angle, image] : strips) {
      const Point turn = (pivot - arc.at(angle)) / (middle + arm - arc.at(angle));
      const double slope = turn.imag() / turn.real() / pitch;
      (angle < arc.centre ? left : right) +=
          resample(image, left.size(), wide - half + slope * (start + band / 2), 0.25,
                   {slope * band, 1}, cv::BORDER_CONSTANT);
    }
    // The sides may be shifted against each other: the bob's centroid need not be on the string.
    cv::Mat sums;
    cv::matchTemplate(normalised(left), normalised(right).colRange(half, 7 * half), sums,
                      cv::TM_CCORR);
    const double correlation =
        *std::max_element(sums.begin<float>(), sums.end<float>()) / strip_bands;
    if (correlation <= highest) continue;
    highest = correlation;
    // The rms length that shows.
    const double lever = correlation * strip_bands * band / std::sqrt(12);
    const double travel = lever * arc.amplitude * length(arc.arm) / length(pivot - middle);
    best = PivotEstimate{pivot, std::hypot(string_error * pitch / travel, step)};
    if (std::abs(i) == steps) best.reset();
  }
  return best;
}

/// Moves the axis to where the string or the rod points, if that is surer than the arc.
void follow_string(const Options& options, const Arc& arc, Result& result) {
  const std::optional<PivotEstimate> pivot = pivot_from_string(options, arc, result);
  if (!pivot || pivot->scale_sigma > result.scale_sigma) return;
  Link& link = result.linkage.links.front();
  const Point arm = arc.at(arc.centre) - pivot->at;
  for (Marker& marker : link.markers) {
    const Point seen = link.axis + marker.place * std::polar(1.0, pi / 2 - arc.centre);
    marker.place = (seen - pivot->at) * std::polar(1.0, -std::arg(arm));
  }
  link.axis = pivot->at;
  link.tolerance += std::abs(length(arc.at(arc.centre + arc.amplitude) - link.axis) - length(arm));
  adjust(link, key_frames(result.detections, {link.markers.back().appearance}, link.tolerance),
         true);
  result.tracks = follow(result.linkage, result.detections);
  result.scale_sigma = pivot->scale_sigma;
  result.pivot_source = "the string or rod";
}

}  // namespace

void place_pivot(const Options& options, const View& view, Result& result) {
  constexpr double good_enough = 0.01;
  constexpr double largest_scale_sigma = 0.4;  // beyond it, the arc may as well be straight
  const Link& link = result.linkage.links.front();
  result.pivot_source = link.held_sigma > 0 ? "a marker on it" : "the arc";
  if (options.pivot) result.pivot_source = "--pivot";
  const Arc arc(link, result.tracks);
  result.scale_sigma = scale_sigma(link, arc, view);
  if (result.linkage.links.size() == 1 && !options.pivot && result.scale_sigma >= good_enough)
    follow_string(options, arc, result);
  // A camera may lie on its side, but only a clear arc tells that from a mass on a spring.
  const Point arm = Arc(link, result.tracks).arm;
  if (result.scale_sigma > 0.05 && std::abs(arm.real()) > std::abs(arm.imag())) {
    options.refuse("nothing swings; what moves goes up and down along a line");
  }
  if (result.scale_sigma > largest_scale_sigma) {
    options.refuse(
        "the marker's path is too straight to place the pivot, and no string shows; give "
        "--pivot X,Y, or film a wider swing");
  }
}

}  // namespace pendula::track
