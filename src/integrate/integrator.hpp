// The back end: what a problem asks of whatever integrates its segments.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "integrate/inputs.hpp"
#include "integrate/options.hpp"
#include "integrate/samples.hpp"
#include "model/family.hpp"

namespace pendula::integrate {

namespace cuda {
class Stream;
struct Task;
}  // namespace cuda

/// A level says how finely to integrate. A method with equal steps takes them 2^(−level/4) seconds
/// long, and one that controls its error holds a step's to 10^(−level/4). The textbook solvers
/// ignore it.
double lane_step(double level);
double step_tolerance(double level);

/// What the tolerance is a share of. An output of a few microns must not be held only to the
/// tolerance of an angle.
double error_scale(const model::Family& family, std::span<const double> output);

/// Levels in use are multiples of this. Finer ones would waste fewer steps, but a segment's
/// residuals are laid out and kept for each.
inline constexpr double level_spacing = 0.25;
inline double level_at_least(double level) {
  return std::ceil(level / level_spacing) * level_spacing;
}

/// The share of the tolerance that probes may take, since other times and nodes may err more.
inline constexpr double probed_share = 0.5;

/// A probe is compared at so many times, beside its end.
inline constexpr int usual_time_count = 320;

/// Where the search for a level begins, and how far it may go either way.
struct LevelRange {
  double coarsest = 0;
  double first = 0;
  double finest = 0;
  double gain = 0;               ///< the factor by which a level usually cuts the error
  std::optional<double> lively;  ///< the seconds from the start in which the motion is fastest
  int time_count = usual_time_count;
  double share = probed_share;
  int trials = 1;  ///< of slightly different steps, all of which a level must pass

  /// Errors at a kink depend on how the stages happen to fall, so fewer may pass by chance.
  static constexpr int enough_trials = 4;

  /// For errors that change erratically with the step, and from one node to the next.
  void widen_margin() {
    trials = enough_trials;
    share = probed_share / 2;
  }
};

/// One segment of a recording on one solver. Safe to share between threads. A failed trajectory
/// gives NaN, and does not disturb the others.
class Integrator {
 public:
  Integrator(Samples samples, const Options& options)
      : samples_(std::move(samples)), options_(options) {}
  virtual ~Integrator() = default;

  const Options& options() const { return options_; }
  const std::vector<double>& times() const { return samples_.time; }

  /// For each trajectory, the sums_size(batch.directions) sums over the residuals.
  virtual std::vector<double> sums(const Batch& batch, double level) const = 0;

  /// For a GPU: the source of the kernel that gives those sums, and the segment's data on the card.
  virtual std::string gpu_source(int directions) const = 0;
  virtual cuda::Task gpu_task(cuda::Stream& stream, double level) const = 0;

  /// The motion at rising times from zero, as [trajectory][time][the states, and then the outputs
  /// of a custom model]. Each value is followed by its derivatives along the batch's directions.
  virtual std::vector<double> record(const Batch& batch, std::span<const double> times,
                                     double level) const = 0;

  /// What the tolerance applies to, trajectory by trajectory: by this solver, or by CVODE.
  virtual std::vector<double> probe(const Batch& batch, std::span<const double> times, double level,
                                    bool by_cvode) const = 0;

  /// The levels of the solver simd.
  virtual LevelRange lane_levels(const Batch& batch, double tolerance) const = 0;

  /// What to add to each level for these trajectories, or what was added to the level `in_use`.
  virtual double level_offset(const Batch& /*batch*/, std::optional<double> /*in_use*/) const {
    return 0;
  }

  /// A faster method that gives no derivatives, and may not meet the tolerance. This integrator
  /// passes on to it the levels from `faster_levels` on.
  virtual const Integrator* faster(const Batch& /*batch*/) const { return nullptr; }
  static constexpr double faster_levels = 1000;
  /// Steps longer than a second have levels below zero.
  static bool is_faster(double level) { return level > faster_levels / 2; }

  /// The fewest steps at which the lanes integrate the whole batch stably.
  virtual double least_steps(const Batch& batch) const = 0;

  /// Whether any trajectory has to go to CVODE's BDF.
  virtual bool is_stiff(const Batch& /*batch*/, double /*level*/) const { return false; }

 protected:
  Samples samples_;
  Options options_;
};

/// The samples [first, last) of a run, which must outlive its integrator.
struct Window {
  const recording::Series* run;
  std::size_t first;
  std::size_t last;
};

/// An integrator for each window. `damping` has the built-in terms in use.
std::vector<std::unique_ptr<Integrator>> prepare(const model::Family& family,
                                                 const std::vector<const model::TermInfo*>& damping,
                                                 std::span<const Window> windows,
                                                 const Options& options);

}  // namespace pendula::integrate
