// Settles what a sweep holds still.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "problem/lists.hpp"
#include "problem/variations.hpp"
#include "search/sweep/sweep.hpp"
#include "support/refusal.hpp"

namespace pendula::search {
namespace {

using problem::Parameter;
using problem::Problem;
using problem::Spec;

void require_parameter(const Problem& problem, const std::string& name) {
  const std::vector<std::size_t> found = problem.find(name);
  if (found.empty()) {
    std::vector<std::string> names;
    for (const Parameter& parameter : problem.parameters()) {
      if (std::ranges::count(names, parameter.name) == 0) names.push_back(parameter.name);
    }
    refuse("the axis '{}' is not a parameter of this model, which has {}{}", name,
           fmt::join(names, ", "),
           name == "length" ? "; a length varies for a `shape` or a `rod`, in an overall fit" : "");
  }
  if (problem.parameters()[found[0]].segment && found.size() > problem.spec().runs.size()) {
    refuse("'{}' cannot be an axis: each segment has its own initial state", name);
  }
}

Problem with_axes_fixed(Spec spec, const Grid& grid) {
  for (const Axis& axis : grid.axes) {
    if (axis.values.empty()) refuse("the axis '{}' is empty", axis.name);
    spec =
        problem::with_setting(std::move(spec), axis.name, {.value = axis.values[0], .fixed = true});
  }
  Problem problem(std::move(spec));
  for (const Axis& axis : grid.axes) {
    if (!problem.spec().settings.contains(axis.name)) {
      refuse("two axes, '{}' and a later one, are the same coefficient", axis.name);
    }
    require_parameter(problem, axis.name);
  }
  return problem;
}

/// A slice holds a bare value. One with bounds is only a start, as in a fit.
Spec with_values_fixed(Spec spec, const Grid& grid) {
  const auto fix = [&](problem::Settings& settings) {
    for (auto& [name, setting] : settings) {
      const bool bare = setting.value && !setting.min && !setting.max;
      if (bare && std::ranges::count(grid.axes, name, &Axis::name) == 0) setting.fixed = true;
    }
  };
  fix(spec.settings);
  for (problem::Rig& rig : spec.rigs) fix(rig.settings);
  return spec;
}

/// Gives an axis its value at the fit, which may have the same coefficient in another form.
void take_from_fit(const Fit& fit, const std::string& name, const Problem& problem,
                   problem::Point& point) {
  const std::vector<std::size_t> own = problem.find(name);
  const std::vector<std::size_t> fitted = fit.problem.find(name);
  for (const problem::Derived& form : fit.problem.derived(fit.point)) {
    if (form.name == name && own.size() == 1) point[own[0]] = form.value;
  }
  for (std::size_t i = 0; fitted.size() == own.size() && i < own.size(); ++i) {
    point[own[i]] = fit.point[fitted[i]];
  }
}

}  // namespace

problem::Point Surface::at(const Grid& grid, std::span<const double> coordinates) const {
  problem::Point point = held;
  for (std::size_t a = 0; a < grid.axes.size(); ++a) {
    for (const std::size_t index : problem.find(grid.axes[a].name)) point[index] = coordinates[a];
  }
  return point;
}

std::vector<std::size_t> Surface::refitted() const {
  if (others == Others::held) return {};
  return indices_where(problem.parameters(), [](const Parameter& one) { return !one.fixed; });
}

Surface surface_at(Spec spec, const Grid& grid, Fit fit) {
  spec = problem::amended_like(std::move(spec), fit.problem.spec());
  spec.runs = fit.problem.spec().runs;
  spec.loss = problem::Loss::squared;
  const Problem problem = with_axes_fixed(std::move(spec), grid);
  problem::Point held = problem::transfer(fit.problem, fit.point, problem);
  for (const Axis& axis : grid.axes) take_from_fit(fit, axis.name, problem, held);
  return {problem, std::move(held), {std::move(fit)}};
}

std::vector<Surface> prepare_surfaces(const std::vector<Spec>& specs, const Grid& grid,
                                      const FitOptions& options, tasks::Runner& runner,
                                      Others others) {
  std::vector<Surface> surfaces;
  std::vector<std::size_t> waiting;
  std::vector<Problem> to_fit;
  for (const Spec& spec : specs) {
    const Problem problem = with_axes_fixed(spec, grid);
    const Spec held = others == Others::fit ? spec : with_values_fixed(spec, grid);
    if (others == Others::fit ||
        !std::ranges::all_of(with_axes_fixed(held, grid).parameters(), &Parameter::fixed)) {
      waiting.push_back(surfaces.size());
      to_fit.emplace_back(held);  // in which the axes are as free as the study leaves them
    }
    surfaces.push_back({problem, problem.values(), {}});
  }
  if (to_fit.empty()) return surfaces;

  tasks::NarrowRunner narrow(runner);
  std::vector<Fit> fits = fit(to_fit, options, narrow);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    surfaces[waiting[i]] = surface_at(specs[waiting[i]], grid, std::move(fits[i]));
    surfaces[waiting[i]].others = others;
  }
  return surfaces;
}

}  // namespace pendula::search
