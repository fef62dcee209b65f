#include "analysis/comparison/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/comparison/candidates.hpp"
#include "analysis/diagnostics/amendments.hpp"
#include "methods/estimate.hpp"
#include "problem/variations.hpp"
#include "support/refusal.hpp"

namespace pendula::analysis {
namespace {

/// A rival must lower the objective by this share, so that rounding does not unseat the default.
constexpr double least_gain_of_rival = 0.001;

/// Passes stages on to another runner, and adds up the CPU time of their tasks wherever they ran.
/// Each task's time travels with its result, so a resumed job still counts it.
class TimedRunner final : public tasks::Runner {
 public:
  explicit TimedRunner(tasks::Runner& inner) : inner_(inner) {}

  void run(tasks::Stage<tasks::Payload> stage, tasks::Receivers receivers,
           const tasks::Sink<tasks::Payload>& sink) override {
    using Timed = std::pair<tasks::Payload, double>;
    const auto timed = [&](std::size_t task) {
      const double start = tasks::thread_seconds();
      return Timed{stage.run(task), tasks::thread_seconds() - start};
    };
    seconds_ = seconds();
    const auto keep = [&](std::size_t task, Timed result) {
      seconds_ += result.second;
      sink(task, std::move(result.first));
    };
    inner_.stream<Timed>({stage.name, stage.tasks, timed, stage.wide, stage.growth}, keep,
                         receivers);
    resumed_ = tasks::thread_seconds();
  }

  /// The tasks' time, and the calling thread's between the stages.
  double seconds() const { return seconds_ + tasks::thread_seconds() - resumed_; }

