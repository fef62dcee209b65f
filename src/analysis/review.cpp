#include "analysis/review.hpp"

#include <algorithm>

#include "analysis/diagnostics/amendments.hpp"
#include "analysis/laws/check.hpp"
#include "analysis/summary.hpp"

namespace pendula::analysis {
namespace {

/// The model that the user would have had with no choice of their own, but for further terms;
/// nothing if they have that already.
std::optional<problem::Spec> full_model(const problem::Spec& chosen, methods::Method method) {
  if (!chosen.family().has_mechanics) return std::nullopt;  // the built-in model is no fuller
  const problem::Spec defaults;
  problem::Spec full = chosen;
  full.written.reset();
  bool simpler = chosen.written || method != methods::Method::lm ||
                 !integrate::is_refined(chosen.solver.solver) ||
                 chosen.solver.tolerance > integrate::tolerance({}) ||
                 chosen.initial_state != defaults.initial_state;
  full.solver = defaults.solver;
  full.initial_state = defaults.initial_state;
  for (const std::string& term : defaults.damping) {
    if (std::ranges::count(full.damping, term) > 0) continue;
    full.damping.push_back(term);
    simpler = true;
  }
  // Beside the added inertia, a value of ω0 is one of the rig's numbers.
  const bool needs_omega0 = std::ranges::count(full.damping, "added_inertia") > 0;
  const auto release = [&](const problem::Settings::value_type& entry) {
    if (needs_omega0 && entry.first == "omega0") return false;
    simpler = simpler || entry.second.fixed;
    return true;
  };
  std::erase_if(full.settings, release);
  for (problem::Rig& rig : full.rigs) std::erase_if(rig.settings, release);
  // The laws that suit the chosen terms may have no source for the others.
  if (const auto sets = law_sets(full); !full.laws.empty() && !sets.empty())
    full.laws.insert(full.laws.end(), sets.front().begin(), sets.front().end());
  full.holdouts.clear();
  return simpler ? std::optional(std::move(full)) : std::nullopt;
}

/// Which of the fits are poor by the user's own choice. The others that were tried with the full
/// model take its reason, which names the true cause.
std::vector<bool> poor_by_choice(std::vector<Examined>& fits, const ReviewOptions& options,
                                 tasks::Runner& runner) {
  const auto fuller = [&](const Examined& fit) {
    const bool poor = fit.judgement.verdict == Verdict::poor && fit.may_improve();
    return poor ? full_model(fit.fit.problem.spec(), options.method.method) : std::nullopt;
  };
  std::vector<bool> by_choice(fits.size());
  std::vector<Examined> poor;
  std::vector<std::size_t> still_poor;
  for (auto& [i, full] : fit_variants(fits, fuller, {}, runner)) {
    by_choice[i] = full.judgement.verdict != Verdict::poor;
    if (by_choice[i]) continue;
    still_poor.push_back(i);
    poor.push_back(std::move(full));
  }
  amend(poor, {}, runner);
  for (std::size_t k = 0; k < poor.size(); ++k) {
    by_choice[still_poor[k]] = poor[k].judgement.verdict != Verdict::poor;
    if (!by_choice[still_poor[k]]) fits[still_poor[k]].judgement.reason = poor[k].judgement.reason;
  }
  return by_choice;
}

/// Leaves what shows why the fit is poor: each run's residuals, in the result file.
void withhold(FitReport& report) {
  report.refused = true;
  report.parameters.clear();
  report.findings = {};
  for (RunReport& run : report.runs) {
    run.findings.measures.clear();
    std::erase_if(run.findings.tables, [](const problem::Table& table) {
      return table.reach != problem::Table::Reach::file;
    });
    for (problem::Table& table : run.findings.tables) {
      std::erase_if(table.columns, [](const problem::Column& column) {
        return column.name.starts_with("torque_");
      });
    }
  }
}

}  // namespace

Reviewed review(std::vector<search::Fit> fits, const ReviewOptions& options,
                tasks::Runner& runner) {
  const bool by_default_method =
      options.method.method == methods::Method::lm &&
      (fits.empty() || integrate::is_refined(fits.front().problem.spec().solver.solver));
  std::vector<Examined> examined = examine(std::move(fits), runner);
  std::vector<std::optional<LawCheck>> laws(examined.size());
  for (std::size_t i = 0; i < examined.size() && options.amend; ++i) {
    laws[i] = settle_laws(examined[i], options.method, runner);
  }
  if (options.amend && by_default_method) amend(examined, options.method, runner);
  const std::vector<bool> excused = options.accept_poor ? std::vector(examined.size(), true)
                                                        : poor_by_choice(examined, options, runner);
  std::vector<bool> refused;
  for (std::size_t i = 0; i < examined.size(); ++i) {
    // A law that the user gave is a simpler model too, if every rig can be fitted without it.
    const bool by_law = laws[i] && laws[i]->refutes() && laws[i]->is_complete;
    refused.push_back(examined[i].judgement.verdict == Verdict::poor &&
                      (!(excused[i] || by_law) || examined[i].patterns.empty()));
    if (refused.back()) examined[i].models.clear();  // so that no time goes on its sigmas
  }

  Reviewed reviewed{.reports = summarise(examined, options, runner)};
  for (std::size_t i = 0; i < examined.size(); ++i) {
    FitReport& report = reviewed.reports[i];
    if (refused[i]) {
      withhold(report);
    } else if (report.verdict == Verdict::poor && !options.accept_poor) {
      report.reason =
          "the full model describes the recording, and the chosen model, method or solver does not";
    }
    if (laws[i]) report_laws(*laws[i], examined[i].fit, report);
    reviewed.fits.push_back(std::move(examined[i].fit));
  }
  return reviewed;
}

}  // namespace pendula::analysis
