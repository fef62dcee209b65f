// Reading and writing the tables of a study file that are more than a list of plain keys.
#pragma once

#include <fmt/ranges.h>

#include <ranges>
#include <string>

#include "problem/lists.hpp"
#include "study/study.hpp"
#include "study/value.hpp"

namespace pendula::study {

/// What `write` makes of each item, with commas between.
std::string write_each(const auto& items, const auto& write) {
  return fmt::to_string(fmt::join(std::views::transform(items, write), ", "));
}

/// The same as a TOML list, or as an inline table. Nothing if there are no items.
std::string write_list(const auto& items, const auto& write) {
  return items.empty() ? "" : "[" + write_each(items, write) + "]";
}
std::string write_inline(const auto& items, const auto& write) {
  return items.empty() ? "" : "{ " + write_each(items, write) + " }";
}

/// A list, unless there is just one item.
std::string write_one_or_list(const auto& items, const auto& write) {
  return items.size() == 1 ? write(items.front()) : write_list(items, write);
}

/// The line that sets a key; nothing if the literal is empty.
std::string write_key(std::string_view key, std::string_view literal);

/// The keys of `[model]` that hold a user's equations.
std::vector<std::string_view> definition_keys();

/// Gives the study the family that `[model]` defines, if it defines one. The names of its
/// parameters are the keys of `[parameters]`, of a rig's, and of `[sweep]`.
void read_definition(Study& study, const Value& root);
std::string write_definition(const model::Definition& definition);

/// An inline table; nothing if there are no formulas.
std::string write_formulas(const std::vector<model::Formula>& formulas);

/// Tells the reader which columns the family needs. Those that the entry does not name are headed
/// by the names of the outputs and inputs.
void name_channels(Entry& entry, const model::Family& family);

/// The build of a `[[rig]]`. `other_keys` are those that the caller reads.
model::Rig read_build(const Value& rig, int links, std::vector<std::string_view> other_keys);
std::string write_build(const model::Rig& rig);

/// The `recordings` of a rig. A folder gives an entry for each file in it.
std::vector<Entry> read_entries(const Value& recordings, const std::filesystem::path& folder);
std::string write_entry(const Entry& entry, const std::filesystem::path& folder);
std::string write_recordings(const Study& study, std::size_t rig,
                             const std::filesystem::path& folder);

/// The entry itself or, if it names a folder, a copy for each recording there.
std::vector<Entry> expand_folder(const Entry& entry);

problem::Settings read_settings(const Value& parameters, const model::Family& family);
std::string write_settings(const problem::Settings& settings);

search::Grid read_grid(const Value& sweep, const model::Family& family);
std::string write_grid(const search::Grid& grid);

}  // namespace pendula::study
