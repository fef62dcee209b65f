#include "search/dry_friction.hpp"

#include <algorithm>
#include <cmath>

#include "problem/normal.hpp"
#include "problem/variations.hpp"
#include "search/budget.hpp"
#include "search/starts.hpp"
#include "search/tails.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;

/// On the dry friction; each set fills the lanes. Neighbouring troughs lie from a per cent to a
/// factor of 1.5 apart. The near offsets grow threefold, so that one of them falls into the next.
constexpr std::array far_factors{0.0, 0.25, 0.5, 0.7, 1.4, 2.0, 4.0, 8.0};
constexpr std::array near_factors{0.76, 0.91, 0.97, 0.99, 1.01, 1.03, 1.09, 1.27};

/// Enough to move twice, and then to go from the noise to the size of the swing.
constexpr int most_probe_rounds = 5;

/// The free parameters of dry friction, if a run comes to rest. With `proportional`, only those
/// whose sign is the friction's.
std::vector<std::size_t> frictions_at_rest(const Problem& problem, bool proportional) {
  const auto rests = [](const problem::Run& run) {
    return problem::moving_samples(run.data) < run.data.time.size();
  };
  if (std::ranges::none_of(problem.spec().runs, rests)) return {};
  const auto written = model::friction_parameters(problem.spec().family());
  return indices_where(problem.parameters(), [&](const problem::Parameter& parameter) {
    if (parameter.fixed) return false;
    if (parameter.term != nullptr) return parameter.term->action == model::Action::dry;
    const auto found = std::ranges::find(written, parameter.name, &model::FrictionParameter::name);
    return found != written.end() && (found->proportional || !proportional);
  });
}

/// The friction whose effect on the motion stays within the noise, so that only the place of rest
/// shows it.
double hidden_friction(const Problem& motion, const Point& point, std::size_t index) {
  constexpr double share_of_noise = 0.4;
  const problem::Steps steps = motion.calibrate({&point, 1});
  const problem::NormalEquations normal = motion.linearise({&point, 1}, steps).front();
  const double squares =
      sum_of(normal.blocks, [](auto& block) { return block.weight * block.squares; });
  return share_of_noise * std::sqrt(squares / normal.derivatives(index).second);
}

/// The profile along one friction, as far as the data do not rule it out.
class FrictionProfile {
 public:
  /// `free` is the `whole` problem with its tails condensed, and `motion` has none.
  FrictionProfile(const Problem& whole, const Problem& free, const Problem& motion,
                  std::size_t index, Descent& best, std::vector<Descent>& probes)
      : spec_(whole.spec()),
        free_(free),
        held_(free.holding({&index, 1})),
        motion_(motion),
        index_(index),
        best_(best),
        probes_(probes),
        lowest_(best.last),
        highest_(best.last) {}

  void follow() {
    bool moved = true;
    for (int round = 0; round < most_probe_rounds && std::isfinite(best_.objective); ++round) {
      std::vector<Descent> far = far_probes(round == 0);
      std::vector<Descent> all = moved ? near_probes() : std::vector<Descent>();
      all.insert(all.begin(), far.begin(), far.end());
      probes_.insert(probes_.end(), all.begin(), all.end());
      moved = best_of(all).objective < (1 - negligible_share(spec_)) * best_.objective;
      if (moved) {
        probes_.push_back(best_);
        best_ = refine(free_, best_of(all).last);
        lowest_ = highest_ = best_.last;
      } else if (!widen(far)) {
        return;
      }
    }
  }

 private:
  Descent start_at(Point point, double friction) const {
    const problem::Parameter& parameter = free_.parameters()[index_];
    point[index_] = std::clamp(friction, parameter.lower, parameter.upper);
    return {point, point};
  }

  std::vector<Descent> descended(const Problem& problem, std::vector<Descent> descents) const {
    const DescentOptions brief{
        .iterations = 24, .tolerance = negligible_share(spec_), .abandon = true, .heavier = false};
    advance(problem, step_budget(spec_), 0, brief, descents);
    return descents;
  }

  std::vector<Descent> far_probes(bool afresh) const {
    const double least = hidden_friction(motion_, best_.last, index_);
    std::vector<Descent> starts;
    for (const double factor : far_factors) {
      const Point& end = factor < 1 ? lowest_ : highest_;
      starts.push_back(start_at(end, factor * std::fmax(end[index_], least)));
    }
    // A valley may lead the fit so far into heavy damping that no descent finds the way back.
    if (afresh) starts.push_back(start_at(estimate_start(motion_.holding({&index_, 1})), 0));
    return descended(held_, std::move(starts));
  }

  /// Each with the friction held, and again at the bottom of its trough.
  std::vector<Descent> near_probes() const {
    if (best_.last[index_] == 0) return {};
    std::vector<Descent> near =
        descended(held_, transformed(near_factors, [&](double factor) {
                    return start_at(best_.last, factor * best_.last[index_]);
                  }));
    std::ranges::move(descended(free_, near), std::back_inserter(near));
    return near;
  }

