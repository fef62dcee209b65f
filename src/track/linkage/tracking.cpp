#include "track/linkage/tracking.hpp"

namespace pendula::track {
namespace {

/// Expects a link to keep its rate, and learns how far it may depart from that.
class Prediction {
 public:
  /// The table outweighs the prediction, which settles ties and vets a marker that is seen alone.
  std::vector<Pose> gated(std::vector<Pose> candidates, double time) const {
    if (seen_ < 2) return candidates;
    const double elapsed = time - time_;
    const double allowed = 0.05 * (1 + missed_) + 0.2 * std::abs(rate_) * elapsed +
                           0.5 * acceleration_ * elapsed * (elapsed + interval_);
    for (Pose& pose : candidates) {
      const double innovation = std::abs(wrapped(pose.turn - turn_ - rate_ * elapsed)) / allowed;
      pose.score -= 0.9 * innovation / (2 + innovation);
      if (pose.seen == 1 && innovation > 4) pose.seen = 0;
    }
    std::erase_if(candidates, [](const Pose& pose) { return pose.seen == 0; });
    return candidates;
  }

  void miss() { ++missed_; }

  void see(double time, double turn) {
    constexpr int longest_extrapolation = 8;  // frames
    if (missed_ > longest_extrapolation) *this = {};
    if (seen_ > 0) {
      interval_ = time - time_;
      const double change = wrapped(turn - turn_ - rate_ * interval_) / interval_;
      // A rate of over half a turn a frame cannot be told from a slower one.
      rate_ = missed_ > 0 ? rate_ + change : wrapped(turn - turn_) / interval_;
      if (seen_ > 1) acceleration_ = std::max(0.9 * acceleration_, std::abs(change) / interval_);
    }
    time_ = time;
    turn_ = turn;
    missed_ = 0;
    ++seen_;
  }

 private:
  double time_ = 0;
  double turn_ = 0;
  double rate_ = 0;
  double acceleration_ = 0;
  double interval_ = 0;
  int seen_ = 0;
  int missed_ = 0;
};

/// The poses of the upper link or, below an `upper` pose, of the lower. An upper pose is also
/// credited with the best lower pose that it allows.
std::vector<Pose> scored_poses(const std::vector<Link>& links,
                               std::span<const Prediction> predictions, const Detections& frame,
                               const std::optional<Pose>& upper) {
  if (upper) {
    return predictions[1].gated(
        poses(links[1], upper->in_picture(links[1].axis), frame.blobs, upper->blob), frame.time);
  }
  std::vector<Pose> candidates =
      predictions[0].gated(poses(links[0], links[0].axis, frame.blobs), frame.time);
  if (links.size() == 1 || candidates.size() == 1) return candidates;
  for (Pose& pose : candidates) {
    double best = 0;
    for (const Pose& lower : scored_poses(links, predictions, frame, pose))
      best = std::max(best, lower.score);
    pose.score += best;
  }
  return candidates;
}

}  // namespace

double Angles::typical_sigma() const {
  std::vector<double> known = sigma;
  std::erase_if(known, is_gap);
  return median(std::move(known));
}

Tracks follow(const Linkage& linkage, const Spool& spool) {
  const std::vector<Link>& links = linkage.links;
  Tracks tracks{{}, std::vector<Angles>(links.size())};
  std::vector<Prediction> predictions(links.size());
  spool.for_each([&](Detections& frame) {
    linkage.remove_scenery(frame.blobs);
    Detections named{frame.time};
    std::optional<Pose> pose;
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (i == 0 || pose) pose = clear_best(scored_poses(links, predictions, frame, pose));
      for (std::size_t m = 0; m < links[i].markers.size(); ++m) {
        const bool seen = pose && pose->blob[m] != Pose::hidden;
        named.blobs.push_back(seen ? frame.blobs[pose->blob[m]] : Blob{});
      }
      const auto mean = pose ? estimate_turn(links[i], *pose, frame.blobs) : std::nullopt;
      if (mean) {
        pose->turn = mean->angle;
        predictions[i].see(frame.time, mean->angle);
      } else {
        pose.reset();
        predictions[i].miss();
      }
      tracks.links[i].value.push_back(mean ? pi / 2 - mean->angle : gap);
      tracks.links[i].sigma.push_back(mean ? mean->sigma : gap);
    }
    tracks.time.push_back(frame.time);
    tracks.markers.append(named);
  });
  for (Angles& link : tracks.links) unwrap(tracks.time, link.value);
  return tracks;
}

void unwrap(std::span<const double> time, std::span<double> angle) {
  const auto rate_from = [&](std::size_t i) {
    if (i + 1 >= angle.size() || std::isnan(angle[i] + angle[i + 1])) return 0.0;
    return wrapped(angle[i + 1] - angle[i]) / (time[i + 1] - time[i]);
  };
  std::optional<std::size_t> last;
  for (std::size_t i = 0; i < angle.size(); ++i) {
    if (std::isnan(angle[i])) continue;
    double expected = last ? angle[*last] : 0;
    if (last && *last > 0 && i > *last + 1) {
      // The rates on both sides bridge a gap, unless they would carry it too far to be trusted.
      const double travel = (rate_from(*last - 1) + rate_from(i)) / 2 * (time[i] - time[*last]);
      if (std::abs(travel) < 2 * pi && time[i] - time[*last] < 0.5) expected += travel;
    }
    angle[i] = expected + wrapped(angle[i] - expected);
    last = i;
  }
}

}  // namespace pendula::track
