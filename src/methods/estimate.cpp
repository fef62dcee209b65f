#include "methods/estimate.hpp"

#include <cmath>
#include <utility>

#include "methods/energy/balance.hpp"
#include "methods/estimators.hpp"
#include "support/refusal.hpp"

namespace pendula::methods {
namespace {

bool is_two_link_energy(const problem::Spec& spec, const Options& options) {
  return options.method == Method::energy && spec.family().has_ratios;
}

/// The energy is that of the rig and the angles as given, so ratios and offsets are not fitted.
problem::Spec with_rig_fixed(problem::Spec spec) {
  const problem::Problem problem(spec);
  for (const problem::Parameter& parameter : problem.parameters()) {
    if (parameter.term == nullptr && !parameter.segment) fix_parameter(spec, parameter.name);
  }
  return spec;
}

std::vector<problem::Problem> pose(const std::vector<problem::Spec>& specs,
                                   const Options& options) {
  std::vector<problem::Problem> problems;
  for (problem::Spec spec : specs) {
    if (const auto reason = refusal(spec, options)) {
      refuse("{}: {}", spec.name, *reason);
    }
    if (options.method == Method::bisection) {
      spec.sharing = problem::Sharing::per_run;
      for (problem::Spec& run : problem::split(spec)) problems.emplace_back(std::move(run));
    } else {
      problems.emplace_back(is_two_link_energy(spec, options) ? with_rig_fixed(spec) : spec);
    }
  }
  return problems;
}

Fits by_paper(const Fits& held, const Options& options, tasks::Runner& runner) {
  if (options.method == Method::gradient) return follow_gradient(held, options, runner);
  if (options.method == Method::bisection) return bisect(held, runner);
  if (options.method == Method::intersection) return intersect(held, options, runner);
  if (options.method == Method::finite_difference) return fit_differences(held, options, runner);
  return fit_energy(held, options, runner);
}

/// Replaces each least-squares fit with the method's. One that failed has nothing to hold, and
/// stays as it is.
void apply_method(Fits& fits, const Options& options, tasks::Runner& runner) {
  Fits held = fits;
  std::erase_if(held, [](const search::Fit& fit) { return std::isnan(fit.objective); });
  Fits estimates = by_paper(held, options, runner);
  search::confirm(estimates, runner);
  auto next = estimates.begin();
  for (search::Fit& fit : fits) {
    if (!std::isnan(fit.objective)) fit = std::move(*next++);
  }
}

}  // namespace

std::vector<search::Fit> estimate(const std::vector<problem::Spec>& specs, const Options& options,
                                  tasks::Runner& runner) {
  if (specs.empty()) return {};
  const std::vector<problem::Problem> problems = pose(specs, options);
  Fits fits;
  if (is_two_link_energy(specs.front(), options)) {
    // The energy needs no trajectory. The segments' states are fitted afterwards, to score it.
    for (const problem::Problem& problem : problems) fits.push_back({problem, problem.values()});
    fits = fit_energy(fits, options, runner);
    fit_states(fits, runner);
    search::confirm(fits, runner);
  } else {
    fits = search::fit(problems, options.fit, runner);
    if (options.method != Method::lm) apply_method(fits, options, runner);
    if (specs.front().family().has_ratios) {
      const auto balances = unit_balances(fits, options, runner);
      for (std::size_t k = 0; k < fits.size(); ++k) add_energy_tables(fits[k], balances[k]);
    }
  }
  for (search::Fit& fit : fits) {
    record_smoothing(fit, options);
    flag_negative(fit.problem, fit.point, fit.findings);
  }
  return fits;
}

}  // namespace pendula::methods
