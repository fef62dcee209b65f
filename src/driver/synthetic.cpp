#include "driver/synthetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

#include "pendula/error.hpp"

namespace pendula::driver {
namespace {

/// Simulated swings are what fits are judged by, so they are integrated more finely than those.
constexpr double simulation_tolerance = 1e-8;

/// Gaussian noise by Box and Muller: std::normal_distribution differs between libraries.
class Noise {
 public:
  Noise(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq seeds{seed & 0xffffffff, seed >> 32, stream};
    bits_.seed(seeds);
  }

  double next() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  double uniform() { return std::ldexp(static_cast<double>((bits_() >> 11) + 1), -53); }

  std::mt19937_64 bits_;
};

/// One swing of one rig, at the study's values.
problem::Problem swing_problem(const study::Study& study, problem::Rig rig,
                               const std::vector<double>& release) {
  problem::Spec spec = study.spec;
  spec.initial_state = problem::InitialState::fit;
  spec.segment = std::numeric_limits<double>::infinity();
  rig.settings.merge(std::exchange(spec.settings, {}));
  // The truth may be in either form, whichever the fit is to use.
  const bool per_length = std::ranges::any_of(model::term_catalog(), [&](const auto& term) {
    return rig.settings.contains(std::string(term.per_length));
  });
  spec.sharing = per_length ? problem::Sharing::per_unit_length : problem::Sharing::per_rig;

  recording::Series data;
  data.time.resize(std::llround(study.simulation.duration * study.simulation.sample_rate));
  for (std::size_t i = 0; i < data.time.size(); ++i) {
    data.time[i] = static_cast<double>(i) / study.simulation.sample_rate;
  }
  for (int link = 0; link < spec.links; ++link) {
    data.value.emplace_back(data.time.size(), 0.0);
    rig.settings[per_link("phi0", link, spec.links)] = {.value = release[link], .fixed = true};
    rig.settings.try_emplace(per_link("rate0", link, spec.links),
                             problem::Setting{.value = 0.0, .fixed = true});
  }
  const auto omega0 = rig.settings.find("omega0");
  if (spec.links == 1 && !model::natural_frequency(rig.build) &&
      (omega0 == rig.settings.end() || !omega0->second.value)) {
    throw InputError(
        fmt::format("rig '{}' has no known ω0: give its length, mass and inertia, or "
                    "omega0 = {{ value = ... }} under [parameters]",
                    rig.build.name));
  }
  spec.name = rig.build.name;
  spec.runs = {{spec.name, 0, std::move(data)}};
  spec.settings = std::exchange(rig.settings, {});
  spec.rigs = {std::move(rig)};
  return problem::Problem(std::move(spec));
}

std::string swing_csv(const study::Study& study, const problem::Problem& problem,
                      const problem::Steps& steps, std::size_t number) {
  const problem::Motion motion = problem.motion(problem.values(), steps, 0);
  const std::vector<double>& time = problem.spec().runs[0].data.time;
  // A fit that starts from the first sample takes it to be exact.
  const bool exact_start = study.spec.initial_state == problem::InitialState::first_sample;
  Noise noise(study.simulation.seed, number);
  std::string text = study.spec.links == 1 ? "time (s),angle (rad)"
                                           : "time (s),upper angle (rad),lower angle (rad)";
  for (std::size_t i = 0; i < time.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "\n{}", time[i]);
    for (const std::vector<double>& angle : motion.fitted) {
      if (!std::isfinite(angle[i])) {
        throw InputError(fmt::format("the swing of '{}' cannot be integrated: check [parameters]",
                                     problem.spec().name));
      }
      const double sigma = exact_start && i == 0 ? 0 : study.simulation.noise;
      fmt::format_to(std::back_inserter(text), ",{:.10f}", angle[i] + sigma * noise.next());
    }
  }
  return text + '\n';
}

}  // namespace

std::string per_link(std::string_view name, int link, int links) {
  return links == 1 ? std::string(name) : fmt::format("{}_{}", name, link + 1);
}

Synthetic synthesise(const study::Study& study, const problem::Rig& rig,
                     const std::vector<double>& release, std::size_t number) {
  const problem::Problem problem = swing_problem(study, rig, release);
  const integrate::Options& solver = study.spec.solver;
  const bool finer = solver.tolerance == 0 && is_refined(solver.solver);
  const problem::Steps steps =
      problem.calibrate(std::array{problem.values()}, finer ? simulation_tolerance : 0);
  return {swing_csv(study, problem, steps, number), problem.parameters(), steps.error};
}

}  // namespace pendula::driver
