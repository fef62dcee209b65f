#include "analysis/comparison/candidates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analysis/laws/ranking.hpp"
#include "methods/coefficients.hpp"
#include "problem/parameters/laws.hpp"
#include "problem/variations.hpp"
#include "support/refusal.hpp"

namespace pendula::analysis {
namespace {

/// The model itself, and then without each free parameter that has min = 0.
std::vector<Candidate> by_omission(const problem::Spec& whole, const methods::Options& method) {
  std::vector<Candidate> all;
  for (const std::string& name : whole.family().parameters) {
    const auto setting = whole.settings.find(name);
    if (setting == whole.settings.end() || setting->second.fixed || setting->second.min != 0)
      continue;
    all.push_back({{"without " + name},
                   problem::with_setting(whole, name, {.value = 0, .fixed = true}),
                   method});
  }
  if (all.empty())
    refuse("compare leaves out each parameter that has min = 0 in turn, and none has");
  all.push_back({{"full", 1}, whole, method});  // it has one term more than each of the others
  return all;
}

/// The Spec with only these of its built-in and written terms.
problem::Spec with_terms(problem::Spec spec, const std::vector<std::string>& names) {
  const std::vector<std::string> before = std::exchange(spec.damping, names);
  std::erase_if(spec.damping,
                [&](const std::string& name) { return std::ranges::count(before, name) == 0; });
  if (!spec.written) return spec;
  model::Definition definition = spec.written->definition;
  std::erase_if(definition.terms, [&](const model::Formula& term) {
    return std::ranges::count(names, term.name) == 0;
  });
  spec.written = model::family_of(std::move(definition));
  return spec;
}

std::vector<Candidate> by_damping(problem::Spec whole, const methods::Options& method) {
  constexpr std::size_t most_terms = 7;  // each one doubles the number of fits
  if (!whole.family().is_pendulum()) return by_omission(whole, method);
  std::string note;
  std::vector<std::string> terms;
  for (const std::string& term : whole.damping) model::find_term(term, whole.links);
  for (const model::TermInfo& term : model::term_catalog()) {
    if (std::ranges::find(whole.damping, term.name) == whole.damping.end()) continue;
    terms.emplace_back(term.name);
    if (term.action != model::Action::inertia) continue;
    // A free ω0 would stand in for the added inertia in the models that lack it.
    methods::fix_parameter(whole, "omega0");
    note = "omega0 held at the rig's";
  }
  for (const model::TermInfo& term : whole.family().terms) terms.emplace_back(term.name);
  if (terms.size() > most_terms) {
    refuse("compare tries every set of the terms, and takes at most {}", most_terms);
  }
  std::vector<Candidate> all;
  for (unsigned subset = 1; subset < 1U << terms.size(); ++subset) {
    std::vector<std::string> names;
    for (std::size_t term = 0; term < terms.size(); ++term) {
      if ((subset >> term & 1U) != 0) names.push_back(terms[term]);
    }
    all.push_back({{fmt::to_string(fmt::join(names, "+")), names.size()},
                   with_terms(whole, names),
                   method,
                   note});
  }
  std::ranges::stable_sort(all, {}, &Candidate::terms);
  return all;
}

std::vector<Candidate> by_solver(const problem::Spec& whole, const methods::Options& method) {
  using enum integrate::Solver;
  std::vector<Candidate> all;
  for (const integrate::Solver solver : {simd, cvode, euler, rk23, rk45}) {
    all.push_back({{std::string(integrate::name(solver))}, whole, method});
    all.back().spec.solver.solver = solver;
    if (whole.written && !is_refined(solver))
      all.back().excuse = "it serves only the built-in equations";
  }
  return all;
}

std::vector<Candidate> by_method(const problem::Spec& whole, methods::Options options) {
  const methods::Method asked = options.method;
  std::vector<Candidate> all;
  for (const methods::Method method : methods::all_methods) {
    options.method = method;
    all.push_back({{std::string(methods::name(method))}, whole, options});
    if (method == methods::Method::gradient && whole.family().has_ratios && asked != method) {
      all.back().excuse = "on two links it takes minutes or hours; --method gradient includes it";
    }
  }
  return all;
}

std::vector<Candidate> by_law(problem::Spec whole, const methods::Options& method) {
  return transformed(law_sets(whole), [&](const std::vector<std::string>& laws) {
    whole.laws = laws;
    return Candidate{{problem::law_text(whole)}, whole, method};
  });
}

}  // namespace

std::vector<Candidate> candidates(const problem::Spec& whole, const CompareOptions& options) {
  if (options.by == By::damping) return by_damping(whole, options.method);
  if (options.by == By::solver) return by_solver(whole, options.method);
  if (options.by == By::law) return by_law(whole, options.method);
  return by_method(whole, options.method);
}

}  // namespace pendula::analysis
