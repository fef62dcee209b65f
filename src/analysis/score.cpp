#include "analysis/score.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/diagnostics/amendments.hpp"
#include "problem/variations.hpp"
#include "support/refusal.hpp"

namespace pendula::analysis {
namespace {

/// A held Spec for each rig of each earlier fit, without runs.
std::vector<problem::Spec> held_rigs(const std::vector<EarlierFit>& earlier) {
  std::vector<problem::Spec> specs;
  for (const EarlierFit& fit : earlier) {
    problem::Spec held = problem::with_coefficients_held(fit.problem, fit.point);
    held.runs.clear();
    held.holdouts.clear();
    for (const problem::Rig& rig : held.rigs) {
      specs.push_back(held);
      specs.back().rigs = {rig};
    }
  }
  return specs;
}

/// The laws of `held`, on a rig that they were not fitted to. Its ω0 is its own.
problem::Spec on_new_rig(problem::Spec held, const model::Rig& build) {
  if (!model::pivot_inertia(build) != !model::pivot_inertia(held.rigs.front().build)) {
    refuse("--parameters: rig '{}' must have a mass if, and only if, the earlier rigs had",
           build.name);
  }
  held.rigs.front().build = build;
  for (const char* name : {"length", "omega0"}) erase_setting(held, name);
  return held;
}

problem::Spec held_for(const std::vector<problem::Spec>& held, const problem::Spec& recordings,
                       const model::Rig& rig) {
  const auto names = transformed(held, [](const auto& spec) { return spec.rigs[0].build.name; });
  const auto named =
      indices_where(names, [&](const std::string& name) { return name == rig.name; });
  if (named.size() == 1) return held[named.front()];
  if (named.size() > 1) {
    refuse(
        "--parameters: the earlier result has {} fits of the rig '{}', and must have one: fit its "
        "runs together, with coefficients = \"per_rig\"",
        named.size(), rig.name);
  }
  if (held.front().is_overall() && model::natural_frequency(rig)) {
    return on_new_rig(held.front(), rig);
  }
  const auto is_known = [&](const problem::Rig& other) { return other.build.name == names[0]; };
  if (held.size() == 1 && std::ranges::none_of(recordings.rigs, is_known)) return held.front();
  refuse(
      "--parameters: the earlier result has no rig '{}'; in a study, give the rig one of its "
      "names: {}",
      rig.name, fmt::join(names, ", "));
}

/// What the earlier study said of its runs' initial states does not hold for new ones.
void take_initial_states(const model::Family& family, problem::Settings& settings,
                         const problem::Settings& from) {
  const auto is_state = [&](const problem::Settings::value_type& entry) {
    return std::ranges::count(family.initial_state, entry.first) > 0 ||
           (family.is_pendulum() && entry.first.starts_with("offset"));
  };
  std::erase_if(settings, is_state);
  std::ranges::copy_if(from, std::inserter(settings, settings.end()), is_state);
}

}  // namespace

std::vector<search::Fit> score(const std::vector<EarlierFit>& earlier,
                               const problem::Spec& recordings, tasks::Runner& runner) {
  const std::vector<problem::Spec> held = held_rigs(earlier);
  if (held.empty()) refuse("--parameters: the earlier result holds no fit");
  const model::Family& model = held.front().family();
  if (model.outputs != recordings.family().outputs ||
      model.inputs.size() != recordings.family().inputs.size()) {
    refuse(
        "--parameters: the earlier fit is of {} and the recordings are of {}; the two "
        "must agree in what is measured",
        model.name, recordings.family().name);
  }
  std::vector<problem::Problem> problems;
  problem::Spec by_rig = recordings;
  by_rig.sharing = problem::Sharing::per_rig;
  std::ranges::copy(recordings.holdouts, std::back_inserter(by_rig.runs));
  for (problem::Spec& part : problem::split(by_rig)) {
    if (part.runs.empty()) continue;
    const problem::Rig& rig = part.rigs.front();
    problem::Spec spec = held_for(held, recordings, rig.build);
    spec.name = spec.rigs.front().build.name = rig.build.name;
    spec.runs = std::move(part.runs);
    spec.solver = recordings.solver;
    spec.loss = recordings.loss;
    spec.initial_state = recordings.initial_state;
    take_initial_states(spec.family(), spec.settings, recordings.settings);
    take_initial_states(spec.family(), spec.rigs.front().settings, rig.settings);
    problems.emplace_back(std::move(spec));
  }
  std::vector<search::Fit> fits = search::fit(problems, {}, runner);
  if (recordings.keeps_all_samples() || !model.swings_freely()) return fits;
  std::vector<Examined> scores = examine(std::move(fits), runner);
  leave_out_holds(scores, {}, runner);
  leave_out_stops(scores, {}, runner);
  return transformed(scores, &Examined::fit);
}

Variants score_holdouts(const std::vector<Examined>& fits, tasks::Runner& runner) {
  const auto on_holdouts = [](const Examined& examined) -> std::optional<problem::Spec> {
    const search::Fit& fit = examined.fit;
    if (fit.problem.spec().holdouts.empty() || !std::isfinite(fit.objective)) return std::nullopt;
    problem::Spec spec = problem::with_coefficients_held(fit.problem, fit.point);
    spec.runs = std::exchange(spec.holdouts, {});
    return spec;
  };
  Variants scores = fit_variants(fits, on_holdouts, {}, runner);
  // A holdout is judged on the same part of its swing as the fitted runs were.
  for (auto& [i, scored] : scores) {
    std::vector one{std::move(scored)};
    leave_out_holds(one, {}, runner);
    if (std::ranges::count(fits[i].fit.findings.warnings, Code::stop_left_out,
                           &problem::Warning::code) > 0)
      leave_out_stops(one, {}, runner);
    scored = std::move(one.front());
  }
  return scores;
}

}  // namespace pendula::analysis
