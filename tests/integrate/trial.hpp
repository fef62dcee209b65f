// One pendulum on one solver, and the list of solvers that must meet the tolerance.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "integrate/accuracy.hpp"
#include "integrate/tuned.hpp"
#include "model/mechanics.hpp"

namespace pendula::integrate {

struct Trial {
  Equations equations;
  std::vector<double> inputs;
  model::Mechanics mechanics;

  static Trial one_link(double omega0, double angle, double rate = 0) {
    Trial trial{{1}, std::vector<double>(InputLayout{1}.size())};
    trial.inputs[model::SingleLayout::gravity] = omega0 * omega0;
    trial.inputs[InputLayout{1}.angle(0)] = angle;
    trial.inputs[InputLayout{1}.rate(0)] = rate;
    return trial;
  }

  static Trial two_links(double upper, double lower) {
    Trial trial{{2}, {7.38, 1.584, 486, 90.5, 4.14, 0.0437, 0.0081, 1.09, 0.0191, 0.0079}};
    trial.inputs.resize(InputLayout{2}.size());
    trial.inputs[InputLayout{2}.angle(0)] = upper;
    trial.inputs[InputLayout{2}.angle(1)] = lower;
    return trial;
  }

  int place_of(const std::string& term, int joint) const {
    const int first =
        equations.links == 1 ? model::SingleLayout::damping : model::DoubleLayout::damping(joint);
    return first + model::index_of(model::find_term(term, equations.links));
  }

  /// Coefficients over the inertia, for each joint.
  Trial& with(const std::string& term, const std::vector<double>& coefficients) {
    const model::TermInfo& info = model::find_term(term, equations.links);
    equations.include(info);
    mechanics.terms.push_back(&info);
    for (int j = 0; j < equations.links; ++j) inputs[place_of(term, j)] = coefficients.at(j);
    return *this;
  }

  Batch batch() const { return {1, inputs.data()}; }

  recording::Series blank(const std::vector<double>& times) const {
    return {.time = times,
            .value = std::vector(equations.links, std::vector<double>(times.size()))};
  }

  /// The states at `times`, which begin at 0.
  std::vector<model::Kinematics> run(const Options& options, const std::vector<double>& times) {
    mechanics.links = equations.links;
    mechanics.coefficients = inputs;
    const recording::Series series = blank(times);
    const TunedIntegrator integrator(equations, {series, 0, times.size()}, options);
    const double level = calibrate(integrator, batch(), tolerance(options)).level;
    const std::vector<double> record = integrator.record(batch(), times, level);
    std::vector<model::Kinematics> states(times.size());
    auto next = record.begin();
    for (model::Kinematics& state : states) {
      for (int link = 0; link < equations.links; ++link) {
        state.angle[link] = *next++;
        state.rate[link] = *next++;
      }
    }
    return states;
  }
};

inline std::vector<double> evenly(double duration, int intervals) {
  std::vector<double> times(intervals + 1);
  for (int i = 0; i <= intervals; ++i) times[i] = duration * i / intervals;
  return times;
}

/// Its parameter is "cvode", or an instruction set of the lanes.
class EachSolver : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "cvode") use_simd_target(GetParam());
  }
  void TearDown() override { use_simd_target(simd_targets().front()); }

  static Options solver(double tolerance = 0) {
    return {GetParam() == "cvode" ? Solver::cvode : Solver::simd, tolerance};
  }
};

inline std::vector<std::string> solvers_to_test() {
  std::vector<std::string> names = simd_targets();
  names.emplace_back("cvode");
  return names;
}

}  // namespace pendula::integrate
