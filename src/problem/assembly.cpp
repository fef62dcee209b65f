#include "problem/assembly.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>

namespace pendula::problem {
namespace {

void add_piece(const Layout& layout, const std::vector<std::size_t>& free, const double* sums,
               double weight, Normal& normal) {
  const auto is_own = [&](std::size_t index) { return layout.parameters[index].piece.has_value(); };
  Normal::Block& block = normal.blocks.emplace_back();
  std::ranges::copy_if(free, std::back_inserter(block.indices), is_own);
  const auto own = std::ssize(block.indices);
  block.hessian.resize(own, own);
  block.cross.setZero(own, normal.gradient.size());
  block.gradient.resize(own);

  std::vector<Eigen::Index> places;
  for (const std::size_t index : free) {
    const auto& among = is_own(index) ? block.indices : normal.indices;
    places.push_back(std::ranges::lower_bound(among, index) - among.begin());
  }
  const std::size_t n = free.size();
  for (std::size_t i = 0; i < n; ++i) {
    const double* row = sums + 1 + n * (1 + i);
    if (is_own(free[i])) {
      block.gradient[places[i]] = weight * sums[1 + i];
      for (std::size_t j = 0; j < n; ++j) {
        (is_own(free[j]) ? block.hessian : block.cross)(places[i], places[j]) = weight * row[j];
      }
      continue;
    }
    normal.gradient[places[i]] += weight * sums[1 + i];
    for (std::size_t j = 0; j < n; ++j) {
      if (!is_own(free[j])) normal.hessian(places[i], places[j]) += weight * row[j];
    }
  }
}

}  // namespace

Evaluation evaluation_of(Objective objective, std::vector<double> squares) {
  Evaluation result{0, std::move(squares)};
  for (double& entry : result.distances) {
    const double square = std::isfinite(entry) ? entry : std::numeric_limits<double>::quiet_NaN();
    entry = std::sqrt(square);
    result.objective += objective == Objective::sum_of_squares ? square : entry;
  }
  return result;
}

Normal assemble(const Spec& spec, const std::vector<Piece>& pieces, const Layout& layout,
                const std::vector<const double*>& sums) {
  std::vector<double> squares(spec.runs.size());
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    squares[pieces[piece].run] += sums[piece][0];
  }
  Normal normal;
  normal.evaluation = evaluation_of(spec.objective, std::move(squares));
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

Eigen::MatrixXd solve_semidefinite(Eigen::MatrixXd matrix, const Eigen::MatrixXd& right) {
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    matrix(i, i) = matrix(i, i) > 0 ? matrix(i, i) * (1 + 1e-13) : 1;
  }
  return matrix.ldlt().solve(right);
}

Eigen::MatrixXd Normal::reduced_hessian() const {
  Eigen::MatrixXd reduced = hessian;
  for (const Block& block : blocks) {
    if (block.indices.empty()) continue;
    reduced -= block.cross.transpose().lazyProduct(solve_semidefinite(block.hessian, block.cross));
  }
  return reduced;
}

}  // namespace pendula::problem
