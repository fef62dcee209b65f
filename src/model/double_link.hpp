// Two links, with absolute angles from hanging and Δ = φ1 − φ2:
//
//   A φ1″ + C cosΔ φ2″ + C sinΔ φ2′² + G1 sin φ1 = −M1 + M2 − D1
//   B φ2″ + C cosΔ φ1″ − C sinΔ φ1′² + G2 sin φ2 = −M2 − D2
//
// Mk resists the turning of joint k, and Dk the motion of link k through the air. The code divides
// both equations by B.
#pragma once

#include "model/state.hpp"
#include "model/terms.hpp"

namespace pendula::model {

/// What the compiler may assume of the joints. If both slide, the equations have no branch.
enum class Joints { unknown, sliding, sliding_under_load };

/// Where each coefficient is kept.
struct DoubleLayout {
  static constexpr int links = 2;
  static constexpr bool suits_multistep = false;
  static constexpr int a = 0, c = 1, g1 = 2, g2 = 3;  ///< over B
  /// For each joint, the load Nk = |i·weight + moment1·u1 + moment2·u2| in N, with
  /// uk = (φk″ + i φk′²) exp(i φk). These three numbers follow one another.
  static constexpr int load(int joint) { return 4 + 3 * joint; }
  /// For each joint, a coefficient over B for each term of the register.
  static constexpr int damping(int joint) { return 10 + Terms::size * joint; }
  static constexpr int size = 10 + Terms::size * links;
};

template <class T>
struct DoubleLink : DoubleLayout {
  using Number = T;
  using Pair = std::array<T, 2>;

  std::array<T, size> k;
  bool dry = false;     ///< the model has a dry term
  bool loaded = false;  ///< it has a term that needs the joints' loads

  /// Where the links point: the sines and cosines of φ1 and of Δ.
  struct Orientation {
    Pair sine, cosine;

    static Orientation at(const Pair& angle) {
      const T delta = angle[0] - angle[1];
      return {{sin(angle[0]), sin(delta)}, {cos(angle[0]), cos(delta)}};
    }
  };

  /// All that depends on the angles alone.
  struct Pose {
    Pair sine;  ///< of φ1 and φ2
    T cos_upper, cos_delta, sin_delta;
    T coupling;             ///< C cosΔ
    T inverse_determinant;  ///< of the mass matrix
  };

  Pose pose_of(const Orientation& orientation) const {
    const auto& [sine, cosine] = orientation;
    const T coupling = k[c] * cosine[1];
    return {.sine = {sine[0], sine[0] * cosine[1] - cosine[0] * sine[1]},
            .cos_upper = cosine[0],
            .cos_delta = cosine[1],
            .sin_delta = sine[1],
            .coupling = coupling,
            .inverse_determinant = 1.0 / (k[a] - coupling * coupling)};
  }

  Dynamics<T, links> operator()(const State<T, links>& state,
                                const Regime<T, links>& regime) const {
    return dynamics(pose_of(Orientation::at(state.angle)), state.rate, regime);
  }

  template <Joints Known = Joints::unknown>
  Dynamics<T, links> dynamics(const Pose& pose, const Pair& rate,
                              const Regime<T, links>& regime) const {
    std::array<Joint<T>, 2> joints{Joint<T>{rate[0], rate[0], T(0.0)},
                                   Joint<T>{at_joint(rate, 1), rate[1], T(0.0)}};
    const Pair force = smooth_forces(pose, joints);

    Dynamics<T, links> result;
    result.holding = result.reserve = {Value<T>(0.0), Value<T>(0.0)};
    const auto dry_friction = [&] {
      if (Known != Joints::unknown) return sliding_torques(joints, regime);
      const Pair limit = {total_torque<links, Action::dry>(&k[damping(0)], joints[0]),
                          total_torque<links, Action::dry>(&k[damping(1)], joints[1])};
      Pair torque = dry_torques(pose, force, limit, regime);
      for (int j = 0; j < 2; ++j) {
        result.holding[j] = value_of(torque[j]);
        result.reserve[j] = value_of(limit[j]) - abs(value_of(torque[j]));
      }
      return torque;
    };
    const bool under_load = Known == Joints::unknown ? loaded : Known == Joints::sliding_under_load;
    if (!under_load && (dry || Known == Joints::sliding)) {
      const Pair torque = dry_friction();
      result.acceleration =
          accelerate(pose, {force[0] - (torque[0] - torque[1]), force[1] - torque[1]});
      return result;
    }
    const Pair unresisted = result.acceleration = accelerate(pose, force);
    if (!under_load) return result;
    // The loads depend on the accelerations. Two passes leave 3e-6 rad in a second, one 2e-3. A
    // second pass that is linearised, to spare its square roots, leaves about ten times as much.
    const std::array<Load, 2> on_joint{load_on(0, pose, rate), load_on(1, pose, rate)};
    for (int pass = 0; pass < 2; ++pass) {
      for (int j = 0; j < 2; ++j) joints[j].load = on_joint[j].size(result.acceleration);
      result.acceleration = resisted(pose, unresisted, dry_friction());
    }
    return result;
  }

