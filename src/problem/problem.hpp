// One set of coefficients against its runs: the parameters, the residuals and the objective.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/mechanics.hpp"
#include "problem/lists.hpp"
#include "problem/parameter.hpp"
#include "problem/spec.hpp"

namespace pendula::integrate::cuda {
class Formula;
}  // namespace pendula::integrate::cuda

namespace pendula::problem {

struct Linearisation;
struct NormalEquations;

/// The samples [first, last) of a run, integrated from an initial state of their own. One link has
/// a segment for each run, and two links have several.
struct Segment {
  std::size_t run = 0;
  std::size_t first = 0;
  std::size_t last = 0;
};

/// How finely each segment is integrated. Holding it makes the objective smooth in the parameters.
struct Steps {
  std::vector<double> levels;
  double error = 0;  ///< the largest error in the angle that was estimated, in rad

  /// So many times as long. Twice is half the work, and thirty times the error.
  Steps scaled(double length) const;
};

/// NaN where a trajectory failed.
struct Evaluation {
  double objective = 0;
  std::vector<double> distances;  ///< the 2-norm of each run's weighted residuals
};

/// The model at a run's sample times, as [coordinate or output][sample].
struct Motion {
  std::vector<std::vector<double>> angle;
  std::vector<std::vector<double>> rate;
  std::vector<std::vector<double>> fitted;       ///< what the sensor would read: with the offset
  std::vector<std::vector<double>> first_order;  ///< a custom model's further states

  /// In the family's order.
  const std::vector<double>& state(std::size_t i) const {
    return i < 2 * angle.size() ? (i % 2 == 0 ? angle : rate)[i / 2]
                                : first_order[i - 2 * angle.size()];
  }
};

/// Immutable, cheap to copy, and safe to share between threads.
class Problem {
 public:
  /// Takes one of the Specs that split() gives. Throws InputError for settings that cannot hold.
  explicit Problem(Spec spec);

  /// The same with the segments that a stored result was cut into, in place of this release's.
  Problem(Spec spec, std::vector<Segment> segments);

  /// The same with these parameters fixed at whatever values a point gives them. Its Spec does not
  /// say so, since a setting there may free another parameter, or be refused at a bound.
  Problem holding(std::span<const std::size_t> indices) const;

  const Spec& spec() const;
  const std::vector<Segment>& segments() const;

  /// Those of the rigs and the damping come first, and then those of each run and segment.
  const std::vector<Parameter>& parameters() const;

  /// Each parameter's `value`.
  Point values() const;

  /// The indices of the parameters of this name: one for each rig, run or segment that has it.
  std::vector<std::size_t> find(std::string_view name) const;

  /// The indices of those that the user's equations name.
  std::vector<std::size_t> written() const {
    return indices_where(parameters(), &Parameter::written);
  }

  /// The parameter's name, followed by its rig in brackets if it has one: `omega0[L100]`.
  std::string label(const std::string& name, std::optional<std::size_t> rig) const;

  /// The coefficients' other forms, and for two links the constants in SI.
  std::vector<Derived> derived(const Point& point) const;

  /// Where the rig's runs each have their own ω0, it takes that of `run`, or else their mean.
  model::Mechanics mechanics(const Point& point, std::size_t rig,
                             std::optional<std::size_t> run = {}) const;

  /// The fewest steps in which the lanes could integrate all segments at this point, stably.
  double least_steps(const Point& point) const;

  /// The coarsest steps at which all these points meet the tolerance: by default the solver's. It
  /// costs about ten evaluations.
  Steps calibrate(std::span<const Point> points, double tolerance = 0,
                  integrate::Use use = integrate::Use::derivatives) const;

  /// Up to 16 points cost about as much as one.
  std::vector<Evaluation> evaluate(std::span<const Point> points, const Steps& steps) const;

  /// The same as a table of arrays over the points: the objective, each run's distance, and each
  /// segment's sum of squares.
  std::vector<double> tabulate(std::span<const Point> points, const Steps& steps) const;

  /// Its two parts: one segment's array, and the first arrays of a table from the segments'.
  std::vector<double> squares(std::size_t segment, std::span<const Point> points,
                              double level) const;
  void add_up(std::span<double> table) const;

  /// The table on a GPU, over the nodes of a point whose parameters are constants or axes. `out`
  /// takes as many of the arrays as it has room for.
  void tabulate_on_gpu(std::span<const integrate::cuda::Formula> point, std::size_t nodes,
                       const Steps& steps, std::span<double> out) const;

  /// Steps that also serve the nodes where errors grow most, and are nowhere coarser. It takes the
  /// segments' arrays of `squares` over the nodes, and the same at steps twice as long. Successive
  /// nodes of a grid need no `coarse` arrays, since their roughness tells which to try.
  Steps refined(Steps steps, std::span<const double> sums, std::span<const double> coarse,
                const std::function<Point(std::size_t)>& point_at, integrate::Use use) const;

  /// The normal equations at each point, by exact derivatives: see normal.hpp.
  std::vector<NormalEquations> linearise(std::span<const Point> points, const Steps& steps,
                                         integrate::Device device = {}) const;

  /// One segment's block alone, without an evaluation.
  NormalEquations linearise_segment(const Point& point, const Steps& steps,
                                    std::size_t segment) const;

  /// The residuals themselves, and their Jacobian.
  Linearisation residuals(const Point& point, const Steps& steps, std::size_t segment) const;

  Motion motion(const Point& point, const Steps& steps, std::size_t run) const;

  /// Whether the motion at this point is so stiff that it goes to CVODE's BDF.
  bool is_stiff(const Point& point, const Steps& steps) const;

  /// The largest difference in the angle from CVODE at a tight tolerance, over all runs.
  double check(const Point& point, const Steps& steps) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace pendula::problem
