#include "recording/infer/trial.hpp"

#include <algorithm>
#include <cmath>

#include "recording/infer/meaning.hpp"

namespace pendula::recording {
namespace {

Series longest_swing(Samples samples, const Scale& scale, Choices choices) {
  apply_scale(scale, samples);
  repair(samples, choices);
  const Window longest = std::ranges::max(choose_windows(samples, false, choices), {},
                                          [](const Window& w) { return w.samples.size(); });
  return excerpt(samples, {longest.samples}, find_zero(samples, longest.samples, {}, choices));
}

}  // namespace

double Trial::misfit(double gain) {
  if (!model_.misfit) return no_value;
  if (misfits_.contains(gain)) return misfits_[gain];
  if (!swing_) swing_ = longest_swing(samples_, scale_, choices_);
  Series scaled = *swing_;
  for (double& value : scaled.value[0]) value *= gain;
  return misfits_[gain] = model_.misfit(scaled);
}

Evidence Trial::evidence() {
  // This gain doubles the lengthening of the period, which neither a lens nor a string does.
  constexpr double step = 1.4;
  constexpr int most_steps = 8;
  constexpr double worst_misfit = 0.1;  // beyond it the values are no free swing at any scale
  const double smaller = misfit(1 / step), larger = misfit(step);
  if (clearly_better(misfit(), smaller) && clearly_better(misfit(), larger))
    return Evidence::confirms;
  double best = misfit();
  for (int steps = 1; steps <= most_steps; ++steps) {
    const double next =
        misfit(smaller < larger ? 1 / std::pow(step, steps) : std::pow(step, steps));
    if (!(next < best)) break;
    if (next < worst_misfit && clearly_better(next, misfit())) return Evidence::contradicts;
    best = next;
  }
  return Evidence::none;
}

}  // namespace pendula::recording
