// A fit made again: from each run alone, and by the reference solver.
#include <cmath>

#include "analysis/evidence.hpp"
#include "analysis/laws/rigs_alone.hpp"
#include "problem/variations.hpp"
#include "search/starts.hpp"

namespace pendula::analysis {
namespace {

/// The best descent from `near`, and from the data.
search::Descent refit(const problem::Problem& problem, const problem::Point& near) {
  std::vector descents{search::refine(problem, near)};
  // Segments are too short to have side troughs, and a start from the data would stall on them.
  if (problem.spec().family().swings_freely())
    descents.push_back(search::refine(problem, search::estimate_start(problem)));
  return search::best_of(descents);
}

/// `spec` is the fit's, without rigs and runs.
RunAlone fit_run_alone(const Examined& examined, problem::Spec spec, std::size_t run) {
  const search::Fit& fit = examined.fit;
  const problem::Run& own = fit.problem.spec().runs[run];
  spec.objective = problem::Objective::sum_of_distances;
  spec.rigs = {fit.problem.spec().rigs[own.rig]};
  spec.runs = {{own.name, 0, own.data}};
  problem::Problem alone(spec);
  problem::Point near = problem::transfer(fit.problem, fit.point, alone);
  const bool by_laws = spec.sharing == problem::Sharing::overall;
  if (by_laws) {  // one run cannot tell a term's sources apart
    const problem::Problem plain(without_laws(spec));
    near = problem::transfer(alone, near, plain);
    alone = plain;
  }
  if (by_laws || spec.own_frequencies) {
    near[alone.find("omega0").front()] =
        std::sqrt(fit.problem.mechanics(fit.point, own.rig, run).coefficients.front());
  }
  const search::Descent descent = refit(alone, near);

  RunAlone result{descent.objective};
  if (!std::isfinite(descent.objective)) return result;
  std::span amplitudes(examined.amplitudes);
  if (!amplitudes.empty()) amplitudes = amplitudes.subspan(own.rig, 1);
  for (const Estimate& reading : readings(alone, descent.last, amplitudes)) {
    result.values.emplace(reading.quantity, reading.value);
  }
  return result;
}

std::optional<search::Descent> fit_by_reference(const Evidence& evidence) {
  const problem::Spec& own = evidence.fit.problem.spec();
  if (evidence.spread.empty() || integrate::is_refined(own.solver.solver)) return std::nullopt;
  problem::Spec spec = own;
  spec.solver = {.solver = integrate::Solver::cvode};
  return refit(problem::Problem(std::move(spec)), evidence.fit.point);
}

}  // namespace

void find_refits(std::vector<Evidence>& all, tasks::Runner& runner) {
  std::vector<problem::Spec> models(all.size());  // so that no task need copy the other runs
  for (std::size_t i = 0; i < all.size(); ++i) {
    models[i] = all[i].fit.problem.spec();
    models[i].rigs.clear();
    models[i].runs.clear();
    models[i].holdouts.clear();
  }
  const auto count = [&](std::size_t i) {
    return all[i].spread.runs.size() > 1 ? all[i].spread.runs.size() : 0;
  };
  auto alone =
      runner.gather_groups("runs alone", all.size(), count, [&](std::size_t i, std::size_t run) {
        return fit_run_alone(all[i].examined, models[i], run);
      });
  auto by_reference = runner.gather<std::optional<search::Descent>>(
      {"solver's bias", all.size(), [&](std::size_t i) { return fit_by_reference(all[i]); }});
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].runs_alone = std::move(alone[i]);
    all[i].by_reference = std::move(by_reference[i]);
  }
}

}  // namespace pendula::analysis
