// How long the steps of the tuned lanes can be, from how fast a pendulum can move.
#include <algorithm>
#include <cmath>

#include "integrate/tuned.hpp"

namespace pendula::integrate {
namespace {

/// How fast a motion can change.
struct Rates {
  double swing = 0;  ///< from gravity and the rate that the initial energy allows, in 1/s
  double decay = 0;  ///< from the damping at that rate, in 1/s
  double jump = 0;   ///< of any link's acceleration where dry friction reverses, in rad/s²
  double kink = 0;  ///< quadratic drag times the largest squared acceleration at a turn, in rad/s⁴
};

template <class Model>
Rates rates_of(const Equations& equations, const double* inputs) {
  const InitialValueProblem<Model> start(equations, [&](int i) { return inputs[i]; });
  constexpr int last = Model::links - 1;
  const auto accelerations = [&](double angle, double rate, int reversed_joint = -1) {
    model::State<double, Model::links> state{};
    model::Regime<double, Model::links> regime{};
    state.angle[last] = angle;
    state.rate[last] = rate;
    for (int j = 0; j <= last; ++j) regime[j] = j == reversed_joint ? -1 : 1;
    return start.model(state, regime).acceleration;
  };
  const auto acceleration = [&](double angle, double rate) {
    return accelerations(angle, rate)[last];
  };
  constexpr double nudge = 1e-3;
  const double rate = std::sqrt(2 * std::abs(start.model.energy(start.state)));
  const double stiffness = std::abs(acceleration(nudge, 0) - acceleration(0, 0)) / nudge;
  Rates rates{std::sqrt(stiffness + rate * rate / 2),
              std::abs(acceleration(0, rate + nudge) - acceleration(0, rate)) / nudge};
  if (is_multistep(equations)) {
    const double drag =
        std::abs(acceleration(0, 2) - 2 * acceleration(0, 1) + acceleration(0, 0)) / 2;
    rates.kink = drag * stiffness * std::min(stiffness, rate * rate);
  }
  const auto before = accelerations(0, rate);
  for (int j = 0; j <= last; ++j) {
    const auto after = accelerations(0, rate, j);
    for (int link = 0; link <= last; ++link)
      rates.jump = std::max(rates.jump, std::abs(after[link] - before[link]));
  }
  return rates;
}

double level_of_step(double step) { return level_at_least(-4 * std::log2(step)); }

/// The fastest of the batch's trajectories, each of which has so many inputs.
Rates rates_of(const Equations& equations, const Batch& batch, std::size_t size) {
  Rates rates{1, 0};
  for (std::size_t n = 0; n < batch.count; ++n) {
    const Rates own = model::for_links(equations.links, [&]<int Links>() {
      return rates_of<model::Linkage<Links, double>>(equations, batch.inputs + n * size);
    });
    if (!std::isfinite(own.swing + own.decay + own.jump + own.kink)) continue;
    rates = {std::max(rates.swing, own.swing), std::max(rates.decay, own.decay),
             std::max(rates.jump, own.jump), std::max(rates.kink, own.kink)};
  }
  return rates;
}

/// Beyond this step the lanes' methods are unstable: the multistep one much sooner.
double stable_step(const Equations& equations, const Rates& rates) {
  return is_multistep(equations) ? 1 / (rates.swing / 0.3 + rates.decay / 0.015)
                                 : 1 / (2 * rates.swing + 4 * rates.decay);
}

/// Beyond this step the error just after a turn could exceed `allowed`. Probes seldom meet it.
double turning_step(const Rates& rates, double allowed) {
  constexpr double error_of_jump = 1.0 / 60;  // of jump × step², in the cubic between two knots
  constexpr double error_of_kink = 2;  // of kink × step⁴, by the multistep method's history
  return std::min(std::sqrt(allowed / (error_of_jump * rates.jump)),
                  std::pow(allowed / (error_of_kink * rates.kink), 0.25));
}

}  // namespace

double TunedIntegrator::least_steps(const Batch& batch) const {
  const Rates rates =
      rates_of(equations_, batch, InputLayout{equations_.links}.size() + term_inputs_);
  return times().back() / stable_step(equations_, rates);
}

LevelRange TunedIntegrator::lane_levels(const Batch& batch, double tolerance) const {
  const Rates rates =
      rates_of(equations_, batch, InputLayout{equations_.links}.size() + term_inputs_);
  const double stable = stable_step(equations_, rates);
  const double smooth = turning_step(rates, probed_share * tolerance);
  const double accurate = 0.1 / rates.swing * std::pow(tolerance / 1e-5, 1.0 / 6);
  constexpr double most_steps = 2e7;
  const double affordable = level_of_step(std::max(times().back(), 1e-3) / most_steps);
  const double coarsest = std::min(level_of_step(std::min(stable, smooth)), affordable);
  const double first = std::clamp(level_of_step(accurate), coarsest, affordable);
  // In rad. By then one link has turned even from near the top, but two may whip much later.
  const double lively_phase = is_multistep(equations_) ? 16 : 64;
  LevelRange range{coarsest, first, std::min(first + 12, affordable),
                   is_multistep(equations_) ? 3.0 : 2.4, lively_phase / rates.swing};
  if (is_multistep(equations_)) return range;
  range.time_count *= 2;  // the error peaks only for a moment while a link whips round
  // Drag has a kink where a link turns, and a load a sharper one where it passes close to zero.
  if (batch.count < LevelRange::enough_trials) range.trials = LevelRange::enough_trials;
  if (equations_.loaded) range.widen_margin();
  return range;
}

}  // namespace pendula::integrate
