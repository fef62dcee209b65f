// The tables of a study file that are more than a list of plain keys: each is read and written
// here.
#pragma once

#include <string>

#include "study/study.hpp"
#include "study/value.hpp"

namespace pendula::study {

/// The build of a `[[rig]]`. `other_keys` are those that the caller reads.
model::Rig read_build(const Value& rig, int links, std::vector<std::string_view> other_keys);
std::string write_build(const model::Rig& rig);

/// The `recordings` of a rig. A folder gives an entry for each file in it.
std::vector<Entry> read_entries(const Value& recordings, const std::filesystem::path& folder);
std::string write_entry(const Entry& entry, const std::filesystem::path& folder);

/// The entry itself or, if it names a folder, a copy for each recording there.
std::vector<Entry> expand_folder(const Entry& entry);

problem::Settings read_settings(const Value& parameters, int links);
std::string write_settings(const problem::Settings& settings);

search::Grid read_grid(const Value& sweep, int links);
std::string write_grid(const search::Grid& grid);

}  // namespace pendula::study
