#include "search/screening.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "problem/variations.hpp"
#include "search/starts.hpp"
#include "search/swing.hpp"

namespace pendula::search {

struct Rhythm {
  bool high = false;    ///< some run comes near the top, or goes over it
  double period = 0;    ///< the longest of any run
  double duration = 0;  ///< likewise
  std::size_t stride =
      SIZE_MAX;  ///< between samples, that leaves every run 30 a period and 1,000 in all
};

namespace {

using problem::Point;
using problem::Problem;
using problem::Spec;

constexpr double shortest_segment = 0.25;  // seconds: a cold start on longer ones stalls

double loose_tolerance(const Spec& spec) {
  return std::max(3e-4, integrate::tolerance(spec.solver));
}

std::vector<Descent> descend_loosely(const Problem& problem, std::span<const Point> starts,
                                     const DescentOptions& options) {
  return descend(problem, starts, problem.calibrate(starts, loose_tolerance(problem.spec())),
                 options);
}

std::vector<Point> last_points(const std::vector<Descent>& descents) {
  std::vector<Point> points;
  points.reserve(descents.size());
  for (const Descent& descent : descents) points.push_back(descent.last);
  return points;
}

/// Moves each point to where a loose descent ends, and adds up the iterations.
void advance(const Problem& problem, const DescentOptions& options,
             std::vector<Descent>& descents) {
  const std::vector<Descent> ends = descend_loosely(problem, last_points(descents), options);
  for (std::size_t i = 0; i < ends.size(); ++i) {
    descents[i] = {descents[i].first, ends[i].last, ends[i].objective, ends[i].status,
                   descents[i].iterations + ends[i].iterations};
  }
}

Problem with_segments(const Problem& problem, double seconds) {
  if (problem.spec().links == 1 || problem.spec().segment <= seconds) return problem;
  Spec spec = problem.spec();
  spec.segment = seconds;
  return Problem(std::move(spec));
}

Rhythm rhythm_of(const Spec& spec) {
  Rhythm rhythm;
  for (const problem::Run& run : spec.runs) {
    const double period = period_of(run.data);
    const double duration = run.data.time.back() - run.data.time.front();
    const double per_period = static_cast<double>(run.data.time.size()) * period / duration;
    const auto [low, high] = std::ranges::minmax(run.data.value[0]);
    if (run.data.quantity == recording::Quantity::angle && high - low > 5.5) rhythm.high = true;
    rhythm.period = std::max(rhythm.period, period);
    rhythm.duration = std::max(rhythm.duration, duration);
    const double spare =
        std::fmin(per_period / 30, static_cast<double>(run.data.time.size()) / 1000);
    rhythm.stride = std::min(rhythm.stride, static_cast<std::size_t>(std::max(spare, 1.0)));
  }
  return rhythm;
}

}  // namespace

/// What every batch needs from the data, found by the first that runs.
struct Screening::Survey {
  std::once_flag once;
  Point estimate;
  Rhythm rhythm;
};

const Screening::Survey& Screening::survey() const {
  std::call_once(survey_->once, [&] {
    survey_->estimate = estimate_start(problem_);
    if (problem_.spec().links == 1) survey_->rhythm = rhythm_of(problem_.spec());
  });
  return *survey_;
}

Screening::Screening(const Problem& problem, const FitOptions& options)
    : problem_(with_segments(problem, shortest_segment)),
      options_(options),
      survey_(std::make_shared<Survey>()),
      routes_(problem.spec().links == 1 ? 2 : 1) {
  const auto& parameters = problem.parameters();
  const bool lanes =
      problem.spec().links == 1 && problem.spec().solver.solver == integrate::Solver::simd;
  batch_size_ = lanes ? 8 : 1;
  informed_ = std::ranges::any_of(parameters, [](auto& p) { return p.given && !p.fixed; }) ? 2 : 1;
  if (std::ranges::none_of(parameters, [](auto& p) { return !p.fixed && !p.run; })) {
    options_.starts = 0;
  }
}

std::size_t Screening::starts_on_route(std::size_t route) const {
  return informed_ + (options_.starts + route) / routes_;
}

std::size_t Screening::batches() const {
  return routes_ * ((starts_on_route(routes_ - 1) + batch_size_ - 1) / batch_size_);
}

std::vector<Point> Screening::starts_of(std::size_t batch) const {
  const std::size_t route = batch % routes_;
  const std::size_t first = batch / routes_ * batch_size_;
  const Point& estimate = survey().estimate;
  std::vector<Point> starts;
  for (std::size_t i = first; i < std::min(first + batch_size_, starts_on_route(route)); ++i) {
    if (i < informed_) {
      starts.push_back(i == 0 ? estimate : with_given_values(problem_, estimate));
    } else {
      const std::size_t index = (i - informed_) * routes_ + (routes_ - 1 - route);
      starts.push_back(scattered_start(problem_, estimate, options_.seed, index));
    }
  }
  return starts;
}

std::vector<Descent> Screening::run(std::size_t batch) const {
  std::vector<Descent> descents;
  for (const Point& start : starts_of(batch)) descents.push_back({start, start});
  if (descents.empty()) return descents;
  if (problem_.spec().links == 2) {
    advance(problem_, {20, 1e-3}, descents);
    return descents;
  }
  const Rhythm& rhythm = survey().rhythm;
  const Spec thin = problem::thinned(problem_.spec(), rhythm.stride);
  if (batch % routes_ == 1) {
    // Near the top a small error decides which way the link falls, so the horizon creeps.
    const double first = rhythm.period * (rhythm.high ? 0.25 : 2);
    for (double horizon = first; horizon < 0.75 * rhythm.duration;) {
      advance(Problem(problem::shortened(thin, horizon)), {10, 1e-3}, descents);
      horizon *= rhythm.high ? 1.3 : 2;
    }
  }
  advance(Problem(thin), {30, 1e-6, true}, descents);
  if (rhythm.stride == 1) return descents;

  // The starts are ranked on all the samples.
  const std::vector<Point> ends = last_points(descents);
  const auto values =
      problem_.evaluate(ends, problem_.calibrate(ends, loose_tolerance(problem_.spec())));
  for (std::size_t i = 0; i < ends.size(); ++i) descents[i].objective = values[i].objective;
  return descents;
}

bool Screening::reaches(double objective, double best) const {
  const Spec& spec = problem_.spec();
  double samples = 0;
  for (const problem::Run& run : spec.runs) samples += static_cast<double>(run.data.time.size());
  // The loose integration's own error adds to the squares.
  const double noise = samples * spec.links * std::pow(loose_tolerance(spec) / 2, 2);
  if (spec.objective == problem::Objective::sum_of_squares)
    return objective <= 1.004 * best + noise;
  return objective * objective <=
         1.004 * best * best + noise * static_cast<double>(spec.runs.size());
}

Point lengthen_segments(const Problem& screened, Point point, const Problem& whole) {
  if (screened.spec().segment == whole.spec().segment) return point;
  for (Problem current = screened;;) {
    const Problem next = with_segments(whole, 2 * current.spec().segment);
    const bool last = next.pieces().size() == whole.pieces().size();
    point = problem::transfer(current, point, last ? whole : next);
    if (last) return point;
    point = descend_loosely(next, {&point, 1}, {20, 1e-3})[0].last;
    current = next;
  }
}

}  // namespace pendula::search
