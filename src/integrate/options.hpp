#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pendula::integrate {

enum class Solver { simd, cvode, euler, rk23, rk45 };

std::string_view name(Solver solver);

/// True for the solvers whose steps are refined until the tolerance on the angle holds.
constexpr bool is_refined(Solver solver) {
  return solver == Solver::simd || solver == Solver::cvode;
}

/// Where the trajectories of a sweep run, or those of a fit's starts.
enum class Device { cpu, gpu };

/// Steps that serve only for the objective on a CPU can be those of a faster method.
enum class Use { derivatives, values };

struct Options {
  Solver solver = Solver::simd;
  /// simd and cvode: the angle's error over a segment, in rad. rk23 and rk45: the relative
  /// tolerance of a step. Zero takes the default: 1e-5 rad, or 1e-3.
  double tolerance = 0;
  /// Euler's step in seconds. Zero takes a tenth of the interval between samples.
  double step = 0;
};

/// The tolerance in force: the one given, or the solver's default.
double tolerance(const Options& options);

/// Changes whenever a release would give other bits for the same task.
inline constexpr int numerics_version = 21;

/// The instruction sets that this build and this processor both have, the best first: of "avx512",
/// "avx2" and "baseline". The environment's PENDULA_SIMD names the best that may be used.
std::vector<std::string> simd_targets();

/// The set that this thread's lanes use: by default the best.
std::string simd_target();

/// Chooses one of simd_targets() for the calling thread.
void use_simd_target(std::string_view target);

}  // namespace pendula::integrate
