#include "study/keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numbers>

#include "model/laws.hpp"
#include "model/term_info.hpp"
#include "study/reading_keys.hpp"
#include "study/tables.hpp"
#include "support/refusal.hpp"
#include "support/suggestion.hpp"

namespace pendula::study {
namespace {

// In what follows, `field` returns a reference to one member of a Study, constant or not.
#define PENDULA_FIELD(member) ([](auto& study) -> auto& { return study.member; })

constexpr std::uint64_t largest_seed = std::numeric_limits<std::int64_t>::max();

std::string write_number(double number) { return fmt::to_string(number); }

/// Zero stands for a positive number that is not set.
Key::Codec number(std::string_view form, auto field, Sign sign) {
  return {std::string(form), [=](Study& s, const Value& v) { field(s) = v.number(sign); },
          [=](const Study& s) {
            return (sign == Sign::positive && field(s) == 0) || std::isinf(field(s))
                       ? ""
                       : fmt::to_string(field(s));
          }};
}

/// The codec of a number, which must also pass a test. `rule` is the test in words.
Key::Codec restricted(Key::Codec codec, const std::string& rule, const auto& test) {
  codec.read = [=, read = codec.read](Study& study, const Value& value) {
    read(study, value);
    if (!test(value.number())) value.refuse(rule);
  };
  return codec;
}

/// A positive number with limits.
Key::Codec number(std::string_view form, auto field, double least, double most) {
  return restricted(number(form, field, Sign::positive),
                    fmt::format("must be from {:g} to {:g}", least, most),
                    [=](double x) { return x >= least && x <= most; });
}

Key::Codec count(auto field, std::uint64_t least, std::uint64_t most) {
  return {
      "N", [=](Study& s, const Value& v) { field(s) = v.whole(least, most); },
      [=](const Study& s) { return least > 0 && field(s) == 0 ? "" : fmt::to_string(field(s)); }};
}

Key::Codec toggle(auto field) {
  return {"", [=](Study& s, const Value& v) { field(s) = v.boolean(); },
          [=](const Study& s) { return fmt::to_string(field(s)); }};
}

Key::Codec text(std::string_view form, auto field) {
  return {std::string(form), [=](Study& s, const Value& v) { field(s) = v.text(); },
          [=](const Study& s) { return field(s).empty() ? "" : quote(field(s)); }};
}

/// `split` is Value::words, or Value::items where a text may hold commas.
Key::Codec list(std::string_view form, auto field, auto split, auto read_item, auto write_item) {
  return {std::string(form),
          [=](Study& s, const Value& v) { field(s) = transformed((v.*split)(), read_item); },
          [=](const Study& s) { return write_list(field(s), write_item); }};
}

/// `names` are those of the enumerators, in order; `first` is the value of the first.
Key::Codec choice(auto field, const std::vector<std::string_view>& names, int first = 0) {
  return {fmt::to_string(fmt::join(names, "|")),
          [=](Study& s, const Value& v) {
            field(s) = static_cast<std::decay_t<decltype(field(s))>>(v.choice(names) + first);
          },
          [=](const Study& s) { return quote(names.at(static_cast<int>(field(s)) - first)); }};
}

/// Until its equations have been read, a custom model is a family with nothing in it.
Key::Codec kind() {
  static const std::vector<std::string_view> names{"single", "double", "custom"};
  const auto read = [](Study& study, const Value& value) {
    problem::Spec& spec = study.spec;
    if (const std::size_t choice = value.choice(names); names[choice] != "custom") {
      spec.links = 1 + static_cast<int>(choice);
      return;
    }
    spec.written = std::make_shared<model::Family>();
    spec.damping.clear();
    spec.segment = std::numeric_limits<double>::infinity();
  };
  const auto write = [](const Study& study) {
    return quote(study.spec.family().is_pendulum() ? names[study.spec.links - 1] : names.back());
  };
  return {"single|double|custom", read, write};
}

Key::Codec damping() {
  const auto read = [](Study& study, const Value& value) {
    std::vector<std::string>& terms = study.spec.damping;
    terms.clear();
    for (const Value& word : value.words()) {
      if (!study.spec.family().is_pendulum())
        value.refuse("a custom model has its damping in its equations");
      try {
        model::find_term(word.content, study.spec.links);
      } catch (const InputError& error) {
        throw InputError((word.place.empty() ? word.key : word.place) + ": " + error.what());
      }
      if (std::ranges::count(terms, word.text()) > 0) value.refuse("names a term twice");
      terms.push_back(word.text());
    }
  };
  const auto write = [](const Study& study) {
    if (!study.spec.family().is_pendulum()) return std::string();
    return study.spec.damping.empty() ? "[]" : write_list(study.spec.damping, quote);
  };
  return {"TERM,...", read, write};
}

/// Laws ask for an overall fit, unless `coefficients` says otherwise.
Key::Codec laws() {
  const auto read = [](Study& study, const Value& value) {
    for (const Value& word : value.words()) {
      word.choice({model::law_names.begin(), model::law_names.end()});
      study.spec.laws.push_back(word.text());
    }
    study.spec.sharing = problem::Sharing::overall;
  };
  const auto write = [](const Study& study) {
    return study.spec.is_overall() ? write_list(study.spec.laws, quote) : "";
  };
  return {"LAW,...", read, write};
}

Key::Codec corrections() {
  const auto read = [](Study& study, const Value& value) {
    std::vector<std::string_view> choices{"auto", "none"};
    choices.insert(choices.end(), problem::correction_names.begin(),
                   problem::correction_names.end());
    const std::vector<Value> words = value.words();
    std::vector<std::string>& names = study.spec.corrections;
    names.clear();
    study.spec.choose_corrections = false;
    for (const Value& word : words) {
      const std::size_t choice = word.choice(choices);
      if (choice < 2 && words.size() > 1) value.refuse("auto and none stand alone");
      if (std::ranges::count(names, word.text()) > 0) value.refuse("names a correction twice");
      if (choice >= 2) names.push_back(word.text());
      study.spec.choose_corrections = choice == 0;
    }
  };
  const auto write = [](const Study& study) {
    if (!study.spec.corrections.empty()) return write_list(study.spec.corrections, quote);
    return quote(study.spec.choose_corrections ? "auto" : "none");
  };
  return {"auto|none|NAME,...", read, write};
}

/// A number between 0 and 1, and neither of them.
Key::Codec fraction(auto field) {
  return restricted(number("NUMBER", field, Sign::positive), "must be below 1",
                    [](double x) { return x < 1; });
}

Key::Codec smoothing_window() {
  return restricted(count(PENDULA_FIELD(method.window), 0, 1001),
                    "must be an odd number from 7, or 0 for automatic",
                    [](int samples) { return samples == 0 || (samples >= 7 && samples % 2 == 1); });
}

Key::Codec simulated_inputs() {
  const auto read = [](Study& study, const Value& value) {
    std::vector<std::string_view> names;
    for (const model::Input& input : study.spec.family().inputs) names.push_back(input.name);
    if (names.empty()) value.refuse("the model has no inputs");
    // After a flag, the table is written as it is in a study.
    const Value table = value.place.empty()
                            ? parse_toml("inputs = " + value.content, value.key).at("inputs")
                            : value;
    table.allow(names);
    for (const std::string_view name : names) {
      study.simulation.inputs.push_back({std::string(name), table.at(name).text(), table.place});
    }
  };
  return {"{NAME=FORMULA,...}", read,
          [](const Study& s) { return write_formulas(s.simulation.inputs); }};
}

void read_releases(Study& study, const Value& value) {
  const model::Family& family = study.spec.family();
  const std::size_t links = std::max<std::size_t>(family.coordinates, 1);
  const bool in_radians = study.simulation.angle_unit == AngleUnit::rad;
  std::vector<double> angles;
  for (const Value& item : value.items()) {
    if (item.kind == Value::Kind::list && item.children.size() != links) {
      item.refuse("a release has an angle for each link");
    }
    for (const Value& word : item.words()) angles.push_back(word.number());
  }
  if (angles.size() % links != 0)
    value.refuse(family.is_pendulum() ? "two links take pairs, [upper, lower]"
                                      : "a release has a value for each coordinate");
  for (std::size_t i = 0; i < angles.size(); ++i) {
    if (in_radians && family.is_pendulum() && std::abs(angles[i]) > std::numbers::pi * links) {
      value.refuse("too large for radians; for degrees, set angle_unit = \"deg\"");
    }
    if (i % links == 0) study.simulation.release_angles.emplace_back();
    study.simulation.release_angles.back().push_back(angles[i]);
  }
}

Key::Codec releases() {
  const auto one = [](const auto& angles) { return write_one_or_list(angles, write_number); };
  return {"ANGLE,...", read_releases,
          [=](const Study& s) { return write_list(s.simulation.release_angles, one); }};
}

}  // namespace

std::span<const Key> key_catalog() {
  constexpr std::uint64_t most = 1'000'000;  // of any count
  static const std::vector<Key> catalog{
      {"model", "kind", "One link, two, or equations of your own", kind()},
      {"model", "damping",
       "Of viscous, quadratic, coulomb, added_inertia; for two links also bearing, air", damping()},
      {"model", "corrections",
       "Of drift, scale, zero_drift, precession; auto adopts one that the data call for",
       corrections()},
      {"model", "laws", "An overall fit's, of rod, bob, pivot, load, power; by default it chooses",
       laws()},
      {"model", "coefficients", "Which runs share one set of coefficients",
       choice(PENDULA_FIELD(spec.sharing), {"per_rig", "per_run", "per_unit_length", "overall"})},
      {"model", "initial_state", "Fit it, or start at rest from the first sample",
       choice(PENDULA_FIELD(spec.initial_state), {"fit", "first_sample"})},
      {"model", "segment", "Two links, or a custom model: the longest segment",
       number("SECONDS", PENDULA_FIELD(spec.segment), Sign::positive)},
      {"model", "objective", "How the runs' errors add up",
       choice(PENDULA_FIELD(spec.objective), {"sum_of_distances", "sum_of_squares"})},
      {"model", "loss", "huber and cauchy give outliers less weight",
       choice(PENDULA_FIELD(spec.loss), {"squared", "huber", "cauchy"})},
      {"model", "allow_negative", "Let damping fall below 0",
       toggle(PENDULA_FIELD(spec.allow_negative))},
      {"model", "solver", "The integrator",
       choice(PENDULA_FIELD(spec.solver.solver), {"simd", "cvode", "euler", "rk23", "rk45"})},
      {"model", "tolerance",
       "simd, cvode: the angle's error (1e-5 rad); rk23, rk45: a step's (1e-3)",
       number("X", PENDULA_FIELD(spec.solver.tolerance), 1e-12, 1)},
      {"model", "step", "euler: the step (a tenth of the samples' interval)",
       number("SECONDS", PENDULA_FIELD(spec.solver.step), 1e-7, 1e3)},

      {"fit", "method", "The estimator",
       choice(PENDULA_FIELD(method.method),
              {methods::method_names.begin(), methods::method_names.end()})},
      {"fit", "starts", "Scattered starts, beside those from the data",
       count(PENDULA_FIELD(method.fit.starts), 0, most)},
      {"fit", "seed", "Of the scattered starts",
       count(PENDULA_FIELD(method.fit.seed), 0, largest_seed)},
      {"fit", "profile", "Add each coefficient's profile likelihood",
       toggle(PENDULA_FIELD(profile))},
      {"fit", "accept_poor", "Give the numbers even if the model does not describe the recording",
       toggle(PENDULA_FIELD(accept_poor))},
      {"fit", "find_gravity", "Give g from the rigs' periods and lengths",
       toggle(PENDULA_FIELD(find_gravity))},
      {"fit", "w1", "gradient: the factor on every step (default 0.9)",
       fraction(PENDULA_FIELD(method.w1))},
      {"fit", "w2", "gradient: how much a change of direction alters the step (default 0.5)",
       fraction(PENDULA_FIELD(method.w2))},
      {"fit", "iterations", "gradient: the most steps from one start (default 5000)",
       count(PENDULA_FIELD(method.iterations), 1, most)},
      {"fit", "average",
       "finite_difference: filter every term alike (default), or only the derivatives",
       choice(PENDULA_FIELD(method.average), {"aligned", "printed"})},
      {"fit", "derivatives",
       "energy, and any fit's closure: Savitzky-Golay (default) or central differences",
       choice(PENDULA_FIELD(method.derivatives), {"smoothed", "plain"})},
      {"fit", "window", "samples in that smoothing window (default: from the sample rate)",
       smoothing_window()},
      {"fit", "optimiser", "energy: exact least squares (default) or BFGS",
       choice(PENDULA_FIELD(method.optimiser), {"nnls", "bfgs"})},
      {"output", "per_run", "Keep each run's own surface", toggle(PENDULA_FIELD(per_run))},
      {"map", "others", "Hold the other parameters (a slice), or fit them at each node",
       choice(PENDULA_FIELD(others), {"held", "fit"})},
      {"map", "adaptive", "Compute the full resolution only near the valleys",
       toggle(PENDULA_FIELD(adaptive))},
      {"map", "device", "Where a sweep's trajectories run, or a fit's starts",
       choice(PENDULA_FIELD(device), {"cpu", "gpu"})},

      {"simulate", "lengths", "The lengths of a rod or a bob",
       list(
           "M,...", PENDULA_FIELD(simulation.lengths), &Value::words,
           [](const Value& word) { return word.number(Sign::positive); }, write_number)},
      {"simulate", "angle_unit", "Of the release angles",
       choice(PENDULA_FIELD(simulation.angle_unit), {"rad", "deg"})},
      {"simulate", "release_angles", "From rest; two links take pairs", releases()},
      {"simulate", "inputs", "A formula in t for each input", simulated_inputs()},
      {"simulate", "duration", "Of each swing",
       number("SECONDS", PENDULA_FIELD(simulation.duration), Sign::positive)},
      {"simulate", "sample_rate", "Samples a second",
       number("HZ", PENDULA_FIELD(simulation.sample_rate), Sign::positive)},
      {"simulate", "noise", "The standard deviation of white noise on the angle",
       number("RAD", PENDULA_FIELD(simulation.noise), Sign::nonnegative)},
      {"simulate", "seed", "Of the noise", count(PENDULA_FIELD(simulation.seed), 0, largest_seed)},

      {"slurm", "nodes", "Nodes", count(PENDULA_FIELD(slurm.nodes), 1, most)},
      {"slurm", "ranks", "MPI ranks", count(PENDULA_FIELD(slurm.ranks), 1, most)},
      {"slurm", "threads", "Threads of each rank", count(PENDULA_FIELD(slurm.threads), 1, most)},
      {"slurm", "gpus", "GPUs for --device gpu, each with a rank of its own",
       count(PENDULA_FIELD(slurm.gpus), 1, most)},
      {"slurm", "array", "Split the work over a job array",
       count(PENDULA_FIELD(slurm.array), 1, most)},
      {"slurm", "time", "The time limit", text("TIME", PENDULA_FIELD(slurm.time))},
      {"slurm", "memory", "Memory of each node", text("SIZE", PENDULA_FIELD(slurm.memory))},
      {"slurm", "partition", "The partition", text("NAME", PENDULA_FIELD(slurm.partition))},
      {"slurm", "account", "The account to charge", text("NAME", PENDULA_FIELD(slurm.account))},
      {"slurm", "mpi", "srun's --mpi", text("TYPE", PENDULA_FIELD(slurm.mpi))},
      {"slurm", "modules", "Environment modules to load",
       list("NAME,...", PENDULA_FIELD(slurm.modules), &Value::words, &Value::text, quote)},
      {"slurm", "setup", "Shell lines to run first",
       list("LINE", PENDULA_FIELD(slurm.setup), &Value::items, &Value::text, quote)},
      {"slurm", "extra", "Further options of sbatch",
       list("OPTION", PENDULA_FIELD(slurm.extra), &Value::items, &Value::text, quote)},
  };
  return catalog;
}

#undef PENDULA_FIELD

Flags flags_from(const std::map<std::string, std::string>& keywords) {
  std::map<std::string_view, std::string_view> tables;
  for (const Key& key : key_catalog()) {
    if (key.table != "simulate" && key.table != "slurm") tables[key.name] = key.table;
  }
  for (const ReadingKey& key : reading_keys()) tables[key.name] = key.table;
  Flags flags;
  for (const auto& [name, value] : keywords) {
    if (!tables.contains(name)) {
      const auto known = std::views::keys(tables);
      refuse("unknown option '{}'; {}", name, support::suggest(name, {known.begin(), known.end()}));
    }
    flags[fmt::format("{}.{}", tables.at(name), name)] = value;
  }
  return flags;
}

std::string flag_for(std::string_view key) {
  std::string flag = fmt::format("--{}", key);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

}  // namespace pendula::study
