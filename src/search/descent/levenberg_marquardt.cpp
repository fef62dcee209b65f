#include "search/descent/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>

#include "problem/elimination.hpp"
#include "problem/normal.hpp"
#include "search/box.hpp"

namespace pendula::search {
namespace {

using problem::NormalEquations;
using problem::Parameter;
using problem::Point;

/// One start's progress.
class LmState {
 public:
  LmState(const Point& start, NormalEquations normal)
      : descent_{start, start, normal.evaluation.objective},
        normal_(std::move(normal)),
        earlier_objective_(descent_.objective) {
    if (std::isfinite(descent_.objective)) descent_.status = Status::iteration_limit;
  }

  const Descent& descent() const { return descent_; }

  /// The next point to try; null once the search has ended.
  Proposal* next(const std::vector<Parameter>& parameters, double tolerance,
                 const auto& is_affordable) {
    const double least = tolerance * descent_.objective;
    while (descent_.status == Status::iteration_limit) {
      if (!correcting_) proposal_ = propose(parameters, descent_.last, normal_, damping_);
      if (proposal_.predicted_reduction > least && is_affordable(proposal_.point))
        return &proposal_;
      // A step may cost too much, or be spoilt by a bound on a segment's own parameter. A shorter
      // one mends both.
      if (std::abs(proposal_.predicted_reduction) <= least || damping_ > most_damping) {
        descent_.status = Status::converged;
      }
      correcting_ = false;
      shorten();
    }
    return nullptr;
  }

  /// Ends a search that could not come near `best`, even by many more steps like its next.
  void abandon_if_hopeless(double best) {
    constexpr int fewest_iterations = 5;  // the first steps only settle the damping
    constexpr double lookahead_steps = 10;
    constexpr double abandon_ratio = 2;  // side troughs lie further above the best than this
    if (descent_.status != Status::iteration_limit || descent_.iterations < fewest_iterations)
      return;
    if (descent_.objective - lookahead_steps * proposal_.predicted_reduction >
        abandon_ratio * best) {
      descent_.status = Status::abandoned;
    }
  }

  /// Along a flat valley, or across a kink, the steps never quite end. A search has converged when
  /// many of them have together gained less than the share `negligible`.
  void stop_if_stalled(double negligible) {
    constexpr int window = 10;
    if (descent_.status != Status::iteration_limit || descent_.iterations % window != 0) return;
    if (earlier_objective_ - descent_.objective < negligible * descent_.objective) {
      descent_.status = Status::converged;
    }
    earlier_objective_ = descent_.objective;
  }

  /// Steps that are cut short for their cost die away as they do at a minimum. The full step tells
  /// the two apart: here it costs too much, and would gain more than the share `significant`.
  void judge_at_step_limit(const std::vector<Parameter>& parameters, double significant,
                           const auto& is_affordable) {
    if (descent_.status != Status::converged && descent_.status != Status::iteration_limit) return;
    const Proposal full = propose(parameters, descent_.last, normal_, least_damping);
    if (full.predicted_reduction > significant * descent_.objective && !is_affordable(full.point))
      descent_.status = Status::step_limit;
  }

  /// A long step along a curved valley leaves its floor, and fails. Once a search is slow, such a
  /// step gets a second one, damped so that it mostly leads back down, and the two count as one.
  /// True if that second-order correction is to be tried before the step is judged.
  bool correct(const std::vector<Parameter>& parameters, const NormalEquations& trial) {
    constexpr int slow = 8;  // iterations
    constexpr double further_damping = 100;
    const double objective = trial.evaluation.objective;
    correcting_ = !correcting_ && descent_.iterations >= slow && std::isfinite(objective) &&
                  objective >= descent_.objective;
    if (!correcting_) return false;
    ++descent_.iterations;
    proposal_.point = propose(parameters, proposal_.point, trial, further_damping * damping_).point;
    return true;
  }

  /// Accepts the proposal if it gains. The damping follows the gain ratio, as in a trust region.
  void learn(NormalEquations trial) {
    ++descent_.iterations;
    const double gain =
        (descent_.objective - trial.evaluation.objective) / proposal_.predicted_reduction;
    if (!(gain > 0)) {
      shorten();
      return;
    }
    descent_.last = std::move(proposal_.point);
    descent_.objective = trial.evaluation.objective;
    normal_ = std::move(trial);
    damping_ = std::max(least_damping, damping_ * (gain > 0.75 ? 0.1 : gain > 0.25 ? 0.5 : 2));
    damping_growth_ = first_growth;
  }

