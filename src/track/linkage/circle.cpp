// The circle on which a marker moves, and its refinement with every marker of the link.
#include "signal/circle.hpp"

#include <Eigen/LU>
#include <random>

#include "track/linkage/linkage.hpp"

namespace pendula::track {
namespace {

std::optional<Circle> through(const Blob& a, const Blob& b, const Blob& c) {
  const double twice_area = (std::conj(b.at - a.at) * (c.at - a.at)).imag();
  if (a.appearance != b.appearance || a.appearance != c.appearance || std::abs(twice_area) < 1)
    return std::nullopt;
  const Point offset = signal::to_circumcentre(a.at, b.at, c.at);
  return Circle{a.at + offset, length(offset), a.appearance};
}

/// A frame counts by how close its blob is to the circle, how strong, and how far from the last:
/// so a bob outvotes its shadow, and scenery that trembles.
double support(const Circle& circle, std::span<const Blobs> frames, double tolerance) {
  constexpr std::size_t trial = 16;  // frames after which a hopeless circle is given up
  double sum = 0;
  std::size_t hits = 0;
  Point last;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (i == trial && 4 * hits < trial) return 0;
    const Blob* best = nullptr;
    double least = tolerance;
    for (const Blob& blob : frames[i]) {
      if (const double miss = circle.miss(blob);
          miss < least && blob.appearance == circle.appearance) {
        least = miss;
        best = &blob;
      }
    }
    const double travel = best == nullptr ? 0 : length(best->at - last);
    if (travel < tolerance / 2) continue;
    last = best->at;
    ++hits;
    sum += std::sqrt(best->strength) * std::min(1.0, travel / (3 * tolerance)) /
           (1 + square(4 * least / tolerance));
  }
  return 4 * hits < frames.size() ? 0 : sum;
}

/// One frame's normal equations: for the axis and each marker's place, with the right-hand side as
/// a last column. The frame's own turn is eliminated from them by a Schur complement.
Eigen::MatrixXd normal_equations(const Link& link, const Pose& pose, const Blobs& blobs,
                                 bool hold_axis, std::vector<double>& misses) {
  const Point rotation = std::polar(1.0, pose.turn), i(0, 1);
  const Eigen::Index turn = 2 * std::ssize(link.markers) + 3;
  Eigen::MatrixXd sum = Eigen::MatrixXd::Zero(turn + 1, turn + 1);
  for (Eigen::Index m = 0; m < std::ssize(link.markers); ++m) {
    if (pose.blob[m] == Pose::hidden) continue;
    const Point arm = link.markers[m].place * rotation;
    const Point miss = blobs[pose.blob[m]].at - link.axis - arm;
    misses.push_back(length(miss));
    Eigen::VectorXcd slopes = Eigen::VectorXcd::Zero(turn + 1);  // of the marker's position
    if (!hold_axis) slopes.head<2>() << 1, i;
    slopes.segment<2>(2 + 2 * m) << rotation, i * rotation;
    slopes.tail<2>() << miss, i * arm;
    sum += (slopes * slopes.adjoint()).real() / (1 + std::norm(miss / (3 * link.scatter)));
  }
  return (sum - sum.col(turn) * sum.row(turn) / sum(turn, turn)).topLeftCorner(turn - 1, turn);
}

/// One Gauss–Newton step; returns how far the axis moved.
double adjust_once(Link& link, std::span<const Blobs> frames, bool hold_axis) {
  const Eigen::Index unknowns = 2 + 2 * std::ssize(link.markers);
  // Turning all places together changes nothing, so one more equation rules it out.
  Eigen::VectorXd together = Eigen::VectorXd::Zero(unknowns + 1);
  for (Eigen::Index k = 2; k < unknowns; k += 2) {
    const Point place = link.markers[k / 2 - 1].place / link.reach();
    together.segment<2>(k) << -place.imag(), place.real();
  }
  Eigen::MatrixXd normal = together.head(unknowns) * together.transpose();
  std::vector<double> misses;
  for (const Blobs& blobs : frames) {
    const std::optional<Pose> pose = clear_best(poses(link, link.axis, blobs));
    if (pose) normal += normal_equations(link, *pose, blobs, hold_axis, misses);
  }
  if (std::ssize(misses) < unknowns) return 0;
  normal.diagonal().array() += 1e-9;
  const Eigen::MatrixXd covariance = normal.leftCols(unknowns).inverse();
  const Eigen::VectorXd step = covariance * normal.col(unknowns);
  const double shift = length({step[0], step[1]});
  const double share = std::min(1.0, 0.2 * link.reach() / shift);
  link.axis += share * Point(step[0], step[1]);
  for (std::size_t m = 0; m < link.markers.size(); ++m) {
    link.markers[m].place += share * Point(step[2 + 2 * m], step[3 + 2 * m]);
  }
  // A lone marker can only miss along its radius.
  link.scatter = std::max(0.02, median(misses) * (link.markers.size() == 1 ? 1.48 : 1));
  // Errors repeat from swing to swing, so many frames are worth no more than a few dozen.
  const double repeats = std::max(1.0, static_cast<double>(frames.size()) / 30);
  link.axis_sigma =
      hold_axis ? 0 : link.scatter * std::sqrt(repeats * (covariance(0, 0) + covariance(1, 1)));
  link.held_sigma = hold_axis ? 1 : 0;
  return shift;
}

}  // namespace

std::optional<Circle> consensus_circle(std::span<const Blobs> frames, double tolerance,
                                       std::optional<Point> centre) {
  std::vector<Blob> all;
  for (const Blobs& blobs : frames) all.insert(all.end(), blobs.begin(), blobs.end());
  if (4 * all.size() < frames.size() || all.size() < 3) return std::nullopt;
  const std::size_t per_frame = 1 + all.size() / frames.size();
  const std::size_t draws = std::min<std::size_t>(120 * per_frame * per_frame, 6000);
  std::minstd_rand random;
  std::optional<Circle> best;
  double most = 0;
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const Blob& a = all[random() % all.size()];
    const Blob& b = all[random() % all.size()];
    const Blob& c = all[random() % all.size()];
    const std::optional<Circle> circle =
        centre ? Circle{*centre, length(a.at - *centre), a.appearance} : through(a, b, c);
    if (!circle || circle->radius < 4 * tolerance) continue;
    if (const double votes = support(*circle, frames, tolerance); votes > most) {
      most = votes;
      best = circle;
    }
  }
  return best;
}

void adjust(Link& link, std::span<const Blobs> frames, bool hold_axis) {
  for (int step = 0; step < 15; ++step) {
    if (adjust_once(link, frames, hold_axis) < 0.02 && step > 0) break;
  }
}

}  // namespace pendula::track
