#include "driver/synthetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ostream>
#include <random>
#include <utility>

#include "integrate/integrator.hpp"
#include "model/laws.hpp"
#include "problem/blank_run.hpp"
#include "signal/sampling.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

/// A longer swing is integrated in parts, each from the state in which the last one ended, so that
/// memory does not grow with its length.
constexpr std::size_t samples_at_once = 1 << 18;

/// Gaussian noise by Box and Muller: std::normal_distribution differs between libraries.
double gaussian(std::mt19937_64& bits) {
  const auto uniform = [&] { return std::ldexp(static_cast<double>((bits() >> 11) + 1), -53); };
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

/// Where a part hands over to the next. Rates between steps are less exact than angles, and an
/// error in one changes the energy, and so the period, least at a turning point.
std::size_t slowest_late_sample(const problem::Motion& motion) {
  const std::vector<double>& rates = motion.rate.front();
  const auto late = rates.end() - std::ssize(rates) / 16;
  const auto speed = [](double rate) { return std::abs(rate); };
  return std::ranges::min_element(late, rates.end(), {}, speed) - rates.begin();
}

/// The rig's settings and the study's, with the experiment's release.
problem::Settings first_settings(const study::Study& study, problem::Settings settings,
                                 const Experiment& experiment) {
  settings.insert(study.spec.settings.begin(), study.spec.settings.end());
  const model::Family& family = study.spec.family();
  for (std::size_t i = 0; i < family.coordinates; ++i) {
    const std::string& name = family.initial_state[2 * i];
    const bool stated = settings.contains(name) && settings[name].value;
    if (!experiment.release.empty()) {
      // A rate that went with another angle has no part in this release.
      if (stated) settings.erase(family.initial_state[2 * i + 1]);
      settings[name] = {.value = experiment.release[i], .fixed = true};
    } else if (!stated && family.is_pendulum() && !family.is_driven()) {
      refuse("[simulate] needs release_angles, such as [60, 120] with angle_unit = \"deg\"");
    }
  }
  for (const std::string& name : family.initial_state) {
    if (experiment.recording == nullptr)
      settings.try_emplace(name, problem::Setting{.value = 0.0, .fixed = true});
  }
  return settings;
}

struct Integrated {
  problem::Motion motion;
  double solver_error = 0;
};

Integrated integrated(const problem::Problem& problem) {
  const problem::Steps steps =
      problem.calibrate(std::array{problem.values()}, simulation_tolerance(problem.spec()));
  return {problem.motion(problem.values(), steps, 0), steps.error};
}

/// A small output's tolerance is a share of its range, which only a first pass can show.
Integrated integrated_without_samples(const problem::Problem& blank) {
  Integrated first = integrated(blank);
  const model::Family& family = blank.spec().family();
  const auto is_small = [&](const std::vector<double>& output) {
    return std::isfinite(output.back()) && integrate::error_scale(family, output) < 1;
  };
  if (std::ranges::none_of(first.motion.fitted, is_small)) return first;
  problem::Spec spec = blank.spec();
  spec.runs.front().data.value = std::move(first.motion.fitted);
  return integrated(problem::Problem(std::move(spec)));
}

std::string csv_header(const model::Family& family, const recording::Series& data) {
  if (family.has_ratios) return "time (s),upper angle (rad),lower angle (rad)\n";
  std::string text = "time (s)";
  for (std::size_t i = 0; i < family.outputs.size(); ++i) {
    const std::string unit = family.is_pendulum() ? "rad" : data.units.empty() ? "" : data.units[i];
    text += "," + family.outputs[i] +
            (unit.empty() || unit.find_first_of(",\"") != unit.npos ? "" : " (" + unit + ")");
  }
  for (const model::Input& input : family.inputs) text += "," + input.name;
  return text + "\n";
}

/// A recorded input may have other times than the outputs, at which a simulated file lists it.
double input_at(double time, const recording::Series& data, std::size_t k,
                const model::Input& input) {
  const std::vector<double>&times = data.input_time, &values = data.input[k];
  if (input.interpolation != model::Interpolation::hold)
    return signal::interpolate(times, values, time);
  return values[std::upper_bound(times.begin() + 1, times.end(), time) - times.begin() - 1];
}

std::string csv_rows(const study::Study& study, const problem::Run& run,
                     const problem::Motion& motion, std::size_t first, std::size_t last,
                     std::mt19937_64& bits) {
  // A fit that starts from the first sample takes it to be exact.
  const bool exact_start = study.spec.initial_state == problem::InitialState::first_sample;
  const recording::Series& data = run.data;
  std::string text;
  for (std::size_t i = first; i < last; ++i) {
    fmt::format_to(std::back_inserter(text), "{}", data.time[i]);
    for (const std::vector<double>& output : motion.fitted) {
      if (!std::isfinite(output[i])) {
        refuse("the swing of '{}' cannot be integrated: check [parameters]", run.name);
      }
      const double value =
          output[i] + (exact_start && i == 0 ? 0 : study.simulation.noise) * gaussian(bits);
      // A custom model's outputs may be of any size.
      const auto format = fmt::runtime(study.spec.family().is_pendulum() ? ",{:.10f}" : ",{:.11g}");
      fmt::format_to(std::back_inserter(text), format, value);
    }
    for (std::size_t k = 0; k < data.input.size(); ++k) {
      fmt::format_to(std::back_inserter(text), ",{}",
                     input_at(data.time[i], data, k, study.spec.family().inputs[k]));
    }
    text += '\n';
  }
  return text;
}

}  // namespace

