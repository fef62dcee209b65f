// A model takes its times and inputs as exact. But times may be rounded or delayed, and an input's
// samples are noisy and do not say what happens between them. So a fit is repeated with the others
// that the file allows.
#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "analysis/diagnostics/amendments.hpp"

namespace pendula::analysis {
namespace {

using model::Interpolation;

struct OtherInputs {
  problem::Spec spec;
  double largest_rise = 1;  ///< of the objective, as a factor: beyond it the data rule these out
  double weight = 1;        ///< of the shift
  bool held = false;
};

constexpr std::size_t noise_draws = 4;  // which give a sigma within about a third

/// Less smoothing lets in a little more noise.
constexpr double largest_rise_of_finer = 1.1;

/// If the inputs' noise made all of the residuals, as much again would give √2 on average.
constexpr double largest_rise_of_noisier = 2;

/// Straight lines and smoothing both weaken a fast input, and a fitted gain then makes up for that.
/// The spline's second derivative is truly straight.
bool make_finer(model::Input& input) {
  const bool chords = input.interpolation == Interpolation::linear && input.derivative < 2;
  if (chords) input.interpolation = Interpolation::cubic;
  input.smoothing /= 2;
  return chords || input.smoothing > 0;
}

bool make_held(model::Input& input) {
  if (input.interpolation != Interpolation::linear || input.derivative > 0) return false;
  input.interpolation = Interpolation::hold;
  return true;
}

std::optional<problem::Spec> with_inputs(problem::Spec spec, bool (*change)(model::Input&)) {
  model::Definition definition = spec.family().definition;
  bool changed = false;
  for (model::Input& input : definition.inputs) changed = change(input) || changed;
  if (!changed) return std::nullopt;
  spec.written = model::family_of(std::move(definition));
  return spec;
}

/// The `noisy` inputs get their own noise once more.
problem::Spec with_more_noise(problem::Spec spec, const std::vector<std::size_t>& noisy,
                              std::size_t draw) {
  std::mt19937_64 random(draw);
  for (problem::Run& run : spec.runs) {
    for (const std::size_t input : noisy) {
      const double noise = white_noise(run.data.input_time, run.data.input[input]);
      for (double& value : run.data.input[input]) value += random() % 2 == 0 ? noise : -noise;
    }
  }
  return spec;
}

bool has_inexact_times(const problem::Run& run) { return run.data.has_inexact_times; }

/// Inexact times fix the length of a run only to within a sample or two, however well it is fitted.
problem::Spec with_longer_runs(problem::Spec spec) {
  constexpr double sigma_of_length = 0.5;  // in samples
  for (problem::Run& run : spec.runs) {
    if (!has_inexact_times(run)) continue;
    const double stretch = 1 + sigma_of_length / static_cast<double>(run.data.time.size());
    for (double& time : run.data.time) time *= stretch;
    for (double& time : run.data.input_time) time *= stretch;
  }
  return spec;
}

std::vector<OtherInputs> other_inputs(const Examined& examined) {
  const problem::Spec& spec = examined.fit.problem.spec();
  std::vector<OtherInputs> others;
  if (examined.patterns.empty()) return others;
  if (std::ranges::any_of(spec.runs, has_inexact_times))
    others.push_back({with_longer_runs(spec), HUGE_VAL});
  if (spec.family().inputs.empty()) return others;
  if (auto held = examined.may_improve() ? with_inputs(spec, make_held) : std::nullopt)
    others.push_back({.spec = std::move(*held), .held = true});
  if (auto finer = with_inputs(spec, make_finer))
    others.push_back({std::move(*finer), largest_rise_of_finer});
  // What is differentiated must be smooth, so its white part is noise. Any other input may truly
  // be white, and is doubted only if the residuals have a pattern.
  const auto noisy = indices_where(spec.family().inputs, [&](const model::Input& input) {
    return input.derivative > 0 || examined.may_improve();
  });
  for (std::size_t draw = 0; draw < noise_draws && !noisy.empty(); ++draw) {
    others.push_back(
        {with_more_noise(spec, noisy, draw), largest_rise_of_noisier, 1 / std::sqrt(noise_draws)});
  }
  return others;
}

search::Descent refit_with(const problem::Spec& spec, const search::Fit& fit) {
  constexpr int iterations = 3;  // the shift is small, and so is nearly linear
  const problem::Problem other(spec, fit.problem.segments());
  return search::descend(other, {&fit.point, 1}, fit.steps,
                         {iterations, search::negligible_share(spec) / 10})
      .front();
}

}  // namespace

void try_other_inputs(std::vector<Examined>& fits, tasks::Runner& runner) {
  constexpr double telling_fall = 0.5;  // of the objective: no other fault is then as large
  const auto others = transformed(fits, other_inputs);
  const auto refits = runner.gather_groups(
      "inputs", fits.size(), [&](std::size_t i) { return others[i].size(); },
      [&](std::size_t i, std::size_t k) { return refit_with(others[i][k].spec, fits[i].fit); });
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const search::Fit& fit = fits[i].fit;
    for (std::size_t k = 0; k < refits[i].size(); ++k) {
      const double rise = refits[i][k].objective / fit.objective;
      if (!(rise < others[i][k].largest_rise)) continue;
      fits[i].shifts.push_back(tabulated(fit.point.size(), [&](std::size_t p) {
        return others[i][k].weight * (refits[i][k].last[p] - fit.point[p]);
      }));
      if (others[i][k].held && rise < telling_fall) {
        fits[i].judgement.reason +=
            ". The model fits far better if the inputs keep each sample until the next, or act "
            "late: try `interpolation = \"hold\"` and a `delay`";
      }
    }
  }
}

}  // namespace pendula::analysis
