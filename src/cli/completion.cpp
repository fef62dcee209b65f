// Shell completion, made from the commands and flags themselves so that it cannot fall behind.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/console.hpp"
#include "cli/program.hpp"

namespace pendula::cli {
namespace {

/// With no word to offer, bash falls back to the names of files.
constexpr std::string_view completion_script = R"sh(_pendula() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} offers=
  if [ "$COMP_CWORD" -eq 1 ]; then
    offers='{commands}'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{flags}    esac
  else
    case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{values}    esac
  fi
  COMPREPLY=($(compgen -W "$offers" -- "$word"))
}}
complete -o default -F _pendula pendula
)sh";

std::string case_lines(const std::map<std::string, std::string>& offers) {
  std::string lines;
  for (const auto& [word, list] : offers) {
    lines += fmt::format("      {}) offers='{}' ;;\n", word, list);
  }
  return lines;
}

/// The fixed words of a form such as `rad|deg|counts:N`.
std::string fixed_choices(const std::string& form) {
  std::vector<std::string> words = CLI::detail::split(form, '|');
  std::erase_if(words, [](const std::string& word) {
    return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos;
  });
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace

int completion(Command& command) {
  command.parse();
  std::vector<std::string> names;
  std::map<std::string, std::string> flags;
  std::map<std::string, std::string> values;
  for (const CommandEntry& entry : commands()) {
    Command listed(names.emplace_back(entry.name), {});
    try {
      entry.function(listed);
    } catch (const CLI::CallForHelp&) {
      // It has added its flags, and done nothing else.
    }
    for (const CLI::Option* option : listed.app.get_options()) {
      if (option->get_lnames().empty()) continue;
      const std::string flag = "--" + option->get_lnames().front();
      flags[entry.name] += flag + " ";
      const std::string choices = fixed_choices(option->get_type_name());
      if (!choices.empty()) values.emplace(flag, choices);
    }
  }
  print(fmt::format(completion_script, fmt::arg("commands", fmt::join(names, " ")),
                    fmt::arg("flags", case_lines(flags)), fmt::arg("values", case_lines(values))));
  return 0;
}

}  // namespace pendula::cli
