// Which angle is "hanging". The picture's vertical is only a guess: the camera may be tilted, and
// the markers need not lie along the link.
#include <fmt/format.h>

#include "support/refusal.hpp"
#include "track/swing/dynamics.hpp"

namespace pendula::track {
namespace {

/// The first spell in which all links are still and near their centres: a hand holds them still
/// too, but elsewhere. Only the time before the swing counts, since friction stops a swing off
/// centre.
std::optional<Zero> rest_interval(const Motion& motion, const std::vector<AngleEstimate>& centres,
                                  double noise) {
  constexpr double shortest = 0.2;  // s
  const double swing = std::min(1.0, spread_of(motion.angle.front()));
  const double stillness = std::clamp(5 * noise, 0.002, 0.02);
  const auto all_within = [&](std::size_t i, std::size_t first, double distance) {
    return std::ranges::all_of(motion.angle, [&](const std::vector<double>& angle) {
      return std::abs(angle[i] - angle[first]) < distance;
    });
  };
  for (std::size_t first = 0; first < motion.time.size() && all_within(first, 0, 0.1); ++first) {
    std::size_t end = first;
    while (end < motion.time.size() && all_within(end, first, stillness)) ++end;
    if (end < first + 5 || motion.time[end - 1] - motion.time[first] < shortest) continue;
    Zero zero{{},
              fmt::format("hanging still from {:.2f} to {:.2f} s", motion.time[first],
                          motion.time[end - 1])};
    for (std::size_t k = 0; k < centres.size(); ++k) {
      const double* angle = motion.angle[k].data();
      zero.angles.push_back(median({angle + first, angle + end}));
      const double allowed = 0.03 * swing + std::min(3 * centres[k].sigma, 0.3 * swing);
      if (std::abs(wrapped(zero.angles[k] - centres[k].angle)) > allowed) return std::nullopt;
    }
    return zero;
  }
  return std::nullopt;
}

}  // namespace

Zero find_zero(const Tracks& tracks) {
  const Motion motion(tracks);
  const std::vector<AngleEstimate> centres = equilibria(motion);
  const double noise = tracks.links.back().typical_sigma();
  if (const auto rest = rest_interval(motion, centres, noise)) return *rest;

  // A centre that is poorly known must differ clearly from the vertical to be preferred to it.
  Zero zero{{}, "the picture's vertical"};
  for (const AngleEstimate& centre : centres) {
    const bool telling = centre.sigma < 5e-4 || std::abs(centre.angle) > 3 * centre.sigma;
    zero.angles.push_back(telling ? centre.angle : 0);
    if (telling) zero.source = "the swing's centre";
  }
  return zero;
}

Zero zero_at(const Tracks& tracks, double at) {
  const std::vector<double>& time = tracks.time;
  const double reach = std::max(0.05, signal::sample_interval(time) / 2);
  Zero zero{{}, fmt::format("the frames at {:g} s", at)};
  for (const Angles& link : tracks.links) {
    std::vector<double> near;
    for (std::size_t i = 0; i < time.size(); ++i) {
      if (std::abs(time[i] - at) <= reach && !is_gap(link.value[i])) near.push_back(link.value[i]);
    }
    if (near.empty()) {
      refuse("--hanging-at {:g}: no frame then shows every link; the video runs from 0 to {:.2f} s",
             at, time.back());
    }
    zero.angles.push_back(median(near));
  }
  return zero;
}

}  // namespace pendula::track
