// What the check of the laws adds to a fit's report.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/laws/check.hpp"
#include "analysis/motion/damping_curve.hpp"
#include "model/single_link.hpp"
#include "problem/parameters/laws.hpp"
#include "problem/parameters/layout.hpp"

namespace pendula::analysis {
namespace {

problem::Table ranking_table(const LawCheck& check, const std::string& own) {
  problem::Table table{"law_ranking", "", problem::Table::Reach::json};
  std::vector<std::string> rivals;
  const auto add_laws = [&](const LawFit& fit, const char* status) {
    append(table, "laws", problem::law_text(fit.problem.spec()));
    append(table, "forecast_chi2", "1", fit.forecast);
    append(table, "status", status);
  };
  if (check.given) add_laws(*check.given, "given");
  for (const LawFit& fit : check.ranking.fits) {
    const std::string text = problem::law_text(fit.problem.spec());
    const bool out = check.ranking.rules_out(fit);
    if (text == own && check.given) continue;
    add_laws(fit, text == own ? "chosen" : out ? "ruled out" : "not ruled out");
    if (text != own && !out) rivals.push_back(text);
  }
  table.title = fmt::format(
      "Laws: {}, {}. {}.", own, check.given ? "as given" : "the fewest that predict a rig left out",
      rivals.empty() ? "The data rule out all others"
                     : fmt::format("Not ruled out: {}", fmt::join(rivals, ", ")));
  return table;
}

problem::Table rigs_table(const LawCheck& check, const search::Fit& fit, const FitReport& report) {
  using model::SingleLayout;
  const problem::Spec& spec = fit.problem.spec();
  std::map<std::string, double> values;
  for (const Estimate& estimate : report.parameters) values[estimate.name] = estimate.value;
  std::map<std::string, std::vector<double>> rms;
  for (const RunReport& run : report.runs) {
    if (!run.holdout) rms[run.rig].push_back(run.rms);
  }
  const std::string unit = spec.runs[0].data.unit();
  problem::Table table{
      "rigs", "Each rig's own coefficients, and what the laws give it",
      check.refutes() ? problem::Table::Reach::terminal : problem::Table::Reach::json};
  for (const RigAlone& alone : check.rigs) {
    const model::Rig& build = spec.rigs[alone.rig].build;
    const double stated = build.links[0].length.value_or(model::Uncertain{missing}).value;
    const double length =
        values.try_emplace(fit.problem.label("length", alone.rig), stated).first->second;
    const model::Body body = model::body_of(build, length, values["length_offset"]);
    const model::Mechanics law = fit.problem.mechanics(fit.point, alone.rig);
    append(table, "rig", build.name);
    append(table, "length", "m", length + values["length_offset"]);
    append(table, "mass", "kg", law.si ? body.mass : missing);
    append(table, "rms", unit, mean_of(rms[build.name]));
    append(table, "rms_alone", unit, alone.rms);
    append(table, "amplitude", "rad", alone.amplitude);
    append(table, "q", "1", alone.quality);
    append(table, "q_sigma", "1", alone.quality_sigma);
    append(table, "q_law", "1", cycle_loss(law, alone.amplitude).quality);
    const double whole = body.inertia * (1 + law.added_inertia);
    for (const model::TermInfo& term : model::term_catalog()) {
      if (std::ranges::count(spec.damping, term.name) == 0) continue;
      const bool inertia = term.action == model::Action::inertia;
      const int k = inertia ? SingleLayout::gravity : SingleLayout::damping + model::index_of(term);
      const double own = inertia ? whole * law.coefficients[k] / alone.value[k] - body.inertia
                                 : whole * alone.value[k];
      const std::string name(term.si), si(term.si_unit);
      const std::string its_unit = law.si ? si : problem::per_kilogram(si);
      append(table, name, its_unit, own);
      append(table, name + "_sigma", its_unit,
             whole * alone.sigma[k] / (inertia ? alone.value[k] : 1));
      append(table, name + "_law", its_unit,
             inertia ? whole - body.inertia : whole * law.coefficients[k]);
    }
  }
  return table;
}

/// Widens each source's sigma, so that it reaches to the rival's value.
void cover(FitReport& report, const LawFit& own, const LawFit& rival) {
  for (const model::Source& source : model::sources) {
    const auto value_in = [&](const LawFit& fit) {
      const std::vector<std::size_t> found = fit.problem.find(source.name);
      return found.empty() ? 0 : fit.point[found.front()];
    };
    Estimate* estimate = find_named(report.parameters, source.name);
    if (!estimate || estimate->state == State::derived || !(estimate->sigma > 0)) continue;
    estimate->sigma = std::max(estimate->sigma, std::abs(value_in(own) - value_in(rival)));
  }
}

}  // namespace

void report_laws(const LawCheck& check, const search::Fit& fit, FitReport& report) {
  constexpr double least_chance = 0.002;  // as for the residuals' own tests
  const LawFit& choice = check.ranking.fits.front();
  const LawFit& own = check.given ? *check.given : choice;
  const std::string laws = problem::law_text(fit.problem.spec());
  const double freedom = check.ranking.freedom;
  if (check.refutes() && (check.is_complete || !report.refused)) {
    report.verdict = Verdict::poor;
    report.reason = fmt::format(
        "fitted alone, the rigs' coefficients trend away from the law {}. The law {} would do: "
        "that is `--laws {}`",
        laws, problem::law_text(choice.problem.spec()), fmt::join(choice.problem.spec().laws, ","));
    cover(report, own, choice);
  } else if (chi_square_surprise(own.chi_square, freedom) > -std::log(least_chance)) {
    const double scatter = std::sqrt(own.chi_square / freedom);
    for (Estimate& estimate : report.parameters) {
      if (report.verdict == Verdict::good) estimate.sigma *= scatter;
    }
    report.verdict = std::max(report.verdict, Verdict::approximate);
    report.reason += fmt::format(
        "{} alone, the rigs lie {:.2g} sigma from the law {}, and no "
        "other law does clearly better",
        report.reason.empty() ? "fitted" : ". Fitted", scatter, laws);
    if (std::ranges::count(report.damping, "added_inertia") > 0) {
      report.reason +=
          ". Beside added_inertia, each period must follow from its rig's length: "
          "leave that term out unless the lengths are exact";
    }
  }
  if (report.refused) return;
  const auto is_power = [](const LawFit& one) { return one.problem.spec().laws.back() == "power"; };
  for (const LawFit& rival : check.ranking.fits) {
    if (check.given || check.ranking.rules_out(rival) || is_power(rival) != is_power(own)) continue;
    cover(report, own, rival);
  }
  if (Estimate* offset = find_named(report.parameters, "length_offset");
      offset && check.offset_sigma != 0) {
    offset->sigma = check.offset_sigma;
    offset->state = State::derived;
  }
  add(report.findings, ranking_table(check, laws));
  add(report.findings, rigs_table(check, fit, report));
}

}  // namespace pendula::analysis
