#include "store/spec_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>

#include "pendula/error.hpp"

namespace pendula::store {
namespace {

/// A place among the fields. One list of members, in the transcribe() functions, both saves and
/// loads, so that the two cannot drift apart.
struct Cursor {
  Fields& fields;
  bool loading;
  std::string key;

  Cursor operator[](const std::string& member) const {
    return {fields, loading, key.empty() ? member : key + "." + member};
  }

  bool present() const {
    const auto below = fields.lower_bound(key + ".");
    return fields.contains(key) || (below != fields.end() && below->first.starts_with(key + "."));
  }

  [[noreturn]] void refuse() const {
    throw InputError(fmt::format(
        "the stored problem has '{}' for {}, which this release cannot read", fields.at(key), key));
  }
};

void transcribe(const Cursor& at, std::string& text) {
  if (!at.loading) {
    at.fields[at.key] = text;
  } else if (at.fields.contains(at.key)) {
    text = at.fields[at.key];
  }
}

template <class Number>
requires std::is_arithmetic_v<Number>
void transcribe(const Cursor& at, Number& number) {
  std::string text = fmt::format("{}", number);  // the shortest that reads back exactly
  transcribe(at, text);
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) at.refuse();
}

/// `names` are in the order of the values.
template <class Enum>
void transcribe(const Cursor& at, Enum& value, std::initializer_list<std::string_view> names) {
  std::string text(std::data(names)[static_cast<std::size_t>(value)]);
  transcribe(at, text);
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) at.refuse();
  value = static_cast<Enum>(found - names.begin());
}

void transcribe(const Cursor& at, bool& flag) { transcribe(at, flag, {"false", "true"}); }

template <class T>
void transcribe(const Cursor& at, std::optional<T>& value) {
  if (at.loading && at.present()) value = T();
  if (value) transcribe(at, *value);
}

template <class T>
void transcribe(const Cursor& at, std::vector<T>& items) {
  const auto item = [&](std::size_t i) { return at[std::to_string(i)]; };
  if (at.loading) {
    items.clear();
    while (item(items.size()).present()) items.emplace_back();
  }
  for (std::size_t i = 0; i < items.size(); ++i) transcribe(item(i), items[i]);
}

void transcribe(const Cursor& at, model::Uncertain& number) {
  transcribe(at["value"], number.value);
  transcribe(at["sigma"], number.sigma);
}

void transcribe(const Cursor& at, model::Link& link) {
  std::string mark;  // a link of which nothing is known must still be counted
  transcribe(at, mark);
  transcribe(at["length"], link.length);
  transcribe(at["mass"], link.mass);
  transcribe(at["com"], link.com);
  transcribe(at["inertia"], link.inertia);
  transcribe(at["inertia_com"], link.inertia_com);
}

void transcribe(const Cursor& at, model::Rod& rod) {
  transcribe(at["mass_per_length"], rod.mass_per_length);
  transcribe(at["pivot_mass"], rod.pivot_mass);
  transcribe(at["tip_mass"], rod.tip_mass);
}

void transcribe(const Cursor& at, model::Part& part) {
  transcribe(at["name"], part.name);
  transcribe(at["link"], part.link);
  transcribe(at["mass"], part.mass);
  transcribe(at["place"], part.place);
  transcribe(at["inertia"], part.inertia);
  transcribe(at["count"], part.count);
}

void transcribe(const Cursor& at, model::Bearing& bearing) {
  transcribe(at["name"], bearing.name);
  transcribe(at["joint"], bearing.joint);
  transcribe(at["inner_race_on_link"], bearing.inner_race_on_link);
  transcribe(at["inner_diameter"], bearing.inner_diameter);
  transcribe(at["ball_diameter"], bearing.ball_diameter);
  transcribe(at["balls"], bearing.balls);
  transcribe(at["ball_mass"], bearing.ball_mass);
  transcribe(at["ball_inertia"], bearing.ball_inertia);
  transcribe(at["cage_mass"], bearing.cage_mass);
  transcribe(at["cage_inertia"], bearing.cage_inertia);
}

