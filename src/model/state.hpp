// What the models share: their state, and the regime of each joint's dry friction.
#pragma once

#include <array>

#include "model/dual.hpp"

namespace pendula::model {

/// Absolute angles from hanging straight down, anticlockwise, in rad; and their rates.
template <class T, int Links>
struct State {
  std::array<T, Links> angle;
  std::array<T, Links> rate;
};

/// Which way each joint slides: ±1, or 0 while it sticks. Within one regime the equations have no
/// jump; an integrator holds it over a step, and changes it at the turn.
template <class T, int Links>
using Regime = std::array<Value<T>, static_cast<std::size_t>(Links)>;

template <class T, int Links>
struct Dynamics {
  std::array<T, Links> acceleration;
  /// Of a joint that sticks: the torque that holds it, and by how much friction could exceed that.
  std::array<Value<T>, Links> holding;
  std::array<Value<T>, Links> reserve;
};

/// A joint's share of the links' absolute rates or accelerations.
template <class T, std::size_t Links>
T at_joint(const std::array<T, Links>& absolute, int joint) {
  return joint == 0 ? absolute[0] : absolute[joint] - absolute[joint - 1];
}

/// Positive while the joint's regime holds: it passes through zero where the joint turns or, if it
/// sticks, breaks loose.
template <class T, int Links>
Value<T> regime_margin(const State<T, Links>& state, const Dynamics<T, Links>& dynamics,
                       const Regime<T, Links>& regime, int joint) {
  return select(regime[joint] == 0.0, dynamics.reserve[joint],
                regime[joint] * value_of(at_joint(state.rate, joint)));
}

/// Decides which of the joints that the regime has at rest slip, and which way. One joint's slip
/// changes the torque on the other, so each in turn is held still and let go if friction cannot
/// hold it, until none changes its mind.
template <class Model, class T>
void release_joints(const Model& model, const State<T, Model::links>& state,
                    Regime<T, Model::links>& regime) {
  using V = Value<T>;
  const Regime<T, Model::links> given = regime;
  for (int round = 0, settled = 0; settled < Model::links && round < 4 * Model::links; ++round) {
    const int joint = round % Model::links;
    ++settled;
    if (!any(given[joint] == 0.0)) continue;
    const V before = regime[joint];
    regime[joint] = given[joint];
    const auto held = model(state, regime);
    const Mask<T> holds = held.reserve[joint] == abs(held.reserve[joint]);  // NaN does not
    const V verdict = select(holds, V(0.0), sign(held.holding[joint]));
    regime[joint] = select(given[joint] == 0.0, verdict, given[joint]);
    if (any(-abs(regime[joint] - before) < 0.0)) settled = 1;
  }
}

/// Where `lanes` holds, takes away what rate a joint has.
template <class T, int Links>
void stop_joint(State<T, Links>& state, int joint, const Mask<T>& lanes) {
  const T rate = select(lanes, at_joint(state.rate, joint), T(0.0));
  for (int link = joint; link < Links; ++link) state.rate[link] = state.rate[link] - rate;
}

/// The regime in which a motion begins.
template <class Model, class T>
Regime<T, Model::links> initial_regime(const Model& model, bool dry,
                                       State<T, Model::links>& state) {
  using V = Value<T>;
  constexpr double at_rest = 1e-12;  // rad/s: more than rounding leaves to a joint that sticks
  Regime<T, Model::links> regime;
  for (int joint = 0; joint < Model::links; ++joint) {
    const V rate = value_of(at_joint(state.rate, joint));
    regime[joint] = dry ? select(abs(rate) < at_rest, V(0.0), sign(rate)) : sign(rate);
  }
  if (!dry) return regime;
  release_joints(model, state, regime);
  for (int joint = 0; joint < Model::links; ++joint) stop_joint(state, joint, regime[joint] == 0.0);
  return regime;
}

}  // namespace pendula::model
