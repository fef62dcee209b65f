// The commands that other programs carry out: report and track.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "parallel/process.hpp"

namespace pendula::cli {
namespace {

constexpr int status_no_libraries = 86;

/// Its first argument is the package's place, which takes that of the current folder on the path.
constexpr std::string_view python_starter = R"(
import runpy, sys
sys.path[:] = [sys.argv.pop(1)] + [folder for folder in sys.path if folder]
try:
    import h5py, matplotlib, numpy
except Exception:
    sys.exit({})
runpy.run_module("pendula", run_name="__main__", alter_sys=True)
)";

std::filesystem::path own_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

/// The exit status; nothing if there is no such program.
std::optional<int> run_program(std::vector<std::string> words, Page page) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (page == Page::told) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &actions, nullptr, as_argv(words).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : parallel::status_failed;
}

std::vector<std::string> interpreters() {
  if (const char* chosen = std::getenv("PENDULA_PYTHON")) return {chosen};
  return {"python3", "/usr/bin/python3", "python"};
}

int become_tracker(std::vector<std::string> words) {
  if (!parallel::is_root()) return 0;
  words[0] = (own_folder() / "pendula-track").string();
  execv(words[0].c_str(), as_argv(words).data());
  words[0] = "pendula-track";
  execvp(words[0].c_str(), as_argv(words).data());
  throw std::runtime_error(
      "pendula-track is not installed. It is built where FFmpeg's libraries are found (on Debian: "
      "libavcodec-dev libavformat-dev libavutil-dev libswscale-dev)");
}

}  // namespace

int draw_report(const std::vector<std::string>& arguments, Page page) {
  const std::filesystem::path package = own_folder().parent_path() / "share/pendula/python";
  for (const std::string& python : interpreters()) {
    std::vector<std::string> words{python, "-c", fmt::format(python_starter, status_no_libraries),
                                   package.string()};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const std::optional<int> status = run_program(words, page);
    if (status && status != status_no_libraries) return *status;
  }
  throw std::runtime_error(fmt::format(
      "the report needs a Python with numpy, h5py and matplotlib, and none of {} has them. Run "
      "`apt install python3-h5py python3-matplotlib` or `pip install h5py matplotlib`, or name an "
      "interpreter in PENDULA_PYTHON",
      fmt::join(interpreters(), ", ")));
}

void add_report(Program& program) {
  struct Choice {
    std::vector<std::string> files;
    std::string out;
  };
  const auto choice = std::make_shared<Choice>();
  CLI::App& command =
      program.add("report", "Figures, and one self-contained HTML page",
                  "pendula report results/swing/fit.h5\n"
                  "pendula report results/rods/fit.h5 results/rods/sweep.h5 --out paper/",
                  [=] {
                    std::vector<std::string> words = choice->files;
                    words.insert(words.begin(), "--");
                    if (!choice->out.empty()) words.insert(words.begin(), "--out=" + choice->out);
                    return parallel::is_root() ? draw_report(words, Page::printed) : 0;
                  });
  command.add_option("RESULT", choice->files, "Result files")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  add_value(command, "--out", "DIR", "Where the page goes (beside the first input)",
            [=](const study::Value& value) { choice->out = value.content; });
}

void add_track(Program& program) {
  CLI::App& command =
      program.add("track", "Angles from a video", "pendula track swing.mp4 --out swing",
                  [&program] { return become_tracker(program.arguments()); });
  // All arguments are the tracker's own, --help too.
  command.prefix_command()->allow_extras()->set_help_flag();
}

}  // namespace pendula::cli
