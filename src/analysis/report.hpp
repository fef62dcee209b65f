// A finished fit as its readers see it: plain data for the tables, the JSON and the result file.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "problem/findings.hpp"
#include "problem/lists.hpp"

namespace pendula::analysis {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

enum class State { free, fixed, at_bound, derived };

/// How well a model describes a recording: see docs/trust.md.
enum class Verdict { good, approximate, poor };

constexpr std::string_view name(Verdict verdict) {
  return std::array{"good", "approximate", "poor"}[static_cast<std::size_t>(verdict)];
}

struct Estimate {
  std::string name;  ///< with its rig, as Problem::label() gives it: `alpha1[L100]`
  double value = 0;
  double sigma = missing;
  double scatter = missing;  ///< the standard deviation between the runs' own fits
  std::string unit;
  State state = State::free;
  std::string quantity;            ///< the name alone: `alpha1`
  std::optional<std::size_t> rig;  ///< set if it belongs to one rig among several

  bool is_fitted() const { return state == State::free || state == State::at_bound; }
};

struct RunReport {
  std::string name;
  std::string rig;
  std::size_t samples = 0;
  bool holdout = false;
  double rms = 0;
  double avg = 0;
  /// Measures begin with phi0, rate0 and offset. The table `motion` holds the model at each sample.
  problem::Findings findings;
  double noise = 0;  ///< the sensor's, from the samples alone
  Verdict verdict = Verdict::good;
  std::vector<double> rms_by_link;
};

struct FitReport {
  std::string name;
  int links = 1;
  std::vector<std::string> damping;
  double objective = 0;
  double rms = 0;                   ///< the mean over the fitted runs
  double avg = 0;                   ///< likewise
  std::vector<double> rms_by_link;  ///< empty for a model with one output
  std::vector<Estimate> parameters;
  std::vector<RunReport> runs;
  problem::Findings findings;
  double noise = 0;  ///< the mean over the fitted runs
  Verdict verdict = Verdict::good;
  std::string reason;  ///< what is amiss, and for a poor fit the likely causes; empty if it is good
  bool refused = false;  ///< it is poor, and all its coefficients are withheld
};

/// Adds the table to the findings, unless it has no rows.
inline void add(problem::Findings& findings, problem::Table table) {
  if (!table.columns.empty()) findings.tables.push_back(std::move(table));
}

/// NaN if there is no such measure.
inline double measure(const problem::Findings& findings, std::string_view name) {
  const problem::Measure* found = find_named(findings.measures, name);
  return found ? found->value : missing;
}

/// A column that the run is known to have.
inline const std::vector<double>& numbers_of(const RunReport& run, std::string_view table,
                                             std::string_view column) {
  return find_named(find_named(run.findings.tables, table)->columns, column)->numbers;
}

inline bool has_warning(const problem::Findings& findings, Code code) {
  return std::ranges::count(findings.warnings, code, &problem::Warning::code) > 0;
}

}  // namespace pendula::analysis
