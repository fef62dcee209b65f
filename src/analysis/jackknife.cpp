#include "analysis/jackknife.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/blocks.hpp"
#include "analysis/quadratic.hpp"
#include "analysis/readings.hpp"
#include "analysis/tasks.hpp"
#include "search/box.hpp"
#include "search/payload.hpp"

namespace pendula::analysis {
namespace {

/// Stands for an infinite variance, but survives a product with zero.
constexpr double boundless = 1e200;

/// Each column is the estimate without one block.
Eigen::MatrixXd jackknife_covariance(Eigen::MatrixXd moves) {
  const Eigen::VectorXd mean = moves.rowwise().mean();
  moves.colwise() -= mean;
  const Eigen::MatrixXd squares = moves.lazyProduct(moves.transpose());
  return squares * (blocks - 1.0) / blocks;
}

double degrees_of_freedom(const problem::Problem& problem) {
  double count = 0;
  for (const problem::Piece& piece : problem.pieces()) {
    count += static_cast<double>(piece.last - piece.first) * problem.spec().links;
  }
  count -= std::ranges::count(problem.parameters(), false, &problem::Parameter::fixed);
  return std::max(count, 1.0);
}

/// One Gauss–Newton step stands for each refit: the estimates move by about a sigma, over which
/// the model is linear.
Jackknife leave_blocks_out(const search::Fit& fit) {
  Jackknife spread;
  spread.distances = fit.problem.evaluate({&fit.point, 1}, fit.steps).front().distances;
  const std::vector<problem::Normal> parts = block_normals(fit, spread.distances);
  const problem::Normal all = sum_without(parts, blocks);
  const std::size_t count = estimated(fit.problem).size();
  const auto n = static_cast<Eigen::Index>(count);
  Eigen::VectorXd lower(n);
  Eigen::VectorXd upper(n);
  for (Eigen::Index i = 0; i < n; ++i) {
    const std::size_t index = all.indices[i];
    lower[i] = std::min(0.0, fit.problem.parameters()[index].lower - fit.point[index]);
    upper[i] = std::max(0.0, fit.problem.parameters()[index].upper - fit.point[index]);
  }
  Eigen::MatrixXd bounded(n, blocks);
  Eigen::MatrixXd unbounded(n, blocks);
  for (std::size_t block = 0; block < blocks; ++block) {
    const Quadratic rest = reduce(sum_without(parts, block), count);
    bounded.col(block) = search::minimise_in_box(rest.hessian, rest.gradient, lower, upper);
    unbounded.col(block) = -inverse(rest.hessian).lazyProduct(rest.gradient);
  }

  spread.hessian = reduce(all, count).hessian;
  spread.covariance = jackknife_covariance(bounded);
  spread.unbounded = jackknife_covariance(unbounded);
  const double noise = all.evaluation.objective / degrees_of_freedom(fit.problem);
  spread.white = 2 * noise * inverse(spread.hessian, held_by_bounds(fit));
  for (Eigen::Index i = 0; i < n; ++i) {
    if (spread.hessian(i, i) <= 0) spread.white(i, i) = boundless;
  }
  return spread;
}

search::Payload pack_jackknife(const Jackknife& spread) {
  return search::pack(flatten(spread.hessian), flatten(spread.covariance),
                      flatten(spread.unbounded), flatten(spread.white), spread.distances);
}

Jackknife unpack_jackknife(const search::Payload& payload, std::size_t size) {
  std::vector<double> hessian, covariance, unbounded, white, distances;
  search::Unpacker{payload}(hessian, covariance, unbounded, white, distances);
  return {square(hessian, size), square(covariance, size), square(unbounded, size),
          square(white, size), distances};
}

}  // namespace

std::vector<Jackknife> jackknife(const std::vector<search::Fit>& fits, search::Runner& runner) {
  std::vector<std::size_t> counts;
  counts.reserve(fits.size());
  for (const search::Fit& fit : fits) {
    counts.push_back(std::isfinite(fit.objective) && !estimated(fit.problem).empty() ? 1 : 0);
  }
  const auto results = gather_by_fit(runner, "jackknife", counts, [&](std::size_t i, std::size_t) {
    return pack_jackknife(leave_blocks_out(fits[i]));
  });
  std::vector<Jackknife> spreads(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (results[i].empty()) continue;
    spreads[i] = unpack_jackknife(results[i].front(), estimated(fits[i].problem).size());
  }
  return spreads;
}

std::vector<bool> held_by_bounds(const search::Fit& fit) {
  std::vector<bool> held;
  for (const std::size_t index : estimated(fit.problem)) {
    held.push_back(at_bound(fit.problem.parameters()[index], fit.point[index]));
  }
  return held;
}

Eigen::MatrixXd correlations(const search::Fit& fit, const Jackknife& spread) {
  return correlations(inverse(spread.hessian, held_by_bounds(fit)));
}

std::vector<double> sigmas(const search::Fit& fit, const Jackknife& spread,
                           const Quantities& quantities) {
  const std::vector<double> base = quantities(fit.point);
  std::vector<double> result(base.size(), 0.0);
  if (spread.empty()) return result;

  const std::vector<std::size_t> indices = estimated(fit.problem);
  Eigen::MatrixXd slopes(indices.size(), base.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    problem::Point moved = fit.point;
    const double step = 1e-6 * std::max(std::abs(moved[indices[i]]), 1e-4);
    moved[indices[i]] += step;
    const std::vector<double> there = quantities(moved);
    for (std::size_t q = 0; q < base.size(); ++q) {
      // What a parameter cancels out of still changes in its last bits.
      const double change = there[q] - base[q];
      slopes(i, q) = std::abs(change) <= 1e-14 * std::abs(base[q]) ? 0 : change / step;
    }
  }
  for (std::size_t q = 0; q < base.size(); ++q) {
    const Eigen::VectorXd slope = slopes.col(q);
    const auto variance = [&](const Eigen::MatrixXd& of) {
      return slope.dot(of.lazyProduct(slope));
    };
    const double white = variance(spread.white);
    const double chosen =
        std::max(variance(white == 0 ? spread.unbounded : spread.covariance), white);
    result[q] =
        chosen > std::sqrt(boundless) ? std::numeric_limits<double>::infinity() : std::sqrt(chosen);
  }
  return result;
}

}  // namespace pendula::analysis
