#include "search/tails.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "model/single_link.hpp"
#include "problem/normal.hpp"
#include "problem/variations.hpp"
#include "search/budget.hpp"
#include "search/starts.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;

/// A motion that has fallen to 2.5% is below 1e-6 of its size after so many times as long, unless
/// it has quadratic drag alone.
constexpr std::size_t lengths_until_rest = 4;

/// On the dry friction; each set fills the lanes. Neighbouring troughs lie from a per cent to a
/// factor of 1.5 apart. The near offsets grow threefold, so that one of them falls into the next.
constexpr std::array far_factors{0.0, 0.25, 0.5, 0.7, 1.4, 2.0, 4.0, 8.0};
constexpr std::array near_factors{0.76, 0.91, 0.97, 0.99, 1.01, 1.03, 1.09, 1.27};

/// The profile goes on beyond a probe that is within three sigma.
constexpr double plausible_chi_square = 9;

/// Enough to move twice, and then to go from the noise to the size of the swing.
constexpr int most_probe_rounds = 5;

/// Replaces the samples from `first` on by two, of the same weight, mean and scatter. A model that
/// is at rest there has the same objective, and need not be integrated to the end.
void condense_tail(recording::Series& data, std::size_t first) {
  data.weight.resize(1, std::vector(data.time.size(), 1.0));
  std::vector<double>& value = data.value.front();
  std::vector<double>& weight = data.weight.front();
  const Eigen::ArrayXd values = as_vector(std::span(value).subspan(first));
  const Eigen::ArrayXd weights = as_vector(std::span(weight).subspan(first)).cwiseAbs2();
  if (weights.sum() == 0) return;
  const double mean = (weights * values).sum() / weights.sum();
  const double scatter = std::sqrt((weights * (values - mean).square()).sum() / weights.sum());
  for (std::vector<double>* column : {&data.time, &value, &weight}) column->resize(first + 2);
  value[first] = mean - scatter;
  value[first + 1] = mean + scatter;
  weight[first] = weight[first + 1] = std::sqrt(weights.sum() / 2);
}

/// One link's α1 ω0.
double viscous_rate(const Problem& problem, const Point& point, std::size_t rig) {
  const int term = model::index_of(model::find_term("viscous", 1));
  return problem.mechanics(point, rig).coefficients[model::SingleLayout::damping + term];
}

/// The dry friction that would stop the link within the noise, where only its place of rest shows
/// it.
double hidden_friction(const Problem& problem, const Descent& fit, std::size_t index) {
  constexpr double share_of_noise = 0.4;
  const problem::Spec& spec = problem.spec();
  Point unit = fit.last;
  unit[index] = 1;
  const std::vector<double> k = problem.mechanics(unit, 0).coefficients;
  const double angle_held =
      k[model::SingleLayout::damping + model::index_of(*problem.parameters()[index].term)] /
      k[model::SingleLayout::gravity];
  const double weights = sum_of(spec.runs, [](const problem::Run& run) {
    return problem::weights_of(run.data, 0).square().sum();
  });
  return share_of_noise * std::sqrt(sum_of_squares(spec, fit.objective) / weights) / angle_held;
}

bool is_free_dry_friction(const problem::Parameter& parameter) {
  return parameter.term != nullptr && parameter.term->action == model::Action::dry &&
         !parameter.fixed;
}

bool comes_to_rest(const problem::Spec& spec) {
  return std::ranges::any_of(spec.runs, [](const problem::Run& run) {
    return problem::moving_samples(run.data) < run.data.time.size();
  });
}

}  // namespace

Problem with_stable_rest(const Problem& problem) {
  std::optional<problem::Spec> spec;
  for (const problem::Parameter& dry : problem.parameters()) {
    if (!is_free_dry_friction(dry) || dry.lower >= 0 || dry.value < 0) continue;
    if (!comes_to_rest(problem.spec())) break;
    if (!spec) spec = problem.spec();
    problem::Settings& own = spec->rigs.front().settings;
    (own.contains(dry.name) ? own : spec->settings)[dry.name].min = 0;
  }
  return spec ? Problem(std::move(*spec)) : problem;
}

