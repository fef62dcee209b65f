#include "recording/infer/half_cycles.hpp"

#include <algorithm>
#include <cmath>

#include "recording/pendulum.hpp"
#include "signal/derivatives.hpp"
#include "signal/oscillation.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {
namespace {

/// The median by travel, which the many short half-cycles of a tremor cannot move.
double typical_duration(std::vector<HalfCycle> halves) {
  std::ranges::sort(halves, {}, &HalfCycle::duration);
  double rest = 0;
  for (const HalfCycle& half : halves) rest += std::min(half.travel, whole_turn) / 2;
  for (const HalfCycle& half : halves) {
    rest -= std::min(half.travel, whole_turn);
    if (rest <= 0) return half.duration;
  }
  return 0;
}

}  // namespace

HalfCycles find_half_cycles(std::span<const double> time, std::span<const double> angle) {
  constexpr double sigmas = 8, counts = 2.5;  // noise and rounding travel no further
  constexpr double least = 0.01, most = 0.2;  // of the range: a hand's tremor, and a clear swing
  constexpr double longest_gap = 0.4;         // of a half-cycle; a longer one could hide a turn
  const double width = std::min(signal::robust_range(angle).width(), whole_turn);
  const double noise =
      std::max(sigmas * signal::noise_level(angle), counts * signal::resolution(angle));
  // A brief motion before a long rest lies outside the robust range.
  const double widest = std::max(width, std::min(signal::extent(angle), whole_turn) / 2);
  HalfCycles halves{.band = std::clamp(noise, least * width, most * widest)};
  const std::vector<std::size_t> turns = signal::turning_points(angle, halves.band);
  for (std::size_t k = 1; k < turns.size(); ++k) {
    const std::size_t begin = turns[k - 1], end = turns[k];
    halves.list.push_back(
        {begin, end, std::abs(angle[end] - angle[begin]), time[end] - time[begin]});
  }
  halves.duration = typical_duration(halves.list);
  const double gap =
      std::max(longest_gap * halves.duration, missed_sample * signal::sample_interval(time));
  for (HalfCycle& half : halves.list) {
    half.whole = &half != &halves.list.front() && &half != &halves.list.back();
    for (std::size_t i = half.begin; half.whole && i <= half.end; ++i) {
      half.whole = time[i + 1] - time[i] < gap && time[i] - time[i - 1] < gap;
    }
  }
  return halves;
}

HalfCycles without_vibration(HalfCycles halves) {
  constexpr double brief = 0.4;    // of a typical half-cycle, which no amplitude makes so short
  constexpr double small = 0.05;   // of the longest travel: a larger reversal is a knock
  constexpr double decayed = 0.5;  // likewise: in larger swings, a second link makes reversals too
  double longest = 0;
  for (const HalfCycle& half : halves.list)
    longest = std::max(longest, std::min(half.travel, whole_turn));
  std::vector<HalfCycle> kept;
  for (HalfCycle half : halves.list) {
    for (; kept.size() >= 2; kept.resize(kept.size() - 2)) {
      const HalfCycle &first = kept[kept.size() - 2], &inner = kept.back();
      if (inner.duration > brief * halves.duration ||
          std::max(first.travel, half.travel) > decayed * longest ||
          inner.travel > std::min({small * longest, first.travel, half.travel}))
        break;
      half = {first.begin, half.end, first.travel - inner.travel + half.travel,
              first.duration + inner.duration + half.duration,
              first.whole && inner.whole && half.whole};
    }
    kept.push_back(half);
  }
  halves.duration = typical_duration(kept);
  halves.list = std::move(kept);
  return halves;
}

std::vector<HalfCycle> clear_half_cycles(std::span<const double> time,
                                         std::span<const double> angle) {
  HalfCycles halves = find_half_cycles(time, angle);
  std::erase_if(halves.list, [&](const HalfCycle& half) {
    return !half.whole || half.travel < halves.clear_travel();
  });
  const auto turn = [&](std::size_t i) {
    const signal::Local top =
        signal::local_polynomial(time.subspan(i - 1, 3), angle.subspan(i - 1, 3), time[i], 3, 2);
    return top.value - (top.acceleration == 0 ? 0 : top.rate * top.rate / top.acceleration / 2);
  };
  for (HalfCycle& half : halves.list) {
    const double from = turn(half.begin), to = turn(half.end), level = (from + to) / 2;
    std::size_t past = half.begin + 1;
    while (past < half.end && (angle[past] < level) == (from < to)) ++past;
    const double share = (level - angle[past - 1]) / (angle[past] - angle[past - 1]);
    half.amplitude = std::abs(to - from) / 2;
    half.middle = std::lerp(time[past - 1], time[past], std::clamp(share, 0.0, 1.0));
  }
  return halves.list;
}

}  // namespace pendula::recording
