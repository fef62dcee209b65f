#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>

#include "model/system.hpp"
#include "recording/text.hpp"
#include "study/reading_keys.hpp"
#include "study/tables.hpp"
#include "support/refusal.hpp"

namespace pendula::study {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_study = 16 << 20;
constexpr std::size_t most_rigs = 10'000;
constexpr std::size_t most_recordings = 10'000;

/// A key in the wrong table is a likelier mistake than a misspelling of another.
void check_keys(const Value& table, const std::vector<std::string_view>& known) {
  for (const Value& child : table.children) {
    if (std::ranges::count(known, child.key) > 0) continue;
    const auto home = std::ranges::find(key_catalog(), child.key, &Key::name);
    if (home == key_catalog().end()) continue;
    refuse("{}: unknown key '{}' here; it belongs under [{}]", child.place, child.key, home->table);
  }
  table.allow(known);
}

void check_tables(const Value& root) {
  std::map<std::string_view, std::vector<std::string_view>> keys;
  for (const Key& key : key_catalog()) keys[key.table].push_back(key.name);
  std::vector<std::string_view> tables{"rig", "parameters", "sweep"};
  for (const auto& [table, names] : keys) tables.push_back(table);
  std::ranges::copy(definition_keys(), std::back_inserter(keys["model"]));
  check_keys(root, tables);
  for (const auto& [table, names] : keys) {
    if (const Value* value = root.find(table)) check_keys(*value, names);
  }
}

/// Those of `[model]` and `[fit]` come before the equations, and the rest need these.
void read_keys(Study& study, const Value& root, const Flags& flags) {
  const auto value_of = [&](std::string_view table, std::string_view name) -> std::optional<Value> {
    if (const auto flag = flags.find(fmt::format("{}.{}", table, name)); flag != flags.end())
      return Value{.key = flag_for(name), .content = flag->second};
    if (root.find(table) == nullptr || root.at(table).find(name) == nullptr) return std::nullopt;
    return root.at(table).at(name);
  };
  const auto read = [&](bool of_model) {
    for (const Key& key : key_catalog()) {
      if (of_model != (key.table == "model" || key.table == "fit")) continue;
      if (const auto value = value_of(key.table, key.name)) key.codec.read(study, *value);
    }
  };
  read(true);
  if (!value_of("model", "damping") && study.spec.family().is_pendulum())
    study.spec.damping = methods::default_damping(study.method.method);
  read_definition(study, root);
  read(false);
  study.spec.name = study.name;
}

/// With the start values of each rig.
void check_mass_matrix(const problem::Spec& spec) {
  if (spec.family().is_pendulum()) return;
  for (const problem::Rig& rig : spec.rigs) {
    problem::Settings settings = rig.settings;
    settings.insert(spec.settings.begin(), spec.settings.end());
    std::vector<double> values;
    for (const std::string& name : spec.family().parameters)
      values.push_back(settings[name].value.value_or(NAN));
    model::require_regular(spec.family(), values);
  }
}

void read_rig(Study& study, const Value& table) {
  const model::Family& family = study.spec.family();
  if (!family.is_pendulum()) table.allow({"name", "recordings", "parameters"});
  problem::Rig rig{.build = read_build(table, family.is_pendulum() ? study.spec.links : 1,
                                       {"recordings", "parameters"})};
  const std::size_t index = study.spec.rigs.size();
  if (index == most_rigs) refuse("{}: a study may have {} rigs", table.place, most_rigs);
  if (rig.build.name.empty()) rig.build.name = fmt::format("rig{}", index + 1);
  for (const problem::Rig& other : study.spec.rigs) {
    if (other.build.name != rig.build.name) continue;
    refuse("{}: two rigs are called '{}'; give each its own name", table.place, rig.build.name);
  }
  if (const Value* own = table.find("parameters")) rig.settings = read_settings(*own, family);
  if (const Value* recordings = table.find("recordings")) {
    for (Entry& entry : read_entries(*recordings, study.file.parent_path())) {
      entry.rig = index;
      study.recordings.push_back(std::move(entry));
    }
  }
  study.spec.rigs.push_back(std::move(rig));
}

/// Tells each recording what the model and the flags say of how to read it.
void instruct_readers(Study& study, const Flags& flags) {
  if (study.recordings.size() > most_recordings) {
    refuse("{}: there are {} recordings, and a study may have {}", study.name,
           study.recordings.size(), most_recordings);
  }
  for (Entry& entry : study.recordings) {
    entry.source.from_rest = study.spec.initial_state == problem::InitialState::first_sample;
    entry.source.options = with_flags(entry.source.options, flags);
    name_channels(entry, study.spec.family());
  }
}

std::string name_after(const fs::path& path) {
  fs::path whole = fs::absolute(path).lexically_normal();
  if (whole.filename().empty() || whole.filename() == "study.toml") whole = whole.parent_path();
  std::error_code unreadable;
  const fs::path name = fs::is_directory(whole, unreadable) ? whole.filename() : whole.stem();
  return name.empty() ? "study" : name.string();
}

bool is_study(const fs::path& path) {
  return path.extension() == ".toml" || path.extension() == ".TOML";
}

std::string read_text(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) refuse("{}: cannot be read: {}", file.string(), error.message());
  if (size == 0) refuse("{}: the file is empty", file.string());
  if (size > largest_study) {
    refuse("{}: a study may have {} MB", file.string(), largest_study >> 20);
  }
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) {
    refuse("{}: cannot be read; check its permissions", file.string());
  }
  return text;
}

