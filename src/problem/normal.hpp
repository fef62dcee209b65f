// The normal equations: Gauss–Newton's model of the objective about a point.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "problem/lists.hpp"
#include "problem/problem.hpp"

namespace pendula::problem {

/// gradientᵀs + ½ sᵀ hessian s, for a step s in some of a problem's parameters.
struct Quadratic {
  std::vector<std::size_t> indices;  ///< into the problem's parameters, rising
  Eigen::MatrixXd hessian;
  Eigen::VectorXd gradient;
  std::size_t run = 0;  ///< whose samples it stands for
  std::size_t rig = 0;

  /// Adds a model over the same parameters. An empty one takes the other's parameters.
  void add(const Quadratic& other, double weight = 1);

  /// The model over some of its parameters, given by their places in `indices`. The rest are held.
  Quadratic over(const std::vector<Eigen::Index>& places) const;

  /// The step to the minimum, whatever the bounds.
  Eigen::VectorXd step() const;

  /// Of a JᵀJ and Jᵀr: the sum of squares that this step takes up.
  double explained() const { return -gradient.dot(step()); }

  void serialize(auto& archive) { archive(indices, run, rig, hessian, gradient); }
};

/// The objective is the sum of the segments' models, each times its weight.
struct NormalEquations {
  struct Block {
    Quadratic sums;      ///< JᵀJ and Jᵀr, over the free parameters that bear on the segment
    double squares = 0;  ///< rᵀr
    double weight = 2;   ///< for the sum of distances, one over the run's distance
  };

  Evaluation evaluation;
  std::vector<Block> blocks;  ///< one for each segment

  /// Each block's model, times its weight.
  std::vector<Quadratic> weighted() const;

  /// The objective's first and second derivatives along one parameter.
  std::pair<double, double> derivatives(std::size_t index) const;
};

/// Turns each run's sum of squares into its distance, and returns the objective.
double reduce_to_distances(Objective objective, std::span<double> squares);

/// The factor on a run's JᵀJ and Jᵀr in the objective's model.
double run_weight(const Spec& spec, std::size_t run, double distance);

/// Weighs the blocks, one for each segment, as the Spec's objective asks.
NormalEquations assemble(const Spec& spec, std::vector<NormalEquations::Block> blocks);

/// One segment's weighted residuals, as [sample][link], and their derivatives.
struct Linearisation {
  std::vector<std::size_t> indices;  ///< the parameters of the Jacobian's columns
  Eigen::VectorXd residuals;
  Eigen::MatrixXd jacobian;
  // The rest concerns one link.
  Eigen::MatrixXd corrections;  ///< a column for each correction, whether the model has it or not
  Eigen::VectorXd delay;        ///< the derivative with respect to the samples' times
  std::vector<double> angle;    ///< the model's, without weights
  std::vector<double> rate;

  /// JᵀJ and Jᵀr over the rows [first, last).
  Quadratic sums(Eigen::Index first, Eigen::Index last) const;

  /// The sum of squares that one more parameter would take up, beside those of `all`, the sums over
  /// every row. Its `column` may end early, and is then zero from there on.
  double explained_by(const Eigen::VectorXd& column, const Quadratic& all) const;
};

/// Solves matrix · x = right for a JᵀJ, in which a parameter may have no effect at all. The
/// unknowns that are `held` stay at zero.
Eigen::MatrixXd solve_semidefinite(Eigen::MatrixXd matrix, Eigen::MatrixXd right,
                                   const std::vector<bool>& held = {});

/// The factor on each residual of one link or output.
Eigen::ArrayXd weights_of(const recording::Series& data, std::size_t link);

}  // namespace pendula::problem
