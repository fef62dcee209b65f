#include "methods/coefficients.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "problem/normal.hpp"
#include "problem/parameters/corrections.hpp"

namespace pendula::methods {

Indices all_coefficients(const problem::Problem& problem) {
  return indices_where(problem.parameters(), &problem::Parameter::term);
}

Indices free_coefficients(const problem::Problem& problem) {
  return indices_where(problem.parameters(),
                       [](const auto& one) { return one.term && !one.fixed; });
}

Indices free_losses(const problem::Problem& problem) {
  return indices_where(problem.parameters(), [](const problem::Parameter& one) {
    return one.term && !one.fixed && one.term->action != model::Action::inertia;
  });
}

std::vector<double> values_at(const problem::Point& point, const Indices& indices) {
  return transformed(indices, [&](std::size_t i) { return point[i]; });
}

problem::Point without(problem::Point point, const Indices& indices) {
  for (const std::size_t i : indices) point[i] = 0;
  return point;
}

std::vector<problem::Point> unit_points(const problem::Point& point, const Indices& indices) {
  std::vector<problem::Point> points(indices.size(), without(point, indices));
  for (std::size_t k = 0; k < indices.size(); ++k) points[k][indices[k]] = 1;
  return points;
}

void fix_parameter(problem::Spec& spec, const std::string& name) {
  spec.settings[name].fixed = true;
  for (problem::Rig& rig : spec.rigs) {
    if (rig.settings.contains(name)) rig.settings[name].fixed = true;
  }
}

std::string parameter_label(const problem::Problem& problem, std::size_t index) {
  const problem::Parameter& parameter = problem.parameters()[index];
  return problem.label(parameter.name, parameter.rig);
}

void add_columns(problem::Table& table, const problem::Problem& problem, const Indices& indices) {
  for (const std::size_t i : indices) {
    table.columns.push_back({parameter_label(problem, i), problem.parameters()[i].unit});
  }
}

std::vector<double> equal_effects(const search::Fit& fit, const Indices& indices) {
  const problem::NormalEquations normal = fit.problem.linearise({&fit.point, 1}, fit.steps).front();
  return transformed(indices, [&](std::size_t i) {
    const double curvature = normal.derivatives(i).second;
    return curvature > 0 ? 1 / std::sqrt(curvature) : 1;
  });
}

std::vector<std::vector<double>> true_angles(const search::Fit& fit, std::size_t run) {
  const problem::Spec& spec = fit.problem.spec();
  const auto value_of = [&](const std::string& name, double otherwise) {
    for (const std::size_t i : fit.problem.find(name)) {
      if (bears_on(spec, fit.problem.parameters()[i], run)) return fit.point[i];
    }
    return otherwise;
  };
  problem::Corrections sensor;
  for (const problem::Correction c : problem::all_corrections)
    sensor.value[c] = value_of(std::string(problem::correction_names[c]), sensor.value[c]);
  const std::vector<double>& time = spec.runs[run].data.time;
  std::vector<std::vector<double>> angles = spec.runs[run].data.value;
  for (std::size_t link = 0; link < angles.size(); ++link) {
    const double offset = value_of(model::state_name("offset", angles.size(), link), 0);
    for (std::size_t i = 0; i < time.size(); ++i)
      angles[link][i] = sensor.sensed(angles[link][i] - offset, time[i] - time.front());
  }
  return angles;
}

void flag_negative(const problem::Problem& problem, const problem::Point& point,
                   problem::Findings& findings) {
  std::vector<std::string> negative;
  for (const std::size_t i : all_coefficients(problem)) {
    if (point[i] < 0) {
      negative.push_back(fmt::format("{} = {:.4g}", parameter_label(problem, i), point[i]));
    }
  }
  if (negative.empty()) return;
  findings.warn(Code::unphysical, problem.spec().name,
                "{}: no friction or drag is negative. A term is missing from the model, or the "
                "rig's numbers are off, or the data cannot tell the coefficient from 0",
                fmt::join(negative, ", "));
}

}  // namespace pendula::methods
