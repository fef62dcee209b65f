// The SIMD kernels' interface, on plain arrays. Each instruction set is a translation unit of its
// own, which instantiates nothing that another could share: the linker might otherwise keep an
// AVX-512 copy of some inline function, and an older processor would crash on it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "integrate/inputs.hpp"

namespace pendula::model {
struct Assembly;
}

namespace pendula::integrate {
struct SystemTask;
enum class Ending;
}  // namespace pendula::integrate

namespace pendula::integrate::lanes {

/// The steppers report the motion at knots: each link's angle, its rate times the step and, if N is
/// 3, its acceleration times the step's square. Between two knots the motion is the Hermite
/// polynomial through these jets.
template <class T, std::size_t N>
using Jet = std::array<T, N>;

/// The multistep method's steps are so short that a quintic over five of them errs little more than
/// they do. It gains nothing across the jumps of dry friction, where a cubic spans each step.
constexpr bool has_quintics(const Equations& equations) {
  return is_multistep(equations) && !equations.dry;
}
constexpr int steps_between_knots(std::size_t jet_size) { return jet_size == 3 ? 5 : 1; }

/// One residual, linear in a link's jets at two successive knots:
/// weights · (the jet before, the jet after, the sensor's offset) − target.
/// The alignment lets a GPU load two numbers at once.
struct alignas(16) Row {
  double weights[7];
  double target;
};

/// Evenly spaced knots from time zero.
struct TimeGrid {
  Equations equations;
  double step = 0;
  std::size_t intervals = 0;               ///< between knots
  const model::Assembly* terms = nullptr;  ///< a user's, for one link without derivatives
  std::size_t term_inputs = 0;             ///< their constants, which follow the other inputs
};

/// The residuals of a segment. `first` has the number of the first row of each link in each
/// interval, and then the count of all rows. Those rows are triangular: the first k weights of the
/// one numbered k are zero.
struct Rows {
  const Row* rows = nullptr;
  const std::uint32_t* first = nullptr;
};

struct Times {
  const double* values = nullptr;
  std::size_t count = 0;
  bool with_rates = true;
};

struct Kernel {
  /// Writes sums_size(batch.directions) numbers for each trajectory.
  void (*sums)(const TimeGrid&, const Batch&, const Rows&, double* out);
  /// Writes [trajectory][time][link][angle, rate][the value, and its slope in each direction].
  void (*record)(const TimeGrid&, const Batch&, const Times&, double* out);
  /// Integrates equations that are given as programs.
  void (*interpret)(const SystemTask&, Ending* endings);
};

extern const Kernel baseline;
extern const Kernel avx2;
extern const Kernel avx512;

/// The kernel of simd_target().
const Kernel& current_kernel();

}  // namespace pendula::integrate::lanes
