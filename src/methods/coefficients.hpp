// The damping coefficients among a problem's parameters.
#pragma once

#include <string>
#include <vector>

#include "problem/lists.hpp"
#include "search/fit.hpp"

namespace pendula::methods {

/// Places in a problem's parameters.
using Indices = std::vector<std::size_t>;

Indices all_coefficients(const problem::Problem& problem);

Indices free_coefficients(const problem::Problem& problem);

/// The free coefficients that take energy: all but the added inertia.
Indices free_losses(const problem::Problem& problem);

std::vector<double> values_at(const problem::Point& point, const Indices& indices);

problem::Point with_values(problem::Point point, const Indices& indices, const auto& values) {
  for (std::size_t k = 0; k < indices.size(); ++k) point[indices[k]] = values[k];
  return point;
}

/// `point` with all of `indices` at 0.
problem::Point without(problem::Point point, const Indices& indices);

/// For each of `indices`, `point` with that one at 1 and the others at 0.
std::vector<problem::Point> unit_points(const problem::Point& point, const Indices& indices);

/// Fixes the parameter for every rig, at whatever value each gives it.
void fix_parameter(problem::Spec& spec, const std::string& name);

/// The name, with the rig in brackets if it has one.
std::string parameter_label(const problem::Problem& problem, std::size_t index);

/// Appends an empty column for each of the parameters.
void add_columns(problem::Table& table, const problem::Problem& problem, const Indices& indices);

/// For each of these coefficients, a change that moves the fit's residuals by the same amount.
std::vector<double> equal_effects(const search::Fit& fit, const Indices& indices);

/// A run's angles as [link][sample], freed of the sensor's offset, scale and moving zero.
std::vector<std::vector<double>> true_angles(const search::Fit& fit, std::size_t run);

/// Warns `unphysical` if any coefficient is negative.
void flag_negative(const problem::Problem& problem, const problem::Point& point,
                   problem::Findings& findings);

}  // namespace pendula::methods
