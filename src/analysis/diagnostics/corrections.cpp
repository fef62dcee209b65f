// Tries each correction on the fits that are not good.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diagnostics/amendments.hpp"
#include "analysis/readings.hpp"
#include "problem/variations.hpp"
#include "search/budget.hpp"
#include "search/dry_friction.hpp"
#include "search/screening.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

using problem::Correction;
using problem::Point;
using problem::Problem;

/// A sensor's scale is seldom further off than the first factor. The second allows for an encoder
/// that counts all four edges; beyond it the period does not depend on the amplitude at all.
constexpr double likely_scale_error = 1.25;
constexpr double largest_scale_error = 5;

/// An unlikely scale counts only if it divides the pattern by this much.
constexpr double least_gain_of_unlikely_scale = 2;

/// A wrong period still leaves the best fit in step with a good part of the record.
constexpr double faintest_swing = 0.3;

/// A fit with one more correction.
struct Trial {
  Point point;
  double objective = 0;
  Verdict verdict = Verdict::poor;
  double excess = 0;     ///< summed over the runs
  bool interior = true;  ///< the correction is not held back by its range
  Point shift;           ///< of the plain parameters
  Correction correction{};

  void serialize(auto& archive) {
    archive(point, objective, verdict, excess, interior, shift, correction);
  }
};

Problem with_correction(problem::Spec spec, Correction correction, double scale_error = 0) {
  spec.corrections.emplace_back(problem::correction_names[correction]);
  if (correction == problem::scale && scale_error > 0) {
    spec.settings["scale"] = {.min = 1 / scale_error, .max = scale_error};
  }
  return Problem(std::move(spec));
}

Examined descend_from(const Problem& corrected, const Point& start) {
  const problem::Steps steps = corrected.calibrate({&start, 1});
  const double settled = search::negligible_share(corrected.spec()) / 10;
  const search::Descent end = search::descend(corrected, {&start, 1}, steps, {20, settled}).front();
  tasks::SerialRunner serial;
  return examine({search::Fit{corrected, end.last, steps, end.objective}}, serial).front();
}

/// A fit whose worst fault is its rest may have stopped at the wrong turn.
bool misses_rest(const Pattern& pattern) { return pattern.is_most_significant(by_rest); }

/// A poor fit may lie in a side trough of the corrected model, so that is also searched afresh.
Trial run_trial(const Examined& plain, const Problem& corrected, Correction correction,
                const Point& start) {
  constexpr double rough_accuracy = 3e-4;  // rad
  std::vector descents{search::Descent{start, start}};
  const double budget = search::step_budget(corrected.spec());
  if (plain.judgement.verdict == Verdict::poor) {
    search::advance(corrected, budget, rough_accuracy,
                    {.iterations = 10, .tolerance = 1e-3, .heavier = false}, descents);
    const search::Screening screening(corrected, {.starts = 0});
    descents.push_back(screening.run(screening.batches() - 1).front());
    search::advance(corrected, budget, rough_accuracy, {.iterations = 0}, descents);
    descents = {search::best_of(descents)};
    if (std::isnan(descents.front().objective)) return {start, descents.front().objective};
  }
  Examined examined = descend_from(corrected, descents.front().last);
  if (examined.judgement.verdict != Verdict::good &&
      std::ranges::any_of(examined.patterns, misses_rest)) {
    search::probe_dry_friction(corrected, examined.fit.point);
    examined = descend_from(corrected, examined.fit.point);
  }
  const Point& end = examined.fit.point;
  const auto is_held = [&](std::size_t i) { return at_bound(corrected.parameters()[i], end[i]); };
  return {end, examined.fit.objective, examined.judgement.verdict,
          sum_of(examined.patterns, &Pattern::excess),
          std::ranges::none_of(corrected.find(problem::correction_names[correction]), is_held)};
}

/// From the fit's point to another problem's, in the fit's parameters.
Point shift_to(const Problem& other, const Point& point, const search::Fit& fit) {
  Point shift = problem::transfer(other, point, fit.problem);
  for (std::size_t i = 0; i < shift.size(); ++i) shift[i] -= fit.point[i];
  return shift;
}

Trial try_correction(const Examined& plain, Correction correction) {
  const problem::Spec& spec = plain.fit.problem.spec();
  const Problem corrected = with_correction(spec, correction, likely_scale_error);
  Trial trial = run_trial(plain, corrected, correction,
                          problem::transfer(plain.fit.problem, plain.fit.point, corrected));
  if (correction == problem::scale && !trial.interior && std::isfinite(trial.objective)) {
    Trial wide = run_trial(plain, with_correction(spec, correction, largest_scale_error),
                           correction, trial.point);
    if (wide.verdict == Verdict::good ||
        least_gain_of_unlikely_scale * wide.excess < sum_of(plain.patterns, &Pattern::excess)) {
      trial = std::move(wide);
    }
  }
  trial.shift = shift_to(corrected, trial.point, plain.fit);
  trial.correction = correction;
  return trial;
}

/// Those that the model lacks, unless the fit is good or the user has chosen. Rounding can hide the
/// need for one, so sigma must then cover their shifts too.
std::vector<Correction> candidates_for(const Examined& examined) {
  const problem::Spec& spec = examined.fit.problem.spec();
  if (!examined.may_improve() && !examined.judgement.rounded) return {};
  if (!spec.family().swings_freely() || !spec.choose_corrections) return {};
  // Only a moving zero can hide a swing altogether.
  const bool hidden =
      std::ranges::min(examined.patterns, {}, &Pattern::signal_to_noise).signal_to_noise <
      faintest_swing;
  std::vector<Correction> open;
  for (const Correction correction : problem::all_corrections) {
    if (hidden && correction != problem::zero_drift) continue;
    if (examined.fit.problem.find(problem::correction_names[correction]).empty())
      open.push_back(correction);
  }
  return open;
}

