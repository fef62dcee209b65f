// Simulated swings of one link, by an integrator that shares nothing with the product's.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "problem/spec.hpp"

namespace pendula::test {

struct Swing {
  double omega0 = 8;
  double alpha1 = 0.004;
  double alpha2 = 0.003;
  double alpha_c = 0;
  double alpha_a = 0;
  double release = 1.2;
  double duration = 30;
  double sample_rate = 100;
  double hand = 0;  ///< added to alpha1 for the first `hand_seconds`
  double hand_seconds = 0;
};

/// Classical Runge–Kutta, some 300 steps a period or more. A step in which the link turns is
/// cut there, and it then sticks if dry friction can hold it.
inline recording::Series simulate(const Swing& swing) {
  using State = std::array<double, 2>;
  double sense = swing.release > 0 ? -1 : 1;
  double viscous = swing.alpha1;
  const auto slope = [&](const State& from, const State& along, double step) {
    const double angle = from[0] + step * along[0];
    const double rate = from[1] + step * along[1];
    const double torque = viscous * swing.omega0 * rate + swing.alpha2 * rate * std::abs(rate) +
                          swing.omega0 * swing.omega0 * (sense * swing.alpha_c + std::sin(angle));
    return State{rate, -torque / (1 + swing.alpha_a)};
  };
  const auto stepped = [&](State y, double h) {
    const State a = slope(y, {}, 0);
    const State b = slope(y, a, h / 2);
    const State c = slope(y, b, h / 2);
    const State d = slope(y, c, h);
    for (int k = 0; k < 2; ++k) y[k] += h / 6 * (a[k] + 2 * b[k] + 2 * c[k] + d[k]);
    return y;
  };
  const int substeps = std::max(4, static_cast<int>(60 * swing.omega0 / swing.sample_rate));
  const double h = 1 / swing.sample_rate / substeps;
  recording::Series data{.value = {{}}};
  State y{swing.release, 0};
  for (long i = 0; i < std::lround(swing.duration * swing.sample_rate); ++i) {
    data.time.push_back(static_cast<double>(i) / swing.sample_rate);
    data.value[0].push_back(y[0]);
    viscous = swing.alpha1 + (data.time.back() < swing.hand_seconds ? swing.hand : 0);
    for (int step = 0; step < substeps && sense != 0; ++step) {
      State next = stepped(y, h);
      if (sense * next[1] < 0) {
        const double until = h * y[1] / (y[1] - next[1]);
        y = {stepped(y, until)[0], 0};
        sense = std::abs(std::sin(y[0])) <= swing.alpha_c ? 0 : -sense;
        next = sense == 0 ? y : stepped(y, h - until);
      }
      y = next;
    }
  }
  return data;
}

/// Adds Gaussian AR(1) noise whose correlation falls to 1/e in `memory` seconds; 0 makes it white.
/// Box and Muller's transform gives the same numbers with every standard library.
inline recording::Series with_noise(recording::Series data, double size, unsigned seed,
                                    double memory = 0) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p32; };
  const auto normal = [&] {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  };
  const double kept = memory > 0 ? std::exp(-(data.time[1] - data.time[0]) / memory) : 0;
  for (std::vector<double>& link : data.value) {
    double noise = normal();
    for (double& value : link) {
      noise = kept * noise + std::sqrt(1 - kept * kept) * normal();
      value += size * noise;
    }
  }
  return data;
}

/// One rig, of which nothing is known, with the runs `run1`, `run2` and so on.
inline problem::Spec spec_of(const std::vector<recording::Series>& runs,
                             std::vector<std::string> damping = {"viscous", "quadratic"}) {
  problem::Spec spec{.name = "rig", .damping = std::move(damping), .rigs = {{{.name = "rig"}}}};
  for (const recording::Series& data : runs) {
    spec.runs.push_back({"run" + std::to_string(spec.runs.size() + 1), 0, data});
  }
  return spec;
}

}  // namespace pendula::test
