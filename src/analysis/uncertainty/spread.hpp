// How far the estimates would move with other noise, other runs, or a correction.
#pragma once

#include <functional>
#include <vector>

#include "analysis/examination.hpp"

namespace pendula::analysis {

/// A covariance, as moves of the point whose squares add up to it. One move shifts the own
/// parameters of all rigs at once, since no reported number depends on two rigs.
using Moves = std::vector<problem::Point>;

struct Spread {
  Moves white;                ///< for white noise
  Moves unseen;               ///< what changes more by these than by `white` has an infinite sigma
  Moves blocks;               ///< by the block jackknife; none if the residuals are white
  Moves between;              ///< by leaving out each run, or each rig; likewise
  double between_factor = 1;  ///< on a sigma from so few of them
  Moves floors;               ///< no sigma is less than any one of these moves
  Moves further;              ///< these are added in quadrature, such as the corrections' shifts
  std::vector<problem::Quadratic> runs;  ///< the objective's model; none if there are no sigmas
  std::vector<std::size_t> shared;       ///< the free parameters that all runs share
  Eigen::MatrixXd correlation;  ///< of those, from the objective's curvature; NaN at a bound

  bool empty() const { return runs.empty(); }
};

Spread spread_of(const Examined& examined);

/// A link that only creeps shows ω0 over its damping, but hardly its inertia. The objective is then
/// a parabola in the inertia, 1 / ω0², and rises far more slowly above ω0 than its curvature says.
/// If the data allow no inertia at all, ω0 has no upper limit, nor has what follows it closely.
void add_moves_to_less_inertia(const search::Fit& fit, Spread& spread);

using Quantities = std::function<std::vector<double>(const problem::Point&)>;

/// What the moves do to the quantities, to first order: a row for each quantity, and a column for
/// each move.
Eigen::MatrixXd changes(const problem::Point& point, const Moves& moves,
                        const Quantities& quantities);

/// The sigma of each quantity, to first order. It is 0 if nothing free moves the quantity, and
/// infinite if it changes along a move that the data do not see.
std::vector<double> sigmas(const problem::Point& point, const Spread& spread,
                           const Quantities& quantities);

/// The step to the minimum of the runs' models. With `hold`, shared parameters that rest on a bound
/// stay there; otherwise bounds are ignored.
problem::Point newton_step(const search::Fit& fit, std::vector<problem::Quadratic> runs, bool hold);

/// Which of the model's parameters rest on a bound.
std::vector<bool> held_by_bounds(const search::Fit& fit, const problem::Quadratic& model);

}  // namespace pendula::analysis
