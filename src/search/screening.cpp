#include "search/screening.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "problem/lists.hpp"
#include "problem/variations.hpp"
#include "search/budget.hpp"
#include "search/shortening.hpp"
#include "search/starts.hpp"
#include "search/swing.hpp"

namespace pendula::search {

struct Rhythm {
  double high = 0;      ///< for so long some run comes near the top, or goes over it
  double fall = 0;      ///< by then each of those has fallen through the bottom and beyond
  double period = 0;    ///< the longest of any run
  double duration = 0;  ///< likewise
  std::size_t stride =
      SIZE_MAX;  ///< between samples, that leaves every run 30 a period and 1,000 in all
};

namespace {

using problem::Point;
using problem::Problem;
using problem::Spec;

constexpr double high_swing = 5.5;  // rad from side to side, where the period has nearly doubled
constexpr double periods_of_heavy_damping = 8;
constexpr double past_bottom = 4.5;  // rad from a start near the top

double loose_tolerance(const Spec& spec) {
  return std::max(3e-4, integrate::tolerance(spec.solver));
}

void advance_loosely(const Problem& problem, double budget, DescentOptions options,
                     std::vector<Descent>& descents, integrate::Device device = {}) {
  options.device = device;
  advance(problem, budget, loose_tolerance(problem.spec()), options, descents);
}

Descent descended(const Problem& problem, double budget, const Point& start) {
  std::vector descents{Descent{start, start}};
  advance_loosely(problem, budget, {20, 1e-3}, descents);
  return descents.front();
}

/// The first seconds of each run. A start that the fit leaves out counts here, since nothing else
/// within a short horizon ties down the initial state.
Spec within_horizon(Spec spec, double seconds) {
  for (problem::Run& run : spec.runs) {
    if (run.data.weight.empty() || !spec.family().swings_freely()) continue;
    std::vector<double>& weight = run.data.weight[0];
    const auto first = std::ranges::find_if(weight, std::identity());
    if (first != weight.end()) std::fill(weight.begin(), first, *first);
  }
  return problem::shortened(std::move(spec), seconds);
}

/// A short horizon hardly shows the damping, which can then run away and make every later step
/// costly. So a start that runs away, or comes to need far more steps than it began with, goes back
/// to where it was.
void extend_horizon(const Problem& shortened, double budget, std::vector<Descent>& descents,
                    integrate::Device device = {}) {
  constexpr double most_growth = 4;  // a start from the data is within this of the true damping
  const std::vector<Descent> before = descents;
  advance_loosely(shortened, budget, {.iterations = 10, .tolerance = 1e-3, .heavier = false},
                  descents, device);
  for (std::size_t i = 0; i < descents.size(); ++i) {
    const double allowed = most_growth * shortened.least_steps(descents[i].first);
    if (shortened.least_steps(descents[i].last) > allowed || has_run_away(shortened, descents[i]))
      descents[i].last = before[i].last;
  }
}

/// The problem in which only the links' initial states move. Each start keeps its other values.
Problem of_states_alone(Spec spec, const Point& point) {
  spec = problem::with_coefficients_held(Problem(std::move(spec)), point);
  return Problem(problem::with_setting(std::move(spec), "offset", {.value = 0.0, .fixed = true}));
}

Rhythm rhythm_of(const Spec& spec) {
  Rhythm rhythm;
  for (const problem::Run& run : spec.runs) {
    const std::vector<double>& time = run.data.time;
    const std::vector<double>& angle = run.data.value[0];
    const double period = period_of(run.data);
    const double duration = time.back() - time.front();
    const std::size_t low = first_within(high_swing, run.data.quantity, angle);
    if (low > 0 && spec.family().has_omega0) {
      rhythm.high = std::max(rhythm.high, time[std::max<std::size_t>(low - 1, 1)] - time.front());
      const auto fallen = std::ranges::find_if(
          angle, [&](double now) { return std::abs(now - angle.front()) > past_bottom; });
      if (fallen != angle.end())
        rhythm.fall = std::max(rhythm.fall, time[fallen - angle.begin()] - time.front());
    }
    rhythm.period = std::max(rhythm.period, period);
    rhythm.duration = std::max(rhythm.duration, duration);
    const auto samples = static_cast<double>(time.size());
    const double spare = std::fmin(samples * period / duration / 30, samples / 1000);
    rhythm.stride = std::min(rhythm.stride, static_cast<std::size_t>(std::max(spare, 1.0)));
  }
  return rhythm;
}

/// One start rarely finds the states of all runs. So they are sought again under the best start's
/// coefficients, and every run keeps those that suit it.
Point with_best_states(const Problem& problem, Point best) {
  const Screening again(Problem(problem::with_coefficients_held(problem, best)), {}, true);
  std::vector<Point> ends{best};
  for (const Descent& descent : again.run_all())
    if (!std::isnan(descent.objective)) ends.push_back(descent.last);
  const auto values =
      problem.evaluate(ends, problem.calibrate(ends, loose_tolerance(problem.spec())));
  for (std::size_t i = 0; i < best.size(); ++i) {
    const std::optional<std::size_t> run = problem.parameters()[i].run;
    if (!run) continue;
    const auto distance = [&](const auto& value) { return or_infinite(value.distances[*run]); };
    best[i] = ends[std::ranges::min_element(values, {}, distance) - values.begin()][i];
  }
  return descended(problem, step_budget(problem.spec()), best).last;
}

}  // namespace

/// What every batch needs from the data, found by the first that runs.
struct Screening::Survey {
  std::once_flag once;
  Point estimate;
  Rhythm rhythm;
  double budget = 0;
};

const Screening::Survey& Screening::survey() const {
  std::call_once(survey_->once, [&] {
    survey_->budget = step_budget(problem_.spec());
    survey_->estimate = estimate_start(problem_);
    const bool one_link = problem_.spec().family().has_omega0;
    if (one_link || early_) survey_->rhythm = rhythm_of(problem_.spec());
    if (!one_link) return;
    const Rhythm& rhythm = survey_->rhythm;
    // The first few samples give a noisy rate, and in a large swing that would misplace the period.
    const Spec half_swing =
        within_horizon(problem::thinned(problem_.spec(), rhythm.stride), rhythm.period / 2);
    std::vector descents{Descent{survey_->estimate, survey_->estimate}};
    extend_horizon(of_states_alone(half_swing, survey_->estimate), survey_->budget, descents);
    survey_->estimate = descents.front().last;
  });
  return *survey_;
}

Screening::Screening(const Problem& problem, const FitOptions& options, bool early)
    : problem_(early ? first_periods(problem) : in_short_segments(problem)),
      options_(options),
      early_(early),
      survey_(std::make_shared<Survey>()),
      routes_(problem.spec().family().has_omega0 && !problem.spec().written ? 2 : 1) {
  const auto& parameters = problem.parameters();
  const model::Family& family = problem.spec().family();
  const bool lanes = problem.spec().solver.solver == integrate::Solver::simd;
  batch_size_ = lanes ? family.defaults.starts_at_once : 1;
  if (options.device == integrate::Device::gpu) {
    // The host keeps the normal equations of each start on each segment, at up to 3 kB.
    constexpr std::size_t most_blocks = 1 << 16, most_starts = 4096;
    batch_size_ = std::clamp<std::size_t>(most_blocks / problem_.segments().size(), 1, most_starts);
  }
  const bool stated =
      std::ranges::any_of(parameters, [](auto& p) { return p.given && !p.fixed && !p.written; });
  informed_ = stated && family.is_pendulum() ? 2 : 1;
  if (scattered_parameters(problem_, early).empty()) options_.starts = 0;
}

std::size_t Screening::starts_on_route(std::size_t route) const {
  return informed_ + (options_.starts + route) / routes_;
}

std::size_t Screening::batches() const {
  return routes_ * ((starts_on_route(routes_ - 1) + batch_size_ - 1) / batch_size_);
}

Point Screening::start_on(std::size_t route, std::size_t number) const {
  const Point& estimate = survey().estimate;
  if (number < informed_) return number == 0 ? estimate : with_given_values(problem_, estimate);
  const std::size_t index = (number - informed_) * routes_ + (routes_ - 1 - route);
  return scattered_start(problem_, estimate, options_.seed, index, early_);
}

std::vector<Descent> Screening::run(std::size_t batch) const {
  const std::size_t route = batch % routes_;
  const std::size_t begin = batch / routes_ * batch_size_;
  std::vector<Descent> descents;
  for (std::size_t i = begin; i < std::min(begin + batch_size_, starts_on_route(route)); ++i) {
    const Point start = start_on(route, i);
    descents.push_back({start, start});
  }
  if (descents.empty()) return descents;
  if (!problem_.spec().family().has_omega0 && !early_) {
    advance_loosely(problem_, survey().budget, {20, 1e-3}, descents, options_.device);
    return descents;
  }
  const Rhythm& rhythm = survey().rhythm;
  const Spec thin = problem::thinned(problem_.spec(), rhythm.stride);
  if (route == routes_ - 1) {
    // Near the top a small error decides which way the link falls, so the horizon creeps.
    // A frequency that the user has guessed may be out of step within a period.
    const double first = rhythm.period * (rhythm.high > 0 ? 0.25 : early_ ? 0.5 : 2);
    for (double horizon = first; horizon < 0.75 * rhythm.duration;) {
      // Until the link has fallen, it shows nothing of the coefficients.
      const Spec part = within_horizon(thin, horizon);
      extend_horizon(
          horizon < rhythm.fall ? of_states_alone(part, descents.front().first) : Problem(part),
          survey().budget, descents, options_.device);
      horizon *= horizon < rhythm.high + 2 * rhythm.period && rhythm.high > 0 ? 1.3 : 2;
    }
  }
  // A swing that lasts is not heavily damped, and a start that thinks so is in a side trough.
  const bool brief = rhythm.duration < periods_of_heavy_damping * rhythm.period;
  advance_loosely(Problem(thin), survey().budget, {30, negligible_share(thin) / 10, true, brief},
                  descents, options_.device);
  if (rhythm.stride == 1) return descents;

  // The starts are ranked on all the samples.
  std::vector<Point> ends;
  for (const Descent& descent : descents) {
    if (!std::isnan(descent.objective)) ends.push_back(descent.last);
  }
  if (ends.empty()) return descents;
  const auto values =
      problem_.evaluate(ends, problem_.calibrate(ends, loose_tolerance(problem_.spec())));
  auto value = values.begin();
  for (Descent& descent : descents) {
    if (!std::isnan(descent.objective)) descent.objective = (value++)->objective;
  }
  return descents;
}

std::vector<Descent> Screening::run_all() const {
  std::vector<Descent> all;
  for (std::size_t batch = 0; batch < batches(); ++batch)
    std::ranges::move(run(batch), std::back_inserter(all));
  return all;
}

bool Screening::reaches(double objective, double best) const {
  const Spec& spec = problem_.spec();
  // The loose integration's own error adds to the squares.
  const double noise = problem::residual_count(spec) * std::pow(loose_tolerance(spec) / 2, 2);
  return sum_of_squares(spec, objective) <= 1.004 * sum_of_squares(spec, best) + noise;
}

Point Screening::carried_to(const Problem& whole, Point point) const {
  if (whole.spec().family().has_omega0) return point;
  if (early_ && whole.spec().runs.size() > 1) point = with_best_states(problem_, point);
  const Problem moving = without_rests(whole);
  const double budget = step_budget(whole.spec());
  for (Problem current = problem_;;) {
    const std::optional<Problem> next = doubled(current, moving);
    point = problem::transfer(current, point, next.value_or(whole));
    if (!next) return point;
    current = *next;
    point = descended(current, budget, point).last;
  }
}

std::vector<Screening> screenings_of(const Problem& problem, const FitOptions& options) {
  std::vector screenings{Screening(problem, options)};
  const model::Family& family = problem.spec().family();
  const bool hidden = std::ranges::any_of(problem.parameters(), &problem::Parameter::unobserved);
  if (!family.is_pendulum() && (hidden || family.uses_time))
    screenings.emplace_back(problem, options, true);
  return screenings;
}

bool has_run_away(const Problem& problem, const Descent& descent) {
  constexpr double factor = 10;
  return std::ranges::any_of(problem.written(), [&](std::size_t i) {
    const problem::Parameter& parameter = problem.parameters()[i];
    const double ratio = std::abs(descent.last[i] / descent.first[i]);
    return parameter.given && std::isfinite(ratio) &&
           (ratio > factor || (parameter.singular && ratio < 1 / factor));
  });
}

std::vector<Descent> after_descent(const Problem& problem, const std::vector<Point>& points) {
  if (points.size() == 1) return {{points[0], points[0]}};
  const double budget = step_budget(problem.spec());
  return transformed(points, [&](const Point& point) { return descended(problem, budget, point); });
}

}  // namespace pendula::search
