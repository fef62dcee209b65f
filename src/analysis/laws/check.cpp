#include "analysis/laws/check.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/laws/gravity.hpp"
#include "methods/estimate.hpp"
#include "model/single_link.hpp"
#include "problem/parameters/laws.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

/// No string is measured better than this, in metres.
constexpr double least_length_offset = 5e-4;

/// The offset that the periods show, which serves bobs whose ω0 is fitted. Nothing if they show
/// none. A rod's length is easily measured, and its added inertia would pass for an offset.
std::optional<Gravity> offset_of_strings(const problem::Spec& spec,
                                         const std::vector<RigAlone>& rigs) {
  const bool asked = spec.settings.contains("length_offset");
  std::vector<RigPeriod> periods;
  for (const RigAlone& alone : rigs) {
    const model::Rig& build = spec.rigs[alone.rig].build;
    if (!asked && (spec.sharing != problem::Sharing::overall || !problem::is_bob(build))) return {};
    const double square = alone.value[model::SingleLayout::gravity];
    const double period = 2 * std::numbers::pi / std::sqrt(square);
    periods.push_back(
        {build, period, period * alone.sigma[model::SingleLayout::gravity] / square / 2});
  }
  const Gravity found = fit_gravity(periods);
  const double least = asked ? 0 : std::max(2 * found.offset_sigma, least_length_offset);
  return std::abs(found.offset) > least ? std::optional(found) : std::nullopt;
}

bool may_gain_offset(const search::Fit& fit) {
  const problem::Spec& spec = fit.problem.spec();
  const auto offset = spec.settings.find("length_offset");
  const auto is_open = [&](const problem::Rig& rig) {
    return rig.build.links[0].length && model::natural_frequency(rig.build) &&
           !rig.settings.contains("length") && !spec.settings.contains("length");
  };
  return (offset == spec.settings.end() || !offset->second.fixed) &&
         std::ranges::all_of(spec.rigs, is_open);
}

/// Ranks the laws, and gives `spec` the offset that the rigs call for.
void rank_with_offset(LawCheck& check, problem::Spec& spec, const search::Fit& fit) {
  const bool held = std::ranges::count(spec.damping, "added_inertia") > 0;
  const bool open = may_gain_offset(fit);
  if (const auto found = open && !held ? offset_of_strings(spec, check.rigs) : std::nullopt) {
    spec.settings["length_offset"] = {.value = found->offset, .fixed = true};
    check.offset_sigma = found->offset_sigma;
  }
  check.ranking = rank_laws(spec, check.rigs, fit);
  if (!open || !held || spec.settings.contains("length_offset")) return;

  // Beside the added inertia the offset moves ω0, and so is fitted with the laws.
  problem::Spec shifted = spec;
  shifted.settings["length_offset"] = {};
  Ranking ranking = rank_laws(shifted, check.rigs, fit);
  const LawFit& choice = ranking.fits.front();
  if (!ranking.rules_out(check.ranking.fits.front())) return;
  spec.settings["length_offset"].value = choice.point[choice.problem.find("length_offset")[0]];
  check.ranking = std::move(ranking);
}

}  // namespace

bool LawCheck::refutes() const {
  // Laws that are refuted only at the values where the study holds them are still the right ones.
  return given && ranking.rules_out(*given) &&
         problem::laws_of(given->problem.spec()) != ranking.fits.front().problem.spec().laws;
}

std::optional<LawCheck> settle_laws(Examined& examined, const methods::Options& method,
                                    tasks::Runner& runner) {
  constexpr std::size_t few_samples = 16;  // the laws' fits need a Problem, but not its samples
  if (!examined.fit.problem.spec().is_overall()) return std::nullopt;
  problem::Spec spec = examined.fit.problem.spec();
  const bool given = !spec.laws.empty() || spec.sharing == problem::Sharing::per_unit_length;
  if ((given && spec.rigs.size() < 2) || law_sets(spec).empty()) return std::nullopt;
  LawCheck check{fit_rigs_alone(examined.fit.problem, runner)};
  if (check.rigs.empty()) return std::nullopt;
  check.is_complete = std::ranges::all_of(spec.runs, [&](const problem::Run& run) {
    return std::ranges::binary_search(check.rigs, run.rig, {}, &RigAlone::rig);
  });

  problem::Spec brief = problem::cut_to(
      spec, [&](const recording::Series& data) { return std::min(data.time.size(), few_samples); });
  brief.holdouts.clear();
  problem::Spec open = brief;
  for (const model::Source& source : model::sources) {
    if (given) open.settings.erase(std::string(source.name));
  }
  rank_with_offset(check, open, examined.fit);
  const auto offset = open.settings.find("length_offset");
  const bool shifted = offset != open.settings.end() && may_gain_offset(examined.fit);
  if (shifted) brief.settings[offset->first] = spec.settings[offset->first] = offset->second;
  if (given) check.given = fit_laws(std::move(brief), check.rigs, examined.fit);
  if (!given) spec.laws = check.ranking.fits.front().problem.spec().laws;
  if (!shifted && problem::laws_of(spec) == problem::laws_of(examined.fit.problem.spec())) {
    if (!given) examined.fit.problem = problem::Problem(std::move(spec));
    return check;
  }
  tasks::NarrowRunner narrow(runner);
  examined = examine(methods::estimate({spec}, method, narrow), narrow).front();
  return check;
}

}  // namespace pendula::analysis
