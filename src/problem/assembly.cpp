#include "problem/assembly.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>

#include "integrate/inputs.hpp"

namespace pendula::problem {
namespace {

/// Of the shared parameters, only those in `normal.indices` count.
void add_piece(const Layout& layout, const std::vector<std::size_t>& free, const double* sums,
               double weight, Normal& normal) {
  const std::size_t n = free.size();
  Normal::Block& block = normal.blocks.emplace_back();
  block.sums.assign(sums, sums + integrate::sums_size(static_cast<int>(n)));
  std::vector<std::size_t> own;                              // directions of the sums
  std::vector<std::pair<std::size_t, Eigen::Index>> shared;  // with their places in `normal`
  for (std::size_t d = 0; d < n; ++d) {
    if (layout.parameters[free[d]].piece) {
      own.push_back(d);
      block.indices.push_back(free[d]);
    } else if (const auto place = std::ranges::lower_bound(normal.indices, free[d]);
               place != normal.indices.end()) {
      shared.emplace_back(d, place - normal.indices.begin());
    }
  }
  const auto gradient = [&](std::size_t d) { return weight * sums[1 + d]; };
  const auto hessian = [&](std::size_t d, std::size_t e) {
    return weight * sums[1 + n * (1 + d) + e];
  };

  const auto size = std::ssize(own);
  block.hessian.resize(size, size);
  block.cross.setZero(size, normal.gradient.size());
  block.gradient.resize(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    block.gradient[i] = gradient(own[i]);
    for (Eigen::Index j = 0; j < size; ++j) block.hessian(i, j) = hessian(own[i], own[j]);
    for (const auto& [d, place] : shared) block.cross(i, place) = hessian(own[i], d);
  }
  for (const auto& [d, row] : shared) {
    normal.gradient[row] += gradient(d);
    for (const auto& [e, column] : shared) normal.hessian(row, column) += hessian(d, e);
  }
}

}  // namespace

double reduce_to_distances(Objective objective, std::span<double> squares) {
  double sum = 0;
  for (double& entry : squares) {
    const double square = std::isfinite(entry) ? entry : std::numeric_limits<double>::quiet_NaN();
    entry = std::sqrt(square);
    sum += objective == Objective::sum_of_squares ? square : entry;
  }
  return sum;
}

Normal assemble(const Spec& spec, const std::vector<Piece>& pieces, const Layout& layout,
                const std::vector<const double*>& sums) {
  std::vector<double> squares(spec.runs.size());
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    squares[pieces[piece].run] += sums[piece][0];
  }
  Normal normal;
  normal.evaluation.objective = reduce_to_distances(spec.objective, squares);
  normal.evaluation.distances = std::move(squares);
  for (std::size_t i = 0; i < layout.parameters.size(); ++i) {
    if (!layout.parameters[i].fixed && !layout.parameters[i].piece) normal.indices.push_back(i);
  }
  const auto shared = std::ssize(normal.indices);
  normal.hessian.setZero(shared, shared);
  normal.gradient.setZero(shared);
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    constexpr double least_distance = 1e-12;
    const double distance = normal.evaluation.distances[pieces[piece].run];
    const double weight =
        spec.objective == Objective::sum_of_squares ? 2 : 1 / std::max(distance, least_distance);
    add_piece(layout, layout.starts[piece].free, sums[piece], weight, normal);
  }
  return normal;
}

Normal assemble_piece(const Layout& layout, std::size_t piece, const double* sums) {
  Normal normal;
  normal.evaluation.distances = {sums[0]};
  normal.evaluation.objective =
      reduce_to_distances(Objective::sum_of_squares, normal.evaluation.distances);
  add_piece(layout, layout.starts[piece].free, sums, 2, normal);
  return normal;
}

Eigen::MatrixXd solve_semidefinite(Eigen::MatrixXd matrix, const Eigen::MatrixXd& right) {
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    matrix(i, i) = matrix(i, i) > 0 ? matrix(i, i) * (1 + 1e-13) : 1;
  }
  return matrix.ldlt().solve(right);
}

}  // namespace pendula::problem
