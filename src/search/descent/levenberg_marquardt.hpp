// The local optimiser: bounded Levenberg–Marquardt, for many starts side by side.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"

namespace pendula::search {

/// At the `step_limit`, a point that needs more than the `most_steps` would fit clearly better.
enum class Status { converged, iteration_limit, failed, abandoned, step_limit };

std::string_view name(Status status);

/// One local search.
struct Descent {
  problem::Point first;
  problem::Point last;
  double objective = 0;  ///< NaN if it failed
  Status status = Status::failed;
  int iterations = 0;

  void serialize(auto& archive) { archive(first, last, objective, status, iterations); }
};

/// Three sigma: two fits that differ by more do not differ by chance.
inline constexpr double significant_chi_square = 9;

/// The share of the objective that is a fifth in χ², and so under half a sigma in any parameter.
inline double negligible_share(const problem::Spec& spec) {
  return 0.1 / problem::residual_count(spec);
}

/// The one with the lowest objective; the first, if all failed.
const Descent& best_of(const std::vector<Descent>& descents);

/// One step.
struct Proposal {
  problem::Point point;
  double predicted_reduction = 0;  ///< of the objective, by the undamped model
};

/// The minimum of the damped model. The shared parameters are solved for exactly within their
/// bounds, since a coefficient that rests on zero is the usual case; the others stop at theirs.
Proposal propose(const std::vector<problem::Parameter>& parameters, const problem::Point& point,
                 const problem::NormalEquations& normal, double damping);

struct DescentOptions {
  int iterations = 200;
  double tolerance = 1e-9;  ///< stop when a step would gain less than this share of the objective
  bool abandon = false;     ///< give up the starts that are stuck far above the best of them
  bool heavier = true;      ///< advance() follows the best start into heavier damping
  double most_steps = 0;    ///< if not 0, no step is taken to a point whose trajectory needs more
  integrate::Device device{};
};

/// The least of any sum of squares, given its normal equations at the start and a way to others.
problem::Point minimise(const std::vector<problem::Parameter>& parameters,
                        const problem::Point& start, problem::NormalEquations at_start,
                        const std::function<problem::NormalEquations(const problem::Point&)>& at,
                        const DescentOptions& options);

/// Descends from each start at fixed steps.
std::vector<Descent> descend(const problem::Problem& problem,
                             std::span<const problem::Point> starts, const problem::Steps& steps,
                             const DescentOptions& options = {});

}  // namespace pendula::search
