#include "search/fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "problem/lists.hpp"
#include "problem/weights.hpp"
#include "search/budget.hpp"
#include "search/curved_valleys.hpp"
#include "search/dry_friction.hpp"
#include "search/other_minima.hpp"
#include "search/screening.hpp"
#include "search/tails.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;
using problem::Steps;

/// A point with steps that CVODE has checked.
struct Confirmed {
  Point point;
  Steps steps;
  double objective = NAN;
  double solver_error = NAN;

  void serialize(auto& archive) {
    archive(point, steps.levels, steps.error, objective, solver_error);
  }
};

struct Polished {
  Confirmed optimum;
  Point anchor;                    ///< the point that gave the optimum its weights
  Status status = Status::failed;  ///< of the last descent
  std::vector<Descent> probes;
  std::vector<Descent> other_minima;
  std::vector<double> output_weights;
  std::size_t screening = 0;  ///< the one that led here

  void serialize(auto& archive) {
    archive(optimum, anchor, status, probes, other_minima, output_weights, screening);
  }
};

Confirmed confirmed_at(const Problem& problem, const Point& point) {
  const integrate::Options& solver = problem.spec().solver;
  const double tolerance = integrate::tolerance(solver);
  Confirmed result{point, problem.calibrate({&point, 1})};
  result.solver_error = problem.check(point, result.steps);
  if (integrate::is_refined(solver.solver) && result.solver_error > tolerance) {
    result.steps = problem.calibrate({&point, 1}, tolerance / 30);
    result.solver_error = problem.check(point, result.steps);
  }
  result.objective = problem.evaluate({&point, 1}, result.steps)[0].objective;
  return result;
}

/// A term that is narrower than a step can seem to fit at any strength. So where CVODE does not
/// confirm `point`, the best of `alike` that it does confirm takes its place.
Confirmed confirmed_among(const Problem& problem, const Point& point, std::vector<Descent> alike) {
  const double tolerance = integrate::tolerance(problem.spec().solver);
  Confirmed first = confirmed_at(problem, point);
  if (first.solver_error <= tolerance) return first;
  std::ranges::stable_sort(alike, {}, &Descent::objective);
  for (const Descent& other : alike) {
    Confirmed next = confirmed_at(problem, other.last);
    if (next.solver_error <= tolerance) return next;
  }
  return first;
}

void adopt(Fit& fit, Confirmed confirmed) {
  const problem::Spec& spec = fit.problem.spec();
  fit.point = std::move(confirmed.point);
  fit.steps = std::move(confirmed.steps);
  fit.objective = confirmed.objective;
  fit.solver_error = confirmed.solver_error;
  if (!std::isfinite(fit.objective)) {
    fit.findings.warn(Code::failed, spec.name,
                      "no trajectory could be integrated; check the units of the recordings, and "
                      "the values and bounds of the parameters");
  } else if (auto warning = tolerance_warning(spec, fit.solver_error, "at the fit")) {
    fit.findings.warnings.push_back(*warning);
  }
}

/// The problem under the weights that its robust loss gives at `anchor`.
Problem weighted_at(const Problem& problem, const Point& anchor) {
  if (problem.spec().loss == problem::Loss::squared) return problem;
  return Problem(problem::reweighted(problem, anchor, problem.calibrate({&anchor, 1})));
}

Problem with_output_weights(const Problem& problem, const std::vector<double>& weights) {
  return weights.empty() ? problem : Problem(problem::with_output_weights(problem.spec(), weights));
}

/// Iteratively reweighted least squares, for outputs whose noise differs. Under equal weights the
/// noisier one disturbs the fit of the others, whose residuals so overstate their noise at first.
std::vector<double> weigh_outputs(const Problem& problem, Descent& descent) {
  constexpr int rounds = 3;
  std::vector<double> weights;
  const problem::Spec& spec = problem.spec();
  if (spec.family().outputs.size() < 2 || spec.keeps_all_samples()) return weights;
  for (int round = 0; round < rounds && std::isfinite(descent.objective); ++round) {
    std::vector<double> next =
        output_weights(problem, descent.last, problem.calibrate({&descent.last, 1}));
    if (next.empty()) break;
    weights = std::move(next);
    descent = refine(with_output_weights(problem, weights), descent.last);
  }
  return weights;
}

