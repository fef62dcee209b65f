// The stepper for one link: an explicit Störmer multistep method, which evaluates the equation once
// a step. With Fj = h² φ″ at the last few steps and d the last step's change of angle,
//
//   d ← d + Σ σj Fj,    φ ← φ + d,    h φ′ = d + Σ ρj Fj
#pragma once

#include "integrate/hermite.hpp"
#include "integrate/runge_kutta.hpp"

namespace pendula::integrate::lanes {

inline constexpr int history_length = 8;

/// The weights that integrate the polynomial through the past steps against a kernel, with time s
/// in steps. `moment(p)` is the kernel's integral with s^p.
template <class Moment>
consteval auto quadrature(Moment moment) {
  constexpr int n = history_length;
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
inline constexpr auto stride_weights =
    quadrature([](int p) { return p % 2 == 0 ? 2.0L / ((p + 1) * (p + 2)) : 0; });

/// ρ, from the kernel s over [0, 1].
inline constexpr auto rate_weights = quadrature([](int p) { return 1.0L / (p + 2); });

/// Works in units of the step: its rates are h φ′.
template <class Model>
class Stormer {
 public:
  using T = typename Model::Number;
  using State = model::State<T, 1>;

  /// The past is found by stepping backwards within the initial regime.
  [[gnu::noinline]] Stormer(const Model& model, const State& initial, double step)
      : model_(model), step_(step), per_step_(1 / step) {
    RungeKutta<Model> starter(dormand_prince, model);
    auto knot = starter.start(initial);
    regime_ = knot.regime;
    now_ = {knot.state.angle, {step * knot.state.rate[0]}};
    for (int j = 0; j < history_length; ++j) {
      if (j > 0) knot = starter.smooth_step(knot, T(-step));
      if (j == 1) stride_ = now_.angle[0] - knot.state.angle[0];
      history_[j] = history_[j + history_length] = (step * step) * knot.dynamics.acceleration[0];
    }
  }

  const State& state() const { return now_; }

  void advance() {
    const T* past = &history_[newest_];
    // The newest value is added last, since the step waits for it alone.
    T stride = stride_;
    T lead = rate_weights.of[history_length - 1] * past[history_length - 1];
#pragma GCC unroll 16
    for (int j = history_length - 1; j >= 0; --j) {
      stride = stride + stride_weights.of[j] * past[j];
      if (j < history_length - 1) lead = lead + rate_weights.of[j] * past[j];
    }
    const T rate = stride + lead;
    stride_ = stride;
    if (model_.dry && any(regime_[0] * value_of(rate) < 0.0)) {
      pass_turn(rate);
    } else {
      now_ = {{now_.angle[0] + stride}, {rate}};
    }

    const T acceleration =
        model_({now_.angle, {per_step_ * now_.rate[0]}}, regime_).acceleration[0];
    newest_ = (newest_ + history_length - 1) % history_length;
    history_[newest_] = history_[newest_ + history_length] = (step_ * step_) * acceleration;
  }

 private:
  /// Finishes a step in which some lanes turned. There dry friction reverses, and the acceleration
  /// jumps by a constant. Adding that jump to the whole history, and its parabola to the state,
  /// makes it look as if the new regime had always held, so the method needs no restart. What is
  /// left, like the kink of quadratic drag, lies in higher derivatives and is far smaller.
  [[gnu::noinline, gnu::flatten]] void pass_turn(const T& rate) {
    using V = model::Value<T>;
    const auto turned = regime_[0] * value_of(rate) < 0.0;
    const T* past = &history_[newest_];
    // The rate over this step, from its ends and from its slopes at the last two steps.
    const T excess = rate - now_.rate[0] - past[0];
    const T twist = 0.2 * (past[1] - past[0] + 2.0 * excess);
    const Cubic<T> course{now_.rate[0], past[0], excess - twist, twist};
    const T turn = select(turned, course.root(1), T(1.0));
    const T since = 1.0 - turn;

    const T pull = course.slope_at(turn);
    const T reversal = (2 * step_ * step_) * (regime_[0] * model_.friction_limit());
    const auto sticks = select(turned, -regime_[0] * value_of(pull + reversal), V(1.0)) < 0.0;
    const T jump = select(turned, reversal, T(0.0));

    const T angle = now_.angle[0] + stride_;
    now_ = {{angle + 0.5 * (jump * since * since)}, {rate + jump * since}};
    stride_ = stride_ + jump * (since - 0.5);
    for (T& force : history_) force = force + jump;
    regime_[0] = select(turned, -regime_[0], regime_[0]);
    if (!any(sticks)) return;

    // The old regime's overshoot beyond the turn is undone.
    now_.angle[0] = select(sticks, angle - 0.5 * (pull * since * since), now_.angle[0]);
    now_.rate[0] = select(sticks, T(0.0), now_.rate[0]);
    stride_ = select(sticks, T(0.0), stride_);
    for (T& force : history_) force = select(sticks, T(0.0), force);
    regime_[0] = select(sticks, V(0.0), regime_[0]);
  }

  const Model& model_;
  double step_;
  double per_step_;
  State now_;
  T stride_;
  model::Regime<T, 1> regime_;
  /// A ring, kept twice over so that the past is contiguous wherever it begins.
  std::array<T, 2 * history_length> history_;
  unsigned newest_ = 0;
};

}  // namespace pendula::integrate::lanes
