#include "analysis/refits.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/readings.hpp"
#include "analysis/tables.hpp"
#include "analysis/tasks.hpp"
#include "problem/variations.hpp"
#include "search/payload.hpp"
#include "search/starts.hpp"

namespace pendula::analysis {
namespace {

bool can_refit(const search::Fit& fit) {
  return std::isfinite(fit.objective) && !estimated(fit.problem).empty();
}

Refit unpack_refit(const search::Payload& payload) {
  Refit result;
  search::Unpacker{payload}(result.objective, result.values);
  return result;
}

search::Payload fit_run_alone(const search::Fit& fit, std::size_t run) {
  problem::Spec spec = fit.problem.spec();
  const std::size_t rig = spec.runs[run].rig;
  spec.objective = problem::Objective::sum_of_distances;
  spec.rigs = {spec.rigs[rig]};
  spec.runs = {spec.runs[run]};
  spec.runs.front().rig = 0;
  spec.holdouts.clear();
  const problem::Problem alone(std::move(spec));
  const search::Descent descent = refit(fit, alone);

  const std::vector<Reading> own = readings(alone, descent.last);
  std::vector<double> values;
  for (const Reading& joint : readings(fit.problem, fit.point)) {
    const auto match = std::ranges::find(own, joint.name, &Reading::name);
    const bool known =
        std::isfinite(descent.objective) && match != own.end() && joint.rig.value_or(rig) == rig;
    values.push_back(known ? match->value : missing);
  }
  return search::pack(descent.objective, values);
}

search::Payload fit_by_cvode(const search::Fit& fit) {
  problem::Spec spec = fit.problem.spec();
  spec.solver = {.solver = integrate::Solver::cvode};
  const problem::Problem reference(std::move(spec));
  const search::Descent descent = refit(fit, reference);
  return search::pack(descent.objective, reading_values(reference, descent.last));
}

}  // namespace

search::Descent refit(const search::Fit& fit, const problem::Problem& problem) {
  search::Descent near =
      search::refine(problem, problem::transfer(fit.problem, fit.point, problem));
  // Segments are too short to have side troughs, and a start from the data would stall on them.
  if (problem.spec().links > 1) return near;
  search::Descent fresh = search::refine(problem, search::estimate_start(problem));
  return fresh.objective < near.objective || std::isnan(near.objective) ? fresh : near;
}

std::vector<std::vector<Refit>> fit_runs_alone(const std::vector<search::Fit>& fits,
                                               search::Runner& runner) {
  std::vector<std::size_t> counts(fits.size(), 0);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const std::size_t runs = fits[i].problem.spec().runs.size();
    if (runs > 1 && can_refit(fits[i])) counts[i] = runs;
  }
  const auto results =
      gather_by_fit(runner, "runs alone", counts,
                    [&](std::size_t i, std::size_t run) { return fit_run_alone(fits[i], run); });
  std::vector<std::vector<Refit>> refits(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) {
    for (const search::Payload& payload : results[i]) refits[i].push_back(unpack_refit(payload));
  }
  return refits;
}

std::vector<std::optional<Refit>> fit_by_reference(const std::vector<search::Fit>& fits,
                                                   search::Runner& runner) {
  std::vector<std::size_t> counts(fits.size(), 0);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const bool refined = integrate::is_refined(fits[i].problem.spec().solver.solver);
    if (!refined && can_refit(fits[i])) counts[i] = 1;
  }
  const auto results =
      gather_by_fit(runner, "solver's bias", counts,
                    [&](std::size_t i, std::size_t) { return fit_by_cvode(fits[i]); });
  std::vector<std::optional<Refit>> refits(fits.size());
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (!results[i].empty()) refits[i] = unpack_refit(results[i].front());
  }
  return refits;
}

}  // namespace pendula::analysis
