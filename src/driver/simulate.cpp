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
      throw InputError(
          fmt::format("[simulate] has lengths, but rig '{}' is no rod or bob: only a shape, or "
                      "rod = {{ mass_per_length = ... }}, follows its length",
                      rig.build.name));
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
    throw InputError(
        fmt::format("[simulate]: duration × sample_rate is {:g}; a swing takes at "
                    "least 10 samples, and all together at most {:g}",
                    samples, most_samples));
  }
  if (simulation.duration > longest_swing || swings > most_swings) {
    throw InputError(
        fmt::format("[simulate] asks for {} swings with a duration of {:g} s; the limit is {} "
                    "swings of {:g} s",
                    swings, simulation.duration, most_swings, longest_swing));
  }
}

class Simulator {
 public:
  Simulator(const study::Study& study, std::filesystem::path folder, support::Outputs& outputs,
            const JobOptions& options)
      : study_(study), folder_(std::move(folder)), outputs_(outputs), fitting_(study) {
    fitting_.spec.rigs = simulated_rigs(study);
    fitting_.recordings.clear();
    fitting_.simulation = {};
    const model::Family& family = study.spec.family();
    const bool replays =
        family.is_driven && study.simulation.inputs.empty() && !study.recordings.empty();
    const auto recorded =
        replays ? read_inputs(study, Reading::strict).spec.runs : std::vector<problem::Run>();
    const std::size_t swings = std::max<std::size_t>(study.simulation.release_angles.size(), 1) *
                               (replays ? recorded.size() : fitting_.spec.rigs.size());
    check_size(study.simulation, swings);
    const std::size_t samples =
        std::llround(study.simulation.duration * study.simulation.sample_rate);
    ProgressMeter progress(options, "simulate", 0, swings * samples, "samples");
    for (std::size_t i = 0; i < family.coordinates; ++i) {
      swings_.columns.push_back({family.initial_state[2 * i], family.is_pendulum() ? "rad" : ""});
    }
    for (std::size_t rig = 0; rig < fitting_.spec.rigs.size(); ++rig) {
      const std::vector<Experiment> experiments = experiments_on(study, rig, recorded);
      for (std::size_t k = 0; k < experiments.size(); ++k)
        add_swing(rig, k, experiments[k], progress);
      forget_truth(fitting_.spec.rigs[rig].settings, study.spec);
    }
    forget_truth(fitting_.spec.settings, study.spec);
    outputs.write("study.toml", "# Simulated recordings, and a study that fits them.\n\n" +
                                    to_toml(fitting_, folder_, study::Defaults::omit));
  }

  problem::Findings findings() const { return {.tables{truth_, swings_}, .warnings = warnings_}; }

 private:
  void add_swing(std::size_t rig, std::size_t k, const Experiment& experiment,
                 ProgressMeter& progress) {
    const std::string& rig_name = fitting_.spec.rigs[rig].build.name;
    const std::string name = fmt::format("{}_k{}.csv", file_stem(rig_name), k + 1);
    if (!names_.insert(name).second) {
      throw InputError(fmt::format("two swings would both be written to {}", name));
    }
    Synthetic swing;
    outputs_.write(name, [&](std::ostream& csv) {
      swing =
          synthesise(study_, fitting_.spec.rigs[rig], experiment, names_.size() - 1, csv, progress);
    });
    const recording::Options reading{.angle_unit{std::vector{recording::whole_turn}},
                                     .zero{std::vector{recording::Zero{}}},
                                     .from{0}};
    fitting_.recordings.push_back(
        {{.files{folder_ / name},
          .options = study_.spec.family().infers_columns() ? reading : recording::Options()},
         rig});
    add_row(swings_, {name}, {swing.solver_error}, swing.release);
    if (k == 0) add_truth(rig_name, swing.truth);
    const integrate::Options& solver = study_.spec.solver;
    if (!is_refined(solver.solver) || swing.solver_error <= tolerance(solver)) return;
    warnings_.push_back(
        {.code = Code::inexact,
         .message = fmt::format("{} may be {:.2g} rad from the exact swing: its motion is too "
                                "chaotic, or too fast, to follow for so long",
                                name, swing.solver_error)});
  }

  void add_truth(const std::string& rig, const std::vector<problem::Parameter>& parameters) {
    for (const problem::Parameter& parameter : parameters) {
      if (parameter.run || parameter.segment) continue;
      truth_.columns[0].texts.push_back(rig);
      truth_.columns[1].texts.push_back(parameter.name);
      truth_.columns[2].numbers.push_back(parameter.value);
      truth_.columns[3].texts.push_back(parameter.unit);
    }
  }

  const study::Study& study_;
  std::filesystem::path folder_;
  support::Outputs& outputs_;
  study::Study fitting_;
  std::set<std::string> names_;
  std::vector<problem::Warning> warnings_;
  problem::Table truth_{"truth",
                        "True values",
                        problem::Table::Reach::terminal,
                        {{"rig"}, {"parameter"}, {"value"}, {"unit"}}};
  problem::Table swings_{"swings",
                         "Simulated swings",
                         problem::Table::Reach::terminal,
                         {{"file"}, {"solver_error", "rad"}}};
};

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
      throw InputError(fmt::format(
          "{} has a value, but its term '{}' is not in the model's damping", name, term.name));
    }
  }
}

}  // namespace

Outcome simulate(const study::Study& study, const Request& request) {
  if (study.file.empty()) throw InputError("simulate takes a study file, with a [simulate] table");
  if (!parallel::is_root()) return std::nullopt;
  const std::filesystem::path file = request.folder(study) / "study.toml";
  support::Destination destination =
      request.destination(file, study, sha256(to_toml(study, "", study::Defaults::omit)));
  destination.keep_names = true;
  support::Outputs outputs(std::move(destination));
  problem::Findings findings = naming(study, [&] {
    check_terms_are_used(study);
    return Simulator(study, file.parent_path(), outputs, request.job).findings();
  });
  outputs.commit();
  return Finished{
      {.provenance{.command = "simulate", .name = study.name}, .findings = std::move(findings)},
      file};
}

}  // namespace pendula::driver
