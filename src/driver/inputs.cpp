#include "driver/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/checksum.hpp"
#include "driver/periods.hpp"
#include "driver/rivals.hpp"
#include "methods/estimate.hpp"
#include "study/reading_keys.hpp"
#include "study/tables.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

std::vector<recording::Recording> read_swings(const study::Study& study,
                                              const study::Entry& entry) {
  return recording::read(entry.source, reading_model(study.spec.rigs[entry.rig].build));
}

class InputReader {
 public:
  InputReader(const study::Study& study, Reading reading)
      : study_(study), each_(reading == Reading::each), inputs_{study, study.spec} {
    inputs_.resolved.recordings.clear();
    if (!each_) return;
    inputs_.spec.rigs.clear();
    inputs_.spec.sharing = inputs_.resolved.spec.sharing = problem::Sharing::per_rig;
  }

  void read(const study::Entry& entry) {
    if (each_ && entry.holdout) refuse("with --each, no fit is left to score a holdout");
    for (recording::Recording& swing : read_swings(study_, entry)) {
      if (each_) check_alone(entry, swing);
      swing.name = unique_name(swing.name, entry);
      add(entry, std::move(swing));
    }
  }

  void fail(const study::Entry& entry, const InputError& error) {
    const recording::Source& source = entry.source;
    const std::string name = source.name.empty() ? source.files[0].stem().string() : source.name;
    inputs_.result.failures.push_back({unique_name(name, entry), error.what()});
  }

  Inputs finish() && {
    inputs_.resolved.spec.rigs = inputs_.spec.rigs;
    return std::move(inputs_);
  }

 private:
  /// Files of one name in different folders are told apart by the folder, and else by a number.
  std::string unique_name(const std::string& name, const study::Entry& entry) {
    const std::string folder = entry.source.files[0].parent_path().filename().string();
    std::string unique = name;
    if (names_.contains(unique) && !folder.empty()) unique = fmt::format("{}_{}", folder, name);
    for (int copy = 2; names_.contains(unique); ++copy) unique = fmt::format("{}_{}", name, copy);
    names_.insert(unique);
    return unique;
  }

  /// What would stop the whole command later must stop this recording alone.
  void check_alone(const study::Entry& entry, const recording::Recording& swing) const {
    problem::Spec alone = study_.spec;
    alone.sharing = problem::Sharing::per_rig;
    alone.rigs = {study_.spec.rigs[entry.rig]};
    alone.runs = {{swing.name, 0, swing.used}};
    if (const auto reason = methods::refusal(alone, study_.method)) throw InputError(*reason);
    const problem::Problem accepted(std::move(alone));
  }

  const std::string& checksum(const std::filesystem::path& path) {
    const auto [known, added] = checksums_.try_emplace(path.string());
    if (added) {
      known->second = sha256_of_path(path);
      inputs_.result.provenance.inputs.push_back({known->first, known->second});
    }
    return known->second;
  }

  std::string fingerprint(const study::Entry& entry) {
    std::string text = fmt::format("rig {} holdout {}", entry.rig, entry.holdout);
    if (entry.source.arrays) {
      for (const auto& [name, values] : *entry.source.arrays) {
        text += name + sha256({reinterpret_cast<const char*>(values.data()), 8 * values.size()});
      }
    } else {
      for (const std::filesystem::path& file : entry.source.files) text += " " + checksum(file);
    }
    for (const auto& [name, column] : entry.source.channels)
      text += fmt::format(" {}={}", name, column);
    std::vector<recording::Decision> options = study::decisions(entry.source.options);
    std::ranges::sort(options, {}, &recording::Decision::key);
    for (const auto& [key, value, reason] : options) {
      if (key == "scale_sigma") continue;  // it changes no task's result
      const recording::Paths paths = study::option_paths(entry.source.options, key);
      text += fmt::format(" {}={}", key, paths.empty() ? value : "");
      for (const std::filesystem::path& path : paths) text += checksum(path);
    }
    return sha256(text);
  }

