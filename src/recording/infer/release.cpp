// Where one link's free swing begins, after what a hand did before it.
#include <algorithm>
#include <cmath>
#include <optional>

#include "recording/infer/half_cycles.hpp"
#include "recording/infer/windows.hpp"
#include "recording/pendulum.hpp"
#include "signal/derivatives.hpp"
#include "signal/oscillation.hpp"

namespace pendula::recording {
namespace {

using signal::IndexRange;

/// A swing's start, read against what the half-cycles after it say of the pendulum.
class Start {
 public:
  /// `halves` begin with the first that the pendulum makes by itself, and are at least three.
  Start(std::span<const double> time, std::span<const double> angle,
        std::span<const HalfCycle> halves)
      : time_(time), angle_(angle), half_(halves[0]), noise_(signal::noise_level(angle)) {
    const IndexRange after{
        halves[1].begin,
        halves[std::min<std::size_t>(halves.size(), 2 * fewest_halves) - 1].end + 1};
    centre_ = signal::centre(after.of(time), after.of(angle));
    const double a = angle[halves[0].end], b = angle[halves[1].end], c = angle[halves[2].end];
    // Three turns place the centre of even a heavily damped swing.
    if (halves[1].whole && halves[2].whole && halves.size() < 6)
      centre_ = (a * c - b * b) / (a + c - 2 * b);
    std::vector<double> omegas;
    for (const HalfCycle& half : halves.subspan(1, std::min<std::size_t>(halves.size() - 1, 5))) {
      if (!half.whole && !omegas.empty()) continue;
      omegas.push_back(half_turn * period_factor(half.travel / 2) / half.duration);
    }
    omega_ = signal::median(std::move(omegas));
    for (bottom_ = half_.begin; bottom_ < half_.end && height(bottom_) > 0;) ++bottom_;
  }

  /// The first sample past the bottom, if the half-cycle has one.
  std::size_t bottom() const { return bottom_ > half_.begin ? bottom_ : half_.end; }

  /// Whether the pendulum had too little energy at the first sample to get where it went.
  bool gained_energy() const {
    // A cubic follows this much of the phase, and finds more than this share of the energy.
    constexpr double phase = 0.8, least_share = 0.7;
    const double interval = signal::sample_interval(time_.first(half_.end + 1));
    const int points = static_cast<int>(std::min(phase / omega_ / interval, 1e6));
    if (points < 2) return false;
    const signal::Local first =
        signal::local_polynomial(time_, angle_, time_[0], std::max(points, 5), 3);
    const double energy =
        std::pow(first.rate / omega_, 2) / 2 + 1 - std::cos(first.value - centre_);
    const double top = std::max(std::min(height(half_.begin), half_turn), -height(half_.end));
    return energy < least_share * (1 - std::cos(std::min(top, half_turn)));
  }

  struct Release {
    double time = 0;       ///< when the pendulum was last at rest; before 0 if it began in motion
    double tolerance = 0;  ///< of that time
    double fall = 0;       ///< how long it takes to leave the neighbourhood of its turn
  };

  /// From the time at which the angle has fallen a little, less the time that this takes.
  std::optional<Release> release() const {
    constexpr double longest_fall = 2.4;  // radians of phase: half as long again as a free fall
    // Of the time of the fall: its error, and how long after the release the height still holds.
    constexpr double error = 0.3, still = 0.15;
    if (bottom_ == half_.begin || height(half_.begin) > half_turn) return {};
    std::size_t top = half_.begin;
    const double earliest = time_[bottom_] - longest_fall * period_factor(height(top)) / omega_;
    while (top + 2 < bottom_ && time_[top + 1] < earliest) ++top;
    double level = height(top);
    Release found;
    for (int pass = 0; pass < 3; ++pass) {
      const double drop = std::min(clear_drop(level), level / 2);
      std::size_t past = bottom_;
      while (past > top + 1 && height(past - 1) < level - drop) --past;
      // A fall's distance grows as the square of its time.
      const auto root = [&](std::size_t i) { return std::sqrt(std::max(level - height(i), 0.0)); };
      const double share =
          std::clamp((std::sqrt(drop) - root(past - 1)) / (root(past) - root(past - 1)), 0.0, 1.0);
      const double step = time_[past] - time_[past - 1];
      found.fall = fall_time(level, drop);
      found.time = time_[past - 1] + share * step - found.fall;
      const double coarse = signal::resolution(angle_);
      found.tolerance =
          found.fall * (error + (step < found.fall / 2 ? std::sqrt(coarse / drop) : 0)) + step / 10;
      const IndexRange held{signal::index_at(time_, found.time - error * found.fall),
                            signal::index_at(time_, found.time + still * found.fall)};
      if (held.begin < held.end) level = height_of(signal::mean(held.of(angle_)));
    }
    return std::isfinite(found.time) ? std::optional(found) : std::nullopt;
  }

