// Fitting, and reading a report by name. A name that is not there throws, and so fails the test.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "analysis/review.hpp"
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

inline constexpr Swing bob_swing{.omega0 = 5.2,
                                 .alpha1 = 0.01,
                                 .alpha2 = 0.006,
                                 .release = 0.9,
                                 .duration = 40,
                                 .sample_rate = 40};

/// With all that `pendula fit` may adopt.
inline analysis::FitReport reviewed(const problem::Spec& spec,
                                    const analysis::ReviewOptions& options = {}) {
  tasks::SerialRunner runner;
  return analysis::review(search::fit({problem::Problem(spec)}, {}, runner), options, runner)
      .reports.front();
}

/// Each reading as `change` of its time and value gives it, with white noise in rad.
template <class Change>
recording::Series changed(recording::Series data, const Change& change, double noise = 0.002) {
  for (std::size_t i = 0; i < data.time.size(); ++i)
    data.value[0][i] = change(data.time[i], data.value[0][i]);
  return with_noise(std::move(data), noise, 7);
}

inline void expect_covered(const analysis::FitReport& report, const std::string& name,
                           double truth) {
  const analysis::Estimate& estimate = named(report.parameters, name);
  EXPECT_NEAR(estimate.value, truth, 3.5 * estimate.sigma) << name;
}

inline bool has(const analysis::FitReport& report, const std::string& code) {
  return std::ranges::count(codes(report.findings), code) > 0;
}

}  // namespace pendula::test
