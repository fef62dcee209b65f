#include "analysis/diagnostics/amendments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace pendula::analysis {
namespace {

/// Runs get their own ω0 if that makes the fit good, or else lowers the objective by this share.
constexpr double least_gain_of_frequencies = 0.05;

/// Segments with this misfit may have lost the path. Halving them is right if it lowers the misfit
/// by the given factor: an error of the model or the lens does not fall beside the motion.
constexpr double doubtful_misfit = 0.02;
constexpr double least_gain_of_halving = 1.25;
constexpr double shortest_halved_segment = 0.2;  // seconds

/// A change to a model, which is kept if the new fit is better.
struct Amendment {
  Variant propose;
  std::function<bool(const Examined& before, const Examined& after)> is_better;
  Code code;
  std::function<std::string(const problem::Spec&)> message;
};

/// True if any fit adopted it.
bool try_amendment(const Amendment& amendment, std::vector<Examined>& fits,
                   const methods::Options& options, tasks::Runner& runner) {
  const auto propose = [&](const Examined& fit) {
    return fit.may_improve() ? amendment.propose(fit) : std::nullopt;
  };
  std::vector<std::optional<Examined>> trials = fit_variants(fits, propose, options, runner);
  bool adopted = false;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    if (!trials[i] || trials[i]->patterns.empty() || !amendment.is_better(fits[i], *trials[i]))
      continue;
    fits[i] = std::move(*trials[i]);
    const problem::Spec& spec = fits[i].fit.problem.spec();
    fits[i].fit.findings.warnings.push_back(
        {amendment.code, spec.name, "", amendment.message(spec)});
    adopted = true;
  }
  return adopted;
}

std::optional<problem::Spec> with_own_frequencies(const Examined& examined) {
  const problem::Problem& problem = examined.fit.problem;
  const std::vector<std::size_t> indices = problem.find("omega0");
  const auto is_fixed = [&](std::size_t index) { return problem.parameters()[index].fixed; };
  if (!problem.spec().family().has_omega0 || indices.size() >= problem.spec().runs.size() ||
      std::ranges::any_of(indices, is_fixed)) {
    return std::nullopt;
  }
  problem::Spec spec = problem.spec();
  spec.own_frequencies = true;
  return spec;
}

double worst_misfit(const Examined& examined) {
  return std::ranges::max(examined.patterns, {}, &Pattern::misfit).misfit;
}

std::optional<problem::Spec> with_halved_segments(const Examined& examined) {
  const problem::Spec& spec = examined.fit.problem.spec();
  if (!spec.is_segmented() || spec.written || spec.segment / 2 < shortest_halved_segment ||
      worst_misfit(examined) < doubtful_misfit) {
    return std::nullopt;
  }
  problem::Spec halved = spec;
  halved.segment /= 2;
  return halved;
}

}  // namespace

void amend(std::vector<Examined>& fits, const methods::Options& options, tasks::Runner& runner) {
  const Amendment own_frequencies{
      with_own_frequencies,
      [](const Examined& before, const Examined& after) {
        return after.fit.objective < (1 - least_gain_of_frequencies) * before.fit.objective ||
               (after.judgement.verdict == Verdict::good &&
                is_significant(before.fit, after.fit.objective));
      },
      Code::own_frequencies,
      [](const problem::Spec&) {
        return "the runs differ in omega0, so each has its own; the fit's omega0 is their mean";
      }};
  try_amendment(own_frequencies, fits, options, runner);

  const Amendment halving{
      with_halved_segments,
      [](const Examined& before, const Examined& after) {
        return least_gain_of_halving * worst_misfit(after) < worst_misfit(before);
      },
      Code::short_segments,
      [](const problem::Spec& spec) {
        return fmt::format("longer segments lose the path, so they last at most {:g} s",
                           spec.segment);
      }};
  while (try_amendment(halving, fits, options, runner)) {
  }
  try_corrections(fits, runner);
}

}  // namespace pendula::analysis
