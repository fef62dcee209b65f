// The back end: what a problem asks of whatever integrates its segments.
#pragma once

#include <memory>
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
double lane_step(int level);
double step_tolerance(int level);

/// Where the search for a level begins, and how far it may go either way.
struct LevelRange {
  int coarsest = 0;
  int first = 0;
  int finest = 0;
  double gain = 0;  ///< the factor by which a level usually cuts the error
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
  virtual std::vector<double> sums(const Batch& batch, int level) const = 0;

  /// For a GPU: the source of the kernel that gives those sums, and the segment's data on the card.
  virtual std::string gpu_source(int directions) const = 0;
  virtual cuda::Task gpu_task(cuda::Stream& stream, int level) const = 0;

  /// The motion at rising times from zero, as [trajectory][time][the states, and then the outputs
  /// of a custom model]. Each value is followed by its derivatives along the batch's directions.
  virtual std::vector<double> record(const Batch& batch, std::span<const double> times,
                                     int level) const = 0;

  /// What the tolerance applies to, trajectory by trajectory: by this solver, or by CVODE.
  virtual std::vector<double> probe(const Batch& batch, std::span<const double> times, int level,
                                    bool by_cvode) const = 0;

  /// The levels of the solver simd.
  virtual LevelRange lane_levels(const Batch& batch, double tolerance) const = 0;

  /// A faster method that gives no derivatives, and may not meet the tolerance. This integrator
  /// passes on to it the levels from `faster_levels` on.
  virtual const Integrator* faster() const { return nullptr; }
  static constexpr int faster_levels = 1000;

  /// The fewest steps at which the lanes integrate the whole batch stably.
  virtual double least_steps(const Batch& batch) const = 0;

  /// Whether any trajectory has to go to CVODE's BDF.
  virtual bool is_stiff(const Batch& /*batch*/, int /*level*/) const { return false; }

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
