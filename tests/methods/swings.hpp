// Swings from an integrator that shares nothing with the engine, and ways to read a Fit.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "methods/estimate.hpp"

namespace pendula::test {

using State = std::array<double, 4>;  // the two angles, then their rates

/// Samples the classical Runge–Kutta method, at steps of 4 ms at most.
template <class Slope>
recording::Series sample(const Slope& slope, State state, int links, double rate, double duration,
                         double noise) {
  const auto moved = [](State from, double h, const State& by) {
    for (std::size_t k = 0; k < from.size(); ++k) from[k] += h * by[k];
    return from;
  };
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  const int steps = static_cast<int>(std::ceil(250 / rate));
  const double h = 1 / rate / steps;
  recording::Series series;
  series.value.resize(links);
  for (int i = 0; i <= duration * rate; ++i) {
    series.time.push_back(i / rate);
    for (int link = 0; link < links; ++link) {
      series.value[link].push_back(state[link] + (i == 0 ? 0 : noise * normal(random)));
    }
    for (int step = 0; step < steps; ++step) {
      const State a = slope(state);
      const State b = slope(moved(state, h / 2, a));
      const State c = slope(moved(state, h / 2, b));
      const State d = slope(moved(state, h, c));
      state = moved(moved(moved(moved(state, h / 6, a), h / 3, b), h / 3, c), h / 6, d);
    }
  }
  return series;
}

struct Swing {
  double alpha1 = 0.008;
  double alpha2 = 0;
  std::vector<double> releases{1.2};
  double rate = 100;
  double duration = 10;
  double noise = 0.003;
};

/// A bob of 1 kg with ω0 = 8 rad/s.
inline constexpr double bob_length = 9.81 / 64;
inline constexpr double bob_inertia = bob_length * bob_length;

/// With ω0 and the initial states known, as in Salamon et al.
inline problem::Spec one_link(const Swing& swing, std::vector<std::string> damping = {"viscous"}) {
  problem::Spec spec{.name = "bob", .damping = std::move(damping)};
  spec.initial_state = problem::InitialState::first_sample;
  spec.settings["omega0"].fixed = true;
  const model::Uncertain length{bob_length};
  spec.rigs = {{{"bob", {{length, model::Uncertain{1}, length, model::Uncertain{bob_inertia}}}}}};
  const auto slope = [&](const State& y) -> State {
    return {y[2], 0,
            -8 * swing.alpha1 * y[2] - swing.alpha2 * y[2] * std::abs(y[2]) - 64 * std::sin(y[0]),
            0};
  };
  for (const double release : swing.releases) {
    spec.runs.push_back({"run" + std::to_string(spec.runs.size() + 1), 0,
                         sample(slope, {release}, 1, swing.rate, swing.duration, swing.noise)});
  }
  return spec;
}

/// Two rods of 0.2 m and 0.2 kg, dropped from these angles, with viscous joints.
inline problem::Spec two_links(double viscous1, double viscous2,
                               const std::vector<double>& releases) {
  constexpr double l = 0.2, m = 0.2, d = l / 2, own = m * l * l / 12;
  constexpr double a = own + m * d * d + m * l * l, b = own + m * d * d, c = m * l * d;
  const auto slope = [&](const State& y) -> State {
    const double sine = c * std::sin(y[0] - y[1]);
    const double cosine = c * std::cos(y[0] - y[1]);
    const double lower = viscous2 * (y[3] - y[2]);
    const double f1 =
        lower - viscous1 * y[2] - sine * y[3] * y[3] - 9.81 * m * (d + l) * std::sin(y[0]);
    const double f2 = -lower + sine * y[2] * y[2] - 9.81 * m * d * std::sin(y[1]);
    const double determinant = a * b - cosine * cosine;
    return {y[2], y[3], (b * f1 - cosine * f2) / determinant, (a * f2 - cosine * f1) / determinant};
  };
  problem::Spec spec{.name = "rods", .links = 2, .damping = {"viscous"}};
  const model::Link rod{
      model::Uncertain{l}, model::Uncertain{m}, model::Uncertain{d}, {}, model::Uncertain{own}};
  spec.rigs = {{{"rods", {rod, rod}}}};
  for (const double release : releases) {
    spec.runs.push_back({"drop" + std::to_string(spec.runs.size() + 1), 0,
                         sample(slope, {release, release}, 2, 500, 6, 3e-4)});
  }
  return spec;
}

inline std::vector<search::Fit> estimate_all(const problem::Spec& spec, methods::Options options) {
  tasks::SerialRunner runner;
  options.fit.starts = std::min<std::size_t>(options.fit.starts, 2);
  return methods::estimate(problem::split(spec), options, runner);
}

inline search::Fit estimate_one(const problem::Spec& spec, const methods::Options& options) {
  return estimate_all(spec, options).at(0);
}

inline double value_of(const search::Fit& fit, const std::string& name) {
  return fit.point[fit.problem.find(name).at(0)];
}

inline const problem::Column& column_of(const problem::Findings& findings, const std::string& table,
                                        const std::string& column) {
  for (const problem::Table& each : findings.tables) {
    for (const problem::Column& found : each.columns) {
      if (each.name == table && found.name == column) return found;
    }
  }
  throw std::runtime_error("no column " + column + " in " + table);
}

/// The message of the warning with this code; empty if there is none.
inline std::string warning_of(const problem::Findings& findings, Code code) {
  for (const problem::Warning& warning : findings.warnings) {
    if (warning.code == code) return warning.message;
  }
  return "";
}

}  // namespace pendula::test
