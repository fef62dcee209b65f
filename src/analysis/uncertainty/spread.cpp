#include "analysis/uncertainty/spread.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/readings.hpp"
#include "analysis/uncertainty/quadratic.hpp"
#include "integrate/integrator.hpp"
#include "methods/coefficients.hpp"
#include "problem/elimination.hpp"
#include "search/box.hpp"
#include "signal/regression.hpp"

namespace pendula::analysis {
namespace {

using problem::Point;
using problem::Quadratic;
using search::sigmas_across_plateau;

/// Stands for an infinite move, but survives a product with zero.
constexpr double boundless = 1e100;

/// The length of a move in the Hessian's null space, in sigmas of a parameter with all others held.
/// It is ten times the largest sigma that rounding lets one compute.
constexpr double null_move_length = 1e7;

/// The solver's error is the same from sample to sample, and so does not average out. Its rms is
/// about this share of its largest value.
constexpr double rms_over_largest = 0.3;

/// A probe so many sigmas away is ruled out. It may lie in a side trough, however far off.
constexpr double sigmas_that_exclude = 10;

/// Each column is the estimate without one part of the data. Afterwards their squares add up to
/// the jackknife's covariance.
Eigen::MatrixXd jackknife_moves(Eigen::MatrixXd estimates) {
  const Eigen::VectorXd mean = estimates.rowwise().mean();
  estimates.colwise() -= mean;
  return std::sqrt(1 - 1 / static_cast<double>(estimates.cols())) * estimates;
}

/// Works in the shared parameters. The units of the data are the rigs, or a lone rig's runs.
class SpreadBuilder {
 public:
  explicit SpreadBuilder(const Examined& examined)
      : examined_(examined), fit_(examined.fit), elimination_(fit_.problem.parameters()) {
    const std::vector<Quadratic>& runs = spread_.runs =
        transformed(examined.models, &RunModels::whole);
    const bool by_rig = fit_.problem.spec().rigs.size() > 1;
    units_ = by_rig ? elimination_.eliminate(runs, problem::Scope::rig) : runs;
    for (const Quadratic& unit : units_) shared_.add(unit);
    std::map<std::size_t, std::vector<double>> by_unit;
    for (const Quadratic& run : runs) {
      by_unit[by_rig ? run.rig : run.run].push_back(gradient_variance(run.run));
      if (by_rig) rigs_[run.rig].add(run);
    }
    for (const auto& [unit, variances] : by_unit) variances_.push_back(mean_of(variances));
  }

  /// All that follows from the runs' models.
  Spread build() {
    spread_.shared = shared_.indices;
    spread_.correlation = correlations(inverse(shared_.hessian, held_by_bounds(fit_, shared_)));
    spread_.white = white();
    if (examined_.judgement.white) return spread_;
    spread_.blocks = by_blocks();
    // A pattern that presses a term against its bound may have pushed it there from well inside.
    const Eigen::VectorXd past_bounds = -inverse(shared_.hessian).lazyProduct(shared_.gradient);
    add_floors(past_bounds.lazyProduct(past_bounds.transpose()));
    if (units_.size() < 2) return spread_;
    spread_.between = between_units();
    spread_.between_factor = signal::student_factor(units_.size() - 1);
    return spread_;
  }

