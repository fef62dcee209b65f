// The commands that other programs carry out: report and track.
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/console.hpp"
#include "cli/program.hpp"
#include "parallel/process.hpp"
#include "store/reader.hpp"

namespace pendula::cli {
namespace {

constexpr int status_no_libraries = 86;

/// Its first argument is the package's place, which takes that of the current folder on the path.
/// Its standard input ends when pendula does, however that ends, and takes its workers with it.
constexpr std::string_view python_starter = R"(
import os, runpy, signal, sys, threading
threading.Thread(target=lambda: (os.read(0, 1), os.killpg(0, signal.SIGKILL)), daemon=True).start()
sys.path[:] = [sys.argv.pop(1)] + [folder for folder in sys.path if folder]
try:
    import h5py, matplotlib, numpy, pendula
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

/// Ends the child's process group if a signal comes first.
int wait_for(pid_t child) {
  int status = 0;
  try {
    while (waitpid(child, &status, WNOHANG) == 0) {
      parallel::check_signals();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  } catch (const parallel::Exit&) {
    killpg(child, SIGKILL);
    waitpid(child, nullptr, 0);
    throw;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : parallel::status_failed;
}

/// Runs a program in a process group of its own, with a pipe from this one as its standard input.
/// Returns the exit status; nothing if there is no such program.
std::optional<int> run_program(std::vector<std::string> words) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &actions, &attributes, as_argv(words).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  const std::optional<int> status = error == 0 ? std::optional(wait_for(child)) : std::nullopt;
  for (const int end : ends) close(end);
  return status;
}

int run_python(const std::vector<std::string>& arguments) {
  const std::filesystem::path package = own_folder().parent_path() / "share/pendula/python";
  const char* chosen = std::getenv("PENDULA_PYTHON");
  const std::string python =
      chosen != nullptr ? chosen : (own_folder() / PENDULA_FOUND_PYTHON).string();
  std::vector<std::string> words{python, "-c", fmt::format(python_starter, status_no_libraries),
                                 package.string()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::optional<int> status = run_program(words);
  if (status && status != status_no_libraries) return *status;
  throw std::runtime_error(fmt::format(
      "the report needs a Python with numpy, h5py and matplotlib, which {} is not. Run "
      "`apt install python3-h5py python3-matplotlib` or `pip install h5py matplotlib`, or name "
      "another interpreter in PENDULA_PYTHON. It also needs Pendula's own package, which an "
      "executable cannot find once it is copied out of its installation",
      python));
}

}  // namespace

int draw_report(const std::vector<std::filesystem::path>& results, const std::filesystem::path& out,
                bool force, const std::function<void(const std::string&)>& announce) {
  const std::filesystem::path file =
      (out.empty() ? results.front().parent_path() : out) / "report.html";
  support::Destination destination{
      .file = file, .inputs = results, .chosen = !out.empty(), .force = force, .notify = tell};
  for (const std::filesystem::path& result : results) {
    const store::Provenance provenance = store::ResultReader(result).provenance();
    destination.source += fmt::format("{} {} ", result.stem().string(), provenance.identity);
  }
  destination.source = support::crc_of_text(destination.source).text();

  const parallel::DeferSignals deferral;
  support::Outputs outputs(std::move(destination));
  std::vector<std::string> arguments{"--out=" + outputs.drafts().string(), "--"};
  arguments.insert(arguments.end(), results.begin(), results.end());
  if (const int status = run_python(arguments); status != 0) return status;
  outputs.commit();
  announce(file.string());
  return 0;
}

int report(Command& command) {
  std::vector<std::string> files;
  std::string out;
  bool force = false;
  command.app.add_option("RESULT", files, "Result files")->required();
  command.add_text("--out", "DIR", "Where the page goes (beside the first input)", out);
  command.app.add_flag("--force", force, "Replace an earlier report, which is otherwise kept");
  command.parse();
  if (!parallel::is_root()) return 0;
  return draw_report({files.begin(), files.end()}, out, force,
                     [](const std::string& page) { print(page + "\n"); });
}

int track(Command& command) {
  // All arguments are the tracker's own, --help too.
  command.app.prefix_command()->allow_extras()->set_help_flag();
  command.parse();
  std::vector<std::string> words = command.request.job.arguments;
  if (!parallel::is_root()) return 0;
  words[0] = (own_folder() / "pendula-track").string();
  execv(words[0].c_str(), as_argv(words).data());
  words[0] = "pendula-track";
  execvp(words[0].c_str(), as_argv(words).data());
  throw std::runtime_error(
      "pendula-track is not installed. It is built where the libraries of FFmpeg and OpenCV are "
      "found (on Debian: libavcodec-dev libavformat-dev libavutil-dev libswscale-dev "
      "libopencv-core-dev libopencv-imgproc-dev libopencv-video-dev)");
}

}  // namespace pendula::cli