 private:
  tasks::Runner& inner_;
  double seconds_ = 0;
  double resumed_ = tasks::thread_seconds();  ///< when the last stage ended
};

void rename_fit(FitReport& report, std::string name) {
  report.name = std::move(name);
  for (problem::Warning& warning : report.findings.warnings) warning.fit = report.name;
}

void fit_candidate(Candidate& candidate, const std::vector<problem::Spec>& specs, bool profile,
                   tasks::Runner& runner) {
  TimedRunner timed(runner);
  std::vector<search::Fit> fits = methods::estimate(specs, candidate.method, timed);
  candidate.seconds = timed.seconds();
  candidate.fitted =
      review(std::move(fits),
             {.method = candidate.method, .profile = profile, .accept_poor = true, .amend = false},
             runner);
  const bool several = candidate.fitted.reports.size() > 1;
  for (FitReport& report : candidate.fitted.reports) {
    candidate.objective += report.objective;
    report.refused = false;  // a row that fails is a finding
    rename_fit(report,
               several ? fmt::format("{}[{}]", candidate.name, report.name) : candidate.name);
  }
}

/// The study's own model by the default method and solver, for each set of coefficients.
Reviewed review_whole(problem::Spec whole, const CompareOptions& options, tasks::Runner& runner) {
  if (!integrate::is_refined(whole.solver.solver) || options.by == By::solver) whole.solver = {};
  tasks::NarrowRunner narrow(runner);
  return review(methods::estimate(problem::split(whole), {}, narrow),
                {.accept_poor = options.accept_poor}, narrow);
}

/// Puts the sets of laws in the order of the full fit's ranking, whose first is its choice.
void rank_by_law(std::vector<Candidate>& all, const FitReport& full) {
  const problem::Table* ranking = find_named(full.findings.tables, "law_ranking");
  if (!ranking) refuse("no rig can be fitted alone, so no law is ranked");
  const std::vector<std::string>& names = ranking->columns[0].texts;
  const auto row_of = [&](const Candidate& candidate) {
    return std::ranges::find(names, candidate.name) - names.begin();
  };
  std::ranges::sort(all, {}, row_of);
  for (Candidate& candidate : all) {
    candidate.forecast = ranking->columns[1].numbers.at(row_of(candidate));
    if (row_of(candidate) > 0) candidate.note = ranking->columns[2].texts.at(row_of(candidate));
  }
}

std::vector<Candidate> fit_candidates(const problem::Spec& whole, const Reviewed& full,
                                      const CompareOptions& options, tasks::Runner& runner,
                                      problem::Findings& findings) {
  std::vector<Candidate> fitted;
  std::string reason = "compare --by damping needs at least one damping term";
  std::vector<Candidate> all = candidates(whole, options);
  if (options.by == By::law) rank_by_law(all, full.reports.front());
  for (Candidate& candidate : all) {
    std::vector<problem::Spec> specs;
    std::vector<problem::Spec> parts = problem::split(candidate.spec);
    std::optional<std::string> refusal;
    for (std::size_t i = 0; i < parts.size() && !refusal; ++i) {
      if (full.reports[i].refused) continue;
      specs.push_back(problem::amended_like(std::move(parts[i]), full.fits[i].problem.spec()));
      refusal = methods::refusal(specs.back(), candidate.method);
    }
    if (refusal || candidate.excuse) {
      reason = refusal ? *refusal : *candidate.excuse;
      findings.warn(Code::skipped, "", "{} is left out: {}", candidate.name, reason);
    } else {
      fit_candidate(fitted.emplace_back(std::move(candidate)), specs, options.profile, runner);
    }
  }
  if (fitted.empty()) throw InputError(reason);
  return fitted;
}

/// Widens the chosen fit's sigmas to the full model's, and to the way from its own values to those.
/// The full model holds every rival, so this allows for each that the data cannot rule out.
void allow_for(FitReport& chosen, const FitReport& full) {
  for (Estimate& estimate : chosen.parameters) {
    const Estimate* other = find_named(full.parameters, estimate.name);
    if (!(estimate.sigma > 0) || !other) continue;
    estimate.sigma =
        std::fmax(std::fmax(estimate.sigma, other->sigma), std::abs(estimate.value - other->value));
  }
}

/// The data can never rule out the full model, whose sigmas also cover the corrections. What it
/// adopted is said once.
void inherit(Reviewed& best, const Reviewed& full) {
  for (std::size_t i = 0; i < best.fits.size(); ++i) {
    const FitReport* own = find_named(full.reports, best.fits[i].problem.spec().name);
    if (!own) continue;
    FitReport& report = best.reports[i];
    allow_for(report, *own);
    for (const problem::Warning& warning : own->findings.warnings) {
      if (is_amendment(warning))
        report.findings.warnings.push_back({warning.code, report.name, "", warning.message});
    }
  }
}

std::optional<std::size_t> choose_model(const std::vector<Candidate>& all,
                                        problem::Findings& findings) {
  const integrate::Options& solver = all.front().fitted.fits.front().problem.spec().solver;
  const Choice choice = choose(
      {all.begin(), all.end()},
      integrate::tolerance(integrate::is_refined(solver.solver) ? solver : integrate::Options{}));
  if (choice.best && !choice.by_forecast) {
    findings.warn(Code::no_forecast, "",
                  "the record is too short to forecast, so the models were judged by their "
                  "objectives, which favours needless terms");
  }
  if (!choice.close.empty()) {
    const auto rivals = transformed(choice.close, [&](std::size_t i) { return all[i].name; });
    findings.warn(Code::close_choice, "",
                  "the choice of {} over {} is close. A weak term, dry friction above all, is "
                  "easily missed or taken for another: record the swing until it stops",
                  all[*choice.best].name, fmt::join(rivals, " and "));
  }
  return choice.best;
}

bool is_biased(const FitReport& report) { return has_warning(report.findings, Code::solver_bias); }

/// The earliest that no later one beats by the least gain.
/// One with a fit for each run has more freedom than the rest, and does not compete.
std::optional<std::size_t> choose_lowest(const std::vector<Candidate>& all) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::vector<FitReport>& reports = all[i].fitted.reports;
    if (!std::isfinite(all[i].objective) || reports.size() != all[0].fitted.reports.size())
      continue;
    if (!best) best = i;
    const bool lower = all[i].objective < (1 - least_gain_of_rival) * all[*best].objective;
    const bool exact = all[*best].fitted.reports.front().rms < integrate::tolerance({});
    if (lower && !exact && std::ranges::none_of(reports, is_biased)) best = i;
  }
  return best;
}

