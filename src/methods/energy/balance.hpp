// The energy that a run was seen to have, beside what damping takes along the same measured path.
#pragma once

#include <span>
#include <vector>

#include "methods/estimators.hpp"
#include "methods/measured.hpp"

namespace pendula::methods {

/// One stretch of a run, averaged in blocks so that a run has a few thousand rows at most.
struct Balance {
  std::vector<double> time;
  std::vector<double> energy;
  Eigen::MatrixXd losses;  ///< since the stretch began; a column for each damping

  /// The measured energy less what the losses leave, each times its factor, from the initial energy
  /// that fits best.
  Eigen::VectorXd excess(std::span<const double> factors) const;

  void serialize(auto& archive) { archive(time, energy, losses); }
};

using RunBalance = std::vector<Balance>;

/// For [fit][run], as one stage: a loss for each of all_coefficients(), at a value of 1. A run
/// with no angles, or too few, has no stretch.
std::vector<std::vector<RunBalance>> unit_balances(const Fits& fits, const Options& options,
                                                   tasks::Runner& runner);

/// The predicted loss over the measured one; NaN if nothing was lost.
double closure(std::span<const RunBalance> runs, std::span<const double> factors);

/// Adds the tables `energy_profile` and `loss_shares`, from the fit's unit_balances().
void add_energy_tables(search::Fit& fit, const std::vector<RunBalance>& runs);

/// Notes in the fit how its derivatives are taken, if not as usual, for energy_closure().
void record_smoothing(search::Fit& fit, const Options& options);

}  // namespace pendula::methods
