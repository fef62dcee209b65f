// Chooses the kernel's instruction set at run time: login and compute nodes differ.

#include <algorithm>
#include <cstdlib>

#include "integrate/lanes/kernel.hpp"
#include "integrate/options.hpp"
#include "support/refusal.hpp"

namespace pendula::integrate {
namespace {

struct Target {
  std::string_view name;
  const lanes::Kernel* kernel;  ///< null if this build or this processor lacks it
};

std::vector<Target> usable_targets() {
  std::vector<Target> targets{
      {"avx512", nullptr}, {"avx2", nullptr}, {"baseline", &lanes::baseline}};
#ifdef PENDULA_X86_KERNELS
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    targets[0].kernel = &lanes::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    targets[1].kernel = &lanes::avx2;
  }
#endif
  if (const char* best = std::getenv("PENDULA_SIMD"); best != nullptr && *best != '\0') {
    const auto first = std::ranges::find(targets, std::string_view(best), &Target::name);
    if (first == targets.end()) {
      refuse("PENDULA_SIMD is '{}'; choose avx512, avx2 or baseline", best);
    }
    targets.erase(targets.begin(), first);
  }
  std::erase_if(targets, [](const Target& target) { return target.kernel == nullptr; });
  return targets;
}

Target& chosen_target() {
  thread_local Target target = usable_targets().front();
  return target;
}

}  // namespace

std::vector<std::string> simd_targets() {
  std::vector<std::string> names;
  for (const Target& target : usable_targets()) names.emplace_back(target.name);
  return names;
}

std::string simd_target() { return std::string(chosen_target().name); }

void use_simd_target(std::string_view target) {
  const std::vector<Target> targets = usable_targets();
  const auto found = std::ranges::find(targets, target, &Target::name);
  if (found == targets.end()) {
    refuse("this processor cannot run the instruction set '{}'", target);
  }
  chosen_target() = *found;
}

const lanes::Kernel& lanes::current_kernel() { return *chosen_target().kernel; }

}  // namespace pendula::integrate
