#include "search/proposal.hpp"

#include "search/box.hpp"

namespace pendula::search {
namespace {

using problem::Normal;
using problem::Parameter;
using problem::Point;

Eigen::MatrixXd damped(Eigen::MatrixXd hessian, double damping) {
  hessian.diagonal() *= 1 + damping;
  return hessian;
}

/// A block's own step as a function of the shared step s: −(last column) − (the others)·s. A
/// parameter that presses against its bound stays there.
Eigen::MatrixXd eliminate(const Normal::Block& block, const std::vector<Parameter>& parameters,
                          const Point& point, double damping) {
  Eigen::MatrixXd hessian = damped(block.hessian, damping);
  Eigen::MatrixXd right(block.cross.rows(), block.cross.cols() + 1);
  right.leftCols(block.cross.cols()) = block.cross;
  right.rightCols(1) = block.gradient;
  for (Eigen::Index i = 0; i < right.rows(); ++i) {
    const Parameter& parameter = parameters[block.indices[i]];
    if (point[block.indices[i]] != (block.gradient[i] > 0 ? parameter.lower : parameter.upper)) {
      continue;
    }
    hessian.row(i).setZero();
    hessian.col(i).setZero();
    right.row(i).setZero();
  }
  return problem::solve_semidefinite(std::move(hessian), right);
}

/// Takes the step, stopping at bounds, and returns what was really taken.
Eigen::VectorXd take_step(const std::vector<Parameter>& parameters,
                          const std::vector<std::size_t>& indices, Eigen::VectorXd step,
                          Point& point) {
  for (Eigen::Index i = 0; i < step.size(); ++i) {
    const Parameter& parameter = parameters[indices[i]];
    const double before = point[indices[i]];
    double after = before + step[i];
    if (step[i] <= parameter.lower - before) after = parameter.lower;
    if (step[i] >= parameter.upper - before) after = parameter.upper;
    point[indices[i]] = after;
    step[i] = after - before;
  }
  return step;
}

}  // namespace

Proposal propose(const std::vector<Parameter>& parameters, const Point& point, const Normal& normal,
                 double damping) {
  const Eigen::Index n = normal.gradient.size();
  Eigen::MatrixXd hessian = damped(normal.hessian, damping);
  Eigen::VectorXd gradient = normal.gradient;
  std::vector<Eigen::MatrixXd> responses;
  for (const Normal::Block& block : normal.blocks) {
    responses.emplace_back();
    if (block.indices.empty()) continue;
    responses.back() = eliminate(block, parameters, point, damping);
    const Eigen::MatrixXd taken = block.cross.transpose().lazyProduct(responses.back());
    hessian -= taken.leftCols(n);
    gradient -= taken.col(n);
  }
  Eigen::VectorXd lower(n);
  Eigen::VectorXd upper(n);
  for (Eigen::Index i = 0; i < n; ++i) {
    lower[i] = parameters[normal.indices[i]].lower - point[normal.indices[i]];
    upper[i] = parameters[normal.indices[i]].upper - point[normal.indices[i]];
  }

  Proposal proposal{point};
  const Eigen::VectorXd shared = take_step(
      parameters, normal.indices, minimise_in_box(hessian, gradient, lower, upper), proposal.point);
  proposal.promise = -shared.dot(normal.gradient + 0.5 * normal.hessian.lazyProduct(shared));
  for (std::size_t b = 0; b < normal.blocks.size(); ++b) {
    const Normal::Block& block = normal.blocks[b];
    if (block.indices.empty()) continue;
    const Eigen::VectorXd own = take_step(
        parameters, block.indices,
        -responses[b].col(n) - responses[b].leftCols(n).lazyProduct(shared), proposal.point);
    proposal.promise -= own.dot(block.gradient + block.cross.lazyProduct(shared) +
                                0.5 * block.hessian.lazyProduct(own));
  }
  return proposal;
}

}  // namespace pendula::search