void transcribe(const Cursor& at, std::pair<std::string, problem::Setting>& named) {
  transcribe(at["name"], named.first);
  transcribe(at["value"], named.second.value);
  transcribe(at["min"], named.second.min);
  transcribe(at["max"], named.second.max);
  transcribe(at["fixed"], named.second.fixed);
}

void transcribe(const Cursor& at, problem::Settings& settings) {
  std::vector<std::pair<std::string, problem::Setting>> list(settings.begin(), settings.end());
  transcribe(at, list);
  settings = {list.begin(), list.end()};
}

void transcribe(const Cursor& at, problem::Rig& rig) {
  transcribe(at["name"], rig.build.name);
  transcribe(at["links"], rig.build.links);
  transcribe(at["shape"], rig.build.shape, {"none", "bob", "rod"});
  transcribe(at["rod"], rig.build.rod);
  transcribe(at["parts"], rig.build.parts);
  transcribe(at["bearings"], rig.build.bearings);
  transcribe(at["gravity"], rig.build.gravity);
  transcribe(at["settings"], rig.settings);
}

void transcribe(const Cursor& at, problem::Run& run) {
  transcribe(at["name"], run.name);
  transcribe(at["rig"], run.rig);
}

void transcribe(const Cursor& at, integrate::Options& options) {
  transcribe(at["name"], options.solver, {"simd", "cvode", "euler", "rk23", "rk45"});
  transcribe(at["tolerance"], options.tolerance);
  transcribe(at["step"], options.step);
}

void transcribe(const Cursor& at, model::Formula& formula) {
  transcribe(at["name"], formula.name);
  transcribe(at["text"], formula.text);
}

void transcribe(const Cursor& at, model::Input& input) {
  transcribe(at["name"], input.name);
  transcribe(at["interpolation"], input.interpolation, {"hold", "linear", "cubic"});
  transcribe(at["derivative"], input.derivative);
  transcribe(at["smoothing"], input.smoothing);
  transcribe(at["delay"], input.delay);
}

void transcribe(const Cursor& at, std::shared_ptr<const model::Family>& family) {
  if (at.loading ? !at.present() : !family) return;
  model::Definition definition =
      at.loading ? model::Definition{.place = "the stored model"} : family->definition;
  transcribe(at["coordinates"], definition.coordinates);
  transcribe(at["inputs"], definition.inputs);
  transcribe(at["parameters"], definition.declared);
  transcribe(at["lagrangian"], definition.lagrangian);
  for (const auto& [key, member] : model::formula_tables)
    transcribe(at[std::string(key)], definition.*member);
  if (at.loading) family = model::family_of(std::move(definition));
}

void transcribe(const Cursor& at, problem::Spec& spec) {
  transcribe(at["name"], spec.name);
  transcribe(at["links"], spec.links);
  transcribe(at["damping"], spec.damping);
  transcribe(at["model"], spec.written);
  transcribe(at["coefficients"], spec.sharing,
             {"per_rig", "per_run", "per_unit_length", "overall"});
  transcribe(at["laws"], spec.laws);
  transcribe(at["initial_state"], spec.initial_state, {"fit", "first_sample"});
  transcribe(at["objective"], spec.objective, {"sum_of_distances", "sum_of_squares"});
  transcribe(at["loss"], spec.loss, {"squared", "huber", "cauchy"});
  transcribe(at["segment"], spec.segment);
  transcribe(at["allow_negative"], spec.allow_negative);
  transcribe(at["corrections"], spec.corrections);
  transcribe(at["own_frequencies"], spec.own_frequencies);
  transcribe(at["solver"], spec.solver);
  transcribe(at["settings"], spec.settings);
  transcribe(at["rigs"], spec.rigs);
  transcribe(at["runs"], spec.runs);
}

}  // namespace

Fields to_fields(problem::Spec spec) {
  Fields fields;
  transcribe(Cursor{fields, false, ""}, spec);
  return fields;
}

problem::Spec from_fields(Fields fields) {
  problem::Spec spec;
  transcribe(Cursor{fields, true, ""}, spec);
  return spec;
}

}  // namespace pendula::store
