// The stepper for one link: Störmer's explicit eight-step method, which evaluates the equation once
// a step. Gauss and Jackson's summed form of it needs two multiplications fewer. With Fj = h² φ″ at
// the last six steps, the newest first,
//
//   s ← s + F0,    S ← S + s,    φ = S + Σ σj Fj,    h φ′ = s + Σ ρj Fj
#pragma once

#include "integrate/lanes/kernel.hpp"
#include "integrate/lanes/lane.hpp"
#include "integrate/steppers/hermite.hpp"
#include "integrate/steppers/runge_kutta.hpp"

namespace pendula::integrate::lanes {

inline constexpr int history_length = 6;

struct Weights {
  double of[history_length];
};

/// The weights of the forces themselves, from those of their backward differences.
consteval Weights from_differences(const Weights& differences) {
  Weights forces{};
  for (int order = 0; order < history_length; ++order) {
    double binomial = 1;
    for (int j = 0; j <= order; ++j) {
      forces.of[j] += binomial * differences.of[order];
      binomial = binomial * (j - order) / (j + 1);
    }
  }
  return forces;
}

/// Störmer's coefficients after the first two, and Adams and Bashforth's after the first.
inline constexpr Weights stormer_coefficients{
    {1.0 / 12, 1.0 / 12, 19.0 / 240, 3.0 / 40, 863.0 / 12096, 275.0 / 4032}};
inline constexpr Weights adams_coefficients{
    {1.0 / 2, 5.0 / 12, 3.0 / 8, 251.0 / 720, 95.0 / 288, 19087.0 / 60480}};

/// From this one on, the two series are in proportion to within half a percent. With that made
/// exact, one sum of the oldest forces serves both the angle and the rate, which saves two
/// multiplications. The rate then errs by 0.002 ∇⁴F, and the quintic between knots by 0.3 ∇⁴F.
inline constexpr int first_shared = 3;

consteval Weights over_first_shared(Weights weights) {
  const double unit = weights.of[first_shared];
  for (double& weight : weights.of) weight /= unit;
  return weights;
}

consteval Weights in_proportion(Weights series, const Weights& other) {
  for (int j = first_shared + 1; j < history_length; ++j)
    series.of[j] = series.of[first_shared] * over_first_shared(other).of[j];
  return series;
}

/// σ, ρ, and the weights within the shared sum.
PENDULA_TABLE Weights angle_weights = from_differences(stormer_coefficients);
PENDULA_TABLE Weights rate_weights =
    from_differences(in_proportion(adams_coefficients, stormer_coefficients));
PENDULA_TABLE Weights shared_weights = over_first_shared(from_differences(stormer_coefficients));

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
    std::array<T, history_length + 2> forces;
    T now = first_.angle[0], before = now;  // they become S, at the start and a step earlier
    for (int j = 0; j < history_length + 2; ++j) {
      if (j > 0) end = RungeKuttaStep(dormand_prince, end, T(-1.0)).take(model_);
      if (j == 1) before = end.state.angle[0];
      forces[j] = end.dynamics.acceleration[0];
    }
    for (int j = 0; j < history_length; ++j) {
      history_[j] = forces[j];
      now = now - angle_weights.of[j] * forces[j + 1];
      before = before - angle_weights.of[j] * forces[j + 2];
    }
    first_sums_ = {now - before, now};
    // The steps take the sine without its leading coefficient, which saves each a multiplication.
    if constexpr (model::directions<T> == 0)
      model_.k[Model::gravity] = sine_quotient.leading * model_.k[Model::gravity];
  }

  /// Calls `observe(n, before, after)` with the jets at the ends of each interval between knots.
  template <class Observe>
  void run(std::size_t intervals, const Observe& observe) {
    model_.dry ? run_with<2>(intervals, observe) : run_with<3>(intervals, observe);
  }

 private:
  /// s and S.
  struct ForceSums {
    T first, second;
  };

  /// With jets of N numbers. What a step waits for is kept in local variables, and so in registers.
  template <std::size_t N, class Observe>
  void run_with(std::size_t intervals, const Observe& observe) {
    constexpr bool dry = N == 2;
    constexpr int steps = steps_between_knots(N);
    State state = first_;
    T force = history_[0];
    ForceSums sums = first_sums_;
    // The next state, but for the newest force. Its weights take in its share of the sums, so that
    // the next evaluation need not wait for those.
    State next{{sums.second + sums.first}, {sums.first}};
    const auto add = [&](int j, const T& term) {
      const double summed = j == 0 ? 1 : 0;
      next.angle[0] = next.angle[0] + V::shared(angle_weights.of[j] + summed) * term;
      next.rate[0] = next.rate[0] + V::shared(rate_weights.of[j] + summed) * term;
    };
    for (int j = history_length - 1; j > 0; --j) add(j, history_[j]);
    int newest = 0;

    const auto take_step = [&](bool may_pass_top) {
      T* const past = &history_[newest];
      add(0, force);
      sums.first = sums.first + force;
      sums.second = sums.second + sums.first;
      if (dry && any(regime_[0] * value_of(next.rate[0]) < 0.0)) [[unlikely]] {
        const Turned turned = pass_turn(state.rate[0], {next, sums}, past);
        next = turned.state;
        sums = turned.sums;
      }
      state = next;
      next = {{sums.second + sums.first}, {sums.first}};
      T oldest = past[first_shared - 1];
      const auto add_older = [&](int j) {
        if (j > first_shared) {
          oldest = oldest + V::shared(shared_weights.of[j]) * past[j - 1];
        } else {
          add(j, j == first_shared ? oldest : past[j - 1]);
        }
      };
      if constexpr (model::directions<T> == 0) {
        T angle = state.angle[0];
        if (may_pass_top && any(V(std::numbers::pi) < abs(angle))) [[unlikely]]
          angle = less_whole_turns(angle);
        force = model_.smooth_acceleration(unscaled_sine(angle, add_older), state);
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
    State state;
    ForceSums sums;
  };

  /// Mends the `end` of a step in which some lanes turned. There dry friction reverses, and the
  /// acceleration jumps by an amount that viscous damping then wears off. Adding that line to the
  /// whole history, and its integrals to the state, makes it look as if the new regime had always
  /// held, so the method needs no restart. What is left lies in higher derivatives.
  [[gnu::noinline, gnu::flatten]] Turned pass_turn(T rate_before, Turned end, T* past) {
    // A link that has only just broken loose is slower than the error of the last mending. It has
    // not turned while the force still drives it on.
    const auto turned =
        regime_[0] * value_of(end.state.rate[0]) < 0.0 && regime_[0] * value_of(past[0]) <= 0.0;
    // The rate over this step, from its ends and from its slopes at the last two steps.
    const T excess = end.state.rate[0] - rate_before - past[0];
    const T twist = 0.2 * (past[1] - past[0] + 2.0 * excess);
    const Cubic<T> rate_curve{rate_before, past[0], excess - twist, twist};
    const T turn = select(turned, rate_curve.root(), T(1.0));
    const T since = 1.0 - turn;

    const T pull = rate_curve.slope_at(turn);
    const T reversal = 2.0 * (regime_[0] * model_.friction_limit(T(0.0)));
    const auto sticks = select(turned, -regime_[0] * value_of(pull + reversal), V(1.0)) < 0.0;
    const T jump = select(turned, reversal, T(0.0));

    const T jerk = -(jump * model_.viscosity());
    const T jump_now = jump + jerk * since;
    const T rate = since * (jump + 0.5 * (jerk * since));
    const T angle = 0.5 * (since * since) * (jump + (1.0 / 3) * (jerk * since));
    // The sums lack what the history adds: Σ ρj and Σ σj, and their moments about the step's end.
    Turned slides{{{end.state.angle[0] + angle}, {end.state.rate[0] + rate}},
                  {end.sums.first + rate - 0.5 * jump_now + (1.0 / 12) * jerk,
                   end.sums.second + angle - (1.0 / 12) * jump_now}};
    for (int j = 0; j < history_length; ++j) past[j] = past[j] + (jump_now - (j + 1.0) * jerk);
    regime_[0] = select(turned, -regime_[0], regime_[0]);
    if (!any(sticks)) return slides;

    for (int j = 0; j < history_length; ++j) past[j] = select(sticks, T(0.0), past[j]);
    regime_[0] = select(sticks, V(0.0), regime_[0]);
    // The old regime's overshoot beyond the turn is undone.
    const T rest = end.state.angle[0] - 0.5 * (pull * since * since);
    return {{{select(sticks, rest, slides.state.angle[0])},
             {select(sticks, T(0.0), slides.state.rate[0])}},
            {select(sticks, T(0.0), slides.sums.first), select(sticks, rest, slides.sums.second)}};
  }

  Model model_;
  State first_;
  ForceSums first_sums_;
  model::Regime<T, 1> regime_;
  std::array<T, room + history_length - 1> history_;  ///< the newest first
};

}  // namespace pendula::integrate::lanes
