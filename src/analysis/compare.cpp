#include "analysis/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/candidates.hpp"
#include "analysis/forecast.hpp"
#include "analysis/summary.hpp"
#include "analysis/tables.hpp"
#include "analysis/timing.hpp"
#include "methods/estimate.hpp"
#include "pendula/error.hpp"

namespace pendula::analysis {
namespace {

constexpr std::array<std::string_view, 3> by_names{"damping", "solver", "method"};

/// A candidate that was fitted: to each rig or run, if they have coefficients of their own.
struct Entrant {
  Contender contender;  ///< over all of its fits
  std::string note;
  double seconds = 0;
  std::size_t first = 0;  ///< its fits are [first, last) of the comparison's
  std::size_t last = 0;
};

std::optional<std::string> first_refusal(const std::vector<problem::Spec>& specs,
                                         const Candidate& candidate) {
  for (const problem::Spec& spec : specs) {
    if (auto refusal = methods::refusal(spec, candidate.method)) return refusal;
  }
  return candidate.excuse;
}

void rename_fit(FitReport& report, std::string name) {
  report.name = std::move(name);
  for (problem::Warning& warning : report.findings.warnings) warning.fit = report.name;
}

Entrant enter(Comparison& comparison, const Candidate& candidate,
              const std::vector<problem::Spec>& specs, bool profile, search::Runner& runner) {
  TimedRunner timed(runner);
  std::vector<search::Fit> fits = methods::estimate(specs, candidate.method, timed);
  Entrant entrant{{candidate.name, candidate.spec.damping.size()},
                  candidate.note,
                  timed.seconds(),
                  comparison.fits.size(),
                  comparison.fits.size() + fits.size()};
  std::vector<FitReport> reports = summarise(fits, {candidate.method.method, profile}, runner);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    entrant.contender.objective += fits[i].objective;
    rename_fit(reports[i], fits.size() == 1
                               ? candidate.name
                               : fmt::format("{}[{}]", candidate.name, reports[i].name));
    comparison.fits.push_back(std::move(fits[i]));
    comparison.reports.push_back(std::move(reports[i]));
  }
  return entrant;
}

std::vector<Entrant> enter_all(Comparison& comparison, const problem::Spec& whole,
                               const CompareOptions& options, search::Runner& runner) {
  std::vector<Entrant> entrants;
  std::string reason = "compare --by damping needs at least one damping term";
  for (const Candidate& candidate : candidates(whole, options)) {
    const std::vector<problem::Spec> specs = problem::split(candidate.spec);
    if (const auto refusal = first_refusal(specs, candidate)) {
      reason = *refusal;
      comparison.findings.warnings.push_back(
          {"skipped", "", "", fmt::format("{} is left out: {}", candidate.name, reason)});
    } else {
      entrants.push_back(enter(comparison, candidate, specs, options.profile, runner));
    }
  }
  if (entrants.empty()) throw InputError(reason);
  return entrants;
}

std::optional<std::size_t> choose_model(Comparison& comparison,
                                        const std::vector<Entrant>& entrants,
                                        const std::vector<double>& forecasts) {
  std::vector<Contender> contenders;
  for (const Entrant& entrant : entrants) {
    Contender& contender = contenders.emplace_back(entrant.contender);
    for (std::size_t i = entrant.first; i < entrant.last; ++i) {
      contender.forecast += forecasts[i] / static_cast<double>(entrant.last - entrant.first);
    }
  }
  const integrate::Options& solver = comparison.fits.front().problem.spec().solver;
  const Choice choice = choose(
      contenders,
      integrate::tolerance(integrate::is_refined(solver.solver) ? solver : integrate::Options{}));
  std::vector<problem::Warning>& warnings = comparison.findings.warnings;
  if (choice.best && !choice.by_forecast) {
    warnings.push_back({"no_forecast", "", "",
                        "the record is too short to forecast, so the models were judged by their "
                        "objectives, which favours needless terms"});
  }
  if (!choice.close.empty()) {
    std::vector<std::string> rivals(choice.close.size());
    std::ranges::transform(choice.close, rivals.begin(),
                           [&](std::size_t i) { return contenders[i].name; });
    warnings.push_back(
        {"close_choice", "", "",
         fmt::format("the choice of {} over {} is close. A weak term, dry friction above all, is "
                     "easily missed or taken for another: record the swing until it stops",
                     contenders[*choice.best].name, fmt::join(rivals, " and "))});
  }
  return choice.best;
}

/// The earliest within 0.1% of the lowest objective, so that rounding does not unseat the default.
/// One with a fit for each run has more freedom than the rest, and does not compete.
std::optional<std::size_t> choose_lowest(const Comparison& comparison,
                                         const std::vector<Entrant>& entrants) {
  const auto biased = [](const FitReport& report) {
    return has_warning(report.findings, "solver_bias");
  };
  const auto reports_of = [&](const Entrant& entrant) {
    return std::span(comparison.reports).subspan(entrant.first, entrant.last - entrant.first);
  };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    const double objective = entrants[i].contender.objective;
    const auto reports = reports_of(entrants[i]);
    if (!std::isfinite(objective) || reports.size() != reports_of(entrants.front()).size())
      continue;
    if (!best) best = i;
    const double to_beat = 0.999 * entrants[*best].contender.objective;
    const bool exact = reports_of(entrants[*best]).front().rms < integrate::tolerance({});
    if (objective < to_beat && !exact && std::ranges::none_of(reports, biased)) best = i;
  }
  return best;
}

