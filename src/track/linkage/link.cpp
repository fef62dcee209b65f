#include "track/linkage/link.hpp"

namespace pendula::track {
namespace {

/// The light that a blob holds, over the marker's. Motion blur spreads it, but keeps the sum.
double flux_ratio(const Marker& marker, const Blob& blob) {
  return blob.area * blob.strength / (marker.area * marker.strength);
}

bool resembles(const Marker& marker, const Blob& blob) {
  const double flux = flux_ratio(marker, blob);
  return blob.appearance == marker.appearance && flux > 0.25 && flux < 4;
}

/// Names each marker after the nearest blob to where `turn` puts it, and refines the turn.
Pose pose_near(const Link& link, Point axis, double turn, const Blobs& blobs,
               std::span<const int> taken) {
  Pose pose{axis, turn, std::vector<int>(link.markers.size(), Pose::hidden)};
  const Point rotation = std::polar(1.0, turn);
  Point alignment;
  for (std::size_t m = 0; m < link.markers.size(); ++m) {
    const Marker& marker = link.markers[m];
    double least = square(link.tolerance);
    for (int b = 0; b < std::ssize(blobs); ++b) {
      const double miss = std::norm(blobs[b].at - axis - marker.place * rotation);
      const bool is_free = std::ranges::count(taken, b) + std::ranges::count(pose.blob, b) == 0;
      if (miss < least && resembles(marker, blobs[b]) && is_free) {
        least = miss;
        pose.blob[m] = b;
      }
    }
    if (pose.blob[m] == Pose::hidden) continue;
    const Blob& blob = blobs[pose.blob[m]];
    alignment += (blob.at - axis) * std::conj(marker.place);
    ++pose.seen;
    pose.score += 1 - 0.4 * least / square(link.tolerance) -
                  0.3 * std::min(1.0, std::abs(std::log(flux_ratio(marker, blob))));
  }
  pose.turn = std::arg(alignment);
  return pose;
}

/// By how much the marker's area varies when nothing is wrong with it.
double area_tolerance(const Marker& marker) {
  return std::clamp(2 * marker.area_spread, 0.05, 0.3);
}

/// The share of the marker that is hidden, or that is something else which touches it. Its centroid
/// is off by about that share of its radius.
double occlusion(const Marker& marker, const Blob& blob) {
  const double area = blob.area / marker.area;
  const double surplus = std::min(area, flux_ratio(marker, blob)) - 1.15 - area_tolerance(marker);
  return std::max({0.0, 1 - area_tolerance(marker) - area, surplus});
}

struct Node {
  Point place;
  Point seen;  ///< from the axis, and turned back by the pose
  double reliability = 0;
  double weight = 0;
};

/// A pair weighs as the square of its length, since its direction is that much surer.
AngleEstimate over_pairs(std::span<const Node> nodes) {
  double total = 0;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Point side = nodes[i].place - nodes[j].place;
      const double weight = nodes[i].weight * nodes[j].weight * std::norm(side);
      const double turn = std::arg((nodes[i].seen - nodes[j].seen) * std::conj(side));
      total += weight;
      sum += weight * turn;
      squares += weight * turn * turn;
    }
  }
  return {sum / total, std::sqrt(std::max(0.0, squares / total - square(sum / total)))};
}

}  // namespace

std::vector<Pose> poses(const Link& link, Point axis, const Blobs& blobs,
                        std::span<const int> taken) {
  std::vector<Pose> found;
  // From the outside in: the farthest marker gives the surest turn.
  for (std::size_t m = link.markers.size(); m-- > 0;) {
    const Marker& marker = link.markers[m];
    const double radius = length(marker.place);
    if (radius < 2 * link.tolerance) continue;
    for (int b = 0; b < std::ssize(blobs); ++b) {
      const Point arm = blobs[b].at - axis;
      if (std::abs(length(arm) - radius) >= link.tolerance || !resembles(marker, blobs[b]))
        continue;
      if (std::ranges::any_of(found, [&](const Pose& pose) { return pose.blob[m] == b; })) continue;
      Pose pose = pose_near(link, axis, std::arg(arm * std::conj(marker.place)), blobs, taken);
      if (pose.blob[m] == b) found.push_back(std::move(pose));
    }
  }
  return found;
}

std::optional<Pose> clear_best(std::vector<Pose> candidates) {
  if (candidates.empty()) return std::nullopt;
  std::ranges::stable_sort(candidates, std::greater{}, &Pose::score);
  const Pose& best = candidates.front();
  for (const Pose& rival : candidates) {
    if (rival.score > best.score - 0.1 && std::abs(wrapped(rival.turn - best.turn)) > 0.05) {
      return std::nullopt;
    }
  }
  return best;
}

std::optional<AngleEstimate> estimate_turn(const Link& link, const Pose& pose, const Blobs& blobs) {
  constexpr double axis_weight = 4;  // it is fitted to many frames
  std::vector<Node> nodes{{{}, {}, axis_weight, axis_weight}};
  double leverage = 0;
  for (std::size_t m = 0; m < link.markers.size(); ++m) {
    if (pose.blob[m] == Pose::hidden) continue;
    const Marker& marker = link.markers[m];
    const Blob& blob = blobs[pose.blob[m]];
    const double occluded = occlusion(marker, blob);
    const double reliability = 1 / (1 + square(2 * occluded * marker.radius() / link.scatter));
    nodes.push_back({marker.place, pose.on_link(blob.at), reliability, reliability});
    const double off_circle = std::abs(length(nodes.back().seen) - length(marker.place));
    // Markers that agree on a pose vouch for each other.
    const double tolerable = area_tolerance(marker) + 0.05 + 0.15 * (pose.seen - 1);
    if (occluded < tolerable && off_circle < 0.5 + 5 * link.scatter) {
      leverage += std::norm(marker.place);
    }
  }
  if (leverage < square(0.2 * link.reach())) return std::nullopt;
  AngleEstimate mean = over_pairs(nodes);
  for (int pass = 0; pass < 3 && nodes.size() > 2; ++pass) {
    for (Node& node : nodes) {
      const double miss = length(node.seen - node.place * std::polar(1.0, mean.angle));
      node.weight = node.reliability / (1 + square(miss / (2.5 * link.scatter)));
    }
    mean = over_pairs(nodes);
  }
  // One pair has no spread, and a few may agree by chance.
  return AngleEstimate{pose.turn + mean.angle,
                       std::max(mean.sigma, link.scatter / std::sqrt(leverage))};
}

}  // namespace pendula::track
