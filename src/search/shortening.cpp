#include "search/shortening.hpp"

#include <algorithm>
#include <cmath>

#include "problem/lists.hpp"
#include "problem/segments.hpp"
#include "problem/variations.hpp"
#include "search/swing.hpp"

namespace pendula::search {
namespace {

using problem::Problem;
using problem::Spec;

constexpr double shortest_segment = 0.25;  // seconds: a cold start on longer ones stalls

/// A sample of the segments is enough to find the trough, and keeps the cost of a start from
/// growing with a long record.
Problem with_segments(const Problem& problem, double seconds) {
  constexpr std::size_t most_segments = 96;
  const model::Family& family = problem.spec().family();
  if (family.has_omega0 || problem.spec().segment <= seconds) return problem;
  Spec spec = problem.spec();
  spec.segment = seconds;
  if (family.is_pendulum()) return Problem(std::move(spec));
  const std::vector<problem::Segment> all = problem::cut_into_segments(spec);
  const std::size_t stride = (all.size() + most_segments - 1) / most_segments;
  std::vector<problem::Segment> some;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % stride == 0 || all[i].first == 0) some.push_back(all[i]);
  }
  return {std::move(spec), std::move(some)};
}

/// A custom model may be of any speed, so its first segments follow the recordings.
double first_segment(const Spec& spec) {
  constexpr double share_of_period = 0.4;  // over which no start can be a whole swing out
  constexpr double fewest_samples = 12;
  constexpr double fewest_segments = 8;
  if (spec.family().is_pendulum()) return shortest_segment;
  double seconds = 0;
  for (const problem::Run& run : spec.runs) {
    const double duration = run.data.time.back() - run.data.time.front();
    seconds = std::max({seconds,
                        std::min(share_of_period * period_of(run.data), duration / fewest_segments),
                        fewest_samples * duration / static_cast<double>(run.data.time.size())});
  }
  return seconds;
}

double longest_run(const Spec& spec) {
  return std::ranges::max(transformed(
      spec.runs, [](const auto& run) { return run.data.time.back() - run.data.time.front(); }));
}

}  // namespace

Problem without_rests(const Problem& problem) {
  const auto rests = [](const problem::Run& run) {
    return problem::samples_before_rest(run.data) < run.data.time.size();
  };
  if (!problem.spec().family().has_mechanics || std::ranges::none_of(problem.spec().runs, rests))
    return problem;
  return Problem(problem::cut_to(problem.spec(), problem::samples_before_rest));
}

Problem in_short_segments(const Problem& problem) {
  return with_segments(without_rests(problem), first_segment(problem.spec()));
}

Problem first_periods(const Problem& problem) {
  constexpr double periods = 8;
  const Spec& spec = problem.spec();
  const double period =
      std::ranges::max(transformed(spec.runs, [](const auto& run) { return period_of(run.data); }));
  Spec first = problem::shortened(spec, std::min(periods * period, spec.segment));
  first.segment = HUGE_VAL;  // so that not even a gap cuts it
  return Problem(std::move(first));
}

std::optional<Problem> doubled(const Problem& current, const Problem& whole) {
  const double horizon = 2 * longest_run(current.spec());
  if (horizon < longest_run(whole.spec())) {
    // A gap in the samples can keep the horizon from growing.
    Spec further = problem::shortened(whole.spec(), horizon);
    if (residual_count(further) > residual_count(current.spec()))
      return Problem(std::move(further));
  }
  Spec longer = whole.spec();
  longer.segment = std::min(longer.segment, 2 * current.spec().segment);
  if (problem::cut_into_segments(longer).size() == whole.segments().size()) return std::nullopt;
  return with_segments(whole, longer.segment);
}

}  // namespace pendula::search
