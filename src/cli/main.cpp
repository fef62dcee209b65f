#include "cli/console.hpp"
#include "cli/program.hpp"
#include "parallel/process.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

/// A fit makes and frees many arrays the size of its recording. Handing each back to the system,
/// only to fault its pages in again, would take a sixth of the time.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  using namespace pendula;
  keep_freed_memory();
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
