// Simulated pendulums for tests and benchmarks.
#pragma once

#include <cmath>
#include <limits>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace pendula::test {

using Values = std::map<std::string, double>;

/// A rod of 100 mm with a mass at each end.
inline model::Rig rod_rig(double length = 0.1) {
  return {.name = "rod" + std::to_string(std::lround(1000 * length)),
          .links = {{.length = model::Uncertain{length}}},
          .rod = model::Rod{{0.033175}, {0.0018}, {0.0018}}};
}

/// A bench-top double pendulum.
inline model::Rig bench_rig() {
  using U = model::Uncertain;
  return {
      .name = "bench",
      .links = {{.length = U{0.172}, .mass = U{0.311}, .com = U{0.079}, .inertia_com = U{1.4e-3}},
                {.length = U{0.143}, .mass = U{0.111}, .com = U{0.071}, .inertia_com = U{2.8e-4}}}};
}

inline problem::Spec spec_for(const model::Rig& rig, std::vector<std::string> damping) {
  return {.name = rig.name,
          .links = static_cast<int>(rig.links.size()),
          .damping = std::move(damping),
          .rigs = {{rig}}};
}

/// Adds a run of the last rig, simulated by CVODE from the `truth`, with seeded Gaussian noise.
inline void add_simulated_run(problem::Spec& spec, const Values& truth, double duration,
                              double sample_rate, double noise = 0,
                              recording::Quantity quantity = recording::Quantity::angle) {
  problem::Run run{"run" + std::to_string(spec.runs.size()), 0, {.quantity = quantity}};
  for (int i = 0; i <= duration * sample_rate; ++i) run.data.time.push_back(i / sample_rate);
  run.data.value.assign(spec.links, std::vector<double>(run.data.time.size()));

  problem::Spec exact = spec_for(spec.rigs.back().build, spec.damping);
  exact.segment = std::numeric_limits<double>::infinity();
  exact.solver.solver = integrate::Solver::cvode;
  exact.runs = {run};
  for (const auto& [name, value] : truth) exact.settings[name] = {.value = value, .fixed = true};
  const problem::Problem problem(exact);
  run.data.value = problem.motion(problem.values(), {{48}}, 0).fitted;

  std::mt19937_64 random(1 + spec.runs.size());
  std::normal_distribution<double> normal;
  for (std::vector<double>& column : run.data.value) {
    for (double& value : column) value += noise * normal(random);
  }
  run.rig = spec.rigs.size() - 1;
  spec.runs.push_back(std::move(run));
}

/// The problem's own values, with these in their place.
inline problem::Point point_with(const problem::Problem& problem, const Values& values) {
  problem::Point point = problem.values();
  for (const auto& [name, value] : values) {
    for (const std::size_t index : problem.find(name)) point[index] = value;
  }
  return point;
}

}  // namespace pendula::test