Polished polished(const Problem& stated, Point start, const std::vector<Point>& others = {}) {
  constexpr int most_reweightings = 20;
  const bool robust = stated.spec().loss != problem::Loss::squared;
  std::vector<Descent> probes = probe_dry_friction(stated, start);
  Descent descent = probe_segments(stated, refine(with_tails_condensed(stated, start), start));
  const std::vector<double> weights = weigh_outputs(stated, descent);
  const Problem problem = with_output_weights(stated, weights);
  Point anchor = descent.last;
  Problem weighted = problem;
  for (int round = 0; robust && round < most_reweightings; ++round) {
    const double before = descent.objective;
    anchor = descent.last;
    weighted = weighted_at(problem, anchor);
    descent = refine(weighted, anchor);
    if (!(std::abs(descent.objective - before) > 1e-4 * before)) break;
  }
  std::vector<Descent> other_minima = probe_other_minima(weighted, others, descent);
  // The probes count only under the final weights.
  if (robust || !weights.empty() || !others.empty())
    probes = probe_dry_friction(weighted, descent.last);
  std::vector<Descent> alike = probe_singular_parameters(weighted, descent);
  std::ranges::copy(other_minima, std::back_inserter(alike));
  std::ranges::copy(alike, std::back_inserter(probes));
  // A start beyond the budget of steps cannot be confirmed either.
  const Confirmed optimum = descent.status == Status::abandoned
                                ? Confirmed{start}
                                : confirmed_among(weighted, descent.last, alike);
  std::erase_if(other_minima, [&](const Descent& other) { return other.last == optimum.point; });
  return {optimum, anchor, descent.status, probes, other_minima, weights};
}

void adopt(Fit& fit, Polished result) {
  fit.problem = weighted_at(with_output_weights(fit.problem, result.output_weights), result.anchor);
  if (!result.output_weights.empty()) {
    const auto named = tabulated(result.output_weights.size(), [&](std::size_t k) {
      return fmt::format("{} {:.3g}", fit.problem.spec().family().outputs[k],
                         result.output_weights[k]);
    });
    fit.findings.warn(Code::weighted, fit.problem.spec().name,
                      "the sensors differ in their noise, so the fit gives them weights: {}",
                      fmt::join(named, ", "));
  }
  fit.probes = std::move(result.probes);
  adopt(fit, std::move(result.optimum));
  if (!result.other_minima.empty()) {
    const auto named = transformed(fit.problem.written(), [&](std::size_t i) {
      return fmt::format("{} = {:.4g}", fit.problem.parameters()[i].name,
                         result.other_minima[0].last[i]);
    });
    fit.findings.warn(Code::ambiguous, fit.problem.spec().name,
                      "another solution fits as well, and the sigmas cover it: {}",
                      fmt::join(named, ", "));
  }
  if (result.status == Status::iteration_limit) {
    fit.findings.warn(Code::not_converged, fit.problem.spec().name,
                      "the objective was still falling at the last iteration");
  } else if (result.status == Status::step_limit) {
    fit.findings.warn(Code::not_converged, fit.problem.spec().name,
                      "a better fit needs more steps than the search allows, as damping far "
                      "beyond critical does");
  }
}

/// Every start's descent, for each screening.
std::vector<std::vector<Descent>> screen(const std::vector<Screening>& screenings,
                                         tasks::Runner& runner) {
  const auto count = [&](std::size_t i) { return screenings[i].batches(); };
  const auto run = [&](std::size_t i, std::size_t batch) { return screenings[i].run(batch); };
  std::vector<std::vector<Descent>> descents;
  for (auto& batches : runner.gather_groups("starts", screenings.size(), count, run, true)) {
    descents.emplace_back();
    for (auto& batch : batches) std::ranges::move(batch, std::back_inserter(descents.back()));
  }
  return descents;
}

/// A point of the screened problem, with its coefficients in the place of the fit's. Two links were
/// screened on other segments, whose states mean nothing here.
Point in_terms_of(const Fit& fit, const Point& screened) {
  if (screened.size() == fit.point.size()) return screened;
  Point point = fit.point;
  for (std::size_t i = 0; !fit.problem.parameters()[i].run; ++i) point[i] = screened[i];
  return point;
}

