#include "output/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "output/layout.hpp"
#include "output/output.hpp"
#include "recording/text.hpp"

namespace pendula::output {
namespace {

/// The comparison's own columns, such as each fit's time, matched to the fits by name.
void put_comparison(problem::Table& rows, const store::Result& result) {
  const problem::Table* table = find_named(result.findings.tables, "comparison");
  if (!table || table->columns.empty()) return;
  const std::vector<std::string>& names = table->columns.front().texts;
  for (const problem::Column& column : std::span(table->columns).subspan(1)) {
    if (find_named(rows.columns, column.name)) continue;
    for (std::size_t row = 0; row < result.reports.size(); ++row) {
      const std::size_t at = std::ranges::find(names, result.reports[row].name) - names.begin();
      if (at < column.texts.size()) put(rows, row, column.name, column.texts[at]);
      if (at < column.numbers.size()) put(rows, row, column.name, column.numbers[at], column.unit);
    }
  }
}

bool has_failed(const analysis::FitReport& fit) { return fit.refused || std::isnan(fit.objective); }

std::string csv_text(const std::string& text) {
  // A spreadsheet takes such a cell for a formula, unless an apostrophe leads.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula =
      first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string::npos;
  std::string cell = formula ? "'" + text : text;
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_cell(const problem::Column& column, std::size_t row) {
  if (!column.texts.empty()) return csv_text(column.texts[row]);
  return std::isnan(column.numbers[row]) ? "" : fmt::format("{}", column.numbers[row]);
}

}  // namespace

std::string status_of(const analysis::FitReport& fit) {
  if (has_failed(fit)) return "failed";
  return analysis::has_warning(fit.findings, Code::not_converged) ? "not_converged" : "ok";
}

std::string message_of(const analysis::FitReport& fit) { return has_failed(fit) ? fit.reason : ""; }

std::string agreement_with_cvode(const problem::Spec& spec, double error) {
  return spec.family().is_pendulum()
             ? fmt::format("angle is within {} rad of CVODE's", figure(error, 2))
             : fmt::format("outputs are within {} of CVODE's", figure(error, 2));
}

std::vector<problem::Measure> load_constants(const problem::Spec& spec) {
  const auto rig = model::two_link_constants(spec.rigs.front().build);
  if (!rig) return {};
  return {{"m1", rig->m1, "kg"},
          {"m2", rig->m2, "kg"},
          {"l1", rig->l1, "m"},
          {"d2", rig->d2, "m"},
          {"g", rig->gravity, "m/s^2"}};
}

std::string column_for(const analysis::Estimate& estimate, const analysis::FitReport& fit) {
  const bool taken =
      recording::among(estimate.name, "name status objective rms avg noise verdict message") ||
      find_named(fit.findings.measures, estimate.name) != nullptr;
  return taken ? "parameter_" + estimate.name : estimate.name;
}

problem::Table fit_rows(const store::Result& result) {
  const std::vector<analysis::FitReport>& fits = result.reports;
  problem::Table rows;
  for (std::size_t row = 0; row < fits.size(); ++row) {
    put(rows, row, "name", fits[row].name);
    put(rows, row, "status", status_of(fits[row]));
    for (const analysis::Estimate& estimate : fits[row].parameters) {
      const std::string column = column_for(estimate, fits[row]);
      put(rows, row, column, estimate.value, estimate.unit);
      put(rows, row, column + "_sigma", estimate.sigma, estimate.unit);
    }
  }
  for (std::size_t row = 0; row < fits.size(); ++row) {
    const analysis::FitReport& fit = fits[row];
    const std::string unit = store::residual_unit(result.fits.at(row).problem.spec());
    put(rows, row, "objective", fit.objective);
    put(rows, row, "rms", fit.rms, unit);
    put(rows, row, "avg", fit.avg, unit);
    put(rows, row, "noise", fit.noise, unit);
    put(rows, row, "verdict", std::string(name(fit.verdict)));
    for (std::size_t link = 0; link < fit.rms_by_link.size(); ++link) {
      put(rows, row, "rms_" + std::to_string(link + 1), fit.rms_by_link[link], unit);
    }
    for (const problem::Measure& found : fit.findings.measures) {
      put(rows, row, found.name, found.value, found.unit);
    }
  }
  put_comparison(rows, result);
  for (std::size_t row = 0; row < fits.size(); ++row) {
    put(rows, row, "message", message_of(fits[row]));
  }
  for (std::size_t row = fits.size(); const store::Failure& failure : result.failures) {
    put(rows, row, "name", failure.name);
    put(rows, row, "status", "failed");
    put(rows, row++, "message", failure.message);
  }
  pad(rows, fits.size() + result.failures.size());
  return rows;
}

std::string csv(const store::Result& result) {
  const problem::Table table = fit_rows(result);
  std::string text;
  const auto add_line = [&](const auto& cell) {
    for (const problem::Column& column : table.columns) {
      text += cell(column) + (&column == &table.columns.back() ? '\n' : ',');
    }
  };
  add_line([](const problem::Column& column) { return csv_text(column.name); });
  const std::size_t rows = table.columns.empty() ? 0 : table.columns.front().texts.size();
  for (std::size_t row = 0; row < rows; ++row) {
    add_line([&](const problem::Column& column) { return csv_cell(column, row); });
  }
  return text;
}

}  // namespace pendula::output
