#include <malloc.h>

#include "cli/console.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) {
  using namespace pendula;
#ifdef __GLIBC__
  // A fit makes and frees many arrays the size of its recording. Handing each back to the system,
  // only to fault its pages in again, would take a sixth of the time.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
  return parallel::run_process(
      [&] { return cli::run(std::vector<std::string>(argv + 1, argv + argc)); },
      [](const parallel::Exit& exit) {
        const char* const prefix = parallel::is_failure(exit.status) ? "error: " : "";
        if (!exit.message.empty()) cli::tell(prefix + exit.message);
        cli::release_output();
      });
}
