#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "driver/checksum.hpp"
#include "driver/commands.hpp"
#include "driver/inputs.hpp"
#include "driver/synthetic.hpp"
#include "parallel/process.hpp"
#include "problem/parameters/layout.hpp"
#include "recording/pendulum.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

constexpr double most_samples = 5e7;
constexpr std::size_t most_swings = 10'000;

/// A rig for each length, named after it in millimetres.
std::vector<problem::Rig> simulated_rigs(const study::Study& study) {
  if (study.simulation.lengths.empty()) return study.spec.rigs;
  std::vector<problem::Rig> rigs;
  for (const problem::Rig& rig : study.spec.rigs) {
    if (!rig.build.follows_length()) {
      refuse(
          "[simulate] has lengths, but rig '{}' is no rod or bob: only a shape, or "
          "rod = {{ mass_per_length = ... }}, follows its length",
          rig.build.name);
    }
    const std::string prefix = study.spec.rigs.size() > 1 ? rig.build.name + "_" : "";
    for (const double length : study.simulation.lengths) {
      rigs.push_back(rig);
      rigs.back().build.name = fmt::format("{}L{:.6g}", prefix, 1000 * length);
      rigs.back().build.links[0].length = {length};
    }
  }
  return rigs;
}

/// A driven model without formulas for its inputs replays the rig's recordings.
std::vector<Experiment> experiments_on(const study::Study& study, std::size_t rig,
                                       const std::vector<problem::Run>& recorded) {
  std::vector<std::vector<double>> releases = study.simulation.releases();
  if (releases.empty()) releases.emplace_back();
  std::vector<Experiment> experiments;
  for (const std::vector<double>& release : releases) {
    if (recorded.empty()) experiments.push_back({release});
    for (const problem::Run& run : recorded) {
      if (run.rig == rig) experiments.push_back({release, &run.data});
    }
  }
  return experiments;
}

/// Leaves the bounds and what is fixed, so that the fit has to find the rest. A user's own
/// parameter needs a start, and keeps two digits.
void forget_truth(problem::Settings& settings, const problem::Spec& spec) {
  const model::Family& family = spec.family();
  const bool needs_omega0 =
      std::ranges::count(spec.damping, "added_inertia") > 0 || !family.has_mechanics;
  for (auto& [name, setting] : settings) {
    const std::size_t state =
        std::ranges::find(family.initial_state, name) - family.initial_state.begin();
    if (state < 2 * family.coordinates && state % 2 == 0) setting = {};
    if (setting.fixed || !setting.value) continue;
    if (std::ranges::count(family.parameters, name) > 0) {
      setting.value = std::clamp(std::stod(fmt::format("{:.2g}", *setting.value)),
                                 setting.min.value_or(-HUGE_VAL), setting.max.value_or(HUGE_VAL));
    } else if (name != "omega0" || !needs_omega0) {
      setting.value.reset();
    }
  }
  std::erase_if(settings, [](const auto& entry) {
    const problem::Setting& setting = entry.second;
    return !setting.value && !setting.min && !setting.max && !setting.fixed;
  });
}

std::string file_stem(std::string name) {
  const auto unsafe = [](unsigned char letter) {
    return letter < 0x80 && std::isalnum(letter) == 0 && letter != '-' && letter != '.';
  };
  std::ranges::replace_if(name, unsafe, '_');
  return name;
}

void check_size(const study::Simulation& simulation, std::size_t swings) {
  const double samples = simulation.duration * simulation.sample_rate;
  if (samples < 10 || samples * static_cast<double>(swings) > most_samples) {
    refuse(
        "[simulate]: duration × sample_rate is {:g}; a swing takes at "
        "least 10 samples, and all together at most {:g}",
        samples, most_samples);
  }
  if (simulation.duration > longest_swing || swings > most_swings) {
    refuse(
        "[simulate] asks for {} swings with a duration of {:g} s; the limit is {} "
        "swings of {:g} s",
        swings, simulation.duration, most_swings, longest_swing);
  }
}

/// The entry by which a study reads a simulated file.
study::Entry entry_for(const std::filesystem::path& file, std::size_t rig,
                       const model::Family& family) {
  if (!family.infers_columns()) return {{.files{file}}, rig};
  recording::Options reading{.angle_unit{std::vector{recording::whole_turn}},
                             .zero{std::vector{recording::Zero{}}},
                             .from{0}};
  if (family.has_ratios) reading.relative.emplace(false);
  return {{.files{file}, .options = reading}, rig};
}

void add_truth(problem::Table& truth, const std::string& rig, const Synthetic& swing) {
  for (const problem::Parameter& parameter : swing.truth) {
    if (parameter.run || parameter.segment) continue;
    append(truth, "rig", rig);
    append(truth, "parameter", parameter.name);
    append(truth, "value", "", parameter.value);
    append(truth, "unit", parameter.unit);
  }
}

