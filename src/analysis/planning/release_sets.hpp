// Which few releases, fitted together, would determine the coefficients best.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace pendula::analysis {

/// What one planned swing would tell of the free parameters.
struct Release {
  std::size_t node = 0;
  std::size_t family = 0;       ///< only releases of one family share their coefficients
  std::size_t rig = 0;          ///< and only those of one rig share the other parameters
  Eigen::MatrixXd information;  ///< the inverse of the covariance
  Eigen::VectorXd truth;
  std::vector<bool> is_coefficient;  ///< marks the damping among the parameters

  void serialize(auto& archive) { archive(node, family, rig, information, truth, is_coefficient); }
};

struct ReleaseSet {
  std::vector<const Release*> members;
  Eigen::VectorXd sigma;  ///< of each parameter; that of one that is not a coefficient is 0
  double worst = 0;  ///< the largest sigma of a coefficient over its value, where that is not 0
};

ReleaseSet assess(std::vector<const Release*> members);

/// The best set of each size up to `largest` that the releases can fill. Each grows from the one
/// before, and then swaps members while that helps.
std::vector<ReleaseSet> best_sets(const std::vector<Release>& releases, std::size_t largest);

}  // namespace pendula::analysis
