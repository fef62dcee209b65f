#include "problem/normal.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "integrate/integrator.hpp"

namespace pendula::problem {

void Quadratic::add(const Quadratic& other, double weight) {
  if (indices.empty()) {
    *this = {other.indices, weight * other.hessian, weight * other.gradient, other.run, other.rig};
    return;
  }
  hessian += weight * other.hessian;
  gradient += weight * other.gradient;
}

Quadratic Quadratic::over(const std::vector<Eigen::Index>& places) const {
  return {transformed(places, [&](Eigen::Index place) { return indices[place]; }),
          hessian(places, places), gradient(places), run, rig};
}

Eigen::VectorXd Quadratic::step() const { return -solve_semidefinite(hessian, gradient); }

std::vector<Quadratic> NormalEquations::weighted() const {
  std::vector<Quadratic> parts(blocks.size());
  for (std::size_t segment = 0; segment < blocks.size(); ++segment) {
    parts[segment].add(blocks[segment].sums, blocks[segment].weight);
  }
  return parts;
}

std::pair<double, double> NormalEquations::derivatives(std::size_t index) const {
  std::pair sum{0.0, 0.0};
  for (const auto& [sums, squares, weight] : blocks) {
    const auto place = std::ranges::find(sums.indices, index) - sums.indices.begin();
    if (place == sums.gradient.size()) continue;
    sum.first += weight * sums.gradient[place];
    sum.second += weight * sums.hessian(place, place);
  }
  return sum;
}

double reduce_to_distances(Objective objective, std::span<double> squares) {
  double sum = 0;
  for (double& entry : squares) {
    const double square = std::isfinite(entry) ? entry : NAN;
    entry = std::sqrt(square);
    sum += objective == Objective::sum_of_squares ? square : entry;
  }
  return sum;
}

NormalEquations assemble(const Spec& spec, std::vector<NormalEquations::Block> blocks) {
  std::vector<double> distances(spec.runs.size());
  for (const NormalEquations::Block& block : blocks) distances[block.sums.run] += block.squares;
  const double objective = reduce_to_distances(spec.objective, distances);
  for (NormalEquations::Block& block : blocks) {
    block.weight = run_weight(spec, block.sums.run, distances[block.sums.run]);
  }
  return {{objective, std::move(distances)}, std::move(blocks)};
}

double run_weight(const Spec& spec, std::size_t run, double distance) {
  constexpr double least_distance = 1e-12;  // an exact fit must not weigh infinitely
  if (spec.objective == Objective::sum_of_squares) return 2;
  if (distance >= least_distance) return 1 / distance;
  const double scale = integrate::error_scale(spec.family(), spec.runs[run].data.value.front());
  return 1 / std::max(distance, least_distance * scale);
}

Quadratic Linearisation::sums(Eigen::Index first, Eigen::Index last) const {
  const auto rows = jacobian.middleRows(first, last - first);
  return {indices, rows.transpose().lazyProduct(rows),
          rows.transpose().lazyProduct(residuals.segment(first, last - first))};
}

double Linearisation::explained_by(const Eigen::VectorXd& column, const Quadratic& all) const {
  constexpr double least_new_part = 1e-9;  // of a column, below which the model has it already
  const Eigen::VectorXd cross = jacobian.topRows(column.size()).transpose().lazyProduct(column);
  const Eigen::VectorXd taken = solve_semidefinite(all.hessian, cross);
  const double information = column.squaredNorm() - cross.dot(taken);
  if (!(information > least_new_part * column.squaredNorm())) return 0;
  const double score = column.dot(residuals.head(column.size())) - taken.dot(all.gradient);
  return score * score / information;
}

Eigen::MatrixXd solve_semidefinite(Eigen::MatrixXd matrix, Eigen::MatrixXd right,
                                   const std::vector<bool>& held) {
  constexpr double ridge = 1e-13;  // just above rounding, so that equal columns leave a pivot
  if (matrix.size() == 0) return right;
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    if (!held.empty() && held[i]) {
      matrix.row(i).setZero();
      matrix.col(i).setZero();
      right.row(i).setZero();
    }
    matrix(i, i) = matrix(i, i) > 0 ? matrix(i, i) * (1 + ridge) : 1;
  }
  return matrix.ldlt().solve(right);
}

Eigen::ArrayXd weights_of(const recording::Series& data, std::size_t link) {
  if (data.weight.empty()) return Eigen::ArrayXd::Ones(std::ssize(data.time));
  return as_vector(data.weight[link]);
}

}  // namespace pendula::problem
