#include <fmt/format.h>

#include <algorithm>

#include "recording/text.hpp"
#include "study/reading_keys.hpp"
#include "study/tables.hpp"
#include "support/refusal.hpp"
#include "support/suggestion.hpp"

namespace pendula::study {
namespace {

namespace fs = std::filesystem;

fs::path read_path(const Value& value, const fs::path& folder) {
  std::string name = value.text();
  if (name.empty()) value.refuse("must name a file");
  // A study written on Windows separates its folders with backslashes.
  std::error_code unreadable;
  if (!fs::exists(folder / name, unreadable)) std::ranges::replace(name, '\\', '/');
  return folder / name;
}

std::string write_paths(const std::vector<fs::path>& paths, const fs::path& folder) {
  return write_one_or_list(paths, [&](const fs::path& path) {
    return quote(
        (folder.empty() ? path : fs::proximate(fs::absolute(path), fs::absolute(folder))).string());
  });
}

/// The value with each of its paths counted from `folder`.
Value anchored(Value value, const fs::path& folder) {
  for (Value& item : value.children) item.content = read_path(item, folder);
  if (value.kind != Value::Kind::list) value.content = read_path(value, folder);
  return value;
}

/// Results may have been written into the folder of the recordings.
bool is_result(fs::path file) {
  std::error_code unreadable;
  // One that was moved aside has a number before its extension: fit.1.csv.
  const std::string stem = file.stem().string();
  const bool numbered = stem.find_first_not_of("0123456789", stem.rfind('.') + 1) == stem.npos;
  return recording::among(numbered ? file.stem().stem().string() : stem,
                          "fit sweep plan valleys inspect compare-damping compare-solver "
                          "compare-method compare-law") &&
         fs::exists(file.replace_extension(".h5"), unreadable);
}

Entry read_entry(const Value& value, const fs::path& folder) {
  if (value.kind != Value::Kind::table) return {.source{.files{read_path(value, folder)}}};

  std::vector<std::string_view> keys{"file", "name", "holdout", "columns"};
  for (const ReadingKey& key : reading_keys()) keys.push_back(key.name);
  value.allow(keys);

  Entry entry;
  for (const Value& file : value.at("file").items()) {
    entry.source.files.push_back(read_path(file, folder));
  }
  if (entry.source.files.empty()) value.at("file").refuse("must name a file");
  if (const Value* name = value.find("name")) entry.source.name = name->text();
  if (const Value* holdout = value.find("holdout")) entry.holdout = holdout->boolean();
  if (const Value* columns = value.find("columns")) {
    if (columns->kind != Value::Kind::table)
      columns->refuse("must be a table, as in { angle = \"angle (rad)\" }");
    for (const Value& column : columns->children)
      entry.source.channels.push_back({column.key, column.text()});
  }
  for (const ReadingKey& key : reading_keys()) {
    if (const Value* option = value.find(key.name))
      key.codec.read(entry.source.options, key.paths ? anchored(*option, folder) : *option);
  }
  return entry;
}

}  // namespace

std::vector<Entry> expand_folder(const Entry& entry) {
  const fs::path& path = entry.source.files.front();
  std::error_code unreadable;
  if (entry.source.files.size() > 1 || !fs::is_directory(path, unreadable)) return {entry};
  std::vector<Entry> entries;
  for (const fs::path& file : recording::list_folder(path)) {
    if (is_result(file)) continue;
    entries.push_back(entry);
    entries.back().source.files = {file};
    entries.back().source.name.clear();
  }
  if (entries.empty()) refuse("{}: holds no recordings", path.string());
  return entries;
}

std::vector<Entry> read_entries(const Value& recordings, const fs::path& folder) {
  std::vector<Entry> entries;
  for (const Value& item : recordings.items()) {
    if (item.kind == Value::Kind::list) {
      item.refuse("a file for each link is written { file = [\"upper.csv\", \"lower.csv\"] }");
    }
    std::ranges::move(expand_folder(read_entry(item, folder)), std::back_inserter(entries));
  }
  return entries;
}

void name_channels(Entry& entry, const model::Family& family) {
  recording::Source& source = entry.source;
  source.links = static_cast<int>(family.outputs.size());
  if (source.channels.empty() && family.infers_columns()) return;
  const std::string file = source.files.front().string();
  if (!family.equations) {
    refuse("{}: `columns` serve terms and custom models; use angle_column", file);
  }
  for (const recording::Decision& option : decisions(source.options)) {
    if (recording::among(option.key,
                         "sheet separator decimal skip_rows time_file time_column time_unit "
                         "sample_rate unwrap from to"))
      continue;
    refuse(
        "{}: {} does not apply, since the columns of this model are taken as they are; "
        "write it into the model's outputs",
        file, option.key);
  }
  std::vector<std::string_view> names(family.outputs.begin(), family.outputs.end());
  for (const model::Input& input : family.inputs) names.push_back(input.name);
  for (const auto& [name, column] : source.channels) {
    if (std::ranges::count(names, name) == 0) {
      refuse("{}: `columns` has '{}', which is no output or input; {}", file, name,
             support::suggest(name, names));
    }
  }
  source.channels = transformed(names, [&](std::string_view name) {
    const recording::Channel* given = find_named(source.channels, name);
    return given != nullptr ? *given : recording::Channel{std::string(name), std::string(name)};
  });
}

std::string write_entry(const Entry& entry, const fs::path& folder) {
  std::string keys;
  if (!entry.source.name.empty()) keys += ", name = " + quote(entry.source.name);
  if (entry.holdout) keys += ", holdout = true";
  const auto columns = transformed(entry.source.channels, [](const recording::Channel& channel) {
    return model::Formula{channel.name, channel.column};
  });
  if (!columns.empty()) keys += ", columns = " + write_formulas(columns);
  for (const auto& [key, text, reason] : decisions(entry.source.options)) {
    const std::vector<fs::path> paths = option_paths(entry.source.options, key);
    keys += fmt::format(", {} = {}", key,
                        paths.empty() ? write_literal(text) : write_paths(paths, folder));
  }
  const std::string files = write_paths(entry.source.files, folder);
  const bool bare = keys.empty() && entry.source.files.size() == 1;
  return bare ? files : fmt::format("{{ file = {}{} }}", files, keys);
}

}  // namespace pendula::study
