// What every command is made of. A command is a function, listed in commands.cpp, that adds its
// flags to a Command, calls parse(), does its work, and returns the exit status.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/commands.hpp"
#include "study/value.hpp"

namespace pendula::cli {

class Command {
 public:
  /// `arguments` begin with the command's name. With none, it is only asked for its flags.
  Command(const std::string& name, const std::vector<std::string>& arguments);

  /// Adds a flag whose value `take` reads, with the messages of a study's keys. Of a repeated flag,
  /// the last counts.
  CLI::Option* add_value(const std::string& flag, std::string_view form, std::string_view help,
                         const std::function<void(const study::Value&)>& take);
  CLI::Option* add_text(const std::string& flag, std::string_view form, std::string_view help,
                        auto& text) {
    return add_value(flag, form, help,
                     [&text](const study::Value& value) { text = value.content; });
  }

  /// A study file, or also recordings and folders; then with --each.
  void add_study();
  void add_inputs();

  /// A flag for each key of one of the study's tables, or for the keys named.
  void add_keys(std::string_view table, const std::string& heading,
                const std::vector<std::string_view>& only = {});

  /// How to read the recordings.
  void add_reading();

  /// --json and --report; and --out and --force.
  void add_summary();
  void add_output(const std::string& default_place = "results/<name>");

  /// --threads; and --checkpoint and --part.
  void add_threads();
  void add_job();

  /// Reads the arguments. Throws CLI::CallForHelp if the command is not to be run.
  void parse();

  study::Study load_study() const { return study::load({inputs_.begin(), inputs_.end()}, flags); }

  /// On the rank that has the outcome, prints the summary and, if it was asked for, draws the
  /// report. Returns the exit status.
  int conclude(const driver::Outcome& outcome);

  CLI::App app;
  study::Flags flags;
  driver::Request request;
  bool wants_json = false;
  bool wants_report = false;
  std::function<void()> after_parsing = [] {};
  std::optional<driver::Estimate> estimate;  ///< what --part trial found

 private:
  void add_override(const auto& key, const std::string& heading);
  int summarise(const driver::Finished& finished) const;

  std::vector<std::string> inputs_;
};

/// Has the Python package draw these results, into `out` or else beside the first, and gives the
/// page's path to `announce`. Returns the exit status.
int draw_report(const std::vector<std::filesystem::path>& results, const std::filesystem::path& out,
                bool force, const std::function<void(const std::string&)>& announce);

}  // namespace pendula::cli
