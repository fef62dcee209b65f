#include "analysis/diagnostics/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "recording/recording.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

/// Below this a swing barely shows. In few samples a gross misfit can then pass for white noise, so
/// such a swing also needs the evidence of many: the model must explain this χ².
constexpr double least_signal_to_noise = 1;
constexpr double least_explained = 500;

/// In seconds. A pendulum with this period would be shorter than a millimetre.
constexpr double shortest_period = 0.05;

/// A tiny motion may be missed altogether by less than the solver's level, so its misfit must be as
/// small as a solver's too.
constexpr double solver_misfit = 1e-3;

/// The misfit that measured swings reach. Small errors of phase add up like a random walk, so it
/// grows with the root of the number of periods: public recordings have up to 0.5% for each.
constexpr double misfit_for_one_period = 0.03;

/// An envelope is wrong if it errs by this much, and also by this share of its own decay.
constexpr double largest_envelope_error = 0.015;
constexpr double largest_share_of_decay = 0.5;

/// Lost samples raise ω0 by their share. A few cycles can understate that several times over.
constexpr double largest_lost_share = 0.003;

/// The residuals are larger than the noise, and yet one does not follow another.
bool has_outliers(const Pattern& pattern) {
  return pattern.surprise[by_autocorrelation] < -std::log(false_alarms) &&
         pattern.over_noise > largest_over_noise;
}

/// Why a model that the user wrote misses a run, as far as the run shows it.
std::string fault_of_written(const Pattern& pattern, const model::Family& family,
                             const recording::Series& data) {
  for (std::size_t k = 0; k < data.units.size(); ++k) {
    if (recording::is_wrapped_angle(data.units[k], data.time, data.value[k])) {
      return fmt::format(
          "the column of {} jumps by whole turns. If it is an angle, give the recording "
          "`unwrap = \"on\"`",
          family.outputs[k]);
    }
  }
  if (std::ranges::none_of(data.value, signal::extent))
    return "the outputs are constant. Check `columns`, `from` and `to`";
  const std::string size =
      pattern.worst_misfit > pattern.misfit
          ? fmt::format("the residuals of {} are {:.0f}% of its motion",
                        family.outputs[pattern.worst_output], 100 * pattern.worst_misfit)
          : fmt::format("the residuals are {:.0f}% of the motion", 100 * pattern.misfit);
  if (has_outliers(pattern))
    return size + ", since a few samples lie far off. `--loss cauchy` gives those little weight";
  return size +
         ". Likely causes: the equations lack a term or have a wrong sign, a column has another "
         "unit or zero, an input has a delay, the start values are far off, or the motion is "
         "chaotic or unstable and needs `segment`";
}

/// What makes a run poor, with the likely causes; empty if it is not.
std::string fault_of(const Pattern& pattern, const problem::Spec& spec, std::size_t run,
                     bool white) {
  const model::Family& family = spec.family();
  const double largest_misfit = family.defaults.largest_misfit;
  const bool swings =
      pattern.signal_to_noise > least_signal_to_noise && pattern.explained > least_explained;
  if (!family.has_mechanics) {
    if (swings && (white || pattern.misfit <= largest_misfit)) return "";
    return fault_of_written(pattern, family, spec.runs[run].data);
  }
  if (!swings) {
    return "the model finds no swing that is larger than what it leaves unexplained. Likely "
           "causes: the pendulum was at rest, driven or moved by hand, or the column is no angle";
  }
  if (pattern.cycles.size() > 1 && pattern.cycles.back().period < shortest_period) {
    return fmt::format(
        "a period of {:.2g} s is too short for a pendulum. Likely causes: the time has another "
        "unit, or the column is an electrical signal or a vibration",
        pattern.cycles.back().period);
  }
  if (white) return "";
  if (!family.swings_freely()) {
    if (pattern.misfit <= largest_misfit) return "";
    return fmt::format(
        "the residuals are {:.0f}% of the motion within a segment. Likely causes: the links were "
        "driven or touched, the angles are in another unit or order, or the tracking is lost",
        100 * pattern.misfit);
  }
  const double allowed =
      std::min(largest_misfit, misfit_for_one_period * std::sqrt(std::max(pattern.periods, 1.0)));
  const bool jumps = pattern.lost_share > largest_lost_share;
  if (pattern.misfit > allowed) {
    return fmt::format(
        "the residuals are {:.0f}% of the swing. Likely causes: the pendulum was driven or "
        "touched, the column is no angle or has another unit, the sensor clips or drifts, or a "
        "spring and not gravity pulls it back{}",
        100 * pattern.misfit, jumps ? ". The period also jumps, as if samples were lost" : "");
  }
  if (pattern.envelope_error >
      std::max(largest_envelope_error, largest_share_of_decay * pattern.envelope_change)) {
    return fmt::format(
        "the measured amplitude strays {:.0f}% from any free decay. Likely causes: the pendulum "
        "was driven or knocked, its pivot moved, or it swung out of its plane",
        100 * pattern.envelope_error);
  }
  if (jumps) {
    return fmt::format(
        "the measured period jumps from cycle to cycle, as if {:.1f}% of the samples were missing. "
        "Likely causes: frames or samples were lost and the times do not show it, or the pendulum "
        "was driven or touched",
        100 * pattern.lost_share);
  }
  return "";
}

