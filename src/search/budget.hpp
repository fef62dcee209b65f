// Descents whose cost is bounded. The budgets count steps, so that results stay reproducible.
#pragma once

#include "search/descent/levenberg_marquardt.hpp"

namespace pendula::search {

/// The lanes are stable for about this much more damping than their steps were chosen for.
inline constexpr double stability_margin = 1.2;

/// A start may need so many times the budget: it can come from a descent on fewer samples, whose
/// budget was a little larger. refine() goes as far where the budget alone stops it.
inline constexpr double most_overrun = 2;

/// The most steps that a trajectory may need for each second of these recordings. Heavy damping
/// needs short steps, but it also soon ends the motion, so the longer they move the fewer it gets.
double step_budget(const problem::Spec& spec);

/// Takes each descent on from its `last` point, at steps that meet `accuracy`, in rad, or else the
/// solver's tolerance. Steps bound the damping that they can integrate, so a descent that outgrows
/// them goes on at finer ones. None goes beyond `budget`, and one that starts beyond it is
/// abandoned.
void advance(const problem::Problem& problem, double budget, double accuracy,
             const DescentOptions& options, std::vector<Descent>& descents);

}  // namespace pendula::search
