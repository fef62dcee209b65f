// How far the estimates would move with other noise, even if that noise is correlated.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "search/fit.hpp"

namespace pendula::analysis {

/// The matrices run over the problem's estimated() parameters. They are empty if there are none.
struct Jackknife {
  Eigen::MatrixXd hessian;        ///< of the objective, with the initial states eliminated
  Eigen::MatrixXd covariance;     ///< from leaving out each block of the record in turn
  Eigen::MatrixXd unbounded;      ///< the same, as if no parameter had a bound
  Eigen::MatrixXd white;          ///< for white residuals, with parameters at a bound held there
  std::vector<double> distances;  ///< of each run, at the fit

  bool empty() const { return hessian.size() == 0; }
};

std::vector<Jackknife> jackknife(const std::vector<search::Fit>& fits, search::Runner& runner);

/// Which of the estimated() parameters rest on a bound.
std::vector<bool> held_by_bounds(const search::Fit& fit);

/// From the objective's curvature, as eight refits are too few for them; NaN at a bound.
Eigen::MatrixXd correlations(const search::Fit& fit, const Jackknife& spread);

using Quantities = std::function<std::vector<double>(const problem::Point&)>;

/// The sigma of each quantity, to first order: the jackknife's, but no less than for white
/// residuals. One that only parameters at a bound can move gets the sigma that it would have
/// without the bounds. It is 0 if nothing free moves it, and infinite if the data do not bear on
/// it.
std::vector<double> sigmas(const search::Fit& fit, const Jackknife& spread,
                           const Quantities& quantities);

}  // namespace pendula::analysis
