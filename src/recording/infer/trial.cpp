#include "recording/infer/trial.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "recording/infer/half_cycles.hpp"
#include "recording/infer/meaning.hpp"

namespace pendula::recording {
namespace {

/// A rough fit should begin there: from the bottom, the least error in its rate takes a wide swing
/// over the top. A swing of few turns keeps all its samples.
std::size_t first_turn(const Samples& samples, signal::IndexRange window) {
  constexpr std::size_t few_halves = 6;
  const std::span<const double> value = window.of(samples.value[0]);
  const std::vector<HalfCycle> halves = find_half_cycles(window.of(samples.time), value).list;
  if (halves.size() <= few_halves) return 0;
  if (samples.quantity == Quantity::angle)
    return halves[0].travel < halves[1].travel ? halves[0].end : 0;
  const auto has_turned = [&](double rate) { return rate * value[0] <= 0; };
  return std::ranges::find_if(value.first(halves[1].end), has_turned) - value.begin();
}

}  // namespace

Series longest_swing(Samples samples, const Scale& scale, Choices choices) {
  apply_scale(scale, samples, choices);
  repair(samples, choices);
  Window longest = std::ranges::max(choose_windows(samples, false, choices), {},
                                    [](const Window& w) { return w.samples.size(); });
  longest.samples.begin += first_turn(samples, longest.samples);
  return excerpt(samples, {longest.samples}, find_zero(samples, longest.samples, {}, choices));
}

double misfit(Series swing, const Model& model, double gain) {
  for (double& value : swing.value[0]) value *= gain;
  return model.misfit ? model.misfit(swing) : no_value;
}

Evidence evidence(const Series& swing, const Model& model) {
  // This gain doubles the lengthening of the period, which neither a lens nor a string does.
  constexpr double step = 1.4;
  constexpr int most_steps = 8;
  constexpr double worst_misfit = 0.1;  // beyond it the values are no free swing at any scale
  const auto after = [&](int steps) { return misfit(swing, model, std::pow(step, steps)); };
  const double own = after(0), smaller = after(-1), larger = after(1);
  if (clearly_better(own, smaller) && clearly_better(own, larger)) return Evidence::confirms;
  double best = own, next = smaller < larger ? smaller : larger;
  for (int steps = 1; steps <= most_steps && next < best; ++steps) {
    if (next < worst_misfit && clearly_better(next, own)) return Evidence::contradicts;
    best = std::exchange(next, after(smaller < larger ? -steps - 1 : steps + 1));
  }
  return Evidence::none;
}

}  // namespace pendula::recording
