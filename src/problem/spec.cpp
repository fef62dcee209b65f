#include "problem/spec.hpp"

#include "problem/lists.hpp"
#include "problem/parameters/layout.hpp"

namespace pendula::problem {
namespace {

/// The runs of one rig, renumbered for a Spec that holds only that rig.
std::vector<Run> runs_of_rig(const std::vector<Run>& runs, std::size_t rig) {
  std::vector<Run> result;
  for (const Run& run : runs) {
    if (run.rig == rig) result.push_back({run.name, 0, run.data});
  }
  return result;
}

}  // namespace

std::vector<Spec> split(const Spec& whole) {
  if (whole.is_overall()) {
    std::vector<Spec> overall{whole};
    overall[0].name = "overall";
    return overall;
  }
  Spec part = whole;
  part.runs.clear();
  std::vector<Spec> parts;
  for (std::size_t rig = 0; rig < whole.rigs.size(); ++rig) {
    part.name = whole.rigs[rig].build.name;
    part.rigs = {whole.rigs[rig]};
    part.holdouts = runs_of_rig(whole.holdouts, rig);
    std::vector<Run> runs = runs_of_rig(whole.runs, rig);
    if (whole.sharing == Sharing::per_rig) {
      parts.emplace_back(part).runs = std::move(runs);
      continue;
    }
    for (Run& run : runs) {
      parts.push_back(part);
      parts.back().name = run.name;
      parts.back().runs.push_back(std::move(run));
    }
  }
  return parts;
}

double residual_count(const Spec& spec) {
  return spec.links * sum_of(spec.runs, [](const Run& run) { return run.data.time.size(); });
}

double sum_of_squares(const Spec& spec, double objective) {
  if (spec.objective == Objective::sum_of_squares) return objective;
  return objective * objective / static_cast<double>(spec.runs.size());
}

std::vector<std::string> parameter_names(const model::Family& family) {
  std::vector<std::string> names = family.parameters;
  const auto add = [&](const auto& more) { names.insert(names.end(), more.begin(), more.end()); };
  add(family.initial_state);
  if (!family.is_pendulum()) return names;
  if (family.has_ratios) add(ratio_names);
  if (family.has_omega0) {
    add(std::array{"omega0", "length", "length_offset", "p1", "p2"});
    add(correction_names);
  }
  const auto links = static_cast<int>(family.coordinates);
  for (const model::TermInfo& term : model::term_catalog()) {
    if (!term.serves(links)) continue;
    for (int joint = 0; joint < links; ++joint) {
      for (const Spelling& spelling : spellings(term, links, joint)) names.push_back(spelling.name);
    }
  }
  for (int link = 0; link < links; ++link) names.push_back(state_name("offset", links, link));
  return names;
}

}  // namespace pendula::problem