 private:
  /// The sandwich H⁻¹ (Σ v H) H⁻¹, since the objective need not weigh the runs by their noise.
  Moves white() {
    // The sandwich would give the null space no variance, so that has moves of its own.
    const Eigen::VectorXd diagonal = unreduced_diagonal();
    const Eigen::MatrixXd null = null_space(shared_.hessian, diagonal);
    const Eigen::MatrixXd filling = diagonal.asDiagonal() * null;
    const Eigen::MatrixXd bread =
        inverse(shared_.hessian + filling.lazyProduct(filling.transpose()));
    Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(bread.rows(), bread.cols());
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
      // In factors, since products with a nearly singular H would cancel to nothing but rounding.
      const Eigen::MatrixXd factor = bread.lazyProduct(square_root(units_[unit].hessian));
      covariance += variances_[unit] * factor.lazyProduct(factor.transpose());
    }
    Moves moves = shared_moves(covariance);
    const std::size_t first_own = moves.size();
    auto variance = variances_.begin();
    for (const auto& [rig, model] : rigs_) {
      const std::vector<bool> is_shared = transformed(
          model.indices, [&](std::size_t index) { return !fit_.problem.parameters()[index].rig; });
      const Eigen::MatrixXd factor = square_root(*variance++ * inverse(model.hessian, is_shared));
      const auto own = std::ranges::count(is_shared, false);  // the pivoting puts them first
      moves.resize(std::max(moves.size(), first_own + own), Point(fit_.point.size()));
      for (Eigen::Index column = 0; column < own; ++column) {
        for (Eigen::Index i = 0; i < factor.rows(); ++i) {
          moves[first_own + column][model.indices[i]] += factor(i, column);
        }
      }
    }
    const double length = null_move_length * std::sqrt(mean_of(variances_));
    for (const auto& column : null.colwise()) spread_.unseen.push_back(followed(length * column));
    for (Eigen::Index i = 0; i < diagonal.size(); ++i) {
      if (diagonal[i] <= 0)
        spread_.unseen.emplace_back(fit_.point.size())[shared_.indices[i]] = boundless;
    }
    return moves;
  }

  /// Of the shared parameters' Hessian, had all others been held.
  Eigen::VectorXd unreduced_diagonal() const {
    Eigen::VectorXd all = Eigen::VectorXd::Zero(std::ssize(fit_.point));
    for (const RunModels& run : examined_.models) all(run.whole.indices) += run.diagonal;
    return all(shared_.indices);
  }

  /// One Gauss–Newton step stands for each refit: the estimates move by about a sigma, over which
  /// the model is linear.
  Moves by_blocks() {
    Eigen::MatrixXd estimates(fit_.point.size(), jackknife_blocks);
    for (std::size_t block = 0; block < jackknife_blocks; ++block) {
      const auto without = [&](const RunModels& run) { return run.without_block[block]; };
      estimates.col(static_cast<Eigen::Index>(block)) =
          as_vector(newton_step(fit_, transformed(examined_.models, without), false));
    }
    const Eigen::MatrixXd all = jackknife_moves(std::move(estimates));
    const Eigen::MatrixXd shared = all(shared_.indices, Eigen::all);
    Moves moves = shared_moves(shared.lazyProduct(shared.transpose()));
    if (rigs_.empty()) return moves;
    for (Eigen::Index block = 0; block < all.cols(); ++block) {
      Point& own = moves.emplace_back(followed(shared.col(block)));
      for (Eigen::Index i = 0; i < all.rows(); ++i) own[i] = all(i, block) - own[i];
    }
    return moves;
  }

  Moves between_units() {
    Eigen::MatrixXd estimates(shared_.indices.size(), units_.size());
    for (Eigen::Index unit = 0; unit < estimates.cols(); ++unit) {
      Quadratic rest = shared_;
      rest.add(units_[unit], -1);
      estimates.col(unit) = -inverse(rest.hessian).lazyProduct(rest.gradient);
    }
    const Eigen::MatrixXd moves = jackknife_moves(std::move(estimates));
    return shared_moves(moves.lazyProduct(moves.transpose()));
  }

  /// The v for which a run's weighted gradient has the covariance v times its weighted Hessian.
  double gradient_variance(std::size_t run) const {
    const problem::Spec& spec = fit_.problem.spec();
    const bool refined = integrate::is_refined(spec.solver.solver);
    const double solver =
        refined && std::isfinite(fit_.solver_error) ? rms_over_largest * fit_.solver_error : 0;
    const recording::Series& data = spec.runs[run].data;
    double coherent = 0;
    for (std::size_t k = 0; k < data.value.size() && !spec.is_segmented(); ++k) {
      const double error = solver * integrate::error_scale(spec.family(), data.value[k]);
      coherent += (error * problem::weights_of(data, k)).square().sum() / spec.links;
    }
    return problem::run_weight(spec, run, examined_.models[run].distance) *
           (examined_.patterns[run].variance + coherent);
  }

