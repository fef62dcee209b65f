#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "output/layout.hpp"
#include "output/output.hpp"
#include "output/rows.hpp"
#include "problem/parameters/laws.hpp"

namespace pendula::output {
namespace {

using analysis::measure;

/// One of several rigs' own form of a shared coefficient, such as `alpha1[L100]`.
bool is_rigs_form(const analysis::Estimate& estimate) {
  return estimate.state == analysis::State::derived && estimate.rig;
}

/// A row for each rig, so that these do not bury the few numbers that were fitted.
std::string rigs_forms_text(const analysis::FitReport& fit, const problem::Spec& spec) {
  problem::Table table{.title = "For each rig, that is", .reach = problem::Table::Reach::terminal};
  for (const problem::Rig& rig : spec.rigs) append(table, "rig", rig.build.name);
  for (const analysis::Estimate& estimate : fit.parameters) {
    if (is_rigs_form(estimate))
      put(table, *estimate.rig, estimate.quantity, estimate.value, estimate.unit);
  }
  pad(table, spec.rigs.size());
  return table.columns.size() < 2 ? "" : terminal_tables({.tables = {table}});
}

std::string parameters_text(const analysis::FitReport& fit) {
  constexpr std::array state_notes{"", "fixed", "at its bound", "derived"};
  TextColumn name{"parameter"}, value{"value", "", true}, sigma{"sigma", "", true};
  TextColumn scatter{"scatter", "", true}, unit{"unit"}, note{"note"};
  for (const analysis::Estimate& estimate : fit.parameters) {
    if (is_rigs_form(estimate)) continue;
    name.cells.push_back(estimate.name);
    value.cells.push_back(figure_beside(estimate.value, estimate.sigma));
    sigma.cells.push_back(figure(estimate.sigma, 2));
    scatter.cells.push_back(figure(estimate.scatter, 2));
    unit.cells.push_back(estimate.unit == "1" ? "" : estimate.unit);
    note.cells.emplace_back(state_notes.at(static_cast<std::size_t>(estimate.state)));
  }
  return lay_out({name, value, sigma, scatter, unit, note});
}

/// Residuals are shown in thousandths of the usual units, and in others as they are.
std::pair<double, std::string> shown_unit(const problem::Spec& spec) {
  const std::string unit = store::residual_unit(spec);
  const bool takes_prefix = unit.starts_with("rad") || unit == "m" || unit == "V";
  return takes_prefix ? std::pair(1e3, "m" + unit) : std::pair(1.0, unit);
}

std::string runs_text(const analysis::FitReport& fit, const problem::Spec& spec) {
  const auto [factor, unit] = shown_unit(spec);
  TextColumn name{"run"}, rig{"rig"}, samples{"samples", "", true}, note{"note"};
  TextColumn rms{"rms", unit, true}, avg{"avg", unit, true};
  TextColumn noise{"noise", unit, true}, verdict{"verdict"};
  const bool several = !fit.runs.empty() && fit.runs.front().rig != fit.runs.back().rig;
  for (const analysis::RunReport& run : fit.runs) {
    name.cells.push_back(run.name);
    rig.cells.push_back(several && !run.name.starts_with(run.rig) ? run.rig : "");
    samples.cells.push_back(grouped(run.samples));
    rms.cells.push_back(figure(factor * run.rms));
    avg.cells.push_back(figure(factor * run.avg));
    noise.cells.push_back(figure(factor * run.noise));
    verdict.cells.emplace_back(analysis::name(run.verdict));
    note.cells.emplace_back(run.holdout ? "holdout" : "");
  }
  const auto measured = [&](const char* key, const char* header, const char* its_unit, int places) {
    const auto cell = [&](const auto& run) { return decimal(measure(run.findings, key), places); };
    return TextColumn{header, its_unit, true, transformed(fit.runs, cell)};
  };
  std::vector columns{name, rig,   samples, verdict,
                      rms,  noise, avg,     measured("fit_percent", "fit", "%", 2)};
  if (spec.family().is_pendulum()) {
    columns.insert(
        columns.end(),
        {measured("omega0", "omega0", "rad/s", 5), measured("phi0", "phi0", "rad", 4),
         measured("rate0", "rate0", "rad/s", 4), measured("offset", "offset", "rad", 5)});
  } else if (constexpr std::size_t most_shown = 4;
             spec.family().initial_state.size() <= most_shown) {
    for (const std::string& state : spec.family().initial_state) {
      const auto cell = [&](const auto& run) { return figure(measure(run.findings, state)); };
      columns.push_back({state, "", true, transformed(fit.runs, cell)});
    }
  }
  columns.push_back(note);
  return lay_out(columns);
}

std::string quality_text(const analysis::FitReport& fit, const problem::Spec& spec) {
  const auto residual = [&](double value) {
    return with_unit(figure(shown_unit(spec).first * value), shown_unit(spec).second);
  };
  std::string errors = fmt::format("Objective {}; rms {}",
                                   with_unit(figure(fit.objective, 6), store::objective_unit(spec)),
                                   residual(fit.rms));
  const auto parts = tabulated(fit.rms_by_link.size(), [&](std::size_t i) {
    return spec.family().outputs[i] + " " + residual(fit.rms_by_link[i]);
  });
  if (!parts.empty()) errors += fmt::format(" ({})", fmt::join(parts, ", "));
  if (const double rms = measure(fit.findings, "holdout_rms"); !std::isnan(rms)) {
    errors += fmt::format(", and {} on the holdouts", residual(rms));
  }
  std::string text = paragraph(errors + ".");
  if (const double closure = measure(fit.findings, "energy_closure"); !std::isnan(closure)) {
    text +=
        fmt::format("  Energy closure {:.3f}: the predicted loss over the measured.\n", closure);
  }
  if (const double starts = measure(fit.findings, "starts"); starts > 1) {
    text += fmt::format("  {} of {} starts reached the best value.\n",
                        measure(fit.findings, "reached"), starts);
  }
  if (const double error = measure(fit.findings, "solver_error"); error > 0) {
    text += "  The " + agreement_with_cvode(spec, error) + ".\n";
  }
  return text;
}

std::string verdict_text(const analysis::FitReport& fit) {
  using enum analysis::Verdict;
  if (fit.verdict == good) return paragraph("Verdict: good. The residuals look like noise.");
  if (fit.verdict == approximate) {
    return paragraph(fmt::format(
        "Verdict: approximate. The model follows the swing, but {}. The sigmas allow for that.",
        fit.reason));
  }
  return paragraph(
      fit.refused
          ? "Verdict: poor. The model does not describe the recording, so no coefficient is given."
          : fmt::format("Verdict: poor. Do not rely on these numbers: {}.", fit.reason));
}

std::string laws_text(const analysis::FitReport& fit, const problem::Spec& spec) {
  const problem::Table* ranking = find_named(fit.findings.tables, "law_ranking");
  return paragraph(ranking ? ranking->title : fmt::format("Laws: {}.", problem::law_text(spec)));
}

std::string fit_text(const analysis::FitReport& fit, const problem::Spec& spec) {
  const model::Family& family = spec.family();
  std::string terms =
      fit.damping.empty() ? "no damping" : fmt::format("{}", fmt::join(fit.damping, " + "));
  if (!family.has_omega0) terms = family.name + (family.is_pendulum() ? ", " + terms : "");
  std::string text =
      "\n" +
      paragraph(fmt::format("Fit {}: {}, {}", fit.name, terms, counted(fit.runs.size(), "run")), 0);
  text += "\n" + verdict_text(fit);
  if (std::isnan(fit.objective)) return text;
  if (fit.refused) return text + "\n" + runs_text(fit, spec);
  if (spec.is_overall()) text += "\n" + laws_text(fit, spec);
  text += "\n" + parameters_text(fit) + rigs_forms_text(fit, spec);
  if (family.has_ratios) {
    const std::vector<problem::Measure> constants = load_constants(spec);
    text += "\n" + paragraph(constants.empty() ? "Without the rig's numbers, every torque is "
                                                 "divided by B, the lower link's inertia."
                                               : "From the rig: " + equations(constants) + ".");
  }
  text += "\n" + runs_text(fit, spec);
  text += "\n" + quality_text(fit, spec);
  return text + terminal_tables(fit.findings);
}

/// The estimates, what a lab course asks for, and the rms; the CSV has every column.
std::string each_text(const store::Result& result) {
  const problem::Table rows = fit_rows(result);
  std::vector<std::string> wanted{"name", "status", "verdict", "rms", "noise"};
  for (const analysis::FitReport& fit : result.reports) {
    for (const analysis::Estimate& estimate : fit.parameters) {
      const std::string name = column_for(estimate, fit);
      if (estimate.state != analysis::State::derived && std::ranges::count(wanted, name) == 0)
        wanted.push_back(name);
    }
  }
  wanted.insert(wanted.end(),
                {"period", "equivalent_length", "q", "decay_time", "median_amplitude"});

  std::vector<TextColumn> columns;
  for (const std::string& name : wanted) {
    if (!find_named(rows.columns, name)) continue;
    problem::Column column = *find_named(rows.columns, name);
    if ((name == "rms" || name == "noise") && column.unit.starts_with("rad")) {
      column.unit = "m" + column.unit;
      for (double& value : column.numbers) value *= 1e3;
    }
    TextColumn& text = columns.emplace_back(text_column(column));
    const problem::Column* sigma = find_named(rows.columns, name + "_sigma");
    for (std::size_t row = 0; sigma && row < text.cells.size(); ++row) {
      if (!(sigma->numbers[row] > 0)) continue;
      text.cells[row] =
          fmt::format("{} ± {}", figure_beside(column.numbers[row], sigma->numbers[row]),
                      figure(sigma->numbers[row], 2));
    }
  }
  return "\n" + lay_out(columns);
}

}  // namespace

std::string fits_text(const store::Result& result) {
  if (result.each) return each_text(result);
  std::string text;
  bool two_links = false;
  for (std::size_t i = 0; i < result.reports.size(); ++i) {
    const analysis::FitReport& fit = result.reports[i];
    if (!store::is_chosen(result, fit) && !fit.refused) continue;
    text += fit_text(fit, result.fits.at(i).problem.spec());
    two_links = two_links || (result.fits[i].problem.spec().family().has_ratios && !fit.refused);
  }
  if (two_links) {
    text +=
        fmt::format("\nConventions, in SI units\n  {}\n", fmt::join(two_link_conventions, "\n  "));
  }
  return text;
}

}  // namespace pendula::output
