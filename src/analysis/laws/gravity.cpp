#include "analysis/laws/gravity.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "analysis/uncertainty/quadratic.hpp"
#include "signal/regression.hpp"
#include "support/refusal.hpp"

namespace pendula::analysis {
namespace {

double simple_length(const model::Rig& build, double offset) {
  const double length = build.links[0].length->value;
  const double frequency = model::body_of(build, length, offset).frequency;
  return std::isnan(frequency) ? length + offset : build.gravity.value / (frequency * frequency);
}

}  // namespace

Gravity fit_gravity(const std::vector<RigPeriod>& periods) {
  constexpr int iterations = 8;  // of Gauss–Newton; a bob needs one
  constexpr double step = 1e-6;  // m
  std::set<double> lengths;
  for (const RigPeriod& period : periods) lengths.insert(period.build.links[0].length->value);
  const bool with_offset = lengths.size() >= 3;

  // Least squares on g (T / 2π)² = L, since lengths are known far less well than periods.
  const auto count = std::ssize(periods);
  Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(count, 2);
  Eigen::MatrixXd response;
  Eigen::VectorXd residuals(count);
  Eigen::VectorXd x = Eigen::VectorXd::Zero(2);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for (Eigen::Index i = 0; i < count; ++i) {
      const double length = simple_length(periods[i].build, x[1]);
      slopes(i, 0) = std::pow(periods[i].value / (2 * std::numbers::pi), 2);
      if (with_offset)
        slopes(i, 1) = (length - simple_length(periods[i].build, x[1] + step)) / step;
      residuals[i] = x[0] * slopes(i, 0) - length;
    }
    response = inverse(slopes.transpose().lazyProduct(slopes)).lazyProduct(slopes.transpose());
    x -= response.lazyProduct(residuals);
  }

  // A row errs by what its sigmas say, or by the rows' scatter if that is more.
  const std::size_t freedom = periods.size() - (with_offset ? 2 : 1);
  const double scatter = freedom == 0 ? 0
                                      : std::pow(signal::student_factor(freedom), 2) *
                                            residuals.squaredNorm() / static_cast<double>(freedom);
  Eigen::VectorXd variance = Eigen::VectorXd::Zero(2);
  for (Eigen::Index i = 0; i < count; ++i) {
    const auto& [build, period, sigma] = periods[i];
    double known = sigma > 0 ? std::pow(2 * x[0] * slopes(i, 0) * sigma / period, 2) : 0;
    for (const model::Rig& varied : model::perturbed(build, 1)) {
      known += std::pow(simple_length(varied, 0) - simple_length(build, 0), 2);
    }
    variance += std::max(known, scatter) * response.col(i).cwiseAbs2();
  }
  if (variance[0] == 0) variance.fill(missing);  // the periods have no sigmas, and no scatter shows
  return {x[0], std::sqrt(variance[0]), with_offset ? x[1] : missing,
          with_offset ? std::sqrt(variance[1]) : missing};
}

void require_lengths(const problem::Spec& spec) {
  if (std::ranges::count(spec.family().parameters, "period") > 0) {
    refuse("--find-gravity needs the swing's `period`: rename your parameter of that name");
  }
  if (spec.family().has_omega0 && !spec.family().swings_freely()) {
    refuse(
        "--find-gravity needs the period of a free swing, which a pendulum lacks if a term depends "
        "on an input, on `t` or on `phi`");
  }
  for (const problem::Rig& rig : spec.rigs) {
    if (spec.family().has_omega0 && rig.build.links[0].length) continue;
    refuse(
        "--find-gravity needs one link and its `length`, which rig '{}' does not give; `pendula "
        "init` writes a study in which to state it",
        rig.build.name);
  }
}

void add_gravity(const std::vector<search::Fit>& fits, const std::vector<FitReport>& reports,
                 problem::Findings& findings) {
  std::vector<RigPeriod> periods;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    for (const Estimate& estimate : reports[i].parameters) {
      if (estimate.quantity != "period") continue;
      const model::Rig& build = fits[i].problem.spec().rigs[estimate.rig.value_or(0)].build;
      periods.push_back({build, estimate.value, estimate.sigma});
    }
  }
  if (periods.empty()) return;  // every fit was refused
  const Gravity gravity = fit_gravity(periods);
  problem::Table table{"gravity", "Gravity, from the periods and the lengths",
                       problem::Table::Reach::terminal};
  append(table, "value", "m/s^2", gravity.value);
  append(table, "sigma", "m/s^2", gravity.sigma);
  append(table, "length_offset", "m", gravity.offset);
  append(table, "length_offset_sigma", "m", gravity.offset_sigma);
  add(findings, std::move(table));
}

}  // namespace pendula::analysis
