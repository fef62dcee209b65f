// A rig's number changes the gradient of its own runs alone. So one task changes the k-th uncertain
// number of every rig at once, and the rigs' effects on the shared parameters are still told apart.
#include <cmath>

#include "analysis/evidence.hpp"
#include "analysis/uncertainty/quadratic.hpp"
#include "methods/coefficients.hpp"
#include "problem/elimination.hpp"

namespace pendula::analysis {
namespace {

constexpr double share_of_sigma = 1e-3;  // the finite difference's step

/// The variance that each rig's k-th uncertain number gives each reading.
std::vector<double> variances_from(const Examined& examined, std::size_t k) {
  const search::Fit& fit = examined.fit;
  problem::Spec spec = fit.problem.spec();
  for (problem::Rig& rig : spec.rigs) {
    const std::vector<model::Rig> variants = model::perturbed(rig.build, share_of_sigma);
    if (k < variants.size()) rig.build = variants[k];
  }
  const problem::Problem varied(std::move(spec), fit.problem.segments());
  problem::Point point = fit.point;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const problem::Parameter& parameter = varied.parameters()[i];
    if (parameter.fixed) point[i] += parameter.value - fit.problem.parameters()[i].value;
  }

  problem::NormalEquations change = fit.problem.linearise({&fit.point, 1}, fit.steps).front();
  const problem::NormalEquations there = varied.linearise({&point, 1}, fit.steps).front();
  for (std::size_t segment = 0; segment < change.blocks.size(); ++segment) {
    Eigen::VectorXd& gradient = change.blocks[segment].sums.gradient;
    gradient = there.blocks[segment].sums.gradient - gradient;
  }
  problem::Elimination elimination(fit.problem.parameters());
  const auto rigs = elimination.eliminate(change.weighted(), problem::Scope::rig);
  problem::Quadratic shared;
  for (const problem::Quadratic& rig : rigs) shared.add(rig);

  // The readings' change while the shared parameters are held, and their slopes along those.
  const std::vector<Estimate> base = readings(fit.problem, fit.point, examined.amplitudes);
  problem::Point own(point.size());
  elimination.substitute(own);
  for (std::size_t i = 0; i < point.size(); ++i) point[i] += own[i];
  const std::vector<double> direct = reading_values(varied, examined.amplitudes)(point);
  Moves along_shared = methods::unit_points(problem::Point(point.size()), shared.indices);
  for (problem::Point& move : along_shared) elimination.follow(move);
  const Eigen::MatrixXd slopes =
      changes(fit.point, along_shared, reading_values(fit.problem, examined.amplitudes))
          .transpose();

  const Eigen::MatrixXd response = -inverse(shared.hessian, held_by_bounds(fit, shared));
  Eigen::MatrixXd moves = Eigen::MatrixXd::Zero(slopes.rows(), std::ssize(varied.spec().rigs));
  for (const problem::Quadratic& rig : rigs) {
    moves.col(static_cast<Eigen::Index>(rig.rig)) = response.lazyProduct(rig.gradient);
  }
  const Eigen::MatrixXd covariance = moves.lazyProduct(moves.transpose());
  return tabulated(base.size(), [&](Eigen::Index q) {
    const double by_own_rig =
        slopes.col(q).dot(moves.col(static_cast<Eigen::Index>(base[q].rig.value_or(0))));
    const double by_all = slopes.col(q).dot(covariance.lazyProduct(slopes.col(q)));
    return (std::pow(direct[q] - base[q].value + by_own_rig, 2) +
            std::max(0.0, by_all - by_own_rig * by_own_rig)) /
           std::pow(share_of_sigma, 2);
  });
}

}  // namespace

void find_rig_sigmas(std::vector<Evidence>& all, tasks::Runner& runner) {
  const auto count = [&](std::size_t i) {
    std::size_t most = 0;
    for (const problem::Rig& rig : all[i].fit.problem.spec().rigs) {
      most = std::max(most, model::perturbed(rig.build, share_of_sigma).size());
    }
    return all[i].examined.models.empty() ? 0 : most;
  };
  const auto answers = runner.gather_groups(
      "rig's sigmas", all.size(), count,
      [&](std::size_t i, std::size_t k) { return variances_from(all[i].examined, k); });
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t q = 0; q < all[i].data_sigma.size(); ++q)
      all[i].rig_sigma.push_back(
          std::sqrt(sum_of(answers[i], [&](const auto& from) { return from[q]; })));
  }
}

}  // namespace pendula::analysis
