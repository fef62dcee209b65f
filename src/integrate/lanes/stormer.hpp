// The stepper for one link: an explicit Störmer multistep method, which evaluates the equation once
// a step. With Fj = h² φ″ at the last few steps and d the last step's change of angle,
//
//   h φ′ = d + Σ ρj Fj,    d ← d + Σ σj Fj,    φ ← φ + d
#pragma once

#include "integrate/lanes/kernel.hpp"
#include "integrate/lanes/lane.hpp"
#include "integrate/steppers/hermite.hpp"
#include "integrate/steppers/runge_kutta.hpp"

namespace pendula::integrate::lanes {

inline constexpr int history_length = 8;
/// The rate feeds only the damping and the residuals, and two more terms buy no longer steps.
inline constexpr int rate_history = 6;

/// The weights that integrate the polynomial through the last n steps against a kernel, with time s
/// in steps. `moment(p)` is the kernel's integral with s^p.
template <int n, class Moment>
consteval auto quadrature(Moment moment) {
  struct {
    double of[n];
  } weights{};
  for (int j = 0; j < n; ++j) {
    long double basis[n] = {1};  // 1 at s = −j, and 0 at the other steps
    for (int i = 0; i < n; ++i) {
      for (int p = n - 1; p >= 0 && i != j; --p) {
        basis[p] = (basis[p] * i + (p > 0 ? basis[p - 1] : 0)) / (i - j);
      }
    }
    long double sum = 0;
    for (int p = 0; p < n; ++p) sum += basis[p] * moment(p);
    weights.of[j] = static_cast<double>(sum);
  }
  return weights;
}

/// σ, from the kernel 1 − |s| over [−1, 1].
PENDULA_TABLE auto increment_weights =
    quadrature<history_length>([](int p) { return p % 2 == 0 ? 2.0L / ((p + 1) * (p + 2)) : 0; });

/// ρ, from the kernel 1 + s over [−1, 0] and 1 over [0, 1].
PENDULA_TABLE auto rate_weights = quadrature<rate_history>(
    [](int p) { return (p % 2 == 0 ? 1.0L : -1.0L) / ((p + 1) * (p + 2)) + 1.0L / (p + 1); });

/// Works in units of the step: its rates are h φ′.
template <class Model>
class Stormer {
 public:
  using T = typename Model::Number;
  using V = model::Value<T>;
  using State = model::State<T, 1>;

  /// The past is found by stepping backwards within the initial regime.
  [[gnu::noinline, gnu::flatten]] Stormer(const Model& model, const State& initial, double step)
      : model_(model.with_time_unit(step)) {
    auto end = OutOfLine<Model>{model_}.start({initial.angle, {step * initial.rate[0]}});
    regime_ = end.regime;
    first_ = end.state;
    for (int j = 0; j < history_length; ++j) {
      if (j > 0) end = RungeKuttaStep(dormand_prince, end, T(-1.0)).take(model_);
      if (j == 1) first_increment_ = first_.angle[0] - end.state.angle[0];
      history_[j] = end.dynamics.acceleration[0];
    }
  }

  /// Calls `observe(n, before, after)` with the jets at the ends of each interval between knots.
  template <class Observe>
  void run(std::size_t intervals, const Observe& observe) {
    model_.dry ? run_with<2>(intervals, observe) : run_with<3>(intervals, observe);
  }

