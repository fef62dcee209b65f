#include <fmt/format.h>

#include "study/keys.hpp"
#include "study/tables.hpp"

namespace pendula::study {
namespace {

namespace fs = std::filesystem;

std::string under(std::string_view heading, const std::string& lines) {
  return lines.empty() ? "" : fmt::format("[{}]\n{}\n", heading, lines);
}

/// The defaults of the damping and of the segment depend on the method and on the kind of model.
bool is_default(const Study& study, const Key& key) {
  if (key.name == "damping" || (key.name == "segment" && !study.spec.family().is_pendulum()))
    return false;
  return key.is_default(study);
}

std::string write_keys(const Study& study, std::string_view table, Defaults defaults) {
  std::string lines;
  for (const Key& key : key_catalog()) {
    if (key.table == table && (defaults == Defaults::write || !is_default(study, key)))
      lines += write_key(key.name, key.codec.write(study));
  }
  if (table == "model") lines += write_definition(study.spec.family().definition);
  return under(table, lines);
}

/// The keys of `[model]`, each with its help; those at their default are commented out.
std::string write_commented_model(const Study& study) {
  std::string lines;
  for (const Key& key : key_catalog()) {
    const std::string line = write_key(key.name, key.codec.write(study));
    if (key.table != "model" || line.empty()) continue;
    const bool chosen = key.codec.form.find('|') != std::string::npos;
    lines += fmt::format("# {}{}\n{}{}", key.help, chosen ? ": " + key.codec.form : "",
                         is_default(study, key) ? "# " : "", line);
  }
  return under("model", lines);
}

constexpr std::string_view one_link_build =
    R"(# With these, the coefficients come in SI units too. Any may be { value = ..., sigma = ... }.
# length = 0.3       # m
# mass = 0.1         # kg
# com = 0.15         # m, from the pivot to the centre of mass
# inertia = 0.003    # kg m², about the pivot
)";

constexpr std::string_view series_build =
    R"(# Fill in the length, in m from the pivot to the bob's centre. For a rod, write shape = "rod".
# length = {:.3f}     # this is only what the period suggests for a bob
# mass = 0.1         # kg; give it for all rigs or for none
)";

constexpr std::string_view two_link_build =
    R"(# Two links need these, as [upper, lower]. Put in your own numbers.
# length = [0.17, 0.14]            # m, from joint to joint
# mass = [0.3, 0.1]                # kg
# com = [0.08, 0.07]               # m, from each link's joint to its centre of mass
# inertia_com = [1.4e-3, 2.8e-4]   # kg m²
)";

constexpr std::string_view parameter_examples = R"([parameters]
# {0} = {{ min = 0, max = {2} }}        # bounds
# {1} = {{ value = 0, fixed = true }}    # held; without `fixed`, a start value

# For `pendula sweep`: any parameters, in the order of the axes.
[sweep]
{0} = {{ from = 0, to = {2}, points = 101 }}
{1} = {{ from = 0, to = {3}, points = 101 }}
)";

}  // namespace

std::string write_key(std::string_view key, std::string_view literal) {
  return literal.empty() ? "" : fmt::format("{} = {}\n", key, literal);
}

std::string write_recordings(const Study& study, std::size_t rig, const fs::path& folder) {
  std::string lines;
  for (const Entry& entry : study.recordings) {
    if (entry.rig == rig) lines += fmt::format("  {},\n", write_entry(entry, folder));
  }
  return lines.empty() ? "" : fmt::format("recordings = [\n{}]\n", lines);
}

std::string to_toml(const Study& study, const fs::path& folder, Defaults defaults) {
  std::string text = write_keys(study, "model", defaults) + write_keys(study, "fit", defaults);
  for (std::size_t rig = 0; rig < study.spec.rigs.size(); ++rig) {
    const model::Rig& build = study.spec.rigs[rig].build;
    const std::string numbers = study.spec.family().is_pendulum()
                                    ? write_build(build)
                                    : write_key("name", quote(build.name));
    text += under("[rig]", numbers + write_recordings(study, rig, folder));
    text += under("rig.parameters", write_settings(study.spec.rigs[rig].settings));
  }
  text += under("parameters", write_settings(study.spec.settings));
  text += under("sweep", write_grid(study.grid));
  for (const std::string_view table : {"map", "output", "simulate", "slurm"}) {
    text += write_keys(study, table, defaults);
  }
  text.pop_back();
  return text;
}

std::string to_commented_toml(const Study& study, const fs::path& folder,
                              const std::vector<double>& likely_lengths) {
  const bool single = study.spec.family().has_omega0;
  std::string text =
      "# A study for Pendula: `pendula fit` and `pendula sweep` take this file.\n"
      "# Units are SI, paths count from here, and a line behind # shows a default or an "
      "example.\n\n";
  text += write_commented_model(study);
  for (std::size_t rig = 0; rig < study.spec.rigs.size(); ++rig) {
    const std::string build = likely_lengths.empty()
                                  ? std::string(single ? one_link_build : two_link_build)
                                  : fmt::format(series_build, likely_lengths[rig]);
    text +=
        under("[rig]", write_build(study.spec.rigs[rig].build) + build +
                           "# Add holdout = true to score a recording without fitting to it.\n" +
                           write_recordings(study, rig, folder));
  }
  text += write_keys(study, "fit", Defaults::omit);
  if (study.spec.is_overall()) {
    return text + fmt::format(parameter_examples, "c1_bob", "c2_bob", 0.05, 0.05);
  }
  return text + (single ? fmt::format(parameter_examples, "alpha1", "alpha2", 0.02, 0.02)
                        : fmt::format(parameter_examples, "viscous1", "quadratic1", 1e-3, 1e-4));
}

}  // namespace pendula::study