problem::Problem swing_problem(const study::Study& study, problem::Rig rig,
                               recording::Series data) {
  problem::Spec spec = study.spec;
  spec.initial_state = problem::InitialState::fit;
  spec.segment = std::numeric_limits<double>::infinity();
  // The truth may be in either form, whichever the fit is to use.
  const bool by_law = std::ranges::any_of(model::sources, [&](const model::Source& source) {
    return rig.settings.contains(std::string(source.name)) &&
           (source.name != "c_c" || spec.sharing == problem::Sharing::overall);
  });
  if (!by_law) spec.sharing = problem::Sharing::per_rig;
  if (by_law && !spec.is_overall()) spec.sharing = problem::Sharing::overall;

  const auto lacks = [&](const char* name) {
    const auto setting = rig.settings.find(name);
    return setting == rig.settings.end() || !setting->second.value;
  };
  const auto refuse_rig = [&](const char* what, const char* settings) {
    refuse("rig '{}' has no known {}: give its length, mass and inertia, or {} under [parameters]",
           rig.build.name, what, settings);
  };
  if (spec.family().has_ratios && !model::two_link_constants(rig.build) &&
      std::ranges::any_of(std::array{"a_b", "c_b", "g1_b", "g2_b"}, lacks)) {
    refuse_rig("ratios", "a_b, c_b, g1_b and g2_b");
  }
  if (spec.family().has_omega0 && !model::natural_frequency(rig.build) && lacks("omega0"))
    refuse_rig("ω0", "omega0 = { value = ... }");
  for (const std::string& name : spec.family().parameters) {
    if (lacks(name.c_str())) refuse("{} needs a value under [parameters]", name);
  }
  spec.name = rig.build.name;
  spec.runs = {{spec.name, 0, std::move(data)}};
  spec.settings = std::exchange(rig.settings, {});
  spec.rigs = {std::move(rig)};
  return problem::Problem(std::move(spec));
}

double simulation_tolerance(const problem::Spec& spec) {
  return spec.solver.tolerance == 0 && is_refined(spec.solver.solver) ? 1e-8 : 0;
}

Synthetic synthesise(const study::Study& study, const problem::Rig& rig,
                     const Experiment& experiment, std::size_t number, std::ostream& csv,
                     ProgressMeter& progress) {
  const model::Family& family = study.spec.family();
  const study::Simulation& simulation = study.simulation;
  const std::size_t planned = std::llround(simulation.duration * simulation.sample_rate);
  const std::size_t samples =
      experiment.recording != nullptr ? experiment.recording->time.size() : planned;
  std::seed_seq seeds{simulation.seed & 0xffffffff, simulation.seed >> 32, std::uint64_t{number}};
  std::mt19937_64 bits(seeds);
  Synthetic swing;
  problem::Rig part{rig.build, first_settings(study, rig.settings, experiment)};
  // The first sample of a later part is the last of the one before.
  for (std::size_t first = 0, last = 0; last < samples; first = last - 1) {
    last = family.has_mechanics ? std::min(samples, first + samples_at_once) : samples;
    const problem::Problem problem = swing_problem(
        study, part,
        experiment.recording != nullptr
            ? *experiment.recording
            : problem::blank_run(family, simulation.inputs, simulation.sample_rate, first, last));
    const problem::Run& run = problem.spec().runs.front();
    const auto [motion, solver_error] =
        experiment.recording != nullptr ? integrated(problem) : integrated_without_samples(problem);
    if (last < samples) last = first + slowest_late_sample(motion) + 1;
    if (first == 0) {
      csv << csv_header(family, run.data);
      swing.truth = problem.parameters();
      for (const std::vector<double>& coordinate : motion.angle)
        swing.release.push_back(coordinate.front());
    }
    csv << csv_rows(study, run, motion, first == 0 ? 0 : 1, last - first, bits);
    progress.update(number * planned + last * planned / samples);
    swing.solver_error += solver_error;
    for (std::size_t i = 0; i < family.initial_state.size(); ++i) {
      part.settings[family.initial_state[i]] = {.value = motion.state(i)[last - 1 - first],
                                                .fixed = true};
    }
  }
  return swing;
}

}  // namespace pendula::driver