  /// Whether any of the probes is plausible, and further out than the ends.
  bool widen(const std::vector<Descent>& far) {
    const double width = highest_[index_] - lowest_[index_];
    for (const Descent& probe : far) {
      const double rise = chi_square_between(spec_, best_.objective, probe.objective);
      if (!(rise < significant_chi_square)) continue;
      if (probe.last[index_] < lowest_[index_]) lowest_ = probe.last;
      if (probe.last[index_] > highest_[index_]) highest_ = probe.last;
    }
    return highest_[index_] - lowest_[index_] > width;
  }

  const problem::Spec& spec_;
  const Problem& free_;
  const Problem held_;
  const Problem& motion_;
  std::size_t index_;
  Descent& best_;
  std::vector<Descent>& probes_;
  Point lowest_, highest_;  ///< the ends of the stretch that is plausible
};

/// The point with each segment begun in the state in which the one before it ends, if that fits
/// better by more than 1 in χ².
Point with_segments_continued(const Problem& problem, Point point) {
  constexpr double accuracy = 1e-4;  // rad: enough to tell a trough from the next
  const std::vector<problem::Segment>& segments = problem.segments();
  const problem::Steps steps = problem.calibrate({&point, 1}, accuracy);
  const auto motions = tabulated(problem.spec().runs.size(), [&](std::size_t run) {
    return problem.motion(point, steps, run);
  });
  const auto states = transformed(problem.spec().family().initial_state,
                                  [&](const std::string& name) { return problem.find(name); });
  std::array rivals{point, point};
  for (std::size_t s = 0; s < segments.size(); ++s) {
    const auto [run, first, last] = segments[s];
    if (first == 0) continue;
    for (std::size_t k = 0; k < states.size(); ++k) {
      const problem::Parameter& state = problem.parameters()[states[k][s]];
      if (!state.fixed)
        rivals[1][states[k][s]] =
            std::clamp(motions[run].state(k)[first - 1], state.lower, state.upper);
    }
    const std::vector<double> squares = problem.squares(s, rivals, steps.levels[s]);
    const double variance = squares[0] / static_cast<double>((last - first) * problem.spec().links);
    if (!(squares[1] < squares[0] - variance)) continue;
    for (const std::vector<std::size_t>& state : states) point[state[s]] = rivals[1][state[s]];
  }
  return point;
}

}  // namespace

Problem with_stable_rest(const Problem& problem) {
  std::optional<problem::Spec> spec;
  for (const std::size_t index : frictions_at_rest(problem, true)) {
    const problem::Parameter& dry = problem.parameters()[index];
    if (dry.lower >= 0 || dry.value < 0) continue;
    if (!spec) spec = problem.spec();
    problem::Settings& own = spec->rigs.front().settings;
    (own.contains(dry.name) ? own : spec->settings)[dry.name].min = 0;
  }
  return spec ? Problem(std::move(*spec)) : problem;
}

std::vector<Descent> probe_dry_friction(const Problem& problem, Point& point) {
  const problem::Spec& spec = problem.spec();
  if (spec.family().has_ratios || problem.segments().size() > spec.runs.size() ||
      !integrate::is_refined(spec.solver.solver))
    return {};
  const std::vector<std::size_t> frictions = frictions_at_rest(problem, false);
  if (frictions.empty()) return {};
  if (spec.solver.solver != integrate::Solver::simd) {
    problem::Spec faster = spec;
    faster.solver.solver = integrate::Solver::simd;
    return probe_dry_friction(Problem(std::move(faster)), point);
  }
  const Problem free = with_tails_condensed(problem, point);
  // The motion alone has one trough, and so points to the right one of the tail's.
  const Problem motion(problem::cut_to(spec, problem::moving_samples));
  Descent best = best_of({refine(free, point), refine(free, refine(motion, point).last)});
  std::vector<Descent> probes;
  for (const std::size_t index : frictions)
    FrictionProfile(problem, free, motion, index, best, probes).follow();
  if (std::isfinite(best.objective)) point = best.last;
  return probes;
}

Descent probe_segments(const Problem& problem, Descent descent) {
  constexpr int most_in_a_row = 4;  // each round mends one more of neighbouring segments
  if (problem.segments().size() == problem.spec().runs.size()) return descent;
  // Such a slip can hold the friction too low for any state to rest. The motion alone sets it free.
  if (problem.spec().family().has_ratios && std::isfinite(descent.objective) &&
      !frictions_at_rest(problem, false).empty()) {
    const Problem motion(problem::cut_to(problem.spec(), problem::moving_samples));
    const Point freed = refine(motion, problem::transfer(problem, descent.last, motion)).last;
    const Point start = with_segments_continued(problem, problem::transfer(motion, freed, problem));
    descent = best_of({descent, refine(problem, start)});
  }
  for (int round = 0; round < most_in_a_row && std::isfinite(descent.objective); ++round) {
    const Point start = with_segments_continued(problem, descent.last);
    if (start == descent.last) break;
    Descent next = refine(problem, start);
    if (!(next.objective < descent.objective)) break;
    descent = std::move(next);
  }
  return descent;
}

}  // namespace pendula::search
