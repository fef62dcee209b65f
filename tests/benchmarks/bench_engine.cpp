// The engine's speed and errors, in CPU time, as lines of "name value" for bench_speed.py.
//
//   bench_engine RODS_FOLDER cvode|lanes|errors|gpu [--quick]
#include <numbers>
#include <numeric>

#include "measuring.hpp"
#include "problem/normal.hpp"
#include "recording/recording.hpp"
#include "search/sweep/tiling.hpp"
#include "support/pendulums.hpp"
#include "support/sweeps.hpp"

namespace pendula {
namespace {

using integrate::Solver;
using problem::Point;
using problem::Problem;
using problem::Spec;
using test::axis_to;
using test::surface_of;

constexpr double tight_level = 54;  // CVODE's tolerance is then 3e-14

double sum_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end());
}

/// The study of surface.toml.
Spec rods_spec(const std::filesystem::path& folder) {
  using U = model::Uncertain;
  Spec spec = test::spec_for(
      {.links = {{.length = U{0.1}, .mass = U{0.0069175}, .inertia = U{2.90584e-05}}}},
      {"viscous", "quadratic", "added_inertia"});
  spec.initial_state = problem::InitialState::first_sample;
  spec.settings["alpha_a"] = {.value = 0.0127674, .fixed = true};
  for (int k = 1; k <= 4; ++k) {
    const recording::Recording read =
        recording::read({{folder / fmt::format("L100_k{}.csv", k)}})[0];
    spec.runs.push_back({read.name, 0, read.used});
  }
  return spec;
}

search::Grid rods_grid(int points = 301) {
  return {{axis_to("alpha1", 0.012, points), axis_to("alpha2", 0.006, points)}};
}

Spec with_solver(Spec spec, const integrate::Options& options) {
  spec.solver = options;
  return spec;
}

/// Nodes spread evenly over the grid.
std::vector<Point> sample_of(const search::Surface& surface, const search::Grid& grid, int count) {
  std::vector<Point> points;
  for (int i = 1; i <= count; ++i) {
    const double share = std::fmod(i * std::numbers::phi, 1.0);
    const auto node = static_cast<std::size_t>(share * static_cast<double>(grid.nodes()));
    points.push_back(surface.at(grid, grid.coordinates(node)));
  }
  return points;
}

problem::Steps all_at(const Problem& problem, double level) {
  return {std::vector(problem.segments().size(), level)};
}

/// Over every sample of every run.
double error_of(const Problem& problem, const Point& point, const problem::Steps& steps) {
  const Problem reference(with_solver(problem.spec(), {Solver::cvode}));
  double largest = 0;
  for (std::size_t run = 0; run < problem.spec().runs.size(); ++run) {
    const auto own = problem.motion(point, steps, run).angle;
    const auto exact = reference.motion(point, all_at(reference, tight_level), run).angle;
    for (std::size_t link = 0; link < own.size(); ++link) {
      for (std::size_t i = 0; i < own[link].size(); ++i) {
        largest = std::max(largest, std::abs(own[link][i] - exact[link][i]));
      }
    }
  }
  return largest;
}

void measure_scalar(const std::string& name, const search::Surface& surface,
                    const search::Grid& grid, const integrate::Options& options, double level,
                    int nodes) {
  const Problem problem(with_solver(surface.problem.spec(), options));
  const std::vector<Point> points = sample_of(surface, grid, nodes);
  const problem::Steps steps = all_at(problem, level);
  const auto times = least_times(points.size(), 7, [&](std::size_t n) {
    problem.evaluate({&points[n], 1}, steps);
  });
  const auto trajectories = static_cast<double>(points.size() * problem.segments().size());
  report(name + ".us", sum_of(times) / trajectories);
  double error = 0;
  for (const Point& point : points) error = std::max(error, error_of(problem, point, steps));
  report(name + ".error", error);
}

/// Microseconds a trajectory, with the search for each tile's steps.
double sweep_cost(const search::Surface& surface, const search::Grid& grid, std::size_t turns = 5) {
  const search::Tiling tiling(surface, grid);
  const double total = sum_of(
      least_times(tiling.tiles(), turns, [&](std::size_t tile) { tiling.compute(tile, true); }));
  return total / static_cast<double>(grid.nodes() * surface.problem.segments().size());
}

void measure_cvode(const Spec& rods, int nodes) {
  const search::Surface surface = surface_of(rods, rods_grid());
  measure_scalar("cvode_1e-8", surface, rods_grid(), {Solver::cvode}, 32, nodes);
  measure_scalar("cvode_1e-9", surface, rods_grid(), {Solver::cvode}, 36, nodes);
  for (const std::string term : {"coulomb", "bearing"}) {
    const auto [links, grid] = two_link_sweep(term);
    measure_scalar("two_links." + term + ".cvode", links, grid, {Solver::cvode}, 32, nodes / 8);
  }
}

