#include "track/video/stabiliser.hpp"

#include <opencv2/video/tracking.hpp>
#include <random>

#include "signal/regression.hpp"

namespace pendula::track {
namespace {

using Corners = std::vector<cv::Point2f>;

// Distances are in pixels of the reduced picture, which is at most this long.
constexpr int reduced_size = 500;
constexpr double corner_tolerance = 0.6;
constexpr double least_shift = 0.2;  // below it, the measurement is noisier than the camera

cv::Mat reduced(cv::Mat luma) {
  while (std::max(luma.cols, luma.rows) > reduced_size) cv::pyrDown(luma, luma);
  return luma * (100 / (cv::mean(luma)[0] + 1));  // whatever the automatic exposure does
}

Corners corners_of(const cv::Mat& image) {
  constexpr double faintest = 4e-4;  // an eigenvalue; a corner of 25 levels has it, noise has not
  cv::Mat smooth;
  cv::GaussianBlur(image, smooth, {}, 1);
  Corners corners;
  std::vector<float> quality;
  cv::goodFeaturesToTrack(smooth, corners, 60, 1e-3, std::max(image.cols, image.rows) / 14.0,
                          cv::noArray(), quality, 5);
  corners.resize(std::ranges::count_if(quality, [](float q) { return q > faintest; }));
  return corners;
}

/// Whether the corners span enough of the picture to be background: a pendulum's lie near a line.
bool span_background(const Corners& corners, const cv::Mat& image) {
  Corners hull;
  if (corners.size() >= 3) cv::convexHull(corners, hull);
  return !hull.empty() && cv::contourArea(hull) > 0.1 * image.size().area();
}

/// A similarity, which takes a point p of the reference to factor * p + shift.
struct CameraMotion {
  Point factor = 1;
  Point shift;
  Corners inliers;
  double distance = 0;  ///< that they have moved, rms
};

CameraMotion camera_motion(const cv::Mat& reference, const Corners& corners, const cv::Mat& image) {
  Corners moved;
  std::vector<std::uint8_t> found;
  cv::calcOpticalFlowPyrLK(reference, image, corners, moved, found, cv::noArray(), {15, 15});
  const auto from = [&](std::size_t i) { return Point(corners[i].x, corners[i].y); };
  const auto to = [&](std::size_t i) { return Point(moved[i].x, moved[i].y); };
  CameraMotion best;
  std::minstd_rand random;
  for (int draw = 0; draw < 60; ++draw) {
    // The first hypothesis is a camera that stands still, and two corners give each of the others.
    const std::size_t a = random() % corners.size();
    const std::size_t b = random() % corners.size();
    const Point factor = draw == 0 || a == b ? 1 : (to(a) - to(b)) / (from(a) - from(b));
    const Point shift = draw == 0 ? 0 : to(a) - factor * from(a);
    signal::Regression<4> problem(least_ridge);
    CameraMotion motion;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      if (found[i] == 0 || length(factor * from(i) + shift - to(i)) > corner_tolerance) continue;
      problem.add({corners[i].x, -corners[i].y, 1, 0}, moved[i].x);
      problem.add({corners[i].y, corners[i].x, 0, 1}, moved[i].y);
      motion.inliers.push_back(corners[i]);
    }
    if (motion.inliers.size() <= best.inliers.size()) continue;
    if (draw > 0 && !span_background(motion.inliers, image)) continue;
    const Eigen::Vector4d fit = problem.solution();
    best = {{fit[0], fit[1]}, {fit[2], fit[3]}, motion.inliers, 0};
    for (const cv::Point2f& corner : best.inliers) {
      best.distance += std::norm((best.factor - 1.0) * Point(corner.x, corner.y) + best.shift);
    }
    best.distance = std::sqrt(best.distance / static_cast<double>(best.inliers.size()));
  }
  return best;
}

}  // namespace

Stabiliser::Stabiliser(const std::vector<Frame>& samples) {
  constexpr std::size_t textured = 20;  // corners: more than a pendulum and a hand can have
  std::vector<cv::Mat> images(samples.size());
  std::ranges::transform(samples, images.begin(), reduced, &Frame::luma);
  const auto half = (std::ssize(images) + 1) / 2;
  for (std::size_t quarter = 2; quarter < 5 && !images.empty(); ++quarter) {
    const cv::Mat& reference = images[quarter % 4 * images.size() / 4];
    const Corners corners = corners_of(reference);
    if (!span_background(corners, reference)) continue;
    Corners votes;
    for (const cv::Mat& image : images) {
      const Corners kept = camera_motion(reference, corners, image).inliers;
      if (span_background(kept, image)) votes.insert(votes.end(), kept.begin(), kept.end());
    }
    Corners steady = corners;
    std::erase_if(steady, [&](auto c) { return std::ranges::count(votes, c) < half; });
    // A textured scene without steady corners is kept too: its frames then fail, one by one.
    const bool found = span_background(steady, reference);
    if (!found && corners.size() < textured) continue;
    reference_ = reference;
    corners_ = found ? steady : corners;
    if (found) return;
  }
}

std::optional<Frame> Stabiliser::operator()(Frame frame) {
  constexpr double largest_tremor = 0.08;  // of the picture's length; parallax grows with it
  if (is_blind()) return frame;
  if (still_frames_ > still_interval && still_frames_++ % still_interval != 0) return frame;
  const CameraMotion motion = camera_motion(reference_, corners_, reduced(frame.luma));
  if (4 * motion.inliers.size() < corners_.size() ||
      motion.distance > largest_tremor * std::max(reference_.cols, reference_.rows)) {
    still_frames_ = std::min(still_frames_, still_interval);
    return std::nullopt;
  }
  still_frames_ = motion.distance < least_shift ? still_frames_ + 1 : 0;
  if (still_frames_ > still_interval) return frame;
  const double scale = std::round(1.0 * frame.luma.cols / reference_.cols);
  largest_shift_ = std::max(largest_shift_, scale * motion.distance);
  for (cv::Mat* plane : {&frame.luma, &frame.blue, &frame.red}) {
    if (plane->empty()) continue;
    const Point shift = motion.shift * (plane == &frame.luma ? scale : scale / frame.chroma_step);
    // Interpolating an HD picture would double the work, for less than the motion's own error.
    *plane = resample(*plane, plane->size(), shift, motion.factor, motion.factor * Point(0, 1),
                      cv::BORDER_REPLICATE, plane == &frame.luma && scale >= 4);
  }
  return frame;
}

}  // namespace pendula::track
