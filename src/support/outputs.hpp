// The one rule for the files that any command writes: see "Where results go" in docs/commands.md.
//
//   Outputs outputs(destination, {"fit.h5", "fit.csv"});  // before the work
//   write_result(outputs.drafts() / "fit.h5", result);
//   outputs.write("fit.csv", table);
//   outputs.commit();
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/crc.hpp"
#include "support/output_record.hpp"

namespace pendula::support {

struct Destination {
  /// The main file. The others lie in its folder, or in folders below that.
  std::filesystem::path file;

  /// Equal for outputs that are made from the same input.
  std::string source;
  /// The flags, for a command that users try with several. An output that differs in these alone
  /// is moved aside, and is never a reason to refuse.
  std::string variant;

  std::vector<std::filesystem::path> inputs;  ///< never replaced, moved or removed
  bool chosen = false;  ///< the user named the place, so what is in the way is refused, not moved
  bool force = false;   ///< Pendula's own files are replaced, and any others moved aside

  /// For files that name each other: they are moved aside into a numbered folder, unrenamed.
  bool keep_names = false;
  bool recorded = true;  ///< false: the files are the user's once they are written

  std::function<void(const std::string&)> notify = [](auto&) {};  ///< of what is moved aside
};

/// Until commit(), no earlier file is touched. Without it, nothing is left behind.
class Outputs {
 public:
  /// Creates the folder, and keeps other processes from the same outputs. Throws InputError if the
  /// rule forbids writing the `expected` files, so that no work is done in vain.
  explicit Outputs(Destination destination, const std::vector<std::string>& expected = {});
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  /// A temporary folder, in which to write each file under its own name.
  const std::filesystem::path& drafts();
  void write(const std::string& name, const std::function<void(std::ostream&)>& content);
  void write(const std::string& name, std::string_view text);

  /// Spares commit() from reading a large draft again.
  void set_checksum(const std::string& name, const Crc& crc) { checksums_[name] = crc.text(); }

  /// For a main file that must outlive a kill, and so was written outside drafts().
  void set_main_draft(std::filesystem::path path) { main_draft_ = std::move(path); }

  /// Puts all drafts in their places, the main file last. It refuses as the constructor does if no
  /// files were expected; otherwise it moves aside what has appeared in the meantime.
  void commit();

 private:
  enum class Fate {
    replace,
    remove,
    move_aside,
    follow,  ///< not ours, but equal to its draft: moved aside if others are, and else replaced
  };

  void open_record();
  bool is_input(const std::string& name) const;
  std::optional<Fate> fate_of(const std::string& name, bool may_refuse);
  void move_aside(const std::vector<std::string>& names) const;
  void clear_the_way(const std::map<std::string, Fate>& fates) const;
  void clean_up();

  Destination destination_;
  std::filesystem::path folder_;
  std::string main_;
  bool checked_;
  std::vector<std::filesystem::path> created_;  ///< folders, the deepest first
  std::optional<OutputRecord> record_;
  OutputRecord::Entries recorded_;
  OutputRecord::Entries proved_;  ///< those of `recorded_` that were found on the disk
  std::filesystem::path drafts_;
  std::optional<std::filesystem::path> main_draft_;
  std::map<std::string, std::string> checksums_;  ///< of the drafts, by name
};

}  // namespace pendula::support