/// Names the largest part of a pattern.
std::string describe(const Pattern& pattern) {
  constexpr double main_part = 0.5;  // of the misfit, or a quarter of its square
  if (pattern.misfit == 0)
    return "the residuals have a pattern, too faint to measure beside the noise";
  std::string size =
      fmt::format("the residuals have a pattern, {:.2g}% of the swing", 100 * pattern.misfit);
  if (std::max(pattern.phase_error, pattern.envelope_error) > main_part * pattern.misfit) {
    return fmt::format("{}: the measured {} departs from the model's", size,
                       pattern.phase_error > pattern.envelope_error ? "period" : "amplitude");
  }
  if (pattern.peak_share > main_part * main_part) {
    if (pattern.peak_frequency == 0) return size + ": a constant offset";
    return fmt::format("{}: a wave of {:.3g} Hz", size, pattern.peak_frequency);
  }
  if (has_outliers(pattern)) return size + ": a few samples lie far off";
  if (pattern.surprise[by_autocorrelation] < -std::log(false_alarms)) return size;
  return fmt::format("{}: one sample's error follows the last one's, with a correlation of {:.2f}",
                     size, pattern.autocorrelation);
}

/// Fisher's combination of each test over the runs, which shows a weak pattern that all share.
bool are_white_together(const std::vector<Pattern>& patterns) {
  for (std::size_t test = 0; test < patterns.front().surprise.size(); ++test) {
    const double sum = sum_of(patterns, [&](const Pattern& run) { return run.surprise[test]; });
    const auto runs = static_cast<double>(patterns.size());
    if (chi_square_surprise(2 * sum, 2 * runs) > -std::log(false_alarms)) return false;
  }
  return true;
}

Judgement judge_patterns(const problem::Spec& spec, const std::vector<Pattern>& patterns) {
  const double critical = -std::log(false_alarms / static_cast<double>(patterns.size()));
  Judgement judgement{.white = are_white_together(patterns)};
  const bool together = judgement.white;
  std::size_t worst = 0;
  for (std::size_t run = 0; run < patterns.size(); ++run) {
    const Pattern& pattern = patterns[run];
    const bool white =
        std::ranges::max(pattern.surprise) <= critical && pattern.over_noise <= largest_over_noise;
    const bool rates = spec.runs[run].data.quantity == recording::Quantity::rate;
    const bool exact =
        std::sqrt(pattern.variance) < solver_level * pattern.scale * (rates ? 10 : 1) &&
        pattern.misfit < solver_misfit;
    const bool poor = !fault_of(pattern, spec, run, white || exact).empty();
    judgement.white = judgement.white && white;
    judgement.runs.push_back(poor                           ? Verdict::poor
                             : (white && together) || exact ? Verdict::good
                                                            : Verdict::approximate);
    if (std::pair(judgement.runs[run], pattern.misfit) >
        std::pair(judgement.runs[worst], patterns[worst].misfit)) {
      worst = run;
    }
  }
  judgement.verdict = judgement.runs[worst];
  if (judgement.verdict == Verdict::good) return judgement;
  if (patterns.size() > 1) judgement.reason = fmt::format("in {}, ", spec.runs[worst].name);
  judgement.reason += judgement.verdict == Verdict::poor
                          ? fault_of(patterns[worst], spec, worst, false)
                          : describe(patterns[worst]);
  return judgement;
}

}  // namespace

Judgement judge(const problem::Spec& spec, const std::vector<Pattern>& patterns,
                const std::vector<Pattern>& beyond_rounding) {
  Judgement judgement = judge_patterns(spec, patterns);
  if (judgement.verdict != Verdict::approximate) return judgement;
  Judgement rest = judge_patterns(spec, beyond_rounding);
  if (rest.verdict != Verdict::good) return judgement;
  return {.runs = std::move(rest.runs), .rounded = true};
}

}  // namespace pendula::analysis
