// The segments' initial states under coefficients that were found without integrating.
#include "methods/estimators.hpp"
#include "problem/variations.hpp"
#include "search/screening.hpp"

namespace pendula::methods {
namespace {

recording::Series samples_of(const recording::Series& data, const problem::Segment& segment) {
  const auto cut = [&](const std::vector<double>& column) {
    return std::vector(column.data() + segment.first, column.data() + segment.last);
  };
  return {data.quantity, cut(data.time), transformed(data.value, cut),
          transformed(data.weight, cut)};
}

/// The states of a run's segments, in order. They share nothing, and together all would wait for
/// the slowest to converge, so each segment is a problem of its own.
std::vector<double> fit_run_states(const search::Fit& fit, std::size_t run) {
  const problem::Run& recorded = fit.problem.spec().runs[run];
  problem::Spec spec = problem::with_coefficients_held(fit.problem, fit.point);
  spec.holdouts.clear();
  spec.segment *= 2;  // so that no segment is cut again
  std::vector<double> states;
  for (const problem::Segment& segment : fit.problem.segments()) {
    if (segment.run != run) continue;
    spec.runs = {{recorded.name, recorded.rig, samples_of(recorded.data, segment)}};
    const problem::Problem alone(spec);
    const search::Screening screening(alone, {.starts = 0});
    const problem::Point start = screening.carried_to(alone, screening.run(0).front().last);
    const problem::Steps steps = alone.calibrate({&start, 1}, 1e-4);
    const search::Descent descent = search::descend(alone, {&start, 1}, steps, {30, 1e-4}).front();
    for (std::size_t i = 0; i < descent.last.size(); ++i) {
      if (alone.parameters()[i].segment == 0U) states.push_back(descent.last[i]);
    }
  }
  return states;
}

}  // namespace

void fit_states(Fits& fits, tasks::Runner& runner) {
  const auto results = for_each_run("states", fits, runner, fit_run_states);
  for (std::size_t k = 0; k < fits.size(); ++k) {
    const std::vector<problem::Parameter>& parameters = fits[k].problem.parameters();
    std::vector<std::size_t> taken(results[k].size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!parameters[i].segment) continue;
      const std::size_t run = *parameters[i].run;
      fits[k].point[i] = results[k][run].at(taken[run]++);
    }
  }
}

}  // namespace pendula::methods
