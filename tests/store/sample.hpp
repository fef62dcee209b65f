// Small results to write, read and print. Their numbers are arbitrary.
#pragma once

#include <cmath>
#include <string>

#include "store/result.hpp"

namespace pendula::test {

inline problem::Spec sample_spec(const std::string& name, int runs = 1) {
  problem::Spec spec{.name = name, .damping = {"viscous", "quadratic"}};
  spec.rigs.push_back({.build = {.name = name}});
  for (int run = 0; run < runs; ++run) {
    recording::Series data{.value = {{}}};
    for (int i = 0; i < 100; ++i) {
      data.time.push_back(0.05 * i);
      data.value[0].push_back(0.1 * (run + 1) * std::cos(0.25 * i));
    }
    spec.runs.push_back({name + "_" + std::to_string(run + 1), 0, data});
  }
  return spec;
}

/// Adds the Spec's recordings, and a fit whose point counts up from `first`.
inline void add_fit(store::Result& result, const problem::Spec& spec, double first = 5) {
  const problem::Problem problem(spec);
  problem::Point point = problem.values();
  for (std::size_t i = 0; i < point.size(); ++i) point[i] = first + i / 3.0;
  result.fits.push_back({.problem = problem, .point = point});

  analysis::FitReport fit{.name = spec.name,
                          .damping = spec.damping,
                          .objective = 0.654,
                          .rms = 0.00299,
                          .avg = 5.5e-5};
  fit.parameters = {{"alpha1", 0.00543312, 2.04e-6, NAN, "1", analysis::State::free},
                    {"c1", 2.5e-7, NAN, NAN, "N m s", analysis::State::derived}};
  for (const problem::Run& run : spec.runs) {
    result.recordings.push_back({{.name = run.name, .used = run.data}, spec.name});
    fit.runs.push_back({.name = run.name, .samples = 3000, .rms = 0.00298, .avg = 5.4e-5});
    fit.runs.back().findings.measures = {{"phi0", 1.047, "rad"}};
  }
  result.reports.push_back(fit);
}

inline store::Result sample_fit(const std::string& name = "rod") {
  store::Result result{.provenance = {.command = "fit",
                                      .command_line = "pendula fit rod.csv",
                                      .identity = "one",
                                      .inputs = {{"rod.csv", "abc"}}}};
  add_fit(result, sample_spec(name));
  return result;
}

}  // namespace pendula::test
