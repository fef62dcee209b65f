#include "track/linkage.hpp"

#include <fmt/format.h>

#include <deque>
#include <random>

#include "pendula/error.hpp"
#include "track/circle.hpp"

namespace pendula::track {
namespace {

using Frames = std::vector<Blobs>;

/// Each frame's blob of the marker's look within `distance` of its place.
Blobs gather(const Frames& frames, const Marker& marker, double distance) {
  Blobs found;
  for (const Blobs& blobs : frames) {
    const auto near = std::ranges::find_if(blobs, [&](const Blob& blob) {
      return blob.look == marker.look && std::norm(blob.at - marker.place) < square(distance);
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
                blobs.front().look,
                middle(&Blob::area),
                middle(&Blob::strength)};
  marker.area_spread =
      1.48 * middle([&](const Blob& b) { return std::abs(b.area / marker.area - 1); });
  return marker;
}

/// The places at which `share` of the frames have a blob, and hardly any have one just beside.
std::vector<Marker> fixed_points(const Frames& frames, double tolerance, double share) {
  constexpr std::size_t seed_frames = 12;
  const double enough = std::max(3.0, share * static_cast<double>(frames.size()));
  std::vector<Marker> points;
  for (std::size_t i = 0; i < std::min(seed_frames, frames.size()); ++i) {
    for (const Blob& seed : frames[i]) {
      const auto known = [&](const Marker& point) {
        return point.look == seed.look && length(point.place - seed.at) < 3 * tolerance;
      };
      if (std::ranges::any_of(points, known)) continue;
      const Marker point = typical_of(gather(frames, {seed.at, seed.look}, tolerance));
      const Blobs close = gather(frames, point, tolerance);
      const auto count = static_cast<double>(close.size());
      if (count < enough) continue;
      if (count < 0.75 * static_cast<double>(gather(frames, point, 3 * tolerance).size())) continue;
      points.push_back(typical_of(close));
    }
  }
  return points;
}

/// Drops a marker that another look shows better, and what is too faint beside the others to be
/// one.
std::vector<Marker> distinct(std::vector<Marker> points) {
  std::ranges::stable_sort(points, std::greater{}, &Marker::strength);
  std::vector<Marker> markers;
  for (const Marker& point : points) {
    const auto outshines = [&](const Marker& marker) {
      return length(marker.place - point.place) <
                 std::sqrt(std::max(marker.area, point.area) / pi) ||
             point.strength < (marker.look == point.look ? 0.45 : 0.3) * marker.strength;
    };
    if (std::ranges::none_of(markers, outshines)) markers.push_back(point);
  }
  std::ranges::sort(markers, {}, [](const Marker& marker) { return length(marker.place); });
  return markers;
}

Blobs carried(Blobs blobs, const Pose& pose) {
  for (Blob& blob : blobs) blob.at = pose.on_link(blob.at);
  return blobs;
}

/// The frames as a camera fixed to the link would have taken them.
Frames seen_from(const Link& link, const Frames& frames) {
  Frames seen;
  for (const Blobs& blobs : frames) {
    if (auto pose = clear_best(poses(link, link.axis, blobs))) {
      if (const auto mean = web(link, *pose, blobs)) {
        pose->turn = mean->turn;
        seen.push_back(carried(blobs, *pose));
      }
    }
  }
  return seen;
}

/// The same, for a link of which only one circle is known. Several markers may share that circle,
/// so this uses the frames with the usual number on it, and of those the first marker.
Frames seen_from(const Circle& circle, const Frames& frames, double tolerance) {
  std::array<Frames, 5> by_count;
  for (const Blobs& blobs : frames) {
    std::size_t count = 0;
    Point first;
    for (const Blob& blob : blobs) {
      if (blob.look != circle.look || circle.miss(blob) > tolerance) continue;
      const Point arm = blob.at - circle.centre;
      if (count++ == 0 || std::arg(arm / first) < 0) first = arm;
    }
    if (count == 0 || count >= by_count.size()) continue;
    by_count[count].push_back(carried(blobs, {circle.centre, std::arg(first)}));
  }
  return *std::ranges::max_element(by_count, {}, &Frames::size);
}

std::optional<Link> find_link(const Frames& frames, double tolerance, std::optional<Point> axis) {
  const std::optional<Circle> circle = consensus_circle(frames, tolerance, axis);
  if (!circle) return std::nullopt;
  Link link{circle->centre, {}, 1.5 * tolerance, tolerance / 3};
  // Each round knows the turn better, and so finds markers that are farther out or seen less often.
  for (int round = 0; round < 3; ++round) {
    const std::size_t known = link.markers.size();
    link.markers =
        distinct(round == 0 ? fixed_points(seen_from(*circle, frames, tolerance), tolerance, 0.5)
                            : fixed_points(seen_from(link, frames), tolerance, 0.3));
    if (link.reach() < 4 * tolerance) return std::nullopt;
    adjust(link, frames, axis.has_value());
    if (link.markers.size() == known) break;
  }
  link.tolerance = std::clamp(6 * link.scatter, link.tolerance, 2 * link.tolerance);
  return link;
}

/// A shadow or a reflection keeps its offset from the bob, like a lower link that never turns.
bool turns_by_itself(const Link& upper, const Link& lower, const Frames& frames) {
  Point upper_sum;
  Point lower_sum;
  double count = 0;
  for (const Blobs& blobs : frames) {
    const auto above = clear_best(poses(upper, upper.axis, blobs));
    if (!above) continue;
    const auto below = clear_best(poses(lower, above->in_picture(lower.axis), blobs, above->blob));
    if (!below) continue;
    upper_sum += std::polar(1.0, above->turn);
    lower_sum += std::polar(1.0, below->turn);
    ++count;
  }
  return count > 0.4 * static_cast<double>(frames.size()) &&
         count - length(lower_sum) > 0.15 * (count - length(upper_sum));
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

/// On a short arc, a marker on the pivot places it better than the fit does.
void snap_to_pivot_marker(Link& link, const std::vector<Marker>& scenery, const Frames& frames) {
  if (link.axis_sigma < 0.3) return;
  for (const Marker& point : scenery) {
    if (length(point.place - link.axis) > std::min(3 * link.axis_sigma, 0.05 * link.reach()))
      continue;
    if (const std::optional<Link> held = find_link(frames, link.tolerance / 1.5, point.place)) {
      link = *held;
      return;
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
      throw InputError(
          fmt::format("--link: marker {} moves with link {}, so it cannot be on link {}", number,
                      from + 1, to + 1));
    }
    marker.place = to == 0 ? joint : 0;
    return marker;
  }
  throw InputError(fmt::format("--link: there is no marker {}; they are numbered 1 to {}", number,
                               links.back().markers.back().number));
}

}  // namespace

void Linkage::remove_scenery(Blobs& blobs) const {
  std::erase_if(blobs, [&](const Blob& blob) {
    return std::ranges::any_of(scenery, [&](const Marker& point) {
      return point.look == blob.look && std::norm(point.place - blob.at) < 1 + point.area / 50 &&
             blob.area * blob.strength < 1.5 * point.area * point.strength;
    });
  });
}

std::vector<Blobs> key_frames(Spool& spool, double marker_radius) {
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
  spool.rewind();
  for (Sighting sighting; spool.read(sighting);) {
    if (std::ranges::none_of(sighting.blobs, is_new)) continue;
    recent.push_back(sighting.blobs);
    if (recent.size() > memory) recent.pop_front();
    // Reservoir sampling that shuffles as it fills.
    const std::size_t slot = random() % ++count;
    if (sample.size() < most) {
      sample.push_back(sighting.blobs);
      std::swap(sample[slot], sample.back());
    } else if (slot < most) {
      sample[slot] = sighting.blobs;
    }
  }
  return sample;
}

Linkage discover(std::vector<Blobs> frames, double marker_radius, int most_links,
                 std::optional<Point> pivot) {
  constexpr std::size_t fewest_frames = 8;
  const double tolerance = std::max(1.5, 0.4 * marker_radius);
  Linkage linkage;
  if (frames.size() < fewest_frames) return linkage;
  linkage.scenery = fixed_points(frames, tolerance / 2, 0.4);
  for (Blobs& blobs : frames) linkage.remove_scenery(blobs);
  std::optional<Link> upper = find_link(frames, tolerance, pivot);
  if (!upper) return linkage;
  snap_to_pivot_marker(*upper, linkage.scenery, frames);
  linkage.links.push_back(*upper);

  Frames rest = seen_from(*upper, frames);
  const std::vector<Marker> riding = fixed_points(rest, tolerance, 0.3);
  const double faint = 0.3 * upper->markers.back().strength;
  for (Blobs& blobs : rest) {
    std::erase_if(blobs, [&](const Blob& blob) {
      return blob.strength < faint || std::ranges::any_of(riding, [&](const Marker& marker) {
               return length(blob.at - marker.place) < 2 * tolerance;
             });
    });
  }
  const std::optional<Link> lower = most_links > 1 ? find_link(rest, tolerance, {}) : std::nullopt;
  if (lower && length(lower->axis) > 4 * tolerance && turns_by_itself(*upper, *lower, frames)) {
    linkage.links.push_back(*lower);
  } else {
    linkage.strays = std::ranges::count_if(rest, &Blobs::empty) < std::ssize(rest) / 4;
  }
  align_and_number(linkage.links);
  return linkage;
}

void regroup(Linkage& linkage, const std::vector<std::vector<int>>& groups) {
  if (groups.size() > linkage.links.size()) {
    throw InputError(fmt::format("--link is given {} times, but the markers form {} link(s)",
                                 groups.size(), linkage.links.size()));
  }
  std::vector<Link> links(linkage.links.begin(), linkage.links.begin() + std::ssize(groups));
  std::vector<int> used;
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[i].markers.clear();
    for (const int number : groups[i]) {
      if (std::ranges::count(used, number) > 0) {
        throw InputError(fmt::format("--link: marker {} is named twice", number));
      }
      used.push_back(number);
      links[i].markers.push_back(moved_to(linkage.links, number, i));
    }
    if (links[i].reach() < 2 * links[i].tolerance) {
      throw InputError(fmt::format("--link: link {} needs a marker away from its axis", i + 1));
    }
    std::ranges::sort(links[i].markers, {}, [](const Marker& m) { return length(m.place); });
  }
  linkage.links = std::move(links);
}

}  // namespace pendula::track
