// One link:
//
//   (1 + αa) φ″ + α1 ω0 φ′ + α2 φ′|φ′| + αc ω0² sgn φ′ + ω0² sin φ = 0
//
// with φ in rad from hanging straight down. At φ′ = 0 the link sticks if |sin φ| ≤ αc.
#pragma once

#include "model/state.hpp"
#include "model/terms.hpp"

namespace pendula::model {

/// Where each coefficient is kept. All are divided by 1 + αa.
struct SingleLayout {
  static constexpr int links = 1;
  /// Its velocity terms are weak enough for an explicit multistep method.
  static constexpr bool suits_multistep = true;
  static constexpr int gravity = 0;  ///< ω0²
  static constexpr int damping = 1;  ///< a coefficient for each term of the register
  static constexpr int size = damping + Terms::size;
};

/// A test may bring a register with terms of its own.
template <class T, class Register = Terms>
struct SingleLink : SingleLayout {
  static_assert(Register::size <= Terms::size);
  using Number = T;

  std::array<T, size> k;
  bool dry = false;     ///< the model has a dry term
  bool loaded = false;  ///< it has a term that needs the joint's load: none serves one link

  /// The same pendulum, with time counted in units of so many seconds.
  SingleLink with_time_unit(double seconds) const {
    SingleLink scaled = *this;
    scaled.k[gravity] = (seconds * seconds) * k[gravity];
    Register::each([&]<class Term>(Term, int index) {
      constexpr int power = Term::info.omega_power;
      const double factor = times_power(1.0, seconds, power);
      scaled.k[damping + index] = factor * k[damping + index];
    });
    return scaled;
  }

  /// The most torque that dry friction gives at this rate.
  T friction_limit(const T& rate) const {
    return total_torque<links, Action::dry>(&k[damping], Joint<T>{rate, rate, T(0.0)}, Register{});
  }

  /// The slope of the other torques with the rate, at rest.
  T viscosity() const {
    constexpr double nudge = 1e-12;
    const Joint<T> joint{T(nudge), T(nudge), T(0.0)};
    return (1 / nudge) *
           total_torque<links, Action::joint, Action::link>(&k[damping], joint, Register{});
  }

  /// The acceleration but for dry friction. `sine` is the angle's.
  T smooth_acceleration(const T& sine, const State<T, links>& state) const {
    const Joint<T> joint{state.rate[0], state.rate[0], T(0.0)};
    return -(k[gravity] * sine +
             total_torque<links, Action::joint, Action::link>(&k[damping], joint, Register{}));
  }

  /// Adds dry friction to that acceleration.
  Dynamics<T, links> with_friction(const T& smooth, const State<T, links>& state,
                                   const Regime<T, links>& regime) const {
    const T limit = friction_limit(state.rate[0]);
    return {{dry ? select(regime[0] == 0.0, T(0.0), smooth - regime[0] * limit) : smooth},
            {value_of(smooth)},
            {value_of(limit) - abs(value_of(smooth))}};
  }

  Dynamics<T, links> operator()(const State<T, links>& state,
                                const Regime<T, links>& regime) const {
    return with_friction(smooth_acceleration(sin(state.angle[0]), state), state, regime);
  }

  /// Per unit of the whole inertia, and zero when hanging at rest.
  T energy(const State<T, links>& state) const {
    return 0.5 * state.rate[0] * state.rate[0] + k[gravity] * (1.0 - cos(state.angle[0]));
  }
};

}  // namespace pendula::model
