// merge: finishes the command whose shards lie in a folder.
#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/program.hpp"
#include "store/shards/shard_set.hpp"
#include "support/diagnostics.hpp"
#include "support/refusal.hpp"

namespace pendula::cli {
namespace {

/// The command as it was given, less what suited only the part that wrote the shard.
std::vector<std::string> whole_command(const std::vector<std::string>& arguments) {
  std::vector<std::string> whole;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string flag = arguments[i].substr(0, arguments[i].find('='));
    if (flag != "--part" && flag != "--threads" && flag != "--out") {
      whole.push_back(arguments[i]);
    } else if (flag == arguments[i]) {
      ++i;
    }
  }
  return whole;
}

}  // namespace

int merge(Command& command) {
  std::string results, only;
  command.app.add_option("DIR", results, "The folder of results")->required();
  command.add_text("--only", "NAME", "Whose shards, if DIR holds several commands': sweep", only);
  command.add_summary();
  command.add_threads();
  command.parse();

  const std::filesystem::path folder = std::filesystem::absolute(results);
  const store::Origin origin = store::find_unfinished(results, only);
  if (origin.arguments.empty())
    refuse("{}: a call from Python or C++ left these shards: repeat it to finish them", results);
  // If the folder has been moved since, the command's files are looked for from here.
  std::error_code error;
  std::filesystem::current_path(origin.directory, error);
  if (error) {
    tell(support::diagnostic_line(
        Code::moved_directory,
        fmt::format("the shards' command was run in {} ({}), and is now run here", origin.directory,
                    error.message())));
  }
  std::vector<std::string> arguments = whole_command(origin.arguments);
  arguments.insert(arguments.begin() + 1, {"--out", folder, "--part", "merge"});
  Command resumed(arguments.front(), arguments);
  resumed.request.job.threads = command.request.job.threads;
  resumed.wants_json = command.wants_json;
  resumed.wants_report = command.wants_report;
  return run(resumed);
}

}  // namespace pendula::cli
