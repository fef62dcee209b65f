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

/// Lets go each sticking joint that friction cannot hold. One joint's slip changes the torque on
/// the other, so they go one at a time, the most overloaded first.
template <class Model, class T>
void release_joints(const Model& model, const State<T, Model::links>& state,
                    Regime<T, Model::links>& regime) {
  using V = Value<T>;
  for (int round = 0; round < Model::links; ++round) {
    const auto dynamics = model(state, regime);
    std::array<V, Model::links> reserve;
    V least(0.0);
    for (int joint = 0; joint < Model::links; ++joint) {
      reserve[joint] = select(regime[joint] == 0.0, dynamics.reserve[joint], V(1.0));
      least = select(reserve[joint] < least, reserve[joint], least);
    }
    if (!any(least < 0.0)) return;
    for (int joint = 0; joint < Model::links; ++joint) {
      const V slip = select(least < 0.0, sign(dynamics.holding[joint]), regime[joint]);
      regime[joint] = select(reserve[joint] == least, slip, regime[joint]);
    }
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
Regime<T, Model::links> initial_regime(const Model& model, State<T, Model::links>& state) {
  using V = Value<T>;
  Regime<T, Model::links> regime;
  for (int joint = 0; joint < Model::links; ++joint) {
    const V rate = value_of(at_joint(state.rate, joint));
    regime[joint] = model.dry ? select(rate == 0.0, V(0.0), sign(rate)) : sign(rate);
  }
  if (!model.dry) return regime;
  release_joints(model, state, regime);
  for (int joint = 0; joint < Model::links; ++joint) stop_joint(state, joint, regime[joint] == 0.0);
  return regime;
}

}  // namespace pendula::model