Problem with_tails_condensed(const Problem& problem, const Point& point) {
  constexpr double time_constants = 8;  // of the viscous damping alone, since dry friction may vary
  const problem::Spec& whole = problem.spec();
  if (whole.written || !whole.family().swings_freely() ||
      whole.solver.solver != integrate::Solver::simd || !problem.find("zero_drift").empty())
    return problem;
  std::optional<problem::Spec> spec;
  for (std::size_t run = 0; run < whole.runs.size(); ++run) {
    const recording::Series& data = whole.runs[run].data;
    const std::size_t first = lengths_until_rest * problem::moving_samples(data);
    if (first + 2 >= data.time.size()) continue;
    const double decay = viscous_rate(problem, point, whole.runs[run].rig) / 2;
    if (decay * (data.time[first] - data.time.front()) < time_constants) continue;
    if (!spec) spec = whole;
    condense_tail(spec->runs[run].data, first);
  }
  return spec ? Problem(std::move(*spec)) : problem;
}

std::vector<Descent> probe_dry_friction(const Problem& problem, Point& point) {
  const auto& parameters = problem.parameters();
  const auto dry = std::ranges::find_if(parameters, is_free_dry_friction);
  if (!problem.spec().family().swings_freely() || dry == parameters.end() ||
      problem.spec().solver.solver != integrate::Solver::simd || !comes_to_rest(problem.spec())) {
    return {};
  }
  const auto index = static_cast<std::size_t>(dry - parameters.begin());
  const Problem free = with_tails_condensed(problem, point);
  const Problem held = free.holding({&index, 1});
  const double budget = step_budget(problem.spec());
  const double settled = negligible_share(problem.spec());
  const DescentOptions brief{
      .iterations = 24, .tolerance = settled, .abandon = true, .heavier = false};

  std::vector<Descent> profile;
  // The motion alone has one trough, and so points to the right one of the tail's.
  const Problem motion(problem::cut_to(problem.spec(), problem::moving_samples));
  Descent best = best_of({refine(free, point), refine(free, refine(motion, point).last)});
  // The ends of the stretch of the profile that the data do not rule out.
  Point lowest = best.last;
  Point highest = best.last;
  bool moved = true;
  for (int round = 0; round < most_probe_rounds && std::isfinite(best.objective); ++round) {
    std::vector<Descent> descents;
    const auto probe_at = [&](Point start, double factor, double least) {
      start[index] = std::clamp(factor * std::max(start[index], least), dry->lower, dry->upper);
      descents.push_back({start, start});
    };
    const double hidden = hidden_friction(free, best, index);
    for (const double factor : far_factors) probe_at(factor < 1 ? lowest : highest, factor, hidden);
    // A valley may lead the fit so far into heavy damping that no descent finds the way back.
    if (round == 0) probe_at(estimate_start(motion.holding({&index, 1})), 0, 0);
    const auto far = std::ssize(descents);
    if (moved && best.last[index] != 0) {
      for (const double factor : near_factors) probe_at(best.last, factor, 0);
    }
    advance(held, budget, 0, brief, descents);
    // With the friction set free, each near probe goes on to the bottom of its trough.
    std::vector<Descent> troughs(descents.begin() + far, descents.end());
    advance(free, budget, 0, brief, troughs);
    descents.insert(descents.end(), troughs.begin(), troughs.end());
    profile.insert(profile.end(), descents.begin(), descents.end());

    moved = best_of(descents).objective < (1 - settled) * best.objective;
    if (moved) {
      profile.push_back(best);
      best = refine(free, best_of(descents).last);
      lowest = highest = best.last;
      continue;
    }
    const double width = highest[index] - lowest[index];
    for (const Descent& probe : std::span(descents).first(far)) {
      const double rise = chi_square_between(problem.spec(), best.objective, probe.objective);
      if (!(rise < plausible_chi_square)) continue;
      if (probe.last[index] < lowest[index]) lowest = probe.last;
      if (probe.last[index] > highest[index]) highest = probe.last;
    }
    if (highest[index] - lowest[index] == width) break;
  }
  if (std::isfinite(best.objective)) point = best.last;
  return profile;
}

}  // namespace pendula::search
