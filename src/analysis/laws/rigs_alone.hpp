// What each rig of an overall fit says by itself, with no law.
#pragma once

#include <vector>

#include "analysis/examination.hpp"

namespace pendula::analysis {

/// The vectors are laid out as model::Mechanics::coefficients.
struct RigAlone {
  std::size_t rig = 0;
  double rms = 0;  ///< the mean over its runs
  Eigen::VectorXd value;
  Eigen::VectorXd sigma;
  Eigen::MatrixXd information;  ///< about those coefficients that the laws must predict
  double amplitude = 0;         ///< the median, at which Q is given; NaN without a free swing
  double quality = 0;
  double quality_sigma = 0;
};

/// The Spec with coefficients for each rig, and without the settings of laws and lengths.
problem::Spec without_laws(problem::Spec spec);

/// A rig without runs, or whose own fit is poor, is left out.
std::vector<RigAlone> fit_rigs_alone(const problem::Problem& overall, tasks::Runner& runner);

}  // namespace pendula::analysis
