#include "analysis/diagnostics/amendments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problem/variations.hpp"
#include "search/curved_valleys.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

/// Runs get their own ω0 if that makes the fit good, or else lowers the objective by this share.
constexpr double least_gain_of_frequencies = 0.05;

/// Segments with this misfit may have lost the path. Halving them is right if it lowers the misfit
/// by the given factor: an error of the model or the lens does not fall beside the motion.
constexpr double doubtful_misfit = 0.02;
constexpr double least_gain_of_halving = 1.25;
constexpr double shortest_halved_segment = 0.2;  // seconds

/// The message with which a fit adopts the amended one; empty unless that is better.
using Gain = std::string (*)(const Examined& before, const Examined& after);

/// The most that became of an amendment, among all the fits.
enum class Outcome { untried, rejected, adopted };

Outcome try_amendment(Code code, const Variant& variant, Gain gain, std::vector<Examined>& fits,
                      const methods::Options& options, tasks::Runner& runner) {
  const auto propose = [&](const Examined& fit) {
    return fit.may_improve() ? variant(fit) : std::nullopt;
  };
  Variants trials = fit_variants(fits, propose, options, runner);
  Outcome outcome = trials.empty() ? Outcome::untried : Outcome::rejected;
  for (auto& [i, trial] : trials) {
    const std::string message = trial.patterns.empty() ? "" : gain(fits[i], trial);
    if (message.empty()) continue;
    std::ranges::copy_if(
        fits[i].fit.findings.warnings, std::back_inserter(trial.fit.findings.warnings),
        [&](const auto& earlier) { return is_amendment(earlier) && earlier.code != code; });
    trial.fit.findings.warnings.push_back({code, trial.fit.problem.spec().name, "", message});
    fits[i] = std::move(trial);
    outcome = Outcome::adopted;
  }
  return outcome;
}

std::optional<problem::Spec> with_own_frequencies(const Examined& examined) {
  const problem::Problem& problem = examined.fit.problem;
  const std::vector<std::size_t> indices = problem.find("omega0");
  const auto is_fixed = [&](std::size_t index) { return problem.parameters()[index].fixed; };
  if (!problem.spec().family().has_omega0 || indices.size() >= problem.spec().runs.size() ||
      std::ranges::any_of(indices, is_fixed)) {
    return std::nullopt;
  }
  problem::Spec spec = problem.spec();
  spec.own_frequencies = true;
  return spec;
}

std::string gain_of_frequencies(const Examined& before, const Examined& after) {
  const double objective = after.fit.objective;
  const bool lower = objective < (1 - least_gain_of_frequencies) * before.fit.objective;
  const bool good =
      after.judgement.verdict == Verdict::good && is_significant(before.fit, objective);
  if (!lower && !good) return "";
  return "the runs differ in omega0, so each has its own; the fit's omega0 is their mean";
}

/// The Spec with no weight on the samples that `doubtful` gives for each run, if it gives any.
Variant without(std::optional<signal::IndexRange> (*doubtful)(const Examined&, std::size_t run)) {
  return [doubtful](const Examined& examined) {
    std::optional<problem::Spec> spec;
    if (examined.fit.problem.spec().keeps_all_samples()) return spec;
    for (std::size_t run = 0; run < examined.patterns.size(); ++run) {
      const std::optional<signal::IndexRange> samples = doubtful(examined, run);
      if (!samples) continue;
      if (!spec) spec = examined.fit.problem.spec();
      problem::leave_out(spec->runs[run].data, samples->begin, samples->end);
    }
    return spec;
  };
}

/// A model that is far off the swing may turn anywhere. So a hold must be a good part of what makes
/// a fit poor.
std::optional<signal::IndexRange> samples_of_hold(const Examined& examined, std::size_t run) {
  constexpr double least_share = 0.1;  // of the residuals' sum of squares
  const Pattern& pattern = examined.patterns[run];
  const auto samples = static_cast<double>(examined.fit.problem.spec().runs[run].data.time.size());
  const bool held = pattern.surprise[by_hold] > -std::log(false_alarms) &&
                    (examined.judgement.runs[run] != Verdict::poor ||
                     pattern.hold.gain > least_share * pattern.variance * samples);
  if (!held) return std::nullopt;
  return signal::IndexRange{0, pattern.hold.end};
}

/// Any slow pattern shows at the start too, so no other test may be more significant.
std::optional<signal::IndexRange> samples_of_transient(const Examined& examined, std::size_t run) {
  const Pattern& pattern = examined.patterns[run];
  if (!pattern.is_most_significant(by_transient) ||
      pattern.surprise[by_transient] < -std::log(false_alarms))
    return std::nullopt;
  return signal::IndexRange{0, pattern.transient.end};
}

std::string start_left_out(const Examined& fit, const FaultAtStart& first, std::string_view how) {
  if (fit.patterns.size() > 1)
    return fmt::format("the fit leaves out the start of each run that begins {}", how);
  return fmt::format("the run begins {}, so the fit leaves out all before {:.4g} s", how,
                     fit.fit.problem.spec().runs[0].data.time[first.end]);
}

std::string gain_without_holds(const Examined& before, const Examined& after) {
  if (after.judgement.verdict > before.judgement.verdict) return "";
  return start_left_out(before, before.patterns[0].hold, "a moment before its release");
}

