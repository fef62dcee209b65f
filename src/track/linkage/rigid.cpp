// Finding what moves as one: the markers that keep their places on a turning link.
#include "track/linkage/linkage.hpp"

namespace pendula::track {
namespace {

/// Each frame's blob of the marker's appearance within `distance` of its place.
Blobs gather(const Frames& frames, const Marker& marker, double distance) {
  Blobs found;
  for (const Blobs& blobs : frames) {
    const auto near = std::ranges::find_if(blobs, [&](const Blob& blob) {
      return blob.appearance == marker.appearance &&
             std::norm(blob.at - marker.place) < square(distance);
    });
    if (near != blobs.end()) found.push_back(*near);
  }
  return found;
}

Marker typical_of(const Blobs& blobs) {
  const auto middle = [&](const auto& property) {
    std::vector<double> values(blobs.size());
    std::ranges::transform(blobs, values.begin(), property);
    return median(values);
  };
  Marker marker{{middle([](const Blob& b) { return b.at.real(); }),
                 middle([](const Blob& b) { return b.at.imag(); })},
                blobs.front().appearance,
                middle(&Blob::area),
                middle(&Blob::strength)};
  marker.area_spread =
      1.48 * middle([&](const Blob& b) { return std::abs(b.area / marker.area - 1); });
  return marker;
}

/// Drops a marker that another appearance shows better, and a spot too faint beside the others.
std::vector<Marker> distinct(std::vector<Marker> points) {
  std::ranges::stable_sort(points, std::greater{}, &Marker::strength);
  std::vector<Marker> markers;
  for (const Marker& point : points) {
    const auto dominates = [&](const Marker& marker) {
      return length(marker.place - point.place) < std::max(marker.radius(), point.radius()) ||
             too_faint(point, marker);
    };
    if (std::ranges::none_of(markers, dominates)) markers.push_back(point);
  }
  std::ranges::sort(markers, {}, [](const Marker& marker) { return length(marker.place); });
  return markers;
}

Blobs carried(Blobs blobs, const Pose& pose) {
  for (Blob& blob : blobs) blob.at = pose.on_link(blob.at);
  return blobs;
}

/// As `seen_from` a link, when only one circle of it is known. Several markers may share that
/// circle, so this uses the frames with the usual number on it, and of those the first marker.
Frames seen_from_circle(const Circle& circle, const Frames& frames, double tolerance) {
  std::array<Frames, 5> by_count;
  for (const Blobs& blobs : frames) {
    std::size_t count = 0;
    Point first;
    for (const Blob& blob : blobs) {
      if (blob.appearance != circle.appearance || circle.miss(blob) > tolerance) continue;
      const Point arm = blob.at - circle.centre;
      if (count++ == 0 || std::arg(arm / first) < 0) first = arm;
    }
    if (count == 0 || count >= by_count.size()) continue;
    by_count[count].push_back(carried(blobs, {circle.centre, std::arg(first)}));
  }
  return *std::ranges::max_element(by_count, {}, &Frames::size);
}

}  // namespace

std::vector<Marker> fixed_points(const Frames& frames, double tolerance, double share) {
  constexpr std::size_t seed_frames = 12;
  const double enough = std::max(3.0, share * static_cast<double>(frames.size()));
  std::vector<Marker> points;
  for (std::size_t i = 0; i < std::min(seed_frames, frames.size()); ++i) {
    for (const Blob& seed : frames[i]) {
      const auto known = [&](const Marker& point) {
        return point.appearance == seed.appearance && length(point.place - seed.at) < 3 * tolerance;
      };
      if (std::ranges::any_of(points, known)) continue;
      const Marker point = typical_of(gather(frames, {seed.at, seed.appearance}, tolerance));
      const Blobs close = gather(frames, point, tolerance);
      const auto count = static_cast<double>(close.size());
      if (count < enough) continue;
      if (count < 0.75 * static_cast<double>(gather(frames, point, 3 * tolerance).size())) continue;
      points.push_back(typical_of(close));
    }
  }
  return points;
}

bool too_faint(const Marker& point, const Marker& marker) {
  return point.strength < (marker.appearance == point.appearance ? 0.45 : 0.3) * marker.strength;
}

Frames seen_from(const Link& link, const Frames& frames) {
  Frames seen;
  for (const Blobs& blobs : frames) {
    const std::optional<Pose> pose = clear_best(poses(link, link.axis, blobs));
    const auto mean = pose ? estimate_turn(link, *pose, blobs) : std::nullopt;
    if (mean) seen.push_back(carried(blobs, {link.axis, mean->angle}));
  }
  return seen;
}

std::optional<Link> find_link(const Frames& frames, const Frames& seeds, double tolerance,
                              std::optional<Point> axis) {
  const std::optional<Circle> circle = consensus_circle(seeds, tolerance, axis);
  if (!circle) return std::nullopt;
  Link link{circle->centre, {}, 1.5 * tolerance, tolerance / 3};
  // Each round knows the turn better, and so finds markers that are farther out or seen less often.
  for (int round = 0; round < 3; ++round) {
    const std::size_t known = link.markers.size();
    link.markers = distinct(
        round == 0 ? fixed_points(seen_from_circle(*circle, frames, tolerance), tolerance, 0.5)
                   : fixed_points(seen_from(link, frames), tolerance, 0.3));
    if (link.reach() < 4 * tolerance) return std::nullopt;
    adjust(link, frames, axis.has_value());
    if (link.markers.size() == known) break;
  }
  // Blobs that fill the whole band are there by chance.
  if (link.scatter > 0.45 * link.tolerance) return std::nullopt;
  link.tolerance = std::clamp(6 * link.scatter, link.tolerance, 2 * link.tolerance);
  return link;
}

}  // namespace pendula::track
