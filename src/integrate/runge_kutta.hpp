// Explicit Runge–Kutta steps for any model and number type, split wherever a joint turns, sticks or
// breaks loose.
#pragma once

#include "integrate/hermite.hpp"
#include "model/state.hpp"

namespace pendula::integrate {

using model::any;
using model::select;
using model::value_of;

/// The last stage is the step's result, and serves as the next step's first.
struct Tableau {
  static constexpr int most_stages = 7;
  int stages;
  double a[most_stages][most_stages];
  double error[most_stages];  ///< weights that give the difference from the embedded method
  int error_order;
};

inline constexpr Tableau forward_euler{2, {{}, {1}}, {}, 0};

inline constexpr Tableau bogacki_shampine{
    4,
    {{}, {1.0 / 2}, {0, 3.0 / 4}, {2.0 / 9, 1.0 / 3, 4.0 / 9}},
    {5.0 / 72, -1.0 / 12, -1.0 / 9, 1.0 / 8},
    3};

inline constexpr Tableau dormand_prince{
    7,
    {{},
     {1.0 / 5},
     {3.0 / 40, 9.0 / 40},
     {44.0 / 45, -56.0 / 15, 32.0 / 9},
     {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
     {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
     {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}},
    {-71.0 / 57600, 0, 71.0 / 16695, -71.0 / 1920, 17253.0 / 339200, -22.0 / 525, 1.0 / 40},
    5};

template <class Model>
class RungeKutta {
 public:
  static constexpr int links = Model::links;
  using T = typename Model::Number;
  using V = model::Value<T>;

  /// A state, and what the equations give there.
  struct Knot {
    model::State<T, links> state;
    model::Dynamics<T, links> dynamics;
    model::Regime<T, links> regime;
  };

  RungeKutta(const Tableau& tableau, const Model& model) : tableau_(tableau), model_(model) {}

  Knot start(model::State<T, links> state) const {
    const auto regime = initial_regime(model_, state);
    return {state, model_(state, regime), regime};
  }

  /// One step within the regime of `from`, whatever the joints do.
  [[gnu::noinline, gnu::flatten]] Knot smooth_step(const Knot& from, const T& step) {
    Knot to = from;
    for (int stage = 1; stage < tableau_.stages; ++stage) {
      rates_[stage - 1] = to.state.rate;
      accelerations_[stage - 1] = to.dynamics.acceleration;
      for (int link = 0; link < links; ++link) {
        const double* a = tableau_.a[stage];
        to.state.angle[link] = from.state.angle[link] + step * combine(a, stage, rates_, link);
        to.state.rate[link] =
            from.state.rate[link] + step * combine(a, stage, accelerations_, link);
      }
      to.dynamics = model_(to.state, to.regime);
    }
    rates_[tableau_.stages - 1] = to.state.rate;
    accelerations_[tableau_.stages - 1] = to.dynamics.acceleration;
    return to;
  }

  /// The embedded estimate of the last smooth step's error, per unit of its length.
  model::State<T, links> error_rate() const {
    model::State<T, links> error;
    for (int link = 0; link < links; ++link) {
      error.angle[link] = combine(tableau_.error, tableau_.stages, rates_, link);
      error.rate[link] = combine(tableau_.error, tableau_.stages, accelerations_, link);
    }
    return error;
  }

  /// One step through any changes of regime. A lane without one takes its whole step in the first
  /// round and steps of length zero after it, so its result does not depend on its neighbours.
  Knot step(Knot from, double length) {
    constexpr int most_changes = 6;  // a joint on the brink of sticking could change for ever
    T left(length);
    for (int change = 0;; ++change) {
      Knot to = smooth_step(from, left);
      if (!model_.dry || change == most_changes || !regime_ended(to)) return to;

      std::array<T, links> ends;
      T first(1.0);
      for (int joint = 0; joint < links; ++joint) {
        ends[joint] = select(margin(to, joint) < 0.0, locate_end(from, to, left, joint), T(2.0));
        first = select(value_of(ends[joint]) < value_of(first), ends[joint], first);
      }
      from = part_way(from, to, left, first);
      left = left * (1.0 - first);
      std::array<model::Mask<T>, links> ended;
      for (int joint = 0; joint < links; ++joint) {
        ended[joint] = value_of(ends[joint]) == value_of(first);
      }
      change_regime(from, ended);
    }
  }

  /// Moves on from the instant at which the regime of the `ended` joints ends.
  [[gnu::noinline]] void change_regime(Knot& knot,
                                       const std::array<model::Mask<T>, links>& ended) const {
    for (int joint = 0; joint < links; ++joint) {
      const V next =
          select(knot.regime[joint] == 0.0, model::sign(knot.dynamics.holding[joint]), V(0.0));
      knot.regime[joint] = select(ended[joint], next, knot.regime[joint]);
    }
    release_joints(model_, knot.state, knot.regime);
    for (int joint = 0; joint < links; ++joint) {
      stop_joint(knot.state, joint, select(ended[joint], knot.regime[joint], V(1.0)) == 0.0);
    }
    knot.dynamics = model_(knot.state, knot.regime);
  }

 private:
  using Slopes = std::array<std::array<T, links>, Tableau::most_stages>;

  static T combine(const double* weights, int count, const Slopes& slopes, int link) {
    T sum = weights[0] * slopes[0][link];
    for (int i = 1; i < count; ++i) sum = sum + weights[i] * slopes[i][link];
    return sum;
  }

  static V margin(const Knot& knot, int joint) {
    return regime_margin(knot.state, knot.dynamics, knot.regime, joint);
  }

  static bool regime_ended(const Knot& knot) {
    bool ended = false;
    for (int joint = 0; joint < links; ++joint) ended = ended || any(margin(knot, joint) < 0.0);
    return ended;
  }

  /// The knot at the share `u` of a step, from the quintic through both ends' angles, rates and
  /// accelerations. Its dynamics are still those of the end.
  [[gnu::noinline]] static Knot part_way(const Knot& from, Knot to, const T& step, const T& u) {
    const model::Mask<T> early = value_of(u) < 1.0;
    const T back = u - 1.0;
    for (int link = 0; link < links; ++link) {
      const auto cubic = Cubic<T>::through(from.state.angle[link], step * from.state.rate[link],
                                           to.state.angle[link], step * to.state.rate[link]);
      // The quintic adds u² (u − 1)² times a line, which supplies what the cubic's bends lack.
      const T square = 0.5 * (step * step);
      const T lack = square * from.dynamics.acceleration[link] - cubic.bend;
      const T rise =
          square * to.dynamics.acceleration[link] - cubic.bend - 3.0 * cubic.twist - lack;
      const T line = lack + rise * u;
      const T arch = u * back;
      const T slope = cubic.slope_at(u) + arch * (2.0 * ((u + back) * line) + arch * rise);
      to.state.angle[link] = select(early, cubic.at(u) + arch * arch * line, to.state.angle[link]);
      to.state.rate[link] = select(early, slope / step, to.state.rate[link]);
    }
    return to;
  }

  /// The share of the step at which the joint's regime ended. Nothing jumps where a joint breaks
  /// loose, so a straight line places that well enough.
  [[gnu::noinline]] static T locate_end(const Knot& from, const Knot& to, const T& step,
                                        int joint) {
    using model::at_joint;
    const auto rate = Cubic<T>::through(
        at_joint(from.state.rate, joint), step * at_joint(from.dynamics.acceleration, joint),
        at_joint(to.state.rate, joint), step * at_joint(to.dynamics.acceleration, joint));
    const V before = margin(from, joint);
    const T loose = Cubic<T>::within_step(T(before / (before - margin(to, joint))));
    return select(from.regime[joint] == 0.0, loose, rate.root(3));
  }

  const Tableau& tableau_;
  const Model& model_;
  Slopes rates_;
  Slopes accelerations_;
};

}  // namespace pendula::integrate
