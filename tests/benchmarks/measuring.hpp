// What the benchmarks of the engine share.
#pragma once

#include <fmt/format.h>

#include <ctime>

#include "support/sweeps.hpp"

namespace pendula {

inline void report(std::string_view name, double value) { fmt::print("{} {:.6g}\n", name, value); }

/// The least time of each of several parts, in microseconds. The parts take turns: a shared
/// machine's speed drifts, and a short run more often meets it at its fastest.
template <class Work>
std::vector<double> least_times(std::size_t parts, std::size_t turns, const Work& work) {
  std::vector least(parts, std::numeric_limits<double>::infinity());
  for (std::size_t run = 0; run < turns * parts; ++run) {
    const std::clock_t start = std::clock();
    work(run % parts);
    const double time = 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    least[run % parts] = std::min(least[run % parts], time);
  }
  return least;
}

/// A minute's drop from near the top: chaotic at first, and small swings at the end.
inline std::pair<search::Surface, search::Grid> two_link_sweep(const std::string& dry_term) {
  const double load = dry_term == "bearing" ? 1 : 4.5;  // N, so that both terms lose alike
  problem::Spec spec = test::spec_for(test::bench_rig(), {"viscous", "quadratic", dry_term});
  test::add_simulated_run(spec,
                          {{"viscous1", 4e-5},
                           {dry_term + "1", 5.7e-4 * load},
                           {dry_term + "2", 8e-5},
                           {"phi0_1", 3.1},
                           {"phi0_2", 3.0}},
                          60, 500, 3e-3);
  const search::Grid grid{
      {test::axis_to("viscous1", 1e-4, 48), test::axis_to(dry_term + "1", 1e-3 * load, 48)}};
  return {test::surface_of(spec, grid), grid};
}

}  // namespace pendula