Spec rods_at_rate(Spec spec, double sample_rate) {
  spec.runs.clear();
  for (const double degrees : {60, 90, 135, 175}) {
    test::add_simulated_run(spec, {{"alpha1", 0.0054}, {"phi0", degrees * std::numbers::pi / 180}},
                            12, sample_rate);
  }
  return spec;
}

/// What one iteration of a start costs with three coefficients free, in plain trajectories.
double iteration_cost(Spec spec) {
  spec.settings.clear();
  const Problem problem(spec);
  const Point point =
      test::point_with(problem, {{"alpha1", 0.0054}, {"alpha2", 0.0012}, {"alpha_a", 0.0128}});
  const std::vector points(512, point);
  const problem::Steps steps = problem.calibrate({&point, 1});
  const auto times = least_times(2, 60, [&](std::size_t part) {
    if (part == 0) problem.evaluate(points, steps);
    if (part == 1) problem.linearise(points, steps);
  });
  return times[1] / times[0];
}

/// Of one of the rods' trajectories.
double mean_steps(const search::Surface& surface, const search::Grid& grid) {
  const search::Tiling tiling(surface, grid);
  double steps = 0;
  for (std::size_t tile = 0; tile < tiling.tiles(); ++tile) {
    for (const double level : tiling.steps(tile).levels) {
      steps += 12 / integrate::lane_step(level) * static_cast<double>(tiling.count(tile));
    }
  }
  return steps / static_cast<double>(4 * grid.nodes());
}

/// Needs no card, since the CPU chooses the steps.
void count_gpu_steps(const Spec& rods) {
  const search::Grid grid = rods_grid(10000);
  search::Surface surface = surface_of(rods, grid);
  surface.device = integrate::Device::gpu;
  report("gpu.steps", mean_steps(surface, grid));
}

void measure_lanes(const Spec& rods, bool quick) {
  const search::Grid grid = rods_grid(quick ? 64 : 301);
  const search::Surface surface = surface_of(rods, grid);
  for (const std::string& target : integrate::simd_targets()) {
    integrate::use_simd_target(target);
    report("simd." + target + ".us", sweep_cost(surface, grid));
  }
  integrate::use_simd_target(integrate::simd_targets().front());
  report("simd.steps", mean_steps(surface, grid));

  Spec dry = rods;
  dry.damping.emplace_back("coulomb");
  dry.settings["alpha_c"] = {.value = 0.002, .fixed = true};
  report("coulomb.us", sweep_cost(surface_of(dry, grid), grid));
  report("250_hz.us", sweep_cost(surface_of(rods_at_rate(rods, 250), grid), grid));
  report("1000_hz.us", sweep_cost(surface_of(rods_at_rate(rods, 1000), grid), grid));
  report("iteration.trajectories", iteration_cost(rods));
  for (const std::string term : {"coulomb", "bearing"}) {
    const auto [links, links_grid] = two_link_sweep(term);
    // Its few tiles need more turns to outlast a slow spell of the machine.
    report("two_links." + term + ".simd.us", sweep_cost(links, links_grid, quick ? 5 : 40));
  }
}

double sampled_error(const search::Surface& surface, const search::Grid& grid, std::size_t nodes) {
  const search::Tiling tiling(surface, grid);
  double largest = 0;
  for (std::size_t i = 0; i < nodes; ++i) {
    const std::size_t node = i * (grid.nodes() - 1) / (nodes - 1);
    largest = std::max(largest, error_of(surface.problem, surface.at(grid, grid.coordinates(node)),
                                         tiling.steps(node / tiling.count(0))));
  }
  return largest;
}

void measure_errors(const Spec& rods, bool quick) {
  const search::Grid grid = rods_grid(quick ? 32 : 301);
  const search::Surface surface = surface_of(rods, grid);
  report("simd.error", std::max(test::grid_errors(surface, grid).actual,
                                sampled_error(surface, grid, quick ? 4 : 48)));
  for (const std::string term : {"coulomb", "bearing"}) {
    const auto [links, links_grid] = two_link_sweep(term);
    report("two_links." + term + ".simd.error",
           std::max(quick ? 0 : test::grid_errors(links, links_grid).actual,
                    sampled_error(links, links_grid, quick ? 2 : 8)));
  }
  for (const Solver solver : {Solver::euler, Solver::rk23, Solver::rk45}) {
    measure_scalar(std::string(name(solver)), surface, grid, {solver}, 0, 8);
  }
}

}  // namespace
}  // namespace pendula

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words, words + count);
  const pendula::problem::Spec rods = pendula::rods_spec(arguments.at(1));
  const bool quick = arguments.back() == "--quick";
  if (arguments.at(2) == "cvode") pendula::measure_cvode(rods, quick ? 8 : 32);
  if (arguments.at(2) == "lanes") pendula::measure_lanes(rods, quick);
  if (arguments.at(2) == "gpu") pendula::count_gpu_steps(rods);
  if (arguments.at(2) == "errors") pendula::measure_errors(rods, quick);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