 private:
  static constexpr double least_damping = 1e-12;
  static constexpr double most_damping = 1e12;
  static constexpr double first_growth = 10;

  void shorten() {
    damping_ *= damping_growth_;
    damping_growth_ *= 3;
  }

  Descent descent_;
  NormalEquations normal_;
  double earlier_objective_;
  Proposal proposal_;
  bool correcting_ = false;
  double damping_ = 1e-6;  // small, since the troughs are very narrow
  double damping_growth_ = first_growth;
};

/// Marquardt's damping is in proportion to each parameter's effect. The initial rate of a joint
/// that sticks has almost none, and would leap so far that every step fails. So a rate is damped at
/// least as if it moved its coordinate, which comes just before it, for a short while.
std::vector<problem::Quadratic> damped(const std::vector<Parameter>& parameters,
                                       const NormalEquations& normal, double damping) {
  constexpr double share_of_segment = 0.05;  // less than a link that slides moves for
  std::vector<problem::Quadratic> parts = normal.weighted();
  for (problem::Quadratic& part : parts) {
    Eigen::VectorXd scale = part.hessian.diagonal();
    for (Eigen::Index i = 1; i < scale.size(); ++i) {
      const std::optional<double> seconds = parameters[part.indices[i]].segment_seconds;
      if (!seconds || part.indices[i - 1] + 1 != part.indices[i]) continue;
      scale[i] = std::max(scale[i], std::pow(share_of_segment * *seconds, 2) * scale[i - 1]);
    }
    part.hessian.diagonal() += damping * scale;
  }
  return parts;
}

/// The places of a segment's own parameters among those of its model.
std::vector<Eigen::Index> own_places(const problem::Problem& problem,
                                     const problem::Quadratic& sums) {
  std::vector<Eigen::Index> places;
  for (Eigen::Index i = 0; i < sums.gradient.size(); ++i) {
    if (problem.parameters()[sums.indices[i]].segment) places.push_back(i);
  }
  return places;
}

/// Minimises one segment's sum of squares over its own parameters, and updates its block.
void settle_segment(const problem::Problem& problem, const problem::Steps& steps,
                    std::size_t segment, Point& point, NormalEquations::Block& block) {
  const std::vector<Eigen::Index> own = own_places(problem, block.sums);
  const auto over_own = [&](const NormalEquations::Block& whole) {
    return NormalEquations{{whole.squares}, {{whole.sums.over(own), whole.squares}}};
  };
  const auto at = [&](const Point& trial) {
    const NormalEquations::Block there = problem.linearise_segment(trial, steps, segment).blocks[0];
    if (there.squares < block.squares) block = there;
    return over_own(there);
  };
  point = minimise(problem.parameters(), point, over_own(block), at,
                   {.iterations = 40, .tolerance = 1e-4});
  // What gradient is left lies across a kink, and predicts what no step can give.
  block.sums.gradient(own).setZero();
}

/// Among hundreds of segments a few are always far from linear, where the motion is most chaotic or
/// a joint sticks, and they would hold every step short. So before a trial is judged, those with
/// most to gain from their own states are settled on their own, at a small share of the cost.
void settle_segments(const problem::Problem& problem, const problem::Steps& steps, Proposal& trial,
                     NormalEquations& normal) {
  constexpr double least_share = 0.02;  // of the whole step's gain
  constexpr std::size_t one_in = 16;    // of the segments, at most: about an iteration's work
  if (!std::isfinite(normal.evaluation.objective)) return;
  std::vector<std::pair<double, std::size_t>> gains;
  for (std::size_t segment = 0; segment < normal.blocks.size(); ++segment) {
    const NormalEquations::Block& block = normal.blocks[segment];
    const double gain =
        block.weight * block.sums.over(own_places(problem, block.sums)).explained() / 2;
    if (gain > least_share * trial.predicted_reduction) gains.emplace_back(gain, segment);
  }
  std::ranges::sort(gains, std::greater());
  gains.resize(std::min(gains.size(), 1 + normal.blocks.size() / one_in));
  for (const auto& [gain, segment] : gains) {
    settle_segment(problem, steps, segment, trial.point, normal.blocks[segment]);
  }
  normal = problem::assemble(problem.spec(), std::move(normal.blocks));
}

}  // namespace

std::string_view name(Status status) {
  constexpr std::array names{"converged", "iteration_limit", "failed", "abandoned", "step_limit"};
  return names.at(static_cast<std::size_t>(status));
}

const Descent& best_of(const std::vector<Descent>& descents) {
  return *std::ranges::min_element(descents, {},
                                   [](const Descent& one) { return or_infinite(one.objective); });
}

Proposal propose(const std::vector<Parameter>& parameters, const Point& point,
                 const NormalEquations& normal, double damping) {
  problem::Elimination elimination(parameters, &point);
  const problem::Quadratic shared = elimination.reduce(damped(parameters, normal, damping));
  // No descent could leave a width or a frequency of 0, nor return from a width that is huge.
  constexpr double most_change = 2;
  const Eigen::VectorXd best =
      minimise_within_bounds(shared, parameters, point, problem::solve_semidefinite, most_change);
  Point step(point.size());
  for (Eigen::Index i = 0; i < best.size(); ++i) step[shared.indices[i]] = best[i];
  elimination.substitute(step);

  Proposal proposal{point};
  for (const auto& [sums, squares, weight] : normal.blocks) {
    Eigen::VectorXd own(sums.indices.size());
    for (Eigen::Index i = 0; i < own.size(); ++i) {
      const std::size_t index = sums.indices[i];
      own[i] = step[index];
      proposal.point[index] = parameters[index].moved(point[index], own[i]);
    }
    proposal.predicted_reduction -=
        weight * own.dot(sums.gradient + 0.5 * sums.hessian.lazyProduct(own));
  }
  return proposal;
}

Point minimise(const std::vector<Parameter>& parameters, const Point& start,
               NormalEquations at_start, const std::function<NormalEquations(const Point&)>& at,
               const DescentOptions& options) {
  LmState state(start, std::move(at_start));
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    const Proposal* trial = state.next(parameters, options.tolerance, [](auto&) { return true; });
    if (trial == nullptr) break;
    state.learn(at(trial->point));
  }
  return state.descent().last;
}