std::string gain_without_transients(const Examined& before, const Examined& after) {
  if (after.judgement.verdict != Verdict::good) return "";
  return start_left_out(before, before.patterns[0].transient,
                        "with a hand that slows the link or a sensor that settles");
}

/// Static friction can end a swing one turn early, and a sensor at rest repeats one error at every
/// sample. So where the model is not exact, the motion alone gives the better coefficients.
bool is_left_out(const Examined& examined, const Pattern& pattern) {
  if (pattern.stop.begin == 0 || pattern.cycles.empty()) return false;  // too little would remain
  if (examined.judgement.verdict != Verdict::poor) return pattern.stop.then == Stop::rest;
  // A model without a viscous term misses a fading swing for want of that term.
  return pattern.stop.then == Stop::fading_swing &&
         std::ranges::count(examined.fit.problem.spec().damping, "viscous") > 0;
}

std::optional<signal::IndexRange> samples_of_stop(const Examined& examined, std::size_t run) {
  const Pattern& pattern = examined.patterns[run];
  if (!is_left_out(examined, pattern)) return std::nullopt;
  return signal::IndexRange{pattern.stop.begin,
                            examined.fit.problem.spec().runs[run].data.time.size()};
}

std::string gain_without_stops(const Examined& before, const Examined& after) {
  if (after.judgement.verdict == Verdict::poor) return "";
  const std::vector<problem::Run>& runs = before.fit.problem.spec().runs;
  const std::string where =
      runs.size() + before.fit.problem.spec().holdouts.size() > 1
          ? "of each run that stops"
          : fmt::format("from {:.4g} s on", runs[0].data.time[before.patterns[0].stop.begin]);
  if (before.judgement.verdict == Verdict::poor) {
    return fmt::format(
        "the fit leaves out the small swing {}, which goes on after dry friction has stopped the "
        "model, as when a pivot sticks and a string bends below it",
        where);
  }
  return fmt::format(
      "the fit leaves out the last half swing and the rest {}, where static friction or an error "
      "of the sensor would bias it",
      where);
}

double worst_misfit(const Examined& examined) {
  return std::ranges::max(examined.patterns, {}, &Pattern::misfit).misfit;
}

/// A path that is lost on long segments may be lost on their halves too, so a poor fit goes on.
std::optional<problem::Spec> with_halved_segments(const Examined& examined, int halvings) {
  const problem::Spec& spec = examined.fit.problem.spec();
  const double seconds = std::ldexp(spec.segment, -halvings);
  const bool may_halve = spec.is_segmented() && !spec.written &&
                         seconds >= shortest_halved_segment &&
                         worst_misfit(examined) >= doubtful_misfit &&
                         (halvings == 1 || examined.judgement.verdict == Verdict::poor);
  if (!may_halve) return std::nullopt;
  problem::Spec halved = spec;
  halved.segment = seconds;
  return halved;
}

std::string gain_of_halving(const Examined& before, const Examined& after) {
  const double seconds = after.fit.problem.spec().segment;
  const double halvings = std::log2(before.fit.problem.spec().segment / seconds);
  if (!(std::pow(least_gain_of_halving, halvings) * worst_misfit(after) < worst_misfit(before)))
    return "";
  return fmt::format("longer segments lose the path, so they last at most {:g} s", seconds);
}

/// Only for good fits, since the sigmas of others are far wider than their valleys.
void add_probes_of_bends(std::vector<Examined>& fits, tasks::Runner& runner) {
  const auto good = indices_where(fits, [](const Examined& one) {
    return one.judgement.white && one.judgement.verdict == Verdict::good &&
           one.fit.problem.spec().written;
  });
  if (good.empty()) return;
  const auto probe = [&](std::size_t k) { return search::probe_bends(fits[good[k]].fit); };
  const auto probes = runner.gather<std::vector<search::Descent>>({"bends", good.size(), probe});
  for (std::size_t k = 0; k < good.size(); ++k)
    std::ranges::copy(probes[k], std::back_inserter(fits[good[k]].fit.probes));
}

}  // namespace

void leave_out_holds(std::vector<Examined>& fits, const methods::Options& options,
                     tasks::Runner& runner) {
  try_amendment(Code::hold_left_out, without(samples_of_hold), gain_without_holds, fits, options,
                runner);
  try_amendment(Code::transient_left_out, without(samples_of_transient), gain_without_transients,
                fits, options, runner);
}

void leave_out_stops(std::vector<Examined>& fits, const methods::Options& options,
                     tasks::Runner& runner) {
  try_amendment(Code::stop_left_out, without(samples_of_stop), gain_without_stops, fits, options,
                runner);
}

void amend(std::vector<Examined>& fits, const methods::Options& options, tasks::Runner& runner) {
  try_amendment(Code::own_frequencies, with_own_frequencies, gain_of_frequencies, fits, options,
                runner);
  leave_out_holds(fits, options, runner);
  leave_out_stops(fits, options, runner);
  int halvings = 1;
  const auto halved = [&](const Examined& fit) { return with_halved_segments(fit, halvings); };
  for (Outcome outcome = Outcome::rejected; outcome != Outcome::untried;) {
    outcome = try_amendment(Code::short_segments, halved, gain_of_halving, fits, options, runner);
    halvings = outcome == Outcome::adopted ? 1 : halvings + 1;
  }
  try_corrections(fits, runner);
  try_other_inputs(fits, runner);
  add_probes_of_bends(fits, runner);
}

}  // namespace pendula::analysis