  void add(study::Entry entry, recording::Recording swing) {
    problem::Spec& spec = inputs_.spec;
    if (each_) {
      spec.rigs.push_back(study_.spec.rigs[entry.rig]);
      spec.rigs.back().build.name = swing.name;
      entry.rig = spec.rigs.size() - 1;
    }
    entry.source.name = swing.name;
    entry.source.options = study::resolved_options(swing);
    std::ranges::copy(study::decisions(swing.plan), std::back_inserter(swing.decisions));
    inputs_.identity.emplace_back("recording " + swing.name, fingerprint(entry));
    (entry.holdout ? spec.holdouts : spec.runs).push_back({swing.name, entry.rig, swing.used});
    inputs_.result.recordings.push_back(
        {std::move(swing), spec.rigs[entry.rig].build.name, entry.holdout});
    inputs_.resolved.recordings.push_back(std::move(entry));
  }

  const study::Study& study_;
  bool each_;
  Inputs inputs_;
  std::set<std::string> names_;
  std::map<std::string, std::string> checksums_;
};

bool is_readable(const study::Study& study, const study::Entry& entry) {
  try {
    return !read_swings(study, entry).empty();
  } catch (const InputError&) {
    return false;
  }
}

/// Two bare files of two links, neither of which holds both angles, are the upper and the lower.
std::vector<study::Entry> entries_to_read(const study::Study& study) {
  const std::vector<study::Entry>& entries = study.recordings;
  if (!study.file.empty() || !study.spec.family().has_ratios || entries.size() != 2) return entries;
  if (entries[0].source.arrays || entries[1].source.arrays) return entries;
  if (is_readable(study, entries[0]) || is_readable(study, entries[1])) return entries;
  study::Entry pair = entries[0];
  pair.source.files.push_back(entries[1].source.files[0]);
  return is_readable(study, pair) ? std::vector{pair} : entries;
}

void identify_settings(const study::Study& study, Identity& identity) {
  for (const study::Key& key : study::key_catalog()) {
    if (key.table != "model" && key.table != "fit") continue;
    if (key.name == "accept_poor") continue;  // it changes no number
    // A key at its default is left out, so that a new key does not make old results foreign.
    if (!key.is_default(study))
      identity.emplace_back(study::flag_for(key.name), key.codec.write(study));
  }
  if (study.spec.written)
    identity.emplace_back("the equations",
                          sha256(study::write_definition(study.spec.written->definition)));
  study::Study part;
  part.spec.rigs = study.spec.rigs;
  identity.emplace_back("[[rig]]", sha256(to_toml(part, "", study::Defaults::omit)));
  part.spec = {.settings = study.spec.settings};
  identity.emplace_back("[parameters]", sha256(to_toml(part, "", study::Defaults::omit)));
}

}  // namespace

void require_a_recording(const store::Result& result) {
  if (!result.recordings.empty()) return;
  std::string reasons;
  for (const store::Failure& failure : result.failures) reasons += "\n  " + failure.message;
  throw InputError("none of the recordings can be used:" + reasons);
}

Inputs read_inputs(const study::Study& study, Reading reading) {
  if (reading != Reading::none && study.recordings.empty()) {
    refuse(
        "{}: no rig lists any recordings; add recordings = [\"swing.csv\"] under [[rig]], or make "
        "some with `pendula simulate`",
        study.file.string());
  }
  InputReader reader(study, reading);
  for (const study::Entry& entry : entries_to_read(study)) {
    try {
      if (reading != Reading::none) reader.read(entry);
    } catch (const InputError& error) {
      if (reading == Reading::strict) throw;
      reader.fail(entry, error);
    }
  }
  Inputs inputs = std::move(reader).finish();
  if (reading == Reading::each) require_a_recording(inputs.result);
  identify_settings(inputs.resolved, inputs.identity);
  inputs.result.findings.warnings = check_periods(inputs.spec);
  return inputs;
}

}  // namespace pendula::driver
