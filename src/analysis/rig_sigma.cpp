#include "analysis/rig_sigma.hpp"

#include <cmath>

#include "analysis/jackknife.hpp"
#include "analysis/quadratic.hpp"
#include "analysis/readings.hpp"
#include "analysis/tasks.hpp"

namespace pendula::analysis {
namespace {

struct RigVariant {
  std::size_t rig = 0;
  model::Rig build;
};

/// The rigs that model::propagate() asks about, in its order. Listing them first lets each be a
/// task, whose answer serves every reading.
std::vector<RigVariant> rig_variants(const problem::Spec& spec) {
  std::vector<RigVariant> variants;
  for (std::size_t rig = 0; rig < spec.rigs.size(); ++rig) {
    model::propagate(spec.rigs[rig].build, [&](const model::Rig& build) {
      variants.push_back({rig, build});
      return 0.0;
    });
  }
  return variants;
}

std::vector<double> readings_with(const search::Fit& fit, const RigVariant& variant) {
  problem::Spec spec = fit.problem.spec();
  spec.rigs[variant.rig].build = variant.build;
  const problem::Problem problem(std::move(spec));
  problem::Point point = fit.point;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const problem::Parameter& parameter = problem.parameters()[i];
    if (parameter.fixed) point[i] += parameter.value - fit.problem.parameters()[i].value;
  }
  const std::vector<std::size_t> indices = estimated(problem);
  if (!indices.empty()) {
    const Quadratic model =
        reduce(problem.linearise({&point, 1}, fit.steps).front(), indices.size());
    const Eigen::VectorXd step =
        inverse(model.hessian, held_by_bounds(fit)).lazyProduct(model.gradient);
    for (std::size_t i = 0; i < indices.size(); ++i) point[indices[i]] -= step[i];
  }
  return reading_values(problem, point);
}

std::vector<double> propagate_readings(const search::Fit& fit,
                                       const std::vector<RigVariant>& variants,
                                       const Payloads& answers) {
  std::vector<double> result(readings(fit.problem, fit.point).size(), 0.0);
  for (std::size_t q = 0; q < result.size(); ++q) {
    for (std::size_t next = 0; next < variants.size();) {
      const model::Rig& build = fit.problem.spec().rigs[variants[next].rig].build;
      const auto replay = [&](const model::Rig&) { return answers[next++][q]; };
      result[q] = std::hypot(result[q], model::propagate(build, replay));
    }
  }
  return result;
}

}  // namespace

std::vector<std::vector<double>> rig_sigmas(const std::vector<search::Fit>& fits,
                                            search::Runner& runner) {
  std::vector<std::vector<RigVariant>> variants(fits.size());
  std::vector<std::size_t> counts(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (std::isfinite(fits[i].objective)) variants[i] = rig_variants(fits[i].problem.spec());
    counts[i] = variants[i].size();
  }
  const auto answers = gather_by_fit(
      runner, "rig's sigmas", counts,
      [&](std::size_t i, std::size_t k) { return readings_with(fits[i], variants[i][k]); });
  std::vector<std::vector<double>> result(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) {
    result[i] = propagate_readings(fits[i], variants[i], answers[i]);
  }
  return result;
}

}  // namespace pendula::analysis
