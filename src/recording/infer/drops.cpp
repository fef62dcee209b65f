#include <algorithm>
#include <cmath>
#include <numeric>

#include "recording/infer/windows.hpp"

namespace pendula::recording {
namespace {

/// Shares of the peak speed: at rest, held still, held by a shaking hand, and beyond any lift.
constexpr double resting_speed = 0.005, still_speed = 0.006, held_speed = 0.05, falling_speed = 0.4;

/// In seconds. A free link is slow for less, at a turn, near the top, or once it has come to hang.
constexpr double shortest_hold = 0.3, shortest_first_hold = 0.6, shortest_rest = 1.5;

/// Over how many samples the angle is averaged: those of a twentieth of a second.
std::size_t reach_in(std::span<const double> time) {
  const double samples = std::clamp(0.05 / signal::sample_interval(time), 1.0, 1e5);
  return std::min(time.size() / 2, static_cast<std::size_t>(samples));
}

/// The faster link's speed, from the mean angles before and after. Nearer an end than their reach
/// it stays as it is there, since the noise of fewer samples would pass for a fall.
std::vector<double> speeds(std::span<const double> time,
                           std::span<const std::vector<double>> angles) {
  const std::size_t count = time.size(), reach = reach_in(time);
  const auto contrasts = [&](std::span<const double> value) {
    std::vector<double> sums(count + 1), result(count);
    std::partial_sum(value.begin(), value.end(), sums.begin() + 1);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = std::clamp(i, reach, count - reach);
      result[i] = sums[at + reach] - 2 * sums[at] + sums[at - reach];
    }
    return result;
  };
  const std::vector<double> durations = contrasts(time);
  std::vector<double> speed(count);
  for (const std::vector<double>& angle : angles) {
    const std::vector<double> distances = contrasts(angle);
    for (std::size_t i = 0; i < count; ++i)
      speed[i] = std::fmax(speed[i], std::abs(distances[i] / durations[i]));
  }
  return speed;
}

/// The speed below which links count as held. Noise alone must not reach it.
double holding_limit(std::span<const double> time, std::span<const std::vector<double>> angles,
                     double peak) {
  constexpr double noise_band = 4;  // standard deviations
  const auto reach = static_cast<double>(reach_in(time));
  const double noise = std::max(signal::noise_level(angles[0]), signal::noise_level(angles[1])) *
                       std::sqrt(2 / reach) / (reach * signal::sample_interval(time));
  return std::clamp(noise_band * noise, held_speed * peak, falling_speed / 2 * peak);
}

/// The stretches of at least `duration` in which the speed stays below `limit`.
std::vector<signal::IndexRange> slow_stretches(std::span<const double> time,
                                               std::span<const double> speed, double limit,
                                               double duration) {
  auto found = signal::divide(time.size(),
                              [&](auto i) { return (speed[i] < limit) != (speed[i - 1] < limit); });
  std::erase_if(found, [&](const signal::IndexRange& part) {
    return speed[part.begin] >= limit || time[part.end - 1] - time[part.begin] < duration;
  });
  return found;
}

/// The end of the last hold before sample `fast`, if there is one after `begin`.
std::optional<std::size_t> release_before(std::span<const double> time,
                                          std::span<const double> speed, signal::IndexRange before,
                                          double peak, double limit) {
  const auto holds = slow_stretches(before.of(time), before.of(speed), limit, shortest_hold);
  if (holds.empty()) return {};
  const signal::IndexRange hold = holds.back() + before.begin;
  if (hold.begin == 0 && time[hold.end - 1] - time[0] < shortest_first_hold) return {};
  const double still =
      std::max(still_speed * peak, signal::quantile(signal::scattered(hold.of(speed)), 0.25));
  std::size_t release = hold.end - 1;
  while (speed[release] > still) --release;
  return release;
}

/// The release, if the record begins with a hold that is too brief to show in the speeds. From rest
/// the root of the distance rises along a line, which meets zero at the release.
std::optional<std::size_t> release_after_brief_hold(std::span<const double> time,
                                                    std::span<const std::vector<double>> angles) {
  constexpr double least_fall = 0.01, sigmas = 20;  // rad, and of the noise: both clear of a tremor
  constexpr double error = 0.15;                    // of the fall's time, since the torque changes
  const auto root = [&](std::size_t i) {
    return std::sqrt(std::hypot(angles[0][i] - angles[0][0], angles[1][i] - angles[1][0]));
  };
  const double noise = std::max(signal::noise_level(angles[0]), signal::noise_level(angles[1]));
  std::size_t near = 0;
  while (near < time.size() && root(near) < std::sqrt(std::max(least_fall, sigmas * noise))) ++near;
  std::size_t far = near;
  while (far < time.size() && root(far) < 2 * root(near)) ++far;
  if (far == time.size()) return {};
  const double fall = (time[far] - time[near]) * root(far) / (root(far) - root(near));
  const double release = time[far] - fall;
  if (release < time[0] + error * fall || release > time[0] + shortest_first_hold) return {};
  return signal::index_at(time, release);
}

}  // namespace

std::vector<Window> find_drops(std::span<const double> time,
                               std::span<const std::vector<double>> angles, bool from_rest) {
  const std::vector<double> speed = speeds(time, angles);
  const double peak = signal::robust_range(speed).high;
  const double held = holding_limit(time, angles, peak);
  std::vector<signal::IndexRange> rests =
      slow_stretches(time, speed, resting_speed * peak, shortest_rest);
  rests.push_back({time.size(), time.size()});
  std::vector<Window> windows;
  std::size_t begin = 0;
  for (const signal::IndexRange& rest : rests) {
    std::size_t fast = begin;
    while (fast < rest.begin && speed[fast] < falling_speed * peak) ++fast;
    if (fast == rest.begin) continue;  // a lift, which is slow
    Window window{{begin, rest.begin}};
    auto release = release_before(time, speed, {begin, fast}, peak, held);
    if (!release && begin == 0 && !from_rest) release = release_after_brief_hold(time, angles);
    if (release) {
      constexpr double brush = 0.3;  // seconds in which the hand may touch the links as it goes
      window.samples.begin = std::min(signal::index_at(time, time[*release] + brush), rest.begin);
      window.why_begin = fmt::format("{} s after the release at {:.4g} s", brush, time[*release]);
    }
    if (rest.begin < time.size()) window.why_end = "the end of the motion";
    windows.push_back(window);
    begin = rest.begin;
  }
  return windows;
}

}  // namespace pendula::recording