/// Each parameter that any of the fits estimates, but for those of one rig among several.
std::vector<Estimate> compared_parameters(const std::vector<Candidate>& all) {
  std::vector<Estimate> listed;
  for (const Candidate& candidate : all) {
    for (const FitReport& report : candidate.fitted.reports) {
      for (const Estimate& own : report.parameters) {
        if (own.is_fitted() && !own.rig && !find_named(listed, own.name)) listed.push_back(own);
      }
    }
  }
  return listed;
}

problem::Table comparison_table(const std::vector<Candidate>& all, By by, const std::string& best) {
  problem::Table table{"comparison", fmt::format("Comparison by {}", name(by)),
                       problem::Table::Reach::terminal};
  const std::vector<Estimate> columns = compared_parameters(all);
  const std::string unit = all.front().fitted.fits.front().problem.spec().runs.front().data.unit();
  for (const Candidate& candidate : all) {
    const auto& [fits, reports] = candidate.fitted;
    std::string note = candidate.note;
    if (candidate.name == best) note.insert(0, note.empty() ? "best" : "best; ");
    for (std::size_t i = 0; i < fits.size(); ++i) {
      const FitReport& report = reports[i];
      append(table, "fit", report.name);
      for (const Estimate& column : columns) {
        const Estimate* own = find_named(report.parameters, column.name);
        append(table, column.name, column.unit, own ? own->value : missing);
      }
      append(table, "objective", "", report.objective);
      append(table, "verdict", std::string(name(report.verdict)));
      append(table, "rms", unit, report.rms);
      append(table, "avg", unit, report.avg);
      append(table, "fit_percent", "%", measure(report.findings, "fit_percent"));
      append(table, "fpe", "", measure(report.findings, "fpe"));
      if (by == By::damping) append(table, "forecast_rms", unit, candidate.forecasts[i]);
      if (by == By::law) append(table, "forecast_chi2", "1", candidate.forecast);
      if (by == By::solver) append(table, "solver_error", "rad", fits[i].solver_error);
      append(table, "time", "s", candidate.seconds / static_cast<double>(fits.size()));
      append(table, "note", note.empty() && is_biased(report) ? "solver_bias" : note);
    }
  }
  return table;
}

}  // namespace

Comparison compare(problem::Spec whole, const CompareOptions& options, tasks::Runner& runner) {
  if (options.by == By::law) {
    if (whole.rigs.size() < 2) refuse("compare --by law needs a study with several rigs");
    whole.sharing = problem::Sharing::overall;
    whole.laws.clear();
  }
  Comparison comparison;
  Reviewed full = review_whole(whole, options, runner);
  if (!std::ranges::all_of(full.reports, &FitReport::refused)) {
    std::vector<Candidate> all = fit_candidates(whole, full, options, runner, comparison.findings);
    if (options.by == By::damping) add_forecasts(all, runner);
    const std::optional<std::size_t> best = options.by == By::damping
                                                ? choose_model(all, comparison.findings)
                                            : options.by == By::law ? 0
                                                                    : choose_lowest(all);
    if (best) comparison.best = all[*best].name;
    if (options.by == By::law) {  // the full fit is the same, and has the account of the laws
      all.front().fitted = full;
      rename_fit(all.front().fitted.reports.front(), comparison.best);
    } else if (best) {
      inherit(all[*best].fitted, full);
    }
    add(comparison.findings, comparison_table(all, options.by, comparison.best));
    for (Candidate& candidate : all) {
      std::ranges::move(candidate.fitted.fits, std::back_inserter(comparison.fits));
      std::ranges::move(candidate.fitted.reports, std::back_inserter(comparison.reports));
    }
  }
  for (std::size_t i = 0; i < full.fits.size(); ++i) {
    if (!full.reports[i].refused) continue;
    comparison.fits.push_back(std::move(full.fits[i]));
    comparison.reports.push_back(std::move(full.reports[i]));
  }
  return comparison;
}

}  // namespace pendula::analysis