  /// A move of the shared parameters, with each rig's own following it.
  Point followed(const Eigen::VectorXd& shared) const {
    Point move = methods::with_values(Point(fit_.point.size()), shared_.indices, shared);
    elimination_.follow(move);
    return move;
  }

  void add_floors(const Eigen::MatrixXd& covariance) {
    for (const Eigen::VectorXd& reach :
         reaches(covariance, shared_, fit_.problem.parameters(), fit_.point)) {
      spread_.floors.push_back(followed(reach / sigmas_across_plateau));
    }
  }

  Moves shared_moves(const Eigen::MatrixXd& covariance) {
    add_floors(covariance);
    const Eigen::MatrixXd factor =
        square_root(within_bounds(covariance, shared_, fit_.problem.parameters(), fit_.point));
    Moves moves;
    for (const auto& column : factor.colwise()) moves.push_back(followed(column));
    return moves;
  }

  const Examined& examined_;
  const search::Fit& fit_;
  problem::Elimination elimination_;
  std::vector<Quadratic> units_;
  std::vector<double> variances_;          ///< for each unit
  std::map<std::size_t, Quadratic> rigs_;  ///< with their own parameters, if there are several
  Quadratic shared_;
  Spread spread_;
};

/// Where a rig's runs each have their own ω0, their mean is as uncertain as their scatter says.
Point scatter_of_frequencies(const search::Fit& fit) {
  std::map<std::size_t, std::vector<std::size_t>> by_rig;
  for (const std::size_t index : fit.problem.find("omega0")) {
    const problem::Parameter& omega0 = fit.problem.parameters()[index];
    if (omega0.run) by_rig[rig_of(fit.problem.spec(), omega0)].push_back(index);
  }
  Point move(fit.point.size());
  for (const auto& [rig, indices] : by_rig) {
    const double error =
        standard_deviation(methods::values_at(fit.point, indices)) / std::sqrt(indices.size());
    for (const std::size_t index : indices)
      move[index] = signal::student_factor(indices.size() - 1) * error;
  }
  return move;
}

/// Samples that were lost unnoticed make the clock slow, and so raise ω0 by their share.
Point shift_by_lost_samples(const Examined& examined) {
  const search::Fit& fit = examined.fit;
  Point move(fit.point.size());
  if (examined.judgement.verdict == Verdict::good) return move;
  const double share = mean_of(examined.patterns, &Pattern::lost_share);
  for (const std::size_t index : fit.problem.find("omega0")) {
    if (!fit.problem.parameters()[index].fixed) move[index] = share * fit.point[index];
  }
  return move;
}

/// To the fit that the sensors' errors would leave. It may lift a term off its bound.
Point shift_by_sensor_errors(const Examined& examined) {
  const search::Fit& fit = examined.fit;
  Point move(fit.point.size());
  if (examined.judgement.white || fit.problem.spec().family().swings_freely()) return move;
  problem::Elimination elimination(fit.problem.parameters());
  const Quadratic shared = elimination.reduce(transformed(examined.models, &RunModels::calibrated));
  move = methods::with_values(
      move, shared.indices,
      search::minimise_within_bounds(shared, fit.problem.parameters(), fit.point));
  elimination.substitute(move);
  // A smoothed input leaves the same residuals as a smoothing sensor, and must not count twice.
  for (std::size_t i = 0; i < move.size(); ++i) {
    double excess = move[i] * move[i];
    for (const Point& shift : examined.shifts) excess -= shift[i] * shift[i];
    move[i] = std::copysign(std::sqrt(std::max(excess, 0.0)), move[i]);
  }
  return move;
}

/// Each run's is independent. Many runs share a few moves, in which their signs fall by chance.
Moves roundings_at_rest(const Examined& examined) {
  constexpr std::size_t most_moves = 8;
  return tabulated(std::min(most_moves, examined.models.size()), [&](std::size_t move) {
    std::vector<Quadratic> runs = transformed(examined.models, &RunModels::rounded);
    for (Quadratic& run : runs) {
      if (run.run % most_moves != move) run.gradient.setZero();
    }
    return newton_step(examined.fit, std::move(runs), false);
  });
}

}  // namespace

