// Fitting, and reading a report by name. A name that is not there throws, and so fails the test.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "analysis/summary.hpp"
#include "analysis/swings.hpp"

namespace pendula::test {

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  for (const Item& item : items) {
    if (item.name == name) return item;
  }
  throw std::out_of_range("nothing is named " + std::string(name));
}

inline const std::vector<double>& column(const problem::Findings& findings, std::string_view table,
                                         std::string_view name) {
  return named(named(findings.tables, table).columns, name).numbers;
}

inline std::vector<std::string> codes(const problem::Findings& findings) {
  std::vector<std::string> all;
  all.reserve(findings.warnings.size());
  for (const problem::Warning& warning : findings.warnings) all.push_back(warning.name());
  return all;
}

inline search::Fit fitted(const problem::Spec& spec) {
  tasks::SerialRunner runner;
  return search::fit({problem::Problem(spec)}, {.starts = 0}, runner).front();
}

inline analysis::FitReport reported(const search::Fit& fit,
                                    const analysis::ReviewOptions& options = {}) {
  tasks::SerialRunner runner;
  return analysis::summarise(analysis::examine({fit}, runner), options, runner).front();
}

inline analysis::FitReport reported(const problem::Spec& spec) { return reported(fitted(spec)); }

/// Ten seconds, with 0.003 rad of white noise.
inline recording::Series short_swing(unsigned seed, Swing swing = {}) {
  swing.duration = 10;
  return with_noise(simulate(swing), 0.003, seed);
}

/// A point mass of 1 kg with ω0 = 8.
inline model::Rig bob() {
  constexpr double length = 9.81 / 64;
  return {.name = "rig",
          .links = {{.length = {{length}},
                     .mass = {{1}},
                     .com = {{length}},
                     .inertia = {{length * length}}}}};
}

}  // namespace pendula::test
