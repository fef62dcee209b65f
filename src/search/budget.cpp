#include "search/budget.hpp"

#include <algorithm>
#include <cmath>

#include "problem/segments.hpp"

namespace pendula::search {
namespace {

/// A swing that the samples can show needs at most so many steps for each, without damping.
constexpr double most_steps_a_sample = 30;

/// Until it is at rest, a link with α1 = 15 needs so many.
constexpr double most_steps_for_damping = 6e4;

/// Damping that needs more for each sample acts between two of them, where no recording shows it.
constexpr double most_damping_steps_a_sample = 300;

/// A descent's iterations together may take so many times the budget of one trajectory.
constexpr double most_full_trajectories = 40;

/// Each round halves the steps, so that all of them allow some thirty times the damping.
constexpr int most_rounds = 5;

}  // namespace

double step_budget(const problem::Spec& spec) {
  double steps = 0;
  double seconds = 0;
  for (const problem::Run& run : spec.runs) {
    const std::size_t moving = problem::moving_samples(run.data);
    const auto samples = static_cast<double>(moving);
    steps += most_steps_a_sample * samples +
             std::min(most_steps_for_damping, most_damping_steps_a_sample * samples);
    seconds += run.data.time[moving - 1] - run.data.time.front();
  }
  return steps / seconds;
}

void advance(const problem::Problem& problem, double budget, double accuracy,
             const DescentOptions& options, std::vector<Descent>& descents) {
  double seconds = 0;
  for (const problem::Run& run : problem.spec().runs)
    seconds += run.data.time.back() - run.data.time.front();
  budget = seconds > 0 ? budget * seconds : most_steps_for_damping;
  const double negligible = negligible_share(problem.spec());
  std::vector<Descent*> active;
  for (Descent& descent : descents) {
    descent.objective = NAN;
    descent.status = Status::abandoned;
    if (problem.least_steps(descent.last) <= most_overrun * budget) active.push_back(&descent);
  }
  for (int round = 0; round < most_rounds && !active.empty(); ++round) {
    std::vector<problem::Point> starts;
    double needed = 0;
    for (const Descent* descent : active) {
      starts.push_back(descent->last);
      needed = std::max(needed, problem.least_steps(descent->last));
    }
    const double most_steps = std::max(budget, needed);
    problem::Steps steps = problem.calibrate(starts, accuracy);
    if (round > 0) {
      steps = steps.scaled(0.5);
      needed *= 2;
    }
    DescentOptions own = options;
    own.most_steps = most_steps;
    own.iterations = static_cast<int>(std::min<double>(
        options.iterations, most_full_trajectories * budget / std::max(needed, 1.0)));

    const std::vector<Descent> ends = descend(problem, starts, steps, own);
    const double best = best_of(ends).objective;
    std::vector<Descent*> outgrown;
    for (std::size_t i = 0; i < ends.size(); ++i) {
      Descent& descent = *active[i];
      const double needs = problem.least_steps(ends[i].last);
      const bool gained = !(descent.objective - ends[i].objective < negligible * ends[i].objective);
      descent = {descent.first, ends[i].last, ends[i].objective, ends[i].status,
                 descent.iterations + ends[i].iterations};
      const bool goes_on = options.heavier && gained && descent.objective == best;
      if (goes_on && needs > stability_margin * needed) outgrown.push_back(&descent);
    }
    active = std::move(outgrown);
  }
}

}  // namespace pendula::search
