// Explicit Runge–Kutta steps for any model and number type, within one regime of its joints.
#pragma once

#include "integrate/gpu_hints.hpp"
#include "model/state.hpp"

namespace pendula::integrate {

using model::any;
using model::select;
using model::value_of;

/// The last stage is the step's result, and serves as the next step's first.
struct Tableau {
  static constexpr int most_stages = 8;
  int stages;
  double a[most_stages][most_stages];
  double error[most_stages];  ///< weights that give the difference from the embedded method
  int error_order;

  /// Nyström's form: the angles too follow from the accelerations, so no stage's rates are kept.
  double nodes[most_stages]{};
  double angle_a[most_stages][most_stages]{};
  double angle_error[most_stages]{};

  constexpr Tableau with_nystrom_form() const {
    Tableau full = *this;
    for (int i = 0; i < stages; ++i) {
      for (int j = 0; j < i; ++j) {
        full.nodes[i] += a[i][j];
        full.angle_error[j] += error[i] * a[i][j];
        for (int k = 0; k < j; ++k) full.angle_a[i][k] += a[i][j] * a[j][k];
      }
    }
    return full;
  }
};

inline constexpr Tableau forward_euler = Tableau{2, {{}, {1}}, {}, 0}.with_nystrom_form();

inline constexpr Tableau bogacki_shampine =
    Tableau{4,
            {{}, {1.0 / 2}, {0, 3.0 / 4}, {2.0 / 9, 1.0 / 3, 4.0 / 9}},
            {5.0 / 72, -1.0 / 12, -1.0 / 9, 1.0 / 8},
            3}
        .with_nystrom_form();

inline constexpr Tableau dormand_prince =
    Tableau{7,
            {{},
             {1.0 / 5},
             {3.0 / 40, 9.0 / 40},
             {44.0 / 45, -56.0 / 15, 32.0 / 9},
             {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
             {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
             {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}},
            {-71.0 / 57600, 0, 71.0 / 16695, -71.0 / 1920, 17253.0 / 339200, -22.0 / 525, 1.0 / 40},
            5}
        .with_nystrom_form();

/// Bogacki and Shampine's fifth-order method, without its estimates of the error. One more stage
/// than Dormand and Prince's buys a far smaller error, and so longer steps.
inline constexpr Tableau bogacki_shampine_5 =
    Tableau{8,
            {{},
             {1.0 / 6},
             {2.0 / 27, 4.0 / 27},
             {183.0 / 1372, -162.0 / 343, 1053.0 / 1372},
             {68.0 / 297, -4.0 / 11, 42.0 / 143, 1960.0 / 3861},
             {597.0 / 22528, 81.0 / 352, 63099.0 / 585728, 58653.0 / 366080, 4617.0 / 20480},
             {174197.0 / 959244, -30942.0 / 79937, 8152137.0 / 19744439, 666106.0 / 1039181,
              -29421.0 / 29068, 482048.0 / 414219},
             {587.0 / 8064, 0, 4440339.0 / 15491840, 24353.0 / 124800, 387.0 / 44800, 2152.0 / 5985,
              7267.0 / 94080}},
            {},
            0}
        .with_nystrom_form();

/// A state, and what the equations give there.
template <class T, int Links>
struct StepEnd {
  model::State<T, Links> state;
  model::Dynamics<T, Links> dynamics;
  model::Regime<T, Links> regime;

  /// Becomes the other in these lanes, and keeps its bits in the rest.
  void replace(const model::Mask<T>& lanes, const StepEnd& other) {
    const auto take = [&](auto& own, const auto& fresh) {
      for (int i = 0; i < Links; ++i) own[i] = select(lanes, fresh[i], own[i]);
    };
    take(state.angle, other.state.angle);
    take(state.rate, other.state.rate);
    take(dynamics.acceleration, other.dynamics.acceleration);
    take(dynamics.holding, other.dynamics.holding);
    take(dynamics.reserve, other.dynamics.reserve);
    take(regime, other.regime);
  }
};

/// A model's equations, compiled once for all that is not in an inner loop.
template <class Model>
struct OutOfLine {
  static constexpr int links = Model::links;
  using T = typename Model::Number;

  const Model& model;

  [[gnu::noinline, gnu::flatten]] model::Dynamics<T, links> operator()(
      const model::State<T, links>& state, const model::Regime<T, links>& regime) const {
    return model(state, regime);
  }

  StepEnd<T, links> start(model::State<T, links> state) const {
    const auto regime = initial_regime(*this, model.dry, state);
    return {state, (*this)(state, regime), regime};
  }
};

/// One step within the regime of `from`, whatever the joints do.
template <class T, int Links>
class RungeKuttaStep {
 public:
  using State = model::State<T, Links>;

  RungeKuttaStep(const Tableau& tableau, const StepEnd<T, Links>& from, const T& step)
      : tableau_(tableau), from_(from), step_(step) {
    set(0, from.dynamics.acceleration);
  }

  /// Runs through all the stages.
  template <class Model>
  StepEnd<T, Links> take(const Model& model) {
    StepEnd<T, Links> end = from_;
    PENDULA_GPU_UNROLL(Tableau::most_stages)
    for (int stage = 1; stage < tableau_.stages; ++stage) {
      end.state = state(stage);
      end.dynamics = model(end.state, end.regime);
      set(stage, end.dynamics.acceleration);
    }
    return end;
  }

  /// Where a stage evaluates the equations, once the earlier ones have been set.
  State state(int stage) const {
    State state = rates_to(stage, stage);
    for (int link = 0; link < Links; ++link)
      state.angle[link] = from_.state.angle[link] + step_ * state.angle[link];
    return state;
  }

  /// The rates at a stage. In place of the angles are their mean rates from the step's start to the
  /// stage `later`. That may be the next one, as no angle depends on the stage just before it.
  State rates_to(int stage, int later) const {
    State state{{}, from_.state.rate};
    for (int link = 0; link < Links; ++link)
      state.angle[link] = tableau_.nodes[later] * state.rate[link];
    add(state, tableau_.angle_a[later], tableau_.a[stage], stage);
    return state;
  }

  void set(int stage, const std::array<T, Links>& acceleration) {
    for (int link = 0; link < Links; ++link) increments_[stage][link] = step_ * acceleration[link];
  }

  /// The embedded estimate, after the last stage.
  State error() const {
    State error;
    error.angle.fill(T(0.0));
    error.rate.fill(T(0.0));
    add(error, tableau_.angle_error, tableau_.error, tableau_.stages);
    for (T& angle : error.angle) angle = step_ * angle;
    return error;
  }

 private:
  void add(State& sum, const double* angle_weights, const double* rate_weights, int count) const {
    for (int i = 0; i < count; ++i) {
      for (int link = 0; link < Links; ++link) {
        sum.angle[link] = sum.angle[link] + angle_weights[i] * increments_[i][link];
        sum.rate[link] = sum.rate[link] + rate_weights[i] * increments_[i][link];
      }
    }
  }

  const Tableau& tableau_;
  const StepEnd<T, Links>& from_;
  const T step_;
  std::array<std::array<T, Links>, Tableau::most_stages> increments_;  ///< of the rates
};

}  // namespace pendula::integrate
