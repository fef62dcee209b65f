// Simulated sweeps, and the errors at all their nodes, for tests and benchmarks.
#pragma once

#include <algorithm>
#include <random>
#include <utility>

#include "integrate/tuned.hpp"
#include "problem/parameters/layout.hpp"
#include "search/sweep/tiling.hpp"
#include "support/pendulums.hpp"

namespace pendula::test {

inline search::Axis axis_to(const std::string& name, double last, int points, double first = 0) {
  search::Axis axis{name, {}};
  for (int i = 0; i < points; ++i) axis.values.push_back(first + (last - first) * i / (points - 1));
  return axis;
}

inline search::Surface surface_of(const problem::Spec& spec, const search::Grid& grid) {
  tasks::SerialRunner runner;
  return search::prepare_surfaces({spec}, grid, {0}, runner)[0];
}

/// Every sample of one segment at each point, against steps a quarter as long.
inline double segment_error(const problem::Problem& problem, std::span<const problem::Point> points,
                            std::size_t segment, double level) {
  const problem::Spec& spec = problem.spec();
  const auto [run, first, last] = problem.segments()[segment];
  const integrate::TunedIntegrator integrator(problem.mechanics(points[0], 0).equations(),
                                              {spec.runs[run].data, first, last}, {});
  std::vector<std::size_t> state;
  for (const char* stem : {"phi0", "rate0"}) {
    for (int link = 0; link < spec.links; ++link) {
      state.push_back(problem.find(problem::state_name(stem, spec.links, link)).at(segment));
    }
  }
  std::vector<double> inputs;
  for (const problem::Point& point : points) {
    std::ranges::copy(problem.mechanics(point, 0).coefficients, std::back_inserter(inputs));
    for (const std::size_t index : state) inputs.push_back(point[index]);
    inputs.resize(inputs.size() + spec.links);  // the offsets
  }
  const integrate::Batch batch{points.size(), inputs.data()};
  const std::vector<double> own = integrator.record(batch, integrator.times(), level);
  const std::vector<double> fine = integrator.record(batch, integrator.times(), level + 8);
  double largest = 0;
  for (std::size_t i = 0; i < own.size(); i += 2) {
    largest = std::max(largest, std::abs(own[i] - fine[i]));
  }
  return largest;
}

/// The largest in the angle, over a whole grid.
struct GridErrors {
  double actual = 0;
  double estimated = 0;  ///< by the sweep, which warns where this exceeds the tolerance
};

inline GridErrors grid_errors(const search::Surface& surface, const search::Grid& grid) {
  constexpr std::size_t chunk = 48;
  const search::Tiling tiling(surface, grid);
  GridErrors largest;
  for (std::size_t tile = 0; tile < tiling.tiles(); ++tile) {
    std::vector<problem::Point> points(tiling.count(tile));
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i] = surface.at(grid, grid.coordinates(tiling.first(tile) + i));
    const search::TileValues values = tiling.compute(tile, false);
    const std::vector<double>& levels = values.levels;
    largest.estimated = std::max(largest.estimated, values.error);
    for (std::size_t done = 0; done < points.size(); done += chunk) {
      const auto some = std::span(points).subspan(done, std::min(chunk, points.size() - done));
      for (std::size_t segment = 0; segment < levels.size(); ++segment)
        largest.actual = std::max(largest.actual,
                                  segment_error(surface.problem, some, segment, levels[segment]));
    }
  }
  return largest;
}

/// Four seconds of a random double pendulum, from a random release. It has viscous and quadratic
/// damping, and `term` if that is a dry one, which `dry_scale` multiplies. The axes are the upper
/// joint's viscous damping and `term`, to twice their true values.
inline std::pair<search::Surface, search::Grid> random_two_link_sweep(const std::string& term,
                                                                      unsigned seed,
                                                                      double dry_scale = 1) {
  std::mt19937_64 random(seed);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const auto log_uniform = [&](double low, double high) {
    return std::exp(uniform(std::log(low), std::log(high)));
  };
  using U = model::Uncertain;
  model::Rig rig = bench_rig();
  const double size = log_uniform(0.1, 0.5);
  double total_mass = 0;
  for (auto& link : rig.links) {
    const double length = size * uniform(0.6, 1.4), mass = log_uniform(0.08, 0.5);
    link = {.length = U{length},
            .mass = U{mass},
            .com = U{length * uniform(0.35, 0.8)},
            .inertia_com = U{mass * length * length * uniform(0.03, 0.15)}};
    total_mass += mass;
  }
  const double inertia = total_mass * size * size;
  const double viscous = inertia * log_uniform(1e-3, 0.1);
  const double dry =
      size * log_uniform(3e-4, 1e-2) * dry_scale * (term == "bearing" ? 1 : 9.81 * total_mass);
  const double quadratic = inertia * log_uniform(1e-4, 1e-2);
  Values truth{{"viscous1", viscous},         {"viscous2", viscous * log_uniform(0.03, 0.5)},
               {"quadratic1", quadratic},     {"quadratic2", quadratic * log_uniform(0.03, 0.3)},
               {"phi0_1", uniform(0.3, 3.1)}, {"phi0_2", uniform(-3.1, 3.1)}};
  problem::Spec spec = spec_for(rig, {"viscous", "quadratic"});
  if (term != "quadratic") {
    spec.damping.push_back(term);
    truth[term + "1"] = dry;
    truth[term + "2"] = dry * log_uniform(0.05, 0.5);
  }
  add_simulated_run(spec, truth, 4, 200, 3e-3);
  const search::Grid grid{
      {axis_to("viscous1", 2 * viscous, 24), axis_to(term + "1", 2 * truth[term + "1"], 24)}};
  return {surface_of(spec, grid), grid};
}

}  // namespace pendula::test
