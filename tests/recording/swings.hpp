// A simulated pendulum, and files that hold its swings.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "driver/rivals.hpp"
#include "recording/recording.hpp"
#include "study/reading_keys.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace pendula::test {

constexpr double pi = std::numbers::pi;
constexpr double degrees = 180 / pi;

struct State {
  double time = 0;
  double angle = 0;
  double rate = 0;
};

using Motion = std::vector<State>;

struct Swing {
  double angle = 1;
  double rate = 0;
  double omega0 = 5;
  double viscous = 0.15;  ///< 1/s
  double dry = 0;         ///< rad
  double duration = 10;
  double sample_rate = 50;
};

/// By the midpoint rule, in steps of a thousandth of a period or less.
inline Motion simulate(const Swing& swing) {
  const int substeps = 1 + static_cast<int>(160 * swing.omega0 / swing.sample_rate);
  const double step = 1 / swing.sample_rate / substeps;
  const auto acceleration = [&](double angle, double rate) {
    return -swing.omega0 * swing.omega0 * (std::sin(angle) + std::copysign(swing.dry, rate)) -
           swing.viscous * rate;
  };
  Motion motion;
  double angle = swing.angle, rate = swing.rate;
  bool stuck = false;
  for (int i = 0; i <= std::lround(swing.duration * swing.sample_rate); ++i) {
    motion.push_back({i / swing.sample_rate, angle, rate});
    for (int k = 0; k < substeps && !stuck; ++k) {
      const double middle = rate + step / 2 * acceleration(angle, rate);
      const double next = rate + step * acceleration(angle + step / 2 * rate, middle);
      angle += step * middle;
      stuck = next * rate < 0 && std::abs(std::sin(angle)) < swing.dry;
      rate = stuck ? 0 : next;
    }
  }
  return motion;
}

/// Seeded numbers, spread evenly in their logarithm.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  double between(double low, double high) {
    return low * std::pow(high / low, static_cast<double>(engine_()) / std::mt19937::max());
  }

 private:
  std::mt19937 engine_;
};

/// A hand that takes the pendulum smoothly from one angle to another, or holds it.
inline Motion by_hand(double from, double to, double duration, double sample_rate = 50) {
  Motion motion;
  for (int i = 0; i < std::lround(duration * sample_rate); ++i) {
    const double time = i / sample_rate, phase = pi * time / duration;
    motion.push_back({time, from + (to - from) * (1 - std::cos(phase)) / 2,
                      (to - from) * std::sin(phase) * pi / duration / 2});
  }
  return motion;
}

inline Motion in_turn(const std::vector<Motion>& parts) {
  Motion all;
  for (const Motion& part : parts) {
    const double start = all.empty() ? 0 : all.back().time + part[1].time;
    for (const State& state : part) all.push_back({start + state.time, state.angle, state.rate});
  }
  return all;
}

inline Motion noisy(Motion motion, double sigma, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  for (State& state : motion) state.angle += sigma * normal(random);
  return motion;
}

/// A line for each state. In `format`, {0} is the time, {1} the angle, {2} the rate, {3} the angle
/// in degrees, {4} the row's number and {5} the time in whole milliseconds.
inline std::string rows(const Motion& motion, const std::string& format = "{0},{1}\n") {
  std::string text;
  int row = 0;
  for (const auto& [time, angle, rate] : motion) {
    text += fmt::format(fmt::runtime(format), time, angle, rate, angle * degrees, row++,
                        std::lround(1000 * time));
  }
  return text;
}

inline std::string rows(const Motion& motion,
                        const std::function<std::string(const State&)>& line) {
  std::string text;
  for (const State& state : motion) text += line(state) + "\n";
  return text;
}

inline std::string csv(const Motion& motion) { return "time (s),angle (rad)\n" + rows(motion); }

/// Options by their keys, as they follow their flags.
using Typed = std::map<std::string, std::string>;

inline recording::Options options_of(const Typed& typed) {
  study::Flags flags;
  for (const auto& [key, value] : typed) flags["recordings." + key] = value;
  return study::with_flags({}, flags);
}

/// Reads a file with this content, and checks that each recording's decisions reproduce it.
inline std::vector<recording::Recording> read_all(const std::string& bytes,
                                                  const Typed& options = {},
                                                  recording::Source source = {},
                                                  const model::Rig& rig = {}) {
  const recording::Model model = driver::reading_model(rig);
  const Scratch scratch;
  source.files = {scratch.write("swing.csv", bytes)};
  source.options = options_of(options);
  std::vector<recording::Recording> recordings = recording::read(source, model);
  for (recording::Recording& first : recordings) {
    first.decisions = study::decisions(first.plan);
    source.options = study::resolved_options(first);
    const std::vector<recording::Recording> again = recording::read(source, model);
    EXPECT_TRUE(again.size() == 1 && again[0].used.time == first.used.time &&
                again[0].used.value == first.used.value &&
                again[0].used.weight == first.used.weight &&
                again[0].used.scale_sigma == first.used.scale_sigma)
        << "the decisions do not reproduce " << recording::describe(first);
  }
  return recordings;
}

inline recording::Recording read_one(const std::string& bytes, const Typed& options = {},
                                     const recording::Source& source = {},
                                     const model::Rig& rig = {}) {
  const std::vector<recording::Recording> recordings = read_all(bytes, options, source, rig);
  EXPECT_EQ(recordings.size(), 1U);
  return recordings.at(0);
}

inline testing::AssertionResult refuses_file(const std::string& bytes,
                                             std::initializer_list<std::string_view> words,
                                             const Typed& options = {}) {
  return refuses([&] { read_all(bytes, options); }, words);
}

/// Whether the recording has these samples, and no others.
inline testing::AssertionResult holds(const recording::Recording& found, const Motion& motion,
                                      double tolerance = 1e-9) {
  const recording::Series& used = found.used;
  if (used.time.size() != motion.size()) {
    return testing::AssertionFailure()
           << "not " << motion.size() << " samples: " << recording::describe(found);
  }
  for (std::size_t i = 0; i < motion.size(); ++i) {
    const double value =
        used.quantity == recording::Quantity::angle ? motion[i].angle : motion[i].rate;
    if (std::abs(used.time[i] - motion[i].time) > 1e-6 ||
        !(std::abs(used.value[0][i] - value) <= tolerance)) {
      return testing::AssertionFailure() << fmt::format("({}, {}) is not ({}, {}): ", used.time[i],
                                                        used.value[0][i], motion[i].time, value)
                                         << recording::describe(found);
    }
  }
  return testing::AssertionSuccess();
}

inline bool has_note(const recording::Recording& found, Code code) {
  return std::ranges::count(found.notes, code, &recording::Note::code) > 0;
}

inline const Motion clean = simulate({});

inline std::string with_angle(const Motion& motion, const std::function<double(double)>& reading) {
  return rows(motion, [&](const State& state) {
    return fmt::format("{},{}", state.time, reading(state.angle));
  });
}

}  // namespace pendula::test
