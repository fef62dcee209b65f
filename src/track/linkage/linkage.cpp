#include "track/linkage/linkage.hpp"

#include <deque>
#include <random>

#include "support/refusal.hpp"

namespace pendula::track {
namespace {

bool is_second_link(const Link& upper, const Link& lower) {
  const Marker above = std::ranges::max(upper.markers, {}, &Marker::strength);
  const Marker below = std::ranges::max(lower.markers, {}, &Marker::strength);
  // Markers that nearly touch are parts of one bob, even if it rocks on its hook.
  return !too_faint(below, above) && lower.reach() > 1.5 * (above.radius() + below.radius()) &&
         length(lower.axis) > 3 * lower.tolerance;
}

void align_and_number(std::vector<Link>& links) {
  int number = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    Point direction;
    for (const Marker& marker : links[i].markers) direction += marker.place;
    if (i + 1 < links.size()) {
      direction = links[i + 1].axis;
      links[i + 1].axis = length(direction);
    }
    for (Marker& marker : links[i].markers) {
      marker.place *= std::polar(1.0, -std::arg(direction));
      marker.number = ++number;
    }
  }
}

/// On a short arc, a marker on the axis places it better than the fit does.
void snap_to_axis_marker(Link& link, const std::vector<Marker>& fixed, const Frames& frames,
                         double tolerance) {
  if (link.axis_sigma < 0.3 || fixed.empty()) return;
  const auto distance = [&](const Marker& point) { return length(point.place - link.axis); };
  const Marker nearest = std::ranges::min(fixed, {}, distance);
  if (distance(nearest) > std::min(3 * link.axis_sigma, 0.1 * link.reach())) return;
  std::optional<Link> held = find_link(frames, frames, tolerance, nearest.place);
  if (!held || held->scatter > 1.5 * link.scatter) return;
  held->held_sigma += distance(nearest) / 2;  // the spot may only lie near the axis
  link = *held;
}

/// Adds the link that hangs from the linkage's only one, if there is such a link.
void add_lower_link(Linkage& linkage, const Frames& frames, double tolerance) {
  const Link upper = linkage.links.front();
  Frames rest = seen_from(upper, frames);
  const std::vector<Marker> attached = fixed_points(rest, tolerance, 0.3);
  for (Blobs& blobs : rest) {
    std::erase_if(blobs, [&](const Blob& blob) {
      const auto is_here = [&](const Marker& m) {
        return length(blob.at - m.place) < 2 * tolerance;
      };
      return blob.strength < 0.3 * upper.markers.back().strength ||
             std::ranges::any_of(attached, is_here);
    });
  }
  std::optional<Link> lower = find_link(rest, rest, tolerance, {});
  if (lower) snap_to_axis_marker(*lower, upper.markers, rest, tolerance);
  if (!lower || lower->axis_sigma > 0.05 * lower->reach()) {
    // Links that barely bend do not show their joint, but the last marker is likely to be on it.
    lower = find_link(rest, rest, tolerance, upper.markers.back().place);
    if (lower && lower->scatter > 3 * upper.scatter) lower.reset();
    if (lower) lower->axis_assumed = true;
  }
  if (lower && is_second_link(upper, *lower)) {
    linkage.links.push_back(*lower);
  } else {
    linkage.unexplained = std::ranges::count_if(rest, &Blobs::empty) < std::ssize(rest) / 4;
  }
}

void remove_markers(const Link& link, Frames& frames) {
  for (Blobs& blobs : frames) {
    const std::optional<Pose> pose = clear_best(poses(link, link.axis, blobs));
    if (!pose) continue;
    for (int index = static_cast<int>(blobs.size()); index-- > 0;) {
      if (std::ranges::count(pose->blob, index) > 0) blobs.erase(blobs.begin() + index);
    }
  }
}

/// The marker with this number, placed on link `to`. Only one on the joint moves with both links.
Marker moved_to(const std::vector<Link>& links, int number, std::size_t to) {
  for (std::size_t from = 0; from < links.size(); ++from) {
    const auto found = std::ranges::find(links[from].markers, number, &Marker::number);
    if (found == links[from].markers.end()) continue;
    Marker marker = *found;
    if (from == to) return marker;
    const Point joint = links[1].axis;
    if (length(marker.place - (from == 0 ? joint : 0)) > links[from].tolerance) {
      refuse("--link: marker {} moves with link {}, so it cannot be on link {}", number, from + 1,
             to + 1);
    }
    marker.place = to == 0 ? joint : 0;
    return marker;
  }
  refuse("--link: there is no marker {}; they are numbered 1 to {}", number,
         links.back().markers.back().number);
}

}  // namespace

