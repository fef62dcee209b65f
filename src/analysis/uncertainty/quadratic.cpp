#include "analysis/uncertainty/quadratic.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "search/box.hpp"

namespace pendula::analysis {
namespace {

/// Each is taken with both signs. This many leave some 5% of noise in a sigma near a bound.
constexpr Eigen::Index draw_count = 48;

/// Columns that are as if drawn from a standard normal distribution, but whose mean square is
/// exactly the identity. They are the same on every call, and with every standard library.
Eigen::MatrixXd standard_draws(Eigen::Index dimensions) {
  std::mt19937 random;
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p32; };
  Eigen::MatrixXd draws(dimensions, draw_count);
  for (double& draw : draws.reshaped()) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    draw = radius * std::cos(2 * std::numbers::pi * uniform());
  }
  for (Eigen::Index i = 0; i < dimensions; ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      draws.row(i) -= draws.row(i).dot(draws.row(j)) / draw_count * draws.row(j);
    }
    draws.row(i) *= std::sqrt(draw_count / draws.row(i).squaredNorm());
  }
  return draws;
}

bool is_near_bound(const Eigen::MatrixXd& covariance, const problem::Quadratic& model,
                   const std::vector<problem::Parameter>& parameters, const problem::Point& point) {
  constexpr double out_of_reach = 4;  // sigmas
  for (Eigen::Index i = 0; i < covariance.rows(); ++i) {
    const std::size_t index = model.indices[i];
    const double room =
        std::min(point[index] - parameters[index].lower, parameters[index].upper - point[index]);
    if (room < out_of_reach * std::sqrt(covariance(i, i))) return true;
  }
  return false;
}

}  // namespace

Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix, std::vector<bool> held) {
  const Eigen::Index n = matrix.rows();
  held.resize(n);
  for (Eigen::Index i = 0; i < n; ++i) held[i] = held[i] || matrix(i, i) <= 0;
  return problem::solve_semidefinite(matrix, Eigen::MatrixXd::Identity(n, n), held);
}

Eigen::MatrixXd null_space(const Eigen::MatrixXd& hessian, const Eigen::VectorXd& diagonal) {
  constexpr double least_eigenvalue = 1e-12;  // ten times the ridge that each elimination adds
  if (hessian.size() == 0) return hessian;
  const auto has_effect = diagonal.array() > 0;
  const Eigen::VectorXd units = has_effect.select(diagonal.cwiseSqrt().cwiseInverse(), 0);
  Eigen::MatrixXd scaled = units.asDiagonal() * hessian * units.asDiagonal();
  scaled.diagonal() = has_effect.select(scaled.diagonal(), 1);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> eigen(scaled);
  const auto count = (eigen.eigenvalues().array() < least_eigenvalue).count();
  return units.asDiagonal() * eigen.eigenvectors().leftCols(count);
}

Eigen::MatrixXd correlations(const Eigen::MatrixXd& covariance) {
  const Eigen::VectorXd sigma = covariance.diagonal().cwiseSqrt();
  const Eigen::MatrixXd ratios = covariance.cwiseQuotient(sigma.lazyProduct(sigma.transpose()));
  // Rounding can leave a singular matrix indefinite.
  return ratios.unaryExpr([](double ratio) { return std::clamp(ratio, -1.0, 1.0); });
}

Eigen::MatrixXd square_root(const Eigen::MatrixXd& covariance) {
  if (covariance.size() == 0) return covariance;
  const Eigen::LDLT<Eigen::MatrixXd> factors(covariance);
  const Eigen::MatrixXd lower = factors.matrixL();
  return factors.transpositionsP().transpose() *
         (lower * factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal());
}

Eigen::MatrixXd within_bounds(const Eigen::MatrixXd& covariance, problem::Quadratic model,
                              const std::vector<problem::Parameter>& parameters,
                              const problem::Point& point) {
  if (!is_near_bound(covariance, model, parameters, point)) return covariance;

  const Eigen::MatrixXd free_moves =
      square_root(covariance).lazyProduct(standard_draws(covariance.rows()));
  Eigen::MatrixXd squares = Eigen::MatrixXd::Zero(covariance.rows(), covariance.cols());
  for (Eigen::Index draw = 0; draw < draw_count; ++draw) {
    for (const double sign : {-1.0, 1.0}) {
      model.gradient = sign * model.hessian.lazyProduct(free_moves.col(draw));
      const Eigen::VectorXd move = search::minimise_within_bounds(model, parameters, point);
      squares += move.lazyProduct(move.transpose());
    }
  }
  return squares / (2 * draw_count);
}

std::vector<Eigen::VectorXd> reaches(const Eigen::MatrixXd& covariance, problem::Quadratic model,
                                     const std::vector<problem::Parameter>& parameters,
                                     const problem::Point& point) {
  constexpr int iterations = 5;
  std::vector<Eigen::VectorXd> moves;
  if (!is_near_bound(covariance, model, parameters, point)) return moves;
  const Eigen::MatrixXd unit = inverse(model.hessian);
  for (Eigen::Index i = 0; i < covariance.rows(); ++i) {
    if (!(unit(i, i) > 0)) continue;
    const double wanted = covariance(i, i) / unit(i, i);  // of xᵀ H x
    for (const double sign : {-1.0, 1.0}) {
      // The pull along the parameter that would do without bounds, and then a stronger one.
      double pull = sign * std::sqrt(wanted / unit(i, i));
      Eigen::VectorXd move;
      for (int iteration = 0; iteration < iterations; ++iteration) {
        model.gradient = -pull * Eigen::VectorXd::Unit(covariance.rows(), i);
        move = search::minimise_within_bounds(model, parameters, point);
        const double rise = move.dot(model.hessian.lazyProduct(move));
        if (!(rise > 0)) break;
        if (rise > wanted) move *= std::sqrt(wanted / rise);
        pull *= std::sqrt(wanted / rise);
      }
      moves.push_back(std::move(move));
    }
  }
  return moves;
}

}  // namespace pendula::analysis