  /// The force on each joint, in N.
  Pair loads(const State<T, links>& state, const Pair& acceleration) const {
    const Pose pose = pose_of(Orientation::at(state.angle));
    return {load_on(0, pose, state.rate).size(acceleration),
            load_on(1, pose, state.rate).size(acceleration)};
  }

  /// Over B, and zero when hanging at rest.
  T energy(const State<T, links>& state) const {
    const auto& [angle, rate] = state;
    return 0.5 * (k[a] * (rate[0] * rate[0]) + rate[1] * rate[1]) +
           k[c] * cos(angle[0] - angle[1]) * rate[0] * rate[1] + k[g1] * (1.0 - cos(angle[0])) +
           k[g2] * (1.0 - cos(angle[1]));
  }

 private:
  /// The force on a joint, across and along the upper link. It is linear in the accelerations.
  struct Load {
    T across, along;
    T across_per_upper, across_per_lower, against_per_lower;

    T size(const Pair& acceleration) const {
      const T x = across + across_per_upper * acceleration[0] + across_per_lower * acceleration[1];
      const T y = along - against_per_lower * acceleration[1];
      return sqrt(x * x + y * y);
    }
  };

  /// All that drives each link, but for dry friction.
  Pair smooth_forces(const Pose& p, const std::array<Joint<T>, 2>& joints) const {
    Pair moment;
    Pair drag;
    for (int j = 0; j < 2; ++j) {
      moment[j] = total_torque<links, Action::joint>(&k[damping(j)], joints[j]);
      drag[j] = total_torque<links, Action::link>(&k[damping(j)], joints[j]);
    }
    const T centrifugal = k[c] * p.sin_delta;
    const T &upper = joints[0].link_rate, &lower = joints[1].link_rate;
    return {moment[1] - (k[g1] * p.sine[0] + drag[0] + centrifugal * (lower * lower) + moment[0]),
            centrifugal * (upper * upper) - (k[g2] * p.sine[1] + drag[1]) - moment[1]};
  }

  Pair accelerate(const Pose& p, const Pair& force) const {
    return {p.inverse_determinant * (force[0] - p.coupling * force[1]),
            p.inverse_determinant * (k[a] * force[1] - p.coupling * force[0])};
  }

  /// The accelerations less what these torques in the joints take from them.
  Pair resisted(const Pose& p, const Pair& acceleration, const Pair& torque) const {
    const T& upper = p.inverse_determinant;
    const T across = p.coupling * upper;
    return {acceleration[0] - upper * torque[0] + (upper + across) * torque[1],
            acceleration[1] + across * torque[0] - (k[a] * upper + across) * torque[1]};
  }

  /// The sense of sliding goes into the coefficients, which need not wait for the loads.
  Pair sliding_torques(const std::array<Joint<T>, 2>& joints,
                       const Regime<T, links>& regime) const {
    Pair torque;
    for (int j = 0; j < 2; ++j) {
      T directed[Terms::size];
      for (int i = 0; i < Terms::size; ++i) directed[i] = regime[j] * k[damping(j) + i];
      torque[j] = total_torque<links, Action::dry>(directed, joints[j]);
    }
    return torque;
  }

  /// A sliding joint gives its limit; one that sticks gives whatever keeps it still.
  Pair dry_torques(const Pose& p, const Pair& force, const Pair& limit,
                   const Regime<T, links>& regime) const {
    Pair sliding = {regime[0] * limit[0], regime[1] * limit[1]};
    const Mask<T> upper_sticks = regime[0] == 0.0;
    const Mask<T> lower_sticks = regime[1] == 0.0;
    if (!any(upper_sticks || lower_sticks)) return sliding;

    // Locked together, the links turn as one body, which is still if the pivot sticks too.
    const T together = (force[0] + force[1] - sliding[0]) / (k[a] + 2.0 * p.coupling + 1.0);
    const T locked = force[1] - (p.coupling + 1.0) * select(upper_sticks, T(0.0), together);
    const T lower = select(lower_sticks, locked, sliding[1]);
    const T upper = force[0] + lower - p.coupling * (force[1] - lower);
    return {select(upper_sticks, upper, sliding[0]), lower};
  }

  Load load_on(int joint, const Pose& p, const Pair& rate) const {
    const T &weight = k[load(joint)], &upper = k[load(joint) + 1], &lower = k[load(joint) + 2];
    const T cosine = lower * p.cos_delta, sine = lower * p.sin_delta;
    return {weight * p.sine[0] + sine * (rate[1] * rate[1]),
            weight * p.cos_upper + upper * (rate[0] * rate[0]) + cosine * (rate[1] * rate[1]),
            upper, cosine, sine};
  }
};

}  // namespace pendula::model