/// Each parameter that any of the fits estimates.
std::vector<Estimate> compared_parameters(const Comparison& comparison) {
  std::vector<Estimate> all;
  for (const FitReport& report : comparison.reports) {
    for (const Estimate& estimate : report.parameters) {
      const bool listed = std::ranges::find(all, estimate.name, &Estimate::name) != all.end();
      const bool fitted = estimate.state == State::free || estimate.state == State::at_bound;
      if (fitted && !listed) all.push_back(estimate);
    }
  }
  return all;
}

problem::Table comparison_table(const Comparison& comparison, By by,
                                const std::vector<Entrant>& entrants,
                                const std::vector<double>& forecasts) {
  problem::Table table{"comparison", fmt::format("Comparison by {}", name(by)),
                       problem::Table::Reach::terminal};
  const std::vector<Estimate> columns = compared_parameters(comparison);
  const auto quantity = comparison.fits.front().problem.spec().runs.front().data.quantity;
  const std::string unit = quantity == recording::Quantity::angle ? "rad" : "rad/s";
  for (const Entrant& entrant : entrants) {
    std::string note = entrant.note;
    if (entrant.contender.name == comparison.best) note.insert(0, note.empty() ? "best" : "best; ");
    for (std::size_t i = entrant.first; i < entrant.last; ++i) {
      const FitReport& report = comparison.reports[i];
      append(table, "fit", report.name);
      for (const Estimate& column : columns) {
        const auto own = std::ranges::find(report.parameters, column.name, &Estimate::name);
        append(table, column.name, column.unit,
               own == report.parameters.end() ? missing : own->value);
      }
      append(table, "objective", "", report.objective);
      append(table, "rms", unit, report.rms);
      append(table, "avg", unit, report.avg);
      append(table, "fit_percent", "%", measure(report.findings, "fit_percent"));
      append(table, "fpe", "", measure(report.findings, "fpe"));
      if (by == By::damping) append(table, "forecast_rms", unit, forecasts[i]);
      if (by == By::solver) append(table, "solver_error", "rad", comparison.fits[i].solver_error);
      append(table, "time", "s",
             entrant.seconds / static_cast<double>(entrant.last - entrant.first));
      append(table, "note",
             has_warning(report.findings, "solver_bias") && note.empty() ? "solver_bias" : note);
    }
  }
  return table;
}

}  // namespace

std::string_view name(By by) { return by_names.at(static_cast<std::size_t>(by)); }

By parse_by(std::string_view name) {
  const auto found = std::ranges::find(by_names, name);
  if (found == by_names.end()) {
    throw InputError(
        fmt::format("--by is '{}', and must be one of {}", name, fmt::join(by_names, ", ")));
  }
  return static_cast<By>(found - by_names.begin());
}

Comparison compare(const problem::Spec& whole, const CompareOptions& options,
                   search::Runner& runner) {
  Comparison comparison;
  const std::vector<Entrant> entrants = enter_all(comparison, whole, options, runner);
  std::vector<double> forecasts;
  if (options.by == By::damping) forecasts = forecast_errors(comparison.fits, runner);
  const std::optional<std::size_t> best = options.by == By::damping
                                              ? choose_model(comparison, entrants, forecasts)
                                              : choose_lowest(comparison, entrants);
  if (best) comparison.best = entrants[*best].contender.name;
  add(comparison.findings, comparison_table(comparison, options.by, entrants, forecasts));
  return comparison;
}

}  // namespace pendula::analysis