 private:
  /// With jets of N numbers. What a step waits for is kept in local variables, and so in registers.
  template <std::size_t N, class Observe>
  void run_with(std::size_t intervals, const Observe& observe) {
    constexpr bool dry = N == 2;
    constexpr int steps = steps_between_knots(N);
    State state = first_;
    T force = history_[0];
    // The next step's change of angle and its rate, but for the share of the newest force.
    T increment = first_increment_;
    T rate = increment;
    const auto add = [&](int j, const T& term) {
      increment = increment + V::shared(increment_weights.of[j]) * term;
      if (j < rate_history) rate = rate + V::shared(rate_weights.of[j]) * term;
    };
    for (int j = history_length - 1; j > 0; --j) add(j, history_[j]);
    int newest = 0;

    const auto take_step = [&](bool may_pass_top) {
      T* const past = &history_[newest];
      add(0, force);
      State after{{state.angle[0] + increment}, {rate}};
      if (dry && any(regime_[0] * value_of(rate) < 0.0)) [[unlikely]] {
        const Turned turned = pass_turn(state.rate[0], {after.angle[0], rate, increment}, past);
        after = {{turned.angle}, {turned.rate}};
        increment = turned.increment;
      }
      state = after;
      rate = increment;
      const auto add_older = [&](int j) { add(j, past[j - 1]); };
      if constexpr (model::directions<T> == 0) {
        T angle = state.angle[0];
        if (may_pass_top && any(V(std::numbers::pi) < abs(angle))) [[unlikely]]
          angle = less_whole_turns(angle);
        force = model_.smooth_acceleration(principal_sine(angle, add_older), state);
      } else {
        for (int j = history_length - 1; j > 0; --j) add_older(j);
        force = model_.smooth_acceleration(sin(state.angle[0]), state);
      }
      if (dry) force = model_.with_friction(force, state, regime_).acceleration[0];
      if (newest == 0) {
        newest = room;
        for (int j = history_length - 2; j >= 0; --j) history_[room + j] = history_[j];
      }
      history_[--newest] = force;
    };

    const auto jets = [&] {
      std::array<Jet<T, N>, 1> jet{{{state.angle[0], state.rate[0]}}};
      if constexpr (N == 3) jet[0][2] = force;
      return jet;
    };
    for (std::size_t n = 0; n < intervals; ++n) {
      const auto before = jets();
      if (dry || model::directions<T> != 0 || nears_top(state, steps)) {
        for (int i = 0; i < steps; ++i) take_step(true);
      } else {
        PENDULA_GPU_UNROLL()
        for (int i = 0; i < steps; ++i) take_step(false);
      }
      observe(n, before, jets());
    }
  }

  /// So many forces fit in front of the history before it must be moved back. A GPU's thread has
  /// registers for the history but cannot index them, and so moves it at every step.
  static constexpr int room = V::lanes == 1 ? 1 : 32;

  /// Whether so many steps could reach the top. Gravity only slows a link that rises towards it.
  static bool nears_top(const State& state, int steps) {
    constexpr double margin = 1.5;
    const V reach = abs(value_of(state.angle[0])) + margin * steps * abs(value_of(state.rate[0]));
    return any(V(std::numbers::pi) < reach);
  }

  struct Turned {
    T angle, rate, increment;
  };

  /// Mends the `end` of a step in which some lanes turned. There dry friction reverses, and the
  /// acceleration jumps by a constant. Adding that jump to the whole history, and its parabola to
  /// the state, makes it look as if the new regime had always held, so the method needs no restart.
  /// What is left, like the kink of quadratic drag, lies in higher derivatives and is far smaller.
  [[gnu::noinline, gnu::flatten]] Turned pass_turn(T rate_before, Turned end, T* past) {
    const auto turned = regime_[0] * value_of(end.rate) < 0.0;
    // The rate over this step, from its ends and from its slopes at the last two steps.
    const T excess = end.rate - rate_before - past[0];
    const T twist = 0.2 * (past[1] - past[0] + 2.0 * excess);
    const Cubic<T> rate_curve{rate_before, past[0], excess - twist, twist};
    const T turn = select(turned, rate_curve.root(), T(1.0));
    const T since = 1.0 - turn;

    const T pull = rate_curve.slope_at(turn);
    const T reversal = 2.0 * (regime_[0] * model_.friction_limit(T(0.0)));
    const auto sticks = select(turned, -regime_[0] * value_of(pull + reversal), V(1.0)) < 0.0;
    const T jump = select(turned, reversal, T(0.0));

    Turned slides{end.angle + 0.5 * (jump * since * since), end.rate + jump * since,
                  end.increment + jump * (since - 0.5)};
    for (int j = 0; j < history_length; ++j) past[j] = past[j] + jump;
    regime_[0] = select(turned, -regime_[0], regime_[0]);
    if (!any(sticks)) return slides;

    for (int j = 0; j < history_length; ++j) past[j] = select(sticks, T(0.0), past[j]);
    regime_[0] = select(sticks, V(0.0), regime_[0]);
    // The old regime's overshoot beyond the turn is undone.
    return {select(sticks, end.angle - 0.5 * (pull * since * since), slides.angle),
            select(sticks, T(0.0), slides.rate), select(sticks, T(0.0), slides.increment)};
  }

  Model model_;
  State first_;
  T first_increment_;
  model::Regime<T, 1> regime_;
  std::array<T, room + history_length - 1> history_;  ///< the newest first
};

}  // namespace pendula::integrate::lanes