constexpr std::array<std::string_view, problem::all_corrections.size()> meanings{
    "omega0 changes with time, as when a string stretches or unwinds",
    "the sensor's scale is off, as with a camera that is askew or a wrong gain",
    "the sensor's zero moves with time, as a gyroscope's does",
    "the plane of the swing turns away from the camera, as it may for a bob on a string"};

/// Any damping that the model lacks can look like precession, and a rigid axis rules that out. So
/// only the user can choose it.
bool may_be_adopted(const Trial& trial) { return trial.correction != problem::precession; }

auto rank_of(const Trial& trial) {
  return std::tuple(trial.verdict, !may_be_adopted(trial), trial.objective);
}

/// An encoder at rest reads up to half a count amiss, which a zero that moves by a count can mimic.
bool is_within_rounding(const Examined& plain, const Trial& trial) {
  if (trial.correction != problem::zero_drift) return false;
  const problem::Spec& spec = plain.fit.problem.spec();
  const std::vector<std::size_t> rates = with_correction(spec, trial.correction).find("zero_drift");
  return std::ranges::all_of(plain.models, [&](const RunModels& models) {
    const problem::Run& run = spec.runs[models.whole.run];
    const double rate = trial.point[rates.at(run.rig)];
    return std::abs(rate) * signal::extent(run.data.time) < models.range_at_rest;
  });
}

/// The other trials that leave only noise too, or that fit all but as well as the best.
std::vector<Trial> rivals_of(const Trial& best, const problem::Spec& spec,
                             std::vector<Trial> trials) {
  std::erase_if(trials, [&](const Trial& trial) {
    const double rise = search::chi_square_between(spec, best.objective, trial.objective);
    const bool serves = trial.verdict == Verdict::good || rise < search::significant_chi_square;
    return !serves || trial.correction == best.correction;
  });
  return trials;
}

/// The corrected fit stands for the plain one, whose starts led to it.
search::Fit corrected_fit(const search::Fit& plain, const Trial& trial,
                          const std::vector<Trial>& rivals) {
  search::Fit fit{.problem = with_correction(plain.problem.spec(), trial.correction),
                  .point = trial.point,
                  .starts = plain.starts,
                  .reached = plain.reached};
  for (search::Descent& start : fit.starts) {
    start.first = problem::transfer(plain.problem, start.first, fit.problem);
    start.last = problem::transfer(plain.problem, start.last, fit.problem);
  }
  std::ranges::copy_if(plain.findings.warnings, std::back_inserter(fit.findings.warnings),
                       is_amendment);
  fit.findings.warn(Code::corrected, fit.problem.spec().name,
                    "{}. The fit has adopted the correction `{}`, which leaves only noise",
                    meanings[trial.correction], problem::correction_names[trial.correction]);
  for (const Trial& rival : rivals) {
    fit.findings.warnings.back().message +=
        fmt::format(". `{}` would do as well, and the sigmas cover both",
                    problem::correction_names[rival.correction]);
  }
  return fit;
}

}  // namespace

bool is_significant(const search::Fit& fit, double objective) {
  return search::chi_square_between(fit, objective) < -search::significant_chi_square;
}

void try_corrections(std::vector<Examined>& fits, tasks::Runner& runner) {
  const std::vector<std::vector<Correction>> open = transformed(fits, candidates_for);
  const auto results = runner.gather_groups(
      "corrections", fits.size(), [&](std::size_t i) { return open[i].size(); },
      [&](std::size_t i, std::size_t k) { return try_correction(fits[i], open[i][k]); });

  std::vector<Examined*> owners;
  std::vector<search::Fit> adopted;
  std::vector<std::vector<Point>> shifts;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const problem::Spec& spec = fits[i].fit.problem.spec();
    const Trial* best = nullptr;
    for (const Trial& trial : results[i]) {
      if (!(trial.objective < fits[i].fit.objective)) continue;
      fits[i].shifts.push_back(trial.shift);
      if (!trial.interior || !is_significant(fits[i].fit, trial.objective)) continue;
      if (is_within_rounding(fits[i], trial)) continue;
      if (!best || rank_of(trial) <= rank_of(*best)) best = &trial;
    }
    if (!best || !fits[i].may_improve()) continue;
    if (best->verdict == Verdict::good && may_be_adopted(*best)) {
      owners.push_back(&fits[i]);
      const std::vector<Trial> rivals = rivals_of(*best, spec, results[i]);
      adopted.push_back(corrected_fit(fits[i].fit, *best, rivals));
      shifts.push_back(transformed(rivals, [&](const Trial& rival) {
        return shift_to(with_correction(spec, rival.correction), rival.point, adopted.back());
      }));
    } else if (best->verdict < fits[i].judgement.verdict) {
      fits[i].judgement.reason +=
          fmt::format(". The model does follow the swing if {}: that is `--corrections {}`",
                      meanings[best->correction], problem::correction_names[best->correction]);
    }
  }
  search::polish(adopted, runner);
  std::vector<Examined> examined = examine(std::move(adopted), runner);
  for (std::size_t k = 0; k < owners.size(); ++k) {
    *owners[k] = std::move(examined[k]);
    owners[k]->shifts = std::move(shifts[k]);
  }
}

}  // namespace pendula::analysis