void Linkage::remove_scenery(Blobs& blobs) const {
  std::erase_if(blobs, [&](const Blob& blob) {
    return std::ranges::any_of(scenery, [&](const Marker& point) {
      return point.appearance == blob.appearance &&
             std::norm(point.place - blob.at) < 1 + point.area / 50 &&
             blob.area * blob.strength < 1.5 * point.area * point.strength;
    });
  });
}

Frames key_frames(const Spool& spool, const std::vector<int>& appearances, double marker_radius) {
  constexpr std::size_t most = 300;
  constexpr std::size_t memory = 3;  // frames, so that a flickering spot is not taken for motion
  const double step = std::max(1.5, 0.4 * marker_radius);
  std::minstd_rand random;
  std::deque<Blobs> recent;
  const auto is_new = [&](const Blob& blob) {
    return std::ranges::none_of(recent, [&](const Blobs& blobs) {
      return std::ranges::any_of(
          blobs, [&](const Blob& old) { return std::norm(old.at - blob.at) < square(step); });
    });
  };
  Frames sample;
  std::size_t count = 0;
  spool.for_each([&](Detections& frame) {
    std::erase_if(frame.blobs, [&](const Blob& b) {
      return std::ranges::count(appearances, b.appearance) == 0;
    });
    if (std::ranges::none_of(frame.blobs, is_new)) return;
    recent.push_back(frame.blobs);
    if (recent.size() > memory) recent.pop_front();
    // Reservoir sampling that shuffles as it fills.
    const std::size_t slot = random() % ++count;
    if (sample.size() < most) {
      sample.push_back(frame.blobs);
      std::swap(sample[slot], sample.back());
    } else if (slot < most) {
      sample[slot] = frame.blobs;
    }
  });
  return sample;
}

void discover(Frames frames, double marker_radius, std::optional<Point> pivot,
              const std::function<bool(Linkage)>& accept) {
  constexpr std::size_t fewest_frames = 8;
  const double usual = std::max(1.5, 0.4 * marker_radius);
  if (frames.size() < fewest_frames) return;
  // More blobs than a rig has markers are clutter, such as digits, which shows only now and then.
  const bool cluttered = frames[0].size() + frames[1].size() + frames[2].size() > 3 * 12;
  const Linkage empty{{}, fixed_points(frames, usual / 2, cluttered ? 0.05 : 0.4)};
  for (Blobs& blobs : frames) empty.remove_scenery(blobs);
  std::optional<Link> first;
  // Two links in their slow mode move almost as one, and only a tighter tolerance parts them.
  for (const double tolerance : {usual, usual / 4}) {
    Frames seeds = frames;
    // What circles most plainly may be no pendulum or, in a gentle swing, the lower link.
    for (int round = 0; round < 4; ++round) {
      std::optional<Link> upper = find_link(frames, seeds, tolerance, pivot);
      if (!upper) break;
      snap_to_axis_marker(*upper, empty.scenery, frames, tolerance);
      Linkage linkage{{*upper}, empty.scenery};
      add_lower_link(linkage, frames, tolerance);
      align_and_number(linkage.links);
      for (Link& link : linkage.links) link.tolerance = std::max(link.tolerance, 1.5 * usual);
      if (!first) first = upper;
      if (tolerance < usual && upper->scatter > 0.6 * first->scatter) break;
      if ((tolerance == usual || linkage.links.size() == 2) && accept(linkage)) break;
      remove_markers(*upper, seeds);
    }
    if (!first || first->markers.size() == 1) return;
  }
}

void regroup(Linkage& linkage, const std::vector<std::vector<int>>& groups) {
  if (groups.size() > linkage.links.size()) {
    refuse("--link is given {} times, but the markers form {} link(s)", groups.size(),
           linkage.links.size());
  }
  std::vector<Link> links(linkage.links.begin(), linkage.links.begin() + std::ssize(groups));
  std::vector<int> used;
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i].markers.clear();
    for (const int number : groups[i]) {
      if (std::ranges::count(used, number) > 0) {
        refuse("--link: marker {} is named twice", number);
      }
      used.push_back(number);
      links[i].markers.push_back(moved_to(linkage.links, number, i));
    }
    std::ranges::sort(links[i].markers, {}, [](const Marker& m) { return length(m.place); });
    if (links[i].reach() < 2 * links[i].tolerance) {
      refuse("--link: link {} needs a marker away from its axis", i + 1);
    }
  }
  linkage.links = std::move(links);
}

}  // namespace pendula::track