Spread spread_of(const Examined& examined) {
  const search::Fit& fit = examined.fit;
  if (examined.models.empty() || estimated(fit.problem).empty()) return {};
  Spread spread = SpreadBuilder(examined).build();
  for (const search::Descent& probe : fit.probes) {
    // A probe is as many sigmas away as its rise in χ² says, unless that is small.
    const double distance = std::sqrt(std::max(sigmas_across_plateau * sigmas_across_plateau,
                                               search::chi_square_between(fit, probe.objective)));
    if (std::isnan(probe.objective) || distance > sigmas_that_exclude) continue;
    Point& move = spread.floors.emplace_back(probe.last);
    for (std::size_t i = 0; i < move.size(); ++i) move[i] = (move[i] - fit.point[i]) / distance;
  }
  spread.further = examined.shifts;
  // A smooth minimum has no Newton step. But where a link sticks half a swing early, as static
  // friction makes it, the fit rests at a kink, and this step leads to what the motion calls for.
  for (const auto model : {&RunModels::whole, &RunModels::rescaled})
    spread.further.push_back(newton_step(fit, transformed(examined.models, model), true));
  std::ranges::move(roundings_at_rest(examined), std::back_inserter(spread.further));
  spread.further.push_back(scatter_of_frequencies(fit));
  spread.further.push_back(shift_by_lost_samples(examined));
  spread.further.push_back(shift_by_sensor_errors(examined));
  return spread;
}

void add_moves_to_less_inertia(const search::Fit& fit, Spread& spread) {
  constexpr double least_share = 0.01;       // of ω0: such a sigma would grow by under 4%
  constexpr double close_correlation = 0.9;  // with ω0: from there on, a parameter follows it
  for (const std::size_t index : fit.problem.find("omega0")) {
    const double sigma = std::sqrt(
        sum_of(spread.white, [&](const Point& move) { return move[index] * move[index]; }));
    if (!(sigma > least_share * fit.point[index])) continue;
    const double reach = sigmas_across_plateau * sigma / fit.point[index];
    const double inertia = 1 - 2 * reach;  // at the far end, over the fit's
    const double widening =
        inertia > 0 ? (1 / std::sqrt(inertia) - 1) / reach : 1 / close_correlation;
    Point& along = (inertia > 0 ? spread.floors : spread.unseen).emplace_back(fit.point.size());
    for (const Point& move : spread.white)
      for (std::size_t i = 0; i < along.size(); ++i)
        along[i] += widening * move[index] / sigma * move[i];
  }
}

Point newton_step(const search::Fit& fit, std::vector<Quadratic> runs, bool hold) {
  problem::Elimination elimination(fit.problem.parameters());
  const Quadratic shared = elimination.reduce(std::move(runs));
  const Eigen::VectorXd best =
      -inverse(shared.hessian, hold ? held_by_bounds(fit, shared) : std::vector<bool>())
           .lazyProduct(shared.gradient);
  Point step = methods::with_values(Point(fit.point.size()), shared.indices, best);
  elimination.substitute(step);
  return step;
}

std::vector<bool> held_by_bounds(const search::Fit& fit, const Quadratic& model) {
  return transformed(model.indices, [&](std::size_t index) {
    return at_bound(fit.problem.parameters()[index], fit.point[index]);
  });
}

}  // namespace pendula::analysis