  /// Whether it stayed near its turn for longer than a free pendulum can.
  bool was_held() const {
    const auto found = release();
    if (!found) return false;
    constexpr double longest_arrival = 1.6;  // of the fall, which a free arrival mirrors
    std::size_t arrived = std::min(signal::index_at(time_, found->time), bottom_);
    const double level = height(arrived);
    while (arrived > 0 && height(arrived - 1) > level - clear_drop(level)) --arrived;
    return found->time - time_[arrived] > longest_arrival * found->fall + found->tolerance;
  }

  /// Whether it balanced near the top, where the least touch or error decides when it falls.
  bool was_balanced() const {
    constexpr double longest_fall = 6;  // in radians of phase: it takes that from 1° off the top
    const double top = height(half_.begin);  // beyond the widest swing, it spins
    return top > half_turn / 2 && top < widest_swing &&
           omega_ * (time_[bottom_] - time_[0]) > longest_fall;
  }

 private:
  /// From the centre, positive on the side where the first half-cycle begins.
  double height_of(double angle) const {
    return angle_[half_.begin] > angle_[half_.end] ? angle - centre_ : centre_ - angle;
  }
  double height(std::size_t i) const { return height_of(angle_[i]); }

  /// A fall from `level` that is small, but well clear of the noise.
  double clear_drop(double level) const {
    constexpr double share = 0.05, sigmas = 15;
    return std::max(share * level, sigmas * noise_);
  }

  /// To fall by `drop` from rest at `level`, with the torque linear in the angle.
  double fall_time(double level, double drop) const {
    const double torque = std::max(std::sin(level), 0.01 * level / half_turn);  // none at the top
    const double stiffness = std::max(-std::cos(level), 1e-3);
    return std::acosh(1 + drop * stiffness / torque) / (omega_ * std::sqrt(stiffness));
  }

  std::span<const double> time_;
  std::span<const double> angle_;
  HalfCycle half_;
  double noise_;
  double centre_ = 0;
  double omega_ = 0;
  std::size_t bottom_ = 0;
};

/// The first half-cycle about as long as the longest: those before it are a lift, or cut short.
std::size_t first_free_half_cycle(std::span<const HalfCycle> halves) {
  double longest = 0;
  for (const HalfCycle& half : halves) {
    if (half.whole || &half < halves.data() + 2) longest = std::max(longest, half.travel);
  }
  constexpr double about = 0.85;  // leaves room for a swing's lopsidedness
  std::size_t first = 0;
  while (halves[first].travel < about * longest) ++first;
  return first;
}

/// The first half-cycle, from `first` on, after a hand has ceased to pump the swing up. If no decay
/// follows it is `first`, so that the growth remains to be seen and refused.
std::size_t after_pumping(std::span<const HalfCycle> halves, std::size_t first) {
  constexpr double growth = 1.01, decay = 0.9;  // both beyond noise
  if (first < 2 || !halves[first - 1].whole) return first;
  std::size_t free = first;
  while (free + fewest_halves < halves.size() &&
         halves[free].travel > growth * halves[free - 1].travel)
    ++free;
  return halves[halves.size() - 2].travel < decay * halves[free].travel ? free : first;
}

}  // namespace

void place_begin(Window& window, std::span<const double> time, std::span<const double> angle,
                 std::span<const HalfCycle> chain, bool is_first, bool from_rest) {
  const std::size_t free =
      std::min(after_pumping(chain, first_free_half_cycle(chain)), chain.size() - 3);
  const Start start(time, angle, chain.subspan(free));
  const bool handled = !is_first || std::ranges::any_of(chain.first(free), &HalfCycle::whole) ||
                       start.gained_energy() || start.was_held();
  const auto release = start.release();
  if (from_rest && release &&
      (handled || (free == 0 && release->time > time[0] + release->tolerance))) {
    window.samples.begin = signal::nearest_index(time, release->time);
    window.why_begin = "the release";
  } else if (handled) {
    window.samples.begin = start.bottom();
    window.why_begin = "the first pass through the bottom after a hand let go";
  } else if (!from_rest && start.was_balanced()) {
    window.samples.begin = start.bottom();
    window.why_begin = "the first pass through the bottom after a balance at the top";
  }
}

bool begins_in_motion(std::span<const double> time, std::span<const double> angle) {
  const HalfCycles halves = find_half_cycles(time, angle);
  if (halves.list.size() < fewest_halves) return false;
  if (first_free_half_cycle(std::span(halves.list).first(3)) > 0) return true;
  const auto release = Start(time, angle, halves.list).release();
  if (!release) return true;
  const double tolerance = release->tolerance + (time[1] - time[0]) / 2;
  return release->time < time[0] - tolerance;
}

}  // namespace pendula::recording
