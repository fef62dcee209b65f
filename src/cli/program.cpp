#include "cli/program.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"
#include "output/layout.hpp"
#include "pendula/version.hpp"
#include "support/refusal.hpp"
#include "support/suggestion.hpp"

namespace pendula::cli {
namespace {

constexpr std::size_t help_indent = 30;
constexpr std::size_t help_width = 100;

/// Shows a flag with the form of its value, and none of CLI11's own remarks.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(help_indent); }

  std::string make_option_opts(const CLI::Option* option) const override {
    const bool takes_value = option->nonpositional() && option->get_expected_max() > 0;
    return takes_value ? " " + option->get_type_name() : "";
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    return output::wrapped(option->get_description(), help_width - help_indent);
  }
};

std::string help_of(CLI::App& app, const std::string& summary, const std::string& examples) {
  app.description(summary)->formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.footer("Examples:\n  " + CLI::detail::find_and_replace(examples, "\n", "\n  "));
  return app.help();
}

std::string program_help() {
  CLI::App app("", "pendula");
  app.set_version_flag("--version");
  app.group("Commands")->require_subcommand(0, 1);
  for (const CommandEntry& entry : commands()) app.add_subcommand(entry.name, entry.summary);
  return help_of(app, "Finds how a pendulum loses energy.",
                 "pendula fit swing.csv\npendula fit --help");
}

const CommandEntry& find_command(const std::string& word) {
  std::vector<std::string_view> names;
  for (const CommandEntry& entry : commands()) {
    if (names.emplace_back(entry.name) == word) return entry;
  }
  std::error_code absent;
  refuse("unknown command '{}'; {}", word,
         std::filesystem::exists(word, absent) ? fmt::format("did you mean `pendula fit {}`?", word)
                                               : support::suggest(word, names));
}

[[noreturn]] void refuse_arguments(const std::string& name, const CLI::App& app,
                                   const CLI::ParseError& error) {
  const std::string help = fmt::format("see `pendula {} --help`", name);
  if (app.remaining_size() == 0) refuse("{}; {}", error.what(), help);
  const std::string word = app.remaining().front();
  if (!word.starts_with('-')) refuse("'{}' is one too many; {}", word, help);
  std::vector<std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& flag : option->get_lnames()) flags.push_back("--" + flag);
  }
  const std::string flag = word.substr(0, word.find('='));
  const std::string hint = support::suggest(flag, {flags.begin(), flags.end()});
  refuse("{} has no flag {}; {}", name, flag, hint.ends_with('?') ? hint : help);
}

}  // namespace

int run(std::vector<std::string> arguments) {
  if (arguments.empty()) {
    tell(program_help());
    return parallel::status_bad_input;
  }
  if (arguments[0] == "help" || arguments[0] == "--help" || arguments[0] == "-h") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const std::string& name = arguments[0];
  if (name == "--help" || name == "--version") {
    print(name == "--help" ? program_help() : fmt::format("pendula {}\n", version));
    return 0;
  }
  Command command(name, arguments);
  return run(command);
}

int run(Command& command) {
  const CommandEntry& entry = find_command(command.request.job.arguments.front());
  try {
    return entry.function(command);
  } catch (const CLI::CallForHelp&) {
    print(help_of(command.app, entry.summary, entry.examples));
    return 0;
  } catch (const CLI::ParseError& error) {
    refuse_arguments(entry.name, command.app, error);
  }
}

}  // namespace pendula::cli
