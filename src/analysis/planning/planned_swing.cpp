// The swing that a node of a plan stands for.

#include <algorithm>
#include <cmath>

#include "analysis/planning/plan.hpp"
#include "analysis/readings.hpp"
#include "problem/blank_run.hpp"
#include "support/refusal.hpp"

namespace pendula::analysis {
namespace {

constexpr double most_samples = 1e7;
constexpr std::size_t most_nodes = 1'000'000;

void check_sampling(const PlanOptions& options) {
  if (!(options.noise > 0)) {
    refuse(
        "[simulate] noise is {:g}, and must be positive: a plan's sigmas are in proportion to it",
        options.noise);
  }
  const double samples = options.duration * options.sample_rate;
  const bool usable = options.duration > 0 && samples >= 10 && samples <= most_samples;
  if (!usable) {
    refuse("[simulate] duration and sample_rate give {:g} samples, and a plan needs 10 to {:g}",
           samples, most_samples);
  }
  if (options.grid.nodes() > most_nodes) {
    refuse("[sweep] has {} nodes, and a plan takes at most {}", options.grid.nodes(), most_nodes);
  }
}

void check_truth(const PlannedSwing& swing, const search::Grid& grid) {
  const auto is_axis = [&](const std::string& name) { return find_named(grid.axes, name); };
  const model::Family& family = swing.problem.spec().family();
  const auto truth = [&](const std::string& name) {
    return swing.truth[swing.problem.find(name).at(0)];
  };
  if (family.has_omega0 && !(truth("omega0") > 0)) {
    refuse("a plan needs omega0: give it a value in [parameters], or the rig its mass and inertia");
  }
  const auto moves = [&](const std::string& name) { return truth(name) != 0 || is_axis(name); };
  if (!family.is_driven() && std::ranges::none_of(family.initial_state, moves)) {
    refuse("a plan needs a release: make {} an axis of [sweep]", family.initial_state.front());
  }
  for (const problem::Parameter& parameter : swing.problem.parameters()) {
    if (!parameter.written || parameter.given || is_axis(parameter.name)) continue;
    refuse("a plan needs a value for {} in [parameters]", parameter.name);
  }
  const auto is_sought = [&](std::size_t index) {
    const problem::Parameter& parameter = swing.problem.parameters()[index];
    return parameter.is_coefficient() && (swing.truth[index] != 0 || is_axis(parameter.name));
  };
  if (std::ranges::none_of(estimated(swing.problem), is_sought)) {
    refuse(
        "a plan needs the damping that you expect: in [parameters], give a value other than 0 to a "
        "coefficient that is not fixed");
  }
}

}  // namespace

void check_plan(const problem::Spec& spec, const PlanOptions& options) {
  if (spec.family().has_ratios) {
    refuse("[model] kind is \"double\", and a plan serves \"single\" and \"custom\" only");
  }
  if (spec.rigs.size() != 1) {
    refuse(
        "the study has {} rigs, and a plan takes one: for several lengths, make the length of a "
        "rod an axis of [sweep]",
        spec.rigs.size());
  }
  if (find_named(options.grid.axes, "length") && spec.family().has_omega0 &&
      !spec.rigs.front().build.follows_length()) {
    refuse("[sweep] length needs a rig with a `shape` or a `rod`, which follows its length");
  }
  check_sampling(options);
  check_truth(planned_swing(spec, options, 0), options.grid);
}

PlannedSwing planned_swing(const problem::Spec& spec, const PlanOptions& options,
                           std::size_t node) {
  const std::vector<search::Axis>& axes = options.grid.axes;
  const std::vector<double> coordinates = options.grid.coordinates(node);
  problem::Spec own = spec;
  own.objective = problem::Objective::sum_of_squares;
  own.holdouts.clear();
  own.runs = {{"planned", 0,
               problem::blank_run(spec.family(), options.inputs, options.sample_rate, 0,
                                  std::lround(options.duration * options.sample_rate))}};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].name == "length") own.rigs[0].build.links[0].length = {coordinates[axis]};
  }

  PlannedSwing swing{problem::Problem(std::move(own))};
  swing.truth = swing.problem.values();
  const std::vector<std::string>& states = spec.family().initial_state;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const std::size_t index = swing.problem.find(states[i]).front();
    if (swing.problem.parameters()[index].given) continue;
    swing.truth[index] = i % 2 == 0 && i / 2 < options.release.size() ? options.release[i / 2] : 0;
  }
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::vector<std::size_t> indices = swing.problem.find(axes[axis].name);
    if (indices.empty() && axes[axis].name != "length") {
      refuse("[sweep] {} is not a parameter of this model, and must be one", axes[axis].name);
    }
    for (const std::size_t index : indices) swing.truth[index] = coordinates[axis];
  }
  return swing;
}

}  // namespace pendula::analysis
