// How well an experiment would determine each coefficient, before it is made.
//
// The findings hold these tables; <axis> is a column for each axis in SI units, and sigma_<p> one
// for each damping coefficient. `worst` is the largest sigma in % of its coefficient's value, by
// which both are ranked.
//
//   releases   rank, <axis>, worst, sigma_<p>, correlation: the ten best nodes, each with the
//              strongest correlation between two coefficients
//   best_sets  releases, <axis>, worst, sigma_<p>: the best 1, 2, 3 and 4 releases, a row for each
//              release of each set
#pragma once

#include <string>
#include <vector>

#include "problem/findings.hpp"
#include "problem/problem.hpp"
#include "search/sweep/grid.hpp"
#include "tasks/stage.hpp"

namespace pendula::analysis {

/// The swing at each node. It starts from rest.
struct PlanOptions {
  search::Grid grid;            ///< over `length` and `phi0`, or any other parameters
  std::vector<double> release;  ///< of each coordinate that is neither an axis nor given a value
  double duration = 0;          ///< s
  double sample_rate = 0;       ///< Hz
  double noise = 0;             ///< rad, white
  std::vector<model::Formula> inputs;
};

struct Plan {
  std::vector<std::string> parameters;  ///< the free parameters of the rig and the damping
  std::vector<std::string> units;
  std::vector<double> sigma;        ///< parameter × node, row-major; NaN where a swing failed
  std::vector<double> correlation;  ///< parameter × parameter × node
  problem::Findings findings;
};

/// `spec` has one rig, and the truth as its parameters' values; its runs are ignored. What a fit
/// would leave free is free here. Throws InputError for a swing that cannot be planned.
Plan plan(const problem::Spec& spec, const PlanOptions& options, tasks::Runner& runner);

/// Only the run's times matter: no derivative depends on the values that would be measured.
struct PlannedSwing {
  problem::Problem problem;
  problem::Point truth;
};

/// Throws InputError unless planned_swing() can serve every node.
void check_plan(const problem::Spec& spec, const PlanOptions& options);

PlannedSwing planned_swing(const problem::Spec& spec, const PlanOptions& options, std::size_t node);

}  // namespace pendula::analysis
