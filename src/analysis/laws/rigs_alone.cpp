#include "analysis/laws/rigs_alone.hpp"

#include <cmath>

#include "analysis/diagnostics/amendments.hpp"
#include "analysis/motion/damping_curve.hpp"
#include "analysis/summary.hpp"
#include "analysis/uncertainty/quadratic.hpp"
#include "analysis/uncertainty/spread.hpp"
#include "model/laws.hpp"
#include "model/single_link.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

/// No law is held to less than this share of a coefficient, which the solver's error can reach.
constexpr double finest_share = 1e-3;

/// Measured rigs, whose residuals always have a pattern, also differ by about this share of their
/// whole loss: in a knot, a draught, or the plane of the swing.
constexpr double scatter_of_loss = 0.03;

RigAlone describe_rig(const Examined& alone, std::size_t rig, bool frequency_is_held) {
  const search::Fit& fit = alone.fit;
  const Quantities coefficients = [&](const problem::Point& point) {
    return fit.problem.mechanics(point, 0).coefficients;
  };
  const std::vector<double> base = coefficients(fit.point);
  const auto covariance_of = [&](const Moves& moves) -> Eigen::MatrixXd {
    const Eigen::MatrixXd change = changes(fit.point, moves, coefficients);
    return change.lazyProduct(change.transpose());
  };
  const Spread spread = spread_of(alone);
  RigAlone result{.rig = rig,
                  .rms = mean_of(summarise_runs(alone), &RunReport::rms),
                  .value = as_vector(base),
                  .sigma = as_vector(sigmas(fit.point, spread, coefficients)),
                  .amplitude = alone.amplitudes.empty() ? missing : alone.amplitudes.front()};
  const Quantities quality = [&](const problem::Point& point) {
    return std::vector{cycle_loss(fit.problem.mechanics(point, 0), result.amplitude).quality};
  };
  result.quality = quality(fit.point).front();
  result.quality_sigma = sigmas(fit.point, spread, quality).front();

  // A jackknife's covariance is too rough to invert, so it gives only a factor on the white one.
  std::vector<bool> ignored(base.size());
  ignored[model::SingleLayout::gravity] = !frequency_is_held;
  const Eigen::MatrixXd white = covariance_of(spread.white);
  const Eigen::MatrixXd white_information = inverse(white, ignored);
  const auto size_of = [&](const Eigen::MatrixXd& covariance) {
    return white_information.cwiseProduct(covariance).sum();
  };
  const double factor = std::fmax(
      1, std::max(size_of(covariance_of(spread.blocks)), size_of(covariance_of(spread.between))) /
             size_of(white));
  Eigen::VectorXd loss = result.value;
  loss[model::SingleLayout::gravity] = 0;
  Eigen::MatrixXd covariance =
      factor * white + covariance_of(spread.further) + covariance_of(spread.unseen);
  covariance.diagonal() += (finest_share * loss).cwiseAbs2();
  if (alone.judgement.verdict != Verdict::good) {
    covariance += std::pow(scatter_of_loss, 2) * loss.lazyProduct(loss.transpose());
  }
  result.information = inverse(covariance, ignored);
  return result;
}

}  // namespace

problem::Spec without_laws(problem::Spec spec) {
  spec.sharing = problem::Sharing::per_rig;
  for (const model::Source& source : model::sources) erase_setting(spec, std::string(source.name));
  for (const char* name : {"length", "length_offset"}) erase_setting(spec, name);
  // A rig alone shows only the frequency that the added inertia leaves.
  if (std::erase(spec.damping, "added_inertia") > 0) erase_setting(spec, "omega0");
  return spec;
}

std::vector<RigAlone> fit_rigs_alone(const problem::Problem& overall, tasks::Runner& runner) {
  problem::Spec spec = without_laws(overall.spec());
  spec.allow_negative = true;  // a bound would hide how far a coefficient is from a law
  spec.solver = {};
  spec.holdouts.clear();
  std::vector<problem::Spec> parts = problem::split(spec);
  std::vector<std::size_t> rigs;
  std::vector<problem::Problem> problems;
  for (std::size_t rig = 0; rig < parts.size(); ++rig) {
    if (parts[rig].runs.empty()) continue;
    rigs.push_back(rig);
    problems.emplace_back(std::move(parts[rig]));
  }
  tasks::NarrowRunner narrow(runner);
  std::vector<Examined> fits = examine(search::fit(problems, {}, narrow), narrow);
  amend(fits, {}, narrow);

  // Beside the added inertia, the laws must also predict the period, unless the length is fitted.
  std::vector held(parts.size(), spec.damping != overall.spec().damping);
  for (const std::size_t index : overall.find("length")) {
    const problem::Parameter& length = overall.parameters()[index];
    if (!length.fixed) held[length.rig.value_or(0)] = false;
  }
  std::vector<RigAlone> all;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (fits[i].judgement.verdict == Verdict::poor) continue;
    RigAlone alone = describe_rig(fits[i], rigs[i], held[rigs[i]]);
    if (alone.information.allFinite()) all.push_back(std::move(alone));
  }
  return all;
}

}  // namespace pendula::analysis
