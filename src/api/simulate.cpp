#include <algorithm>
#include <cmath>

#include "api/call.hpp"
#include "driver/synthetic.hpp"
#include "problem/blank_run.hpp"
#include "support/refusal.hpp"
#include "support/suggestion.hpp"

namespace pendula {
namespace {

problem::Problem swing_at(const study::Study& study, const recording::Series& blank,
                          const Values& values) {
  problem::Rig rig = study.spec.rigs.front();
  for (const auto& [name, value] : values) {
    if (!std::isfinite(value)) refuse("{} is {}, but must be finite", name, value);
    rig.settings[name] = {.value = value, .fixed = true};
  }
  rig.settings.insert(study.spec.settings.begin(), study.spec.settings.end());
  for (const std::string& name : study.spec.family().initial_state) {
    rig.settings.try_emplace(name, problem::Setting{.value = 0.0, .fixed = true});
  }
  problem::Problem problem = driver::swing_problem(study, std::move(rig), blank);

  // A value that silently played no part would mislead.
  const std::vector<problem::Derived> forms = problem.derived(problem.values());
  std::vector<std::string_view> known;
  for (const problem::Parameter& parameter : problem.parameters()) known.push_back(parameter.name);
  for (const problem::Derived& form : forms) known.push_back(form.name);
  for (const auto& [name, value] : values) {
    if (std::ranges::count(known, name) > 0) continue;
    refuse("this model and its damping have no '{}'; {}", name, support::suggest(name, known));
  }
  return problem;
}

}  // namespace

std::vector<double> simulate(const std::vector<double>& time, const std::vector<Values>& swings,
                             const Study& study, const Settings& settings) {
  const auto out_of_order = [](double a, double b) { return a >= b || !std::isfinite(b - a); };
  if (time.size() < 2 || std::ranges::adjacent_find(time, out_of_order) != time.end()) {
    refuse("there must be two times or more, which are finite and rise");
  }
  if (const double duration = time.back() - time.front(); duration > driver::longest_swing) {
    refuse("the times span {:g} s, and the limit is {:g} s", duration, driver::longest_swing);
  }
  Study model = study;
  if (model.files.empty() && model.toml.empty()) model.toml = "[[rig]]";
  const api::Call call(model, settings);
  const problem::Spec& spec = call.study.spec;
  if (spec.rigs.size() > 1) refuse("simulate takes a study of one rig");

  const recording::Series blank =
      problem::blank_run(spec.family(), call.study.simulation.inputs, time);
  const auto swing = [&](std::size_t index) {
    const problem::Problem problem = swing_at(call.study, blank, swings[index]);
    const problem::Point point = problem.values();
    const problem::Steps steps = problem.calibrate({&point, 1}, driver::simulation_tolerance(spec));
    std::vector<double> readings;
    for (const std::vector<double>& output : problem.motion(point, steps, 0).fitted) {
      readings.insert(readings.end(), output.begin(), output.end());
    }
    return api::Part{std::move(readings), steps.error};
  };
  return call.join({"simulate", swings.size(), swing});
}

}  // namespace pendula
