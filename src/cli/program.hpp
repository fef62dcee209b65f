// The command line: the list of commands, and the choice among them.
#pragma once

#include <span>

#include "cli/command.hpp"

namespace pendula::cli {

/// Parses and runs the arguments that follow the program's name, and returns the exit status.
/// Errors leave as exceptions.
int run(std::vector<std::string> arguments);

/// The same for a command that another has prepared.
int run(Command& command);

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
