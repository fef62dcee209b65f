// What a sweep of two links asks of an x86 processor, as lines of "name value" for bench_limit.py:
// its time, how often it runs each instruction, and the latency of one evaluation.
//
//   bench_limit [--quick]
#ifdef __x86_64__
#include <ucontext.h>
#include <x86intrin.h>

#include <csignal>

#include "measuring.hpp"
#include "model/double_link.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern const char __executable_start, etext;

namespace pendula {
namespace {

/// For each address of the program's own code, counted from its start.
std::vector<std::uint32_t> executions(static_cast<std::size_t>(&etext - &__executable_start));

/// With the trap flag set, the processor raises a signal after every instruction.
template <class Work>
void count_executions(const Work& work) {
  constexpr std::uint64_t trap_flag = 0x100;
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* context) {
    const auto address = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
    const auto offset = address - reinterpret_cast<std::uintptr_t>(&__executable_start);
    if (offset < executions.size()) ++executions[offset];
  };
  sigaction(SIGTRAP, &action, nullptr);
  std::ranges::fill(executions, 0);
  __writeeflags(__readeflags() | trap_flag);
  work();
  __writeeflags(__readeflags() & ~trap_flag);
}

/// Each stage's rates wait for the accelerations of the last. On single numbers the processor has
/// units to spare, so this takes as long as the longest chain of dependent operations.
template <model::Joints Known>
[[gnu::noinline, gnu::flatten, gnu::target("fma")]] double run_stages(double size, int count) {
  model::DoubleLink<double> model;
  for (std::size_t i = 0; i < model.k.size(); ++i) model.k[i] = size / static_cast<double>(1 + i);
  const auto pose = model.pose_of({{size, size}, {size, size}});
  std::array rate{size, size};
  for (int i = 0; i < count; ++i) {
    const auto acceleration = model.dynamics<Known>(pose, rate, {size, -size}).acceleration;
    for (int link = 0; link < 2; ++link) rate[link] = size + size * (size * acceleration[link]);
  }
  return rate[0] + rate[1];
}

template <model::Joints Known>
void measure(const std::string& term, bool quick) {
  constexpr int stages = 100'000;
  volatile double size = 0.25;  // unknown to the compiler
  [[maybe_unused]] volatile double kept = 0;
  const auto chain = least_times(1, 20, [&](auto) { kept = run_stages<Known>(size, stages); });
  report(term + ".latency.us", chain[0] / stages);

  // Single steps take microseconds, so one pack of nodes and every few segments must stand for all.
  constexpr std::size_t nodes = 16;
  const std::size_t stride = quick ? 30 : 5;
  const auto [surface, grid] = two_link_sweep(term);
  const problem::Problem& problem = surface.problem;
  const search::Tiling tiling(surface, grid);
  const std::size_t middle = grid.nodes() / 2 + nodes;
  const problem::Steps steps = tiling.steps(middle / tiling.count(0));
  std::vector<problem::Point> points;
  points.reserve(nodes);
  for (std::size_t i = 0; i < nodes; ++i)
    points.push_back(surface.at(grid, grid.coordinates(middle + i)));
  std::vector<std::size_t> segments;
  for (std::size_t s = stride / 2; s < steps.levels.size(); s += stride) segments.push_back(s);
  const auto trajectories = static_cast<double>(nodes * segments.size());
  const auto work = [&] {
    for (const std::size_t s : segments) problem.squares(s, points, steps.levels[s]);
  };
  for (const std::string& target : integrate::simd_targets()) {
    if (target == "baseline") continue;
    integrate::use_simd_target(target);
    const double time = least_times(1, 1000, [&](auto) { work(); })[0];
    report(fmt::format("{}.{}.us", term, target), time / trajectories);
    count_executions(work);
    for (std::size_t offset = 0; offset < executions.size(); ++offset) {
      if (executions[offset] > 0)
        report(fmt::format("{}.{}.{:x}", term, target, offset), executions[offset] / trajectories);
    }
  }
}

}  // namespace
}  // namespace pendula

int main(int count, char** /*words*/) try {
  using pendula::model::Joints;
  if (!__builtin_cpu_supports("fma")) return 0;
  pendula::measure<Joints::sliding>("coulomb", count > 1);
  pendula::measure<Joints::sliding_under_load>("bearing", count > 1);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
#else
int main() {}
#endif
