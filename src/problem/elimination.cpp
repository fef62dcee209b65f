#include "problem/elimination.hpp"

#include <algorithm>
#include <map>

namespace pendula::problem {

Scope scope_of(const Parameter& parameter) {
  if (parameter.segment) return Scope::segment;
  if (parameter.run) return Scope::run;
  return parameter.rig ? Scope::rig : Scope::shared;
}

std::vector<Quadratic> Elimination::eliminate(std::vector<Quadratic> parts, Scope scope) {
  if (scope != Scope::segment) {
    parts = eliminate(std::move(parts), scope == Scope::rig ? Scope::run : Scope::segment);
    std::map<std::size_t, Quadratic> sums;
    for (const Quadratic& part : parts) sums[scope == Scope::run ? part.run : part.rig].add(part);
    parts.clear();
    for (auto& [owner, sum] : sums) parts.push_back(std::move(sum));
  }
  for (Quadratic& part : parts) eliminate_from(part, scope);
  return parts;
}

Quadratic Elimination::reduce(std::vector<Quadratic> parts) {
  Quadratic sum;
  for (const Quadratic& rig : eliminate(std::move(parts), Scope::rig)) sum.add(rig);
  return sum;
}

void Elimination::eliminate_from(Quadratic& model, Scope scope) {
  std::vector<Eigen::Index> own;
  std::vector<Eigen::Index> rest;
  for (Eigen::Index i = 0; i < model.gradient.size(); ++i) {
    const Parameter& parameter = parameters_[model.indices[i]];
    const double bound = model.gradient[i] > 0 ? parameter.lower : parameter.upper;
    if (scope_of(parameter) != scope) {
      rest.push_back(i);
    } else if (point_ == nullptr || (*point_)[model.indices[i]] != bound) {
      own.push_back(i);  // one that presses against its bound stays there
    }
  }
  if (rest.size() == model.indices.size()) return;
  Quadratic kept = model.over(rest);
  if (!own.empty()) {
    Quadratic block = model.over(own);
    const auto n = std::ssize(rest);
    Eigen::MatrixXd right(own.size(), n + 1);
    right.leftCols(n) = model.hessian(own, rest);
    right.col(n) = block.gradient;
    Eigen::MatrixXd response = solve_semidefinite(std::move(block.hessian), right);
    const Eigen::MatrixXd taken = right.leftCols(n).transpose().lazyProduct(response);
    kept.hessian -= taken.leftCols(n);
    kept.gradient -= taken.col(n);
    responses_.push_back({std::move(block.indices), kept.indices, std::move(response)});
  }
  model = std::move(kept);
}

void Elimination::substitute(Point& step, double share_of_gradient) const {
  for (auto last = responses_.rbegin(); last != responses_.rend(); ++last) {
    const auto& [own, rest, response] = *last;
    for (Eigen::Index i = 0; i < response.rows(); ++i) {
      double move = -share_of_gradient * response(i, response.cols() - 1);
      for (Eigen::Index j = 0; j < std::ssize(rest); ++j) move -= response(i, j) * step[rest[j]];
      if (point_ != nullptr) {
        const Parameter& parameter = parameters_[own[i]];
        const double value = (*point_)[own[i]];
        move = std::clamp(move, parameter.lower - value, parameter.upper - value);
      }
      step[own[i]] = move;
    }
  }
}

}  // namespace pendula::problem
