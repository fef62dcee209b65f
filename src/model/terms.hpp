// The damping terms. Each is its names, and the torque that it gives for a coefficient of 1. A term
// may give its torque `per_rate` instead, and all such terms then share one multiplication.
#pragma once

#include <utility>

#include "model/dual.hpp"
#include "model/term_info.hpp"

namespace pendula::model {

/// What a term may depend on.
template <class T>
struct Joint {
  T rate;       ///< relative to what carries the joint
  T link_rate;  ///< of the link that hangs from it, through the air
  T load;       ///< the force on the joint, in N; two links only
};

struct Viscous {
  static constexpr TermInfo info{.name = "viscous",
                                 .action = Action::joint,
                                 .one_link = true,
                                 .two_links = true,
                                 .si_unit = "N m s",
                                 .alpha = "alpha1",
                                 .si = "c1",
                                 .omega_power = 1};

  template <class T>
  static double per_rate(const Joint<T>& /*joint*/) {
    return 1;
  }
};

struct Quadratic {
  static constexpr TermInfo info{.name = "quadratic",
                                 .action = Action::joint,
                                 .one_link = true,
                                 .two_links = true,
                                 .si_unit = "N m s^2",
                                 .alpha = "alpha2",
                                 .si = "c2"};

  template <class T>
  static T per_rate(const Joint<T>& joint) {
    return abs(joint.rate);
  }
};

/// A dry term gives its torque's size; the direction of sliding gives the sign.
struct Coulomb {
  static constexpr TermInfo info{.name = "coulomb",
                                 .action = Action::dry,
                                 .one_link = true,
                                 .two_links = true,
                                 .si_unit = "N m",
                                 .alpha = "alpha_c",
                                 .si = "c_c",
                                 .omega_power = 2};

  template <class T>
  static double torque(const Joint<T>& /*joint*/) {
    return 1;
  }
};

/// Dry friction in proportion to the joint's load: the coefficient is μ·r.
struct LoadedBearing {
  static constexpr TermInfo info{.name = "bearing",
                                 .action = Action::dry,
                                 .one_link = false,
                                 .two_links = true,
                                 .si_unit = "m",
                                 .needs_load = true};

  template <class T>
  static T torque(const Joint<T>& joint) {
    return joint.load;
  }
};

struct Air {
  static constexpr TermInfo info{.name = "air",
                                 .action = Action::link,
                                 .one_link = false,
                                 .two_links = true,
                                 .si_unit = "N m s"};

  template <class T>
  static T torque(const Joint<T>& joint) {
    return joint.link_rate;
  }
};

/// It has no torque of its own here: 1 + αa divides every other coefficient.
struct AddedInertia {
  static constexpr TermInfo info{.name = "added_inertia",
                                 .action = Action::inertia,
                                 .one_link = true,
                                 .two_links = false,
                                 .si_unit = "kg m^2",
                                 .alpha = "alpha_a",
                                 .si = "c_a"};

  template <class T>
  static double torque(const Joint<T>& /*joint*/) {
    return 0;
  }
};

template <class... Term>
struct TermList {
  static constexpr int size = sizeof...(Term);
  static constexpr std::array<TermInfo, size> infos{Term::info...};

  /// Calls `visit(Term{}, index)` for each term in turn.
  template <class Visit>
  static void each(const Visit& visit) {
    int index = 0;
    (visit(Term{}, index++), ...);
  }
};

/// The register of terms.
using Terms = TermList<Viscous, Quadratic, Coulomb, LoadedBearing, Air, AddedInertia>;

/// The torque of all terms of these kinds at a joint, whose coefficients follow the register's
/// order.
template <int Links, Action... Kinds, class T, class Register = Terms>
T total_torque(const T* coefficients, const Joint<T>& joint, Register /*terms*/ = {}) {
  struct Sum {
    T value = T(0.0);
    bool empty = true;  // decided at compile time, where adding to 0.0 would not be

    void add(const T& term) {
      value = empty ? term : value + term;
      empty = false;
    }
  } total, per_rate;
  Register::each([&]<class Term>(Term, int index) {
    if constexpr (((Term::info.action == Kinds) || ...) && Term::info.serves(Links)) {
      if constexpr (requires { Term::per_rate(joint); }) {
        per_rate.add(Term::per_rate(joint) * coefficients[index]);
      } else {
        total.add(Term::torque(joint) * coefficients[index]);
      }
    }
  });
  if (!per_rate.empty) total.add(joint.rate * per_rate.value);
  return total.value;
}

/// The term's torque for a coefficient of 1, with the sign of the motion that it resists.
inline double unit_torque(const TermInfo& term, const Joint<double>& joint) {
  double torque = 0;
  Terms::each([&]<class Term>(Term, int index) {
    if (index != index_of(term)) return;
    if constexpr (requires { Term::per_rate(joint); }) {
      torque = joint.rate * Term::per_rate(joint);
    } else {
      torque = Term::torque(joint);
    }
  });
  if (term.action != Action::dry) return torque;
  return joint.rate == 0 ? 0 : torque * sign(joint.rate);
}

}  // namespace pendula::model
