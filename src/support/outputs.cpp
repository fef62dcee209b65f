#include "support/outputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "support/atomic_file.hpp"
#include "support/refusal.hpp"

namespace pendula::support {
namespace {

namespace fs = std::filesystem;

/// True for a broken link too.
bool is_taken(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

/// "fit.2.csv" for "fit.csv", and "report.2/map.png" for "report/map.png".
fs::path numbered(const fs::path& name, int number) {
  const fs::path first = *name.begin();
  return fmt::format("{}.{}{}{}", first.stem().native(), number, first.extension().native(),
                     name.native().substr(first.native().size()));
}

void require_written(const std::error_code& error, const fs::path& path) {
  if (error) throw std::system_error(error, path.native() + ": cannot write it");
}

[[noreturn]] void refuse_place(const fs::path& path, std::string_view reason,
                               std::string_view with_force = "") {
  refuse("{}: {}. Choose another folder with --out{}", path.native(), reason, with_force);
}

constexpr std::string_view not_ours =
    "this file is in the way, and Pendula has no record of writing it as it is now";
constexpr std::string_view force_moves_it = ", or have it moved aside with --force";

}  // namespace

Outputs::Outputs(Destination destination, const std::vector<std::string>& expected)
    : destination_(std::move(destination)),
      folder_(destination_.file.parent_path()),
      main_(destination_.file.filename()),
      checked_(!expected.empty()) {
  for (fs::path up = folder_; up.has_relative_path() && !is_taken(up); up = up.parent_path()) {
    created_.push_back(up);
  }
  try {
    std::error_code error;
    if (!folder_.empty()) fs::create_directories(folder_, error);
    if (!error && ::access((folder_ / ".").c_str(), W_OK) != 0) {
      error.assign(errno, std::generic_category());
    }
    if (error) refuse_place(folder_ / "", "cannot write into this folder: " + error.message());
    open_record();
    remove_drafts(destination_.file);
    for (const std::string& name : expected) fate_of(name, true);
  } catch (...) {
    clean_up();
    throw;
  }
}

Outputs::~Outputs() { clean_up(); }

void Outputs::clean_up() {
  std::error_code ignored;
  if (!drafts_.empty()) fs::remove_all(drafts_, ignored);
  record_.reset();
  for (const fs::path& folder : created_) ::rmdir(folder.c_str());  // which fails unless empty
}

void Outputs::open_record() {
  if (auto entries = record_.emplace(destination_.file).read()) {
    recorded_ = std::move(*entries);
    return;
  }
  const fs::path path = OutputRecord::path_for(destination_.file);
  if (destination_.chosen && !destination_.force) refuse_place(path, not_ours, force_moves_it);
  move_aside({path.filename()});
  record_.emplace(destination_.file);
}

const fs::path& Outputs::drafts() {
  if (drafts_.empty()) {
    drafts_ = draft_path(destination_.file);
    std::error_code error;
    fs::create_directory(drafts_, error);
    require_written(error, destination_.file);
  }
  return drafts_;
}

void Outputs::write(const std::string& name, const std::function<void(std::ostream&)>& content) {
  std::ofstream file(drafts() / name, std::ios::binary);
  if (file) content(file);
  file.close();
  if (!file) require_written({errno, std::generic_category()}, folder_ / name);
}

void Outputs::write(const std::string& name, std::string_view text) {
  write(name, [&](std::ostream& file) { file << text; });
}

bool Outputs::is_input(const std::string& name) const {
  return std::ranges::any_of(destination_.inputs, [&](const fs::path& input) {
    std::error_code absent;
    return fs::equivalent(input, folder_ / name, absent);
  });
}

/// What the rule does to the file of this name; nothing if there is none.
std::optional<Outputs::Fate> Outputs::fate_of(const std::string& name, bool may_refuse) {
  const fs::path path = folder_ / name;
  std::error_code ignored;
  if (is_taken(path.parent_path()) && !fs::is_directory(path.parent_path(), ignored)) {
    refuse_place(path.parent_path(), "this is a file, where a folder must be written");
  }
  if (!is_taken(path)) return std::nullopt;
  if (is_input(name)) refuse_place(path, "this is an input, and an output would replace it");
  if (fs::is_directory(path, ignored)) {
    refuse_place(path, "this is a folder, where a file must be written");
  }

  const std::string checksum = fs::is_regular_file(path, ignored) ? crc_of_file(path).text() : "";
  const bool unchanged = checksums_.contains(name) && checksums_[name] == checksum;
  const bool refuses = may_refuse && destination_.chosen && !destination_.force && !unchanged;
  const auto entry = recorded_.find({name, checksum});
  if (entry == recorded_.end()) {
    if (refuses) refuse_place(path, not_ours, force_moves_it);
    return unchanged ? Fate::follow : Fate::move_aside;
  }
  proved_.insert(*entry);
  const auto& [source, variant] = entry->second;
  if (source == destination_.source && variant == destination_.variant) return Fate::replace;
  if (refuses && source != destination_.source) {
    refuse_place(path, "this is the finished result of a different study, input or set of flags",
                 ", or replace it with --force");
  }
  return destination_.force ? Fate::remove : Fate::move_aside;
}

void Outputs::move_aside(const std::vector<std::string>& names) const {
  if (names.empty()) return;
  int number = 1;
  const auto new_path = [&](const std::string& name) {
    return folder_ /
           numbered(destination_.keep_names ? destination_.file.stem() / name : fs::path(name),
                    number);
  };
  const auto collides = [&](const std::string& name) {
    const fs::path path = new_path(name);
    const bool nested = destination_.keep_names || fs::path(name).has_parent_path();
    return is_taken(nested ? path.parent_path() : path);
  };
  while (std::ranges::any_of(names, collides)) ++number;
  for (const std::string& name : names) {
    fs::create_directories(fs::absolute(new_path(name)).parent_path());
    fs::rename(folder_ / name, new_path(name));
  }
  const std::size_t more = names.size() - 1;
  destination_.notify(fmt::format(
      "Moved the earlier {} aside, to {}{}", names.front(), new_path(names.front()).native(),
      more > 0 ? fmt::format(", and {} more file{} likewise", more, more == 1 ? "" : "s") : ""));
}

/// The main file goes first, so that a kill never leaves it beside the files of two results.
void Outputs::clear_the_way(const std::map<std::string, Fate>& fates) const {
  const bool moving =
      std::ranges::any_of(fates, [](const auto& file) { return file.second == Fate::move_aside; });
  std::vector<std::string> moved, removed;
  for (const auto& [name, fate] : fates) {
    if (fate == Fate::remove) removed.push_back(name);
    if (fate == Fate::move_aside || (fate == Fate::follow && moving)) {
      moved.insert(name == main_ ? moved.begin() : moved.end(), name);
    }
  }
  if (moved.empty() && removed.empty()) return;
  if (moved.empty() || moved.front() != main_) fs::remove(destination_.file);
  move_aside(moved);
  for (const std::string& name : removed) fs::remove(folder_ / name);
}

void Outputs::commit() {
  for (const fs::directory_entry& draft : fs::recursive_directory_iterator(drafts())) {
    if (draft.is_directory()) continue;
    const std::string name = draft.path().lexically_relative(drafts_);
    if (!checksums_.contains(name)) set_checksum(name, crc_of_file(draft.path()));
    require_written(sync_to_disk(draft.path()), folder_ / name);
  }
  const fs::path main_draft = main_draft_.value_or(drafts_ / main_);
  if (main_draft_) require_written(sync_to_disk(main_draft), destination_.file);

  std::map<std::string, Fate> fates;
  for (const auto& [name, checksum] : checksums_) {
    if (const auto fate = fate_of(name, !checked_)) fates[name] = *fate;
  }
  // The rest of an earlier result shares its fate, where it is still as Pendula wrote it.
  for (const auto& [file, origin] : recorded_) {
    const std::string& name = file.first;
    std::error_code absent;
    if (checksums_.contains(name) || !fs::is_regular_file(folder_ / name, absent)) continue;
    const auto fate = is_input(name) ? std::nullopt : fate_of(name, false);
    if (fate && proved_.contains(file)) fates[name] = *fate;
  }

  for (const auto& [name, checksum] : checksums_) {
    proved_[{name, checksum}] = {destination_.source, destination_.variant};
  }
  if (destination_.recorded) record_->write(proved_);
  clear_the_way(fates);
  for (const auto& [name, checksum] : checksums_) {
    if (name == main_) continue;
    fs::create_directories(fs::absolute(folder_ / name).parent_path());
    fs::rename(drafts_ / name, folder_ / name);
  }
  require_written(rename_durably(main_draft, destination_.file), destination_.file);
}

}  // namespace pendula::support