Study from_recordings(const std::vector<fs::path>& inputs, const Flags& flags) {
  Study study{.name = name_after(inputs.front())};
  if (inputs.size() > 1) study.name += fmt::format("+{}", inputs.size() - 1);
  read_keys(study, {.kind = Value::Kind::table}, flags);
  study.spec.rigs.push_back(
      {.build{.name = study.name, .links = std::vector<model::Link>(study.spec.links)}});
  for (const fs::path& input : inputs) {
    std::ranges::move(expand_folder({.source{.files{input}}}),
                      std::back_inserter(study.recordings));
  }
  instruct_readers(study, flags);
  return study;
}

}  // namespace

std::vector<std::vector<double>> Simulation::releases() const {
  std::vector<std::vector<double>> result = release_angles;
  if (angle_unit == AngleUnit::rad) return result;
  for (std::vector<double>& angles : result) {
    for (double& angle : angles) angle *= std::numbers::pi / 180;
  }
  return result;
}

Study parse(const std::string& text, const fs::path& file, const Flags& flags) {
  Study study{.name = name_after(file), .file = file, .text = recording::to_utf8(text)};
  const Value root = parse_toml(study.text, file.string());
  check_tables(root);
  read_keys(study, root, flags);
  if (const Value* rigs = root.find("rig")) {
    for (const Value& rig : rigs->items()) read_rig(study, rig);
  }
  if (const Value* parameters = root.find("parameters")) {
    study.spec.settings = read_settings(*parameters, study.spec.family());
  }
  if (const Value* sweep = root.find("sweep")) study.grid = read_grid(*sweep, study.spec.family());
  if (study.spec.rigs.empty()) {
    refuse("{}: a study needs a [[rig]]; `pendula init` writes an example", file.string());
  }
  check_mass_matrix(study.spec);
  instruct_readers(study, flags);
  return study;
}

Study load(const std::vector<fs::path>& inputs, const Flags& flags) {
  if (inputs.empty()) refuse("name a study file, recordings, or a folder of them");
  const auto file = std::ranges::find_if(inputs, is_study);
  if (file == inputs.end()) return from_recordings(inputs, flags);
  if (inputs.size() > 1) {
    refuse("{}: a study names its own recordings, so it must be the only input", file->string());
  }
  return parse(read_text(*file), *file, flags);
}

}  // namespace pendula::study
