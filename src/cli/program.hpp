// The command line: the list of commands, and the choice among them.
#pragma once

#include <span>

#include "cli/command.hpp"

namespace pendula::cli {

/// How a command ended.
struct Ending {
  int status = 0;
  std::optional<driver::Estimate> estimate;  ///< of --part trial
};

/// Parses and runs the arguments that follow the program's name. Errors leave as exceptions.
Ending run(std::vector<std::string> arguments);

struct CommandEntry {
  const char* name;
  int (*function)(Command&);
  const char* summary;
  const char* examples;  ///< one on each line
};

/// In the order of the help.
std::span<const CommandEntry> commands();

int init(Command& command);
int report(Command& command);
int submit(Command& command);
int merge(Command& command);
int track(Command& command);
int completion(Command& command);

}  // namespace pendula::cli
