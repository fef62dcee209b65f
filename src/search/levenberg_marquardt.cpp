#include "search/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>

#include "problem/normal.hpp"
#include "search/box.hpp"

namespace pendula::search {
namespace {

using problem::Normal;
using problem::Parameter;
using problem::Point;

struct Proposal {
  Point point;
  double promise = 0;  ///< the fall in the objective that the model predicts
};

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

/// The pieces' own parameters are eliminated by a Schur complement, and the shared ones solved
/// exactly within their bounds: a coefficient that rests on zero is the usual case.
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

/// One start's progress.
class Walker {
 public:
  Walker(const Point& start, Normal normal)
      : descent_{start, start, normal.evaluation.objective}, normal_(std::move(normal)) {
    if (std::isfinite(descent_.objective)) descent_.status = Status::iteration_limit;
  }

  const Descent& descent() const { return descent_; }

  /// The next point to try; null once the search has ended.
  const Point* next(const std::vector<Parameter>& parameters, double tolerance) {
    while (descent_.status == Status::iteration_limit) {
      proposal_ = propose(parameters, descent_.last, normal_, damping_);
      const double least = tolerance * descent_.objective;
      if (proposal_.promise > least) return &proposal_.point;
      // A bound on a piece's own parameter can spoil a step, which a shorter one mends.
      if (proposal_.promise >= -least || damping_ > 1e12) descent_.status = Status::converged;
      shorten();
    }
    return nullptr;
  }

  void learn(Normal trial) {
    ++descent_.iterations;
    const double gain = (descent_.objective - trial.evaluation.objective) / proposal_.promise;
    if (!(gain > 0)) return shorten();
    descent_.last = std::move(proposal_.point);
    descent_.objective = trial.evaluation.objective;
    normal_ = std::move(trial);
    damping_ = std::max(least_damping, damping_ * (gain > 0.75 ? 0.1 : gain > 0.25 ? 0.5 : 2));
    caution_ = 10;
  }

 private:
  static constexpr double least_damping = 1e-12;

  void shorten() {
    damping_ *= caution_;
    caution_ *= 3;
  }

  Descent descent_;
  Normal normal_;
  Proposal proposal_;
  double damping_ = 1e-6;  // small, since the troughs are very narrow
  double caution_ = 10;
};

}  // namespace

std::string_view name(Status status) {
  if (status == Status::converged) return "converged";
  return status == Status::failed ? "failed" : "iteration_limit";
}

std::vector<Descent> descend(const problem::Problem& problem, std::span<const Point> starts,
                             const problem::Steps& steps, const DescentOptions& options) {
  std::vector<Walker> walkers;
  std::vector<Normal> normals = problem.linearise(starts, steps);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    walkers.emplace_back(starts[i], std::move(normals[i]));
  }
  for (int iteration = 0;; ++iteration) {
    std::vector<Walker*> active;
    std::vector<Point> trials;
    for (Walker& walker : walkers) {
      if (const Point* trial = walker.next(problem.parameters(), options.tolerance)) {
        active.push_back(&walker);
        trials.push_back(*trial);
      }
    }
    if (active.empty() || iteration == options.iterations) break;
    normals = problem.linearise(trials, steps);
    for (std::size_t i = 0; i < active.size(); ++i) active[i]->learn(std::move(normals[i]));
  }
  std::vector<Descent> descents;
  descents.reserve(walkers.size());
  for (const Walker& walker : walkers) descents.push_back(walker.descent());
  return descents;
}

}  // namespace pendula::search