void add_starts(const Screening& screening, std::vector<Descent> descents, Fit& fit) {
  const double best = best_of(descents).objective;
  for (Descent& descent : descents) {
    fit.reached += screening.reaches(descent.objective, best) ? 1 : 0;
    descent.first = in_terms_of(fit, descent.first);
    descent.last = in_terms_of(fit, descent.last);
  }
  fit.starts = std::move(descents);
}

}  // namespace

std::optional<problem::Warning> tolerance_warning(const problem::Spec& spec, double error,
                                                  std::string_view where) {
  const double tolerance = integrate::tolerance(spec.solver);
  if (!integrate::is_refined(spec.solver.solver) || !(error > tolerance)) return std::nullopt;
  return problem::Warning{
      Code::tolerance, spec.name, "",
      fmt::format("{} the angle errs by up to {:.2g} rad, above the tolerance of {:.2g}. A swing "
                  "that lingers near the top, or gains energy, magnifies any error",
                  where, error, tolerance)};
}

double chi_square_between(const problem::Spec& spec, double least, double objective) {
  const double power = spec.objective == problem::Objective::sum_of_squares ? 1 : 2;
  return power * problem::residual_count(spec) * std::log(objective / least);
}

Descent refine(const Problem& problem, const Point& start) {
  const DescentOptions options{.tolerance = problem.spec().family().defaults.descent_tolerance};
  std::vector descents{Descent{start, start}};
  const double budget = step_budget(problem.spec());
  advance(problem, budget, 0, options, descents);
  if (descents.front().status == Status::step_limit)
    advance(problem, most_overrun * budget, 0, options, descents);
  return descents.front();
}

void polish(std::vector<Fit>& fits, tasks::Runner& runner) {
  const auto run = [&](std::size_t i) { return polished(fits[i].problem, fits[i].point); };
  auto results = runner.gather<Polished>({"polish", fits.size(), run});
  for (std::size_t i = 0; i < fits.size(); ++i) adopt(fits[i], std::move(results[i]));
}

void confirm(std::vector<Fit>& fits, tasks::Runner& runner) {
  const auto run = [&](std::size_t i) { return confirmed_at(fits[i].problem, fits[i].point); };
  auto results = runner.gather<Confirmed>({"check", fits.size(), run});
  for (std::size_t i = 0; i < fits.size(); ++i) adopt(fits[i], std::move(results[i]));
}

std::vector<Fit> fit(const std::vector<Problem>& stated, const FitOptions& options,
                     tasks::Runner& runner) {
  const std::vector<Problem> problems = transformed(stated, with_stable_rest);
  std::vector<Screening> screenings;
  std::vector<std::size_t> first{0};  // of each problem's screenings
  for (const Problem& problem : problems) {
    std::ranges::move(screenings_of(problem, options), std::back_inserter(screenings));
    first.push_back(screenings.size());
  }
  std::vector<std::vector<Descent>> descents = screen(screenings, runner);

  const auto run = [&](std::size_t i) {
    std::vector<Point> ends;
    std::vector<std::size_t> origins;
    for (std::size_t k = first[i]; k < first[i + 1]; ++k) {
      for (const Point& end : candidate_minima(screenings[k].problem(), descents[k])) {
        ends.push_back(screenings[k].carried_to(problems[i], end));
        origins.push_back(k);
      }
    }
    std::vector<Descent> carried = after_descent(problems[i], ends);
    const std::size_t best = &best_of(carried) - carried.data();
    std::ranges::move(ends_with_users_signs(problems[i], carried[best].last),
                      std::back_inserter(ends));
    if (ends.size() > carried.size()) carried = after_descent(problems[i], ends);
    ends = candidate_minima(problems[i], carried);
    Polished result = polished(problems[i], ends.front(), {ends.begin() + 1, ends.end()});
    result.screening = origins[best];
    return result;
  };
  std::vector<Polished> results = runner.gather<Polished>({"polish", problems.size(), run});

  std::vector<Fit> fits;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    Fit& fit = fits.emplace_back(Fit{.problem = problems[i]});
    const std::size_t k = results[i].screening;
    adopt(fit, std::move(results[i]));
    add_starts(screenings[k], std::move(descents[k]), fit);
  }
  return fits;
}

}  // namespace pendula::search
