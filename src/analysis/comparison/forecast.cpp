// Chooses a damping model by its forecast.
#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/comparison/candidates.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

constexpr double allowance = 1.2;

std::size_t training_samples(const recording::Series& data) {
  return problem::moving_samples(data) * 3 / 5;
}

double held_out_rms(const recording::Series& data, const problem::Motion& motion) {
  const std::size_t first = training_samples(data);
  const std::size_t last = problem::moving_samples(data);
  double squares = 0;
  double weights = 0;
  for (std::size_t link = 0; link < data.value.size(); ++link) {
    for (std::size_t i = first; i < last; ++i) {
      const double weight = data.weight.empty() ? 1 : data.weight[link][i];
      squares += std::pow(weight * (data.value[link][i] - motion.fitted[link][i]), 2);
      weights += weight * weight;
    }
  }
  return std::sqrt(squares / weights);
}

/// `judge` has the same runs, with the weights to score them by.
double forecast_error(const search::Fit& fit, const problem::Spec& judge) {
  const problem::Spec& spec = fit.problem.spec();
  const auto too_short = [](const problem::Run& run) { return training_samples(run.data) < 12; };
  if (!std::isfinite(fit.objective) || std::ranges::any_of(spec.runs, too_short)) return missing;
  const problem::Problem training(problem::cut_to(spec, training_samples));
  const search::Descent trained =
      search::refine(training, problem::transfer(fit.problem, fit.point, training));
  if (!std::isfinite(trained.objective)) return missing;

  problem::Spec held = problem::with_coefficients_held(training, trained.last);
  held.runs = spec.runs;
  const problem::Problem whole(std::move(held));
  const problem::Point point =
      !spec.is_segmented()
          ? problem::transfer(training, trained.last, whole)
          : search::refine(whole, problem::transfer(fit.problem, fit.point, whole)).last;
  return mean_of(tabulated(spec.runs.size(), [&](std::size_t run) {
    return held_out_rms(judge.runs[run].data, whole.motion(point, fit.steps, run));
  }));
}

/// By the number of terms.
std::map<std::size_t, std::size_t> finalists(const std::vector<Contender>& contenders) {
  std::map<std::size_t, std::size_t> best;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (!std::isfinite(contenders[i].objective)) continue;
    std::size_t& holder = best.try_emplace(contenders[i].terms, i).first->second;
    if (contenders[i].objective < contenders[holder].objective) holder = i;
  }
  return best;
}

}  // namespace

void add_forecasts(std::vector<Candidate>& all, tasks::Runner& runner) {
  // A robust loss leaves each fit weights of its own, and all must be judged by the same.
  std::map<std::string, const problem::Spec*> judges;
  for (const Candidate& candidate : all) {
    for (const search::Fit& fit : candidate.fitted.fits)
      judges[fit.problem.spec().name] = &fit.problem.spec();
  }
  const auto task = [&](std::size_t i, std::size_t k) {
    const search::Fit& fit = all[i].fitted.fits[k];
    return forecast_error(fit, *judges.at(fit.problem.spec().name));
  };
  const auto errors = runner.gather_groups(
      "forecasts", all.size(), [&](std::size_t i) { return all[i].fitted.fits.size(); }, task);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].forecasts = errors[i];
    all[i].forecast = mean_of(errors[i]);
  }
}

Choice choose(const std::vector<Contender>& contenders, double floor) {
  const std::map<std::size_t, std::size_t> last_round = finalists(contenders);
  if (last_round.empty()) return {};
  const bool by_forecast = std::ranges::any_of(last_round, [&](const auto& entry) {
    return std::isfinite(contenders[entry.second].forecast);
  });
  const auto error = [&](std::size_t i) {
    return by_forecast ? std::max(contenders[i].forecast, floor) : contenders[i].objective;
  };
  double least = HUGE_VAL;
  for (const auto& [terms, i] : last_round) least = std::fmin(least, error(i));

  const auto suffices = [&](const auto& entry) { return error(entry.second) <= allowance * least; };
  const std::size_t best = std::ranges::find_if(last_round, suffices)->second;
  Choice choice{.best = best, .by_forecast = by_forecast};
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const Contender& other = contenders[i];
    if (i == best || !std::isfinite(other.objective)) continue;
    const bool finalist = last_round.at(other.terms) == i;
    const bool as_good = other.terms == contenders[best].terms &&
                         other.objective <= 1.05 * contenders[best].objective;
    const bool nearly_enough =
        other.terms < contenders[best].terms && error(i) <= allowance * allowance * least;
    const bool nearly_needed =
        other.terms > contenders[best].terms && error(best) > 1.05 * error(i);
    if (as_good || (finalist && (nearly_enough || nearly_needed))) choice.close.push_back(i);
  }
  return choice;
}

}  // namespace pendula::analysis
