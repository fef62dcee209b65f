#include <algorithm>
#include <cmath>
#include <complex>

#include "recording/infer/meaning.hpp"
#include "recording/pendulum.hpp"
#include "recording/text.hpp"
#include "signal/oscillation.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {
namespace {

/// Where a link hangs, in the sensor's frame.
struct Hanging {
  double angle = 0;
  double amplitude = 0;
  bool is_clear = false;
};

Hanging one_link_hanging(std::span<const double> time, std::span<const double> angle) {
  // Turns over the top come first, and would hide the swing that follows.
  const bool whirls = signal::robust_range(angle).width() > whole_turn;
  const signal::IndexRange part{whirls ? angle.size() / 2 : 0, angle.size()};
  const double centre = signal::centre(part.of(time), part.of(angle));
  const double amplitude = signal::robust_range(part.of(angle)).width() / 2;
  // A few turns, each much smaller than the last, place the centre only roughly.
  const bool near_zero = std::abs(std::remainder(centre, whole_turn)) < amplitude / 2;
  const std::size_t crossed = signal::crossings(time, angle, centre).size();
  return {centre, amplitude, crossed >= (near_zero ? 5 : 3) && amplitude < widest_swing};
}

/// The mean direction over the last quarter, which is the calmest.
Hanging chaotic_hanging(std::span<const double> angle) {
  constexpr double calm = 0.8;  // the length of the mean direction in a swing of about 50°
  const std::vector<double> late = signal::scattered(angle.last((angle.size() + 3) / 4));
  std::complex<double> mean;
  for (const double value : late) mean += std::polar(1 / static_cast<double>(late.size()), value);
  const double turns = std::round((signal::median(late) - std::arg(mean)) / whole_turn);
  return {std::arg(mean) + turns * whole_turn, std::acos(std::min(std::abs(mean), 1.0)),
          std::abs(mean) > calm};
}

/// A small offset is left to the fit: only what is plainly another zero is taken off.
std::pair<Zero, std::string> infer_zero(const Hanging& hanging, double per_radian) {
  // In radians: a sensor that was set by eye misses by the first, and no offset exceeds the second.
  constexpr double by_eye = 0.05, largest_offset = 0.35;
  if (!hanging.is_clear) return {{Zero::bottom}, "the default"};
  const std::string reason = fmt::format("it swings about {:.4g}", hanging.angle * per_radian);
  const double slack = std::clamp(hanging.amplitude / 2, by_eye, largest_offset);
  const double within_turn = std::remainder(hanging.angle, whole_turn);
  if (std::abs(within_turn) < slack) return {{Zero::bottom}, reason};
  if (half_turn - std::abs(within_turn) < slack) return {{Zero::top}, reason};
  const bool level = std::abs(std::abs(within_turn) - half_turn / 2) < by_eye;
  const double zero = level ? std::copysign(half_turn / 2, within_turn) : within_turn;
  return {{Zero::reading, *to_number(fmt::format("{:.7g}", zero * per_radian))},
          reason + ", so the sensor's zero is elsewhere"};
}

}  // namespace

std::vector<double> find_zero(const Samples& samples, signal::IndexRange window,
                              const std::vector<double>& gravity, Choices& choices) {
  if (samples.quantity == Quantity::rate) return {0};
  const std::size_t links = samples.value.size();
  const std::span<const double> time = window.of(samples.time), per_radian = samples.per_radian;
  std::vector<double> offsets, turns;
  std::vector<Zero> zeros;
  std::string reason;
  for (std::size_t link = 0; link < links; ++link) {
    const std::span<const double> angle = window.of(samples.value[link]);
    Hanging hanging =
        samples.family->is_chaotic ? chaotic_hanging(angle) : one_link_hanging(time, angle);
    // A short, wild drop may linger anywhere, so two links' zero must be seen for some seconds.
    constexpr double some_seconds = 8, tame = 0.2, plainly_off = 0.5;  // the last two in radians
    if (samples.family->is_chaotic && time.back() - time.front() < some_seconds)
      hanging.is_clear = hanging.is_clear && hanging.amplitude < tame;
    if (!hanging.is_clear && !gravity.empty()) {
      hanging = {hanging.angle + std::remainder(gravity[link] - hanging.angle, whole_turn), 1,
                 true};
    }
    const auto [inferred, why] = infer_zero(hanging, per_radian[link]);
    if (link == 0) reason = why;
    const Zero zero = zeros.emplace_back(choices.zero ? choices.zero.of_link(link) : inferred);
    const double offset = zero.place == Zero::top ? half_turn : zero.value / per_radian[link];
    turns.push_back(choices.turns ? choices.turns.of_link(link)
                                  : std::round((hanging.angle - offset) / whole_turn) + 0.0);
    offsets.push_back(offset + turns.back() * whole_turn);
    const double miss = std::remainder(hanging.angle - offset, whole_turn);
    if (choices.zero && hanging.is_clear && std::abs(miss) > plainly_off) {
      choices.note(Code::zero, "The swing's centre is {:.0f}° from the zero that was given.",
                   miss / degree);
    }
  }
  choices.zero.decide(zeros, reason);
  if (turns.front() != 0 || turns.back() != 0)
    choices.turns.decide(turns, "it comes to hang that many turns from zero");
  return offsets;
}

}  // namespace pendula::recording
