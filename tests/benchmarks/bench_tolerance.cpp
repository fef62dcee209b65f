// How often some node of a random two-link sweep misses the default tolerance.
//
//   bench_tolerance FIRST_SEED SWEEPS DRY_SCALE TERM...
#include <fmt/format.h>

#include <span>

#include "support/sweeps.hpp"

int main(int argc, char** argv) try {
  using namespace pendula;
  if (argc < 5) return 2;
  const unsigned first = std::stoul(argv[1]), count = std::stoul(argv[2]);
  const double dry_scale = std::stod(argv[3]);
  const double tolerance = integrate::tolerance({});
  for (const char* term : std::span(argv + 4, argv + argc)) {
    int warned = 0, missed = 0;
    double worst = 0;
    for (unsigned seed = first; seed < first + count; ++seed) {
      const auto [surface, grid] = test::random_two_link_sweep(term, seed, dry_scale);
      const auto [actual, estimated] = test::grid_errors(surface, grid);
      if (estimated > tolerance) {
        ++warned;
      } else {
        missed += actual > tolerance ? 1 : 0;
        worst = std::max(worst, actual);
      }
    }
    fmt::print(
        "  {}: of {} sweeps, {} warn. Of the others, {} miss the tolerance, and the largest error "
        "is {:.2g} rad\n",
        term, count, warned, missed, worst);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_tolerance: %s\n", error.what());
  return 1;
}