std::vector<Descent> descend(const problem::Problem& problem, std::span<const Point> starts,
                             const problem::Steps& steps, const DescentOptions& options) {
  const double negligible = negligible_share(problem.spec());
  const bool segmented = problem.segments().size() > problem.spec().runs.size();
  const auto is_affordable = [&](const Point& point) {
    return options.most_steps == 0 || !(problem.least_steps(point) > options.most_steps);
  };
  std::vector<LmState> states;
  std::vector<NormalEquations> normals = problem.linearise(starts, steps, options.device);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    states.emplace_back(starts[i], std::move(normals[i]));
  }
  for (int iteration = 0;; ++iteration) {
    std::vector<std::pair<LmState*, Proposal*>> active;
    std::vector<Point> trials;
    double best = HUGE_VAL;
    for (const LmState& state : states) best = std::fmin(best, state.descent().objective);
    for (LmState& state : states) {
      if (options.abandon) state.abandon_if_hopeless(best);
      if (Proposal* trial = state.next(problem.parameters(), options.tolerance, is_affordable)) {
        active.emplace_back(&state, trial);
        trials.push_back(trial->point);
      }
    }
    if (active.empty() || iteration == options.iterations) break;
    normals = problem.linearise(trials, steps, options.device);
    for (std::size_t i = 0; i < active.size(); ++i) {
      const auto [state, trial] = active[i];
      if (segmented) settle_segments(problem, steps, *trial, normals[i]);
      if (segmented || !state->correct(problem.parameters(), normals[i]))
        state->learn(std::move(normals[i]));
      state->stop_if_stalled(negligible);
    }
  }
  constexpr double near_limit = 0.9;  // further off, a costly step comes from a poor linearisation
  const double significant = significant_chi_square / 2 / problem::residual_count(problem.spec());
  for (LmState& state : states) {
    if (options.most_steps > 0 &&
        problem.least_steps(state.descent().last) > near_limit * options.most_steps)
      state.judge_at_step_limit(problem.parameters(), significant, is_affordable);
  }
  return transformed(states, &LmState::descent);
}

}  // namespace pendula::search
