#include "cli/console.hpp"
#include "cli/program.hpp"
#include "parallel/process.hpp"

int main(int argc, char** argv) {
  using namespace pendula;
  return parallel::run_process(
      [&] {
        return cli::run({argv + 1, argv + argc});
      },
      [](const parallel::Exit& exit) {
        if (exit.message.empty()) return;
        const bool fine = exit.status == 0 || exit.status == parallel::status_stopped;
        cli::tell((fine ? "" : "error: ") + exit.message);
      });
}
