#include "methods/energy/balance.hpp"

#include <algorithm>
#include <cmath>

#include "methods/estimate.hpp"

namespace pendula::methods {
namespace {

constexpr std::size_t rows_a_run = 2000;
constexpr std::string_view plain_measure = "plain_derivatives";
constexpr std::string_view window_measure = "smoothing_window";

/// The integral of the resisting power, by the trapezoidal rule.
std::vector<double> loss_along(const MeasuredPath& path, const model::Mechanics& mechanics) {
  std::vector<double> loss(path.time.size());
  double before = 0;
  for (std::size_t i = 0; i < loss.size(); ++i) {
    const double power = sum_of(mechanics.resistances(path.motion[i]), &model::Resistance::power);
    if (i > 0) loss[i] = loss[i - 1] + (path.time[i] - path.time[i - 1]) * (before + power) / 2;
    before = power;
  }
  return loss;
}

/// The rig is that of the fit, and there is a loss for each of `dampings`.
RunBalance measure_balance(const search::Fit& fit, std::size_t run,
                           std::span<const problem::Point> dampings, const Options& options) {
  const problem::Run& recorded = fit.problem.spec().runs[run];
  if (recorded.data.quantity != recording::Quantity::angle) return {};
  const model::Mechanics mechanics = fit.problem.mechanics(fit.point, recorded.rig, run);
  const std::vector<MeasuredPath> paths = measured_paths(fit, run, options);
  const double samples = sum_of(paths, [](const MeasuredPath& path) { return path.time.size(); });
  const auto block = static_cast<std::size_t>(std::max(1.0, samples / rows_a_run));

  RunBalance balances;
  for (const MeasuredPath& path : paths) {
    if (path.time.size() < 2 * block) continue;
    const std::vector<double> energy = transformed(path.motion, [&](const model::Kinematics& at) {
      return mechanics.energy(at.angle, at.rate);
    });
    Balance balance{block_means(path.time, block), block_means(energy, block)};
    balance.losses.resize(std::ssize(balance.time), std::ssize(dampings));
    for (Eigen::Index k = 0; k < balance.losses.cols(); ++k) {
      balance.losses.col(k) = as_vector(block_means(
          loss_along(path, fit.problem.mechanics(dampings[k], recorded.rig, run)), block));
    }
    balances.push_back(std::move(balance));
  }
  return balances;
}

/// How much a profile falls from its first 2% to its last: a single sample would be too noisy.
double fall(const Eigen::VectorXd& profile) {
  const Eigen::Index rows = std::max<Eigen::Index>(1, profile.size() / 50);
  return profile.head(rows).mean() - profile.tail(rows).mean();
}

}  // namespace

Eigen::VectorXd Balance::excess(std::span<const double> factors) const {
  const Eigen::VectorXd initial = as_vector(energy) + losses.lazyProduct(as_vector(factors));
  return initial.array() - initial.mean();
}

std::vector<std::vector<RunBalance>> unit_balances(const Fits& fits, const Options& options,
                                                   tasks::Runner& runner) {
  return for_each_run("energy", fits, runner, [&](const search::Fit& fit, std::size_t run) {
    const auto units = unit_points(fit.point, all_coefficients(fit.problem));
    return measure_balance(fit, run, units, options);
  });
}

double closure(std::span<const RunBalance> runs, std::span<const double> factors) {
  double predicted = 0;
  double measured = 0;
  for (const RunBalance& run : runs) {
    for (const Balance& balance : run) {
      predicted -= fall(balance.losses.lazyProduct(as_vector(factors)));
      measured += fall(as_vector(balance.energy));
    }
  }
  return measured > 0 ? predicted / measured : NAN;
}

void record_smoothing(search::Fit& fit, const Options& options) {
  if (options.derivatives == Derivatives::plain) {
    fit.findings.measures.push_back({std::string(plain_measure), 1, "1"});
  } else if (options.window > 0) {
    fit.findings.measures.push_back(
        {std::string(window_measure), static_cast<double>(options.window), "1"});
  }
}

double energy_closure(const search::Fit& fit) {
  Options options;
  for (const problem::Measure& measure : fit.findings.measures) {
    if (measure.name == plain_measure) options.derivatives = Derivatives::plain;
    if (measure.name == window_measure) options.window = static_cast<int>(measure.value);
  }
  const auto runs = tabulated(fit.problem.spec().runs.size(), [&](std::size_t run) {
    return measure_balance(fit, run, {&fit.point, 1}, options);
  });
  return closure(runs, std::vector{1.0});
}

}  // namespace pendula::methods