void add_swing(problem::Findings& findings, const std::string& file, const Synthetic& swing,
               const problem::Spec& spec) {
  problem::Table& swings = findings.tables.back();
  const model::Family& family = spec.family();
  append(swings, "file", file);
  append(swings, "solver_error", "rad", swing.solver_error);
  for (std::size_t i = 0; i < family.coordinates; ++i)
    append(swings, family.initial_state[2 * i], family.is_pendulum() ? "rad" : "",
           swing.release[i]);
  if (!is_refined(spec.solver.solver) || swing.solver_error <= tolerance(spec.solver)) return;
  findings.warn(Code::inexact, "",
                "{} may be {:.2g} rad from the exact swing: its motion is too chaotic, or too "
                "fast, to follow for so long",
                file, swing.solver_error);
}

/// Writes the swings and the study that fits them, and returns a table each of the true values and
/// of the swings.
problem::Findings write_swings(const study::Study& study, const std::filesystem::path& folder,
                               support::Outputs& outputs, const JobOptions& options) {
  const study::Simulation& simulation = study.simulation;
  study::Study fitting = study;
  fitting.spec.rigs = simulated_rigs(study);
  fitting.recordings.clear();
  fitting.simulation = {};
  const bool replays =
      study.spec.family().is_driven() && simulation.inputs.empty() && !study.recordings.empty();
  const auto recorded =
      replays ? read_inputs(study, Reading::strict).spec.runs : std::vector<problem::Run>();
  const std::size_t swings = std::max<std::size_t>(simulation.release_angles.size(), 1) *
                             (replays ? recorded.size() : fitting.spec.rigs.size());
  check_size(simulation, swings);
  const std::size_t samples = std::llround(simulation.duration * simulation.sample_rate);
  ProgressMeter progress(options, "simulate", 0, swings * samples, "samples");

  constexpr auto shown = problem::Table::Reach::terminal;
  problem::Findings findings{
      .tables{{"truth", "True values", shown}, {"swings", "Simulated swings", shown}}};
  std::set<std::string> names;
  for (std::size_t index = 0; index < fitting.spec.rigs.size(); ++index) {
    problem::Rig& rig = fitting.spec.rigs[index];
    for (int k = 0; const Experiment& experiment : experiments_on(study, index, recorded)) {
      const std::string name = fmt::format("{}_k{}.csv", file_stem(rig.build.name), ++k);
      if (!names.insert(name).second) refuse("two swings would both be written to {}", name);
      outputs.write(name, [&](std::ostream& csv) {
        const Synthetic swing = synthesise(study, rig, experiment, names.size() - 1, csv, progress);
        if (k == 1) add_truth(findings.tables.front(), rig.build.name, swing);
        add_swing(findings, name, swing, study.spec);
      });
      fitting.recordings.push_back(entry_for(folder / name, index, study.spec.family()));
    }
    forget_truth(rig.settings, study.spec);
  }
  forget_truth(fitting.spec.settings, study.spec);
  outputs.write("study.toml", "# Simulated recordings, and a study that fits them.\n\n" +
                                  to_toml(fitting, folder, study::Defaults::omit));
  return findings;
}

/// A true value that silently played no part would mislead.
void check_terms_are_used(const study::Study& study) {
  const auto given = [&](std::string_view name) {
    const auto nonzero = [&](const problem::Settings& settings) {
      const auto found = settings.find(std::string(name));
      return found != settings.end() && found->second.value.value_or(0) != 0;
    };
    if (std::ranges::count(study.spec.family().parameters, name) > 0) return false;
    return nonzero(study.spec.settings) ||
           std::ranges::any_of(study.spec.rigs, nonzero, &problem::Rig::settings);
  };
  for (const model::TermInfo& term : model::term_catalog()) {
    if (std::ranges::count(study.spec.damping, term.name) > 0) continue;
    std::vector<std::string> names{fmt::format("{}1", term.name), fmt::format("{}2", term.name)};
    for (const auto& spelling : problem::spellings(term, 1, 0)) names.push_back(spelling.name);
    for (const std::string& name : names) {
      if (!given(name)) continue;
      refuse("{} has a value, but its term '{}' is not in the model's damping", name, term.name);
    }
  }
}

}  // namespace

Outcome simulate(const study::Study& study, const Request& request) {
  if (study.file.empty()) refuse("simulate takes a study file, with a [simulate] table");
  if (!parallel::is_root()) return std::nullopt;
  const std::filesystem::path file = request.folder(study) / "study.toml";
  support::Destination destination =
      request.destination(file, study, sha256(to_toml(study, "", study::Defaults::omit)));
  destination.keep_names = true;
  support::Outputs outputs(std::move(destination));
  problem::Findings findings = naming(study, [&] {
    check_terms_are_used(study);
    return write_swings(study, file.parent_path(), outputs, request.job);
  });
  outputs.commit();
  return Finished{
      {.provenance{.command = "simulate", .name = study.name}, .findings = std::move(findings)},
      file};
}

}  // namespace pendula::driver
