// A pendulum with known coefficients, behind an interface that is the same for one link and two.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "model/term_info.hpp"

namespace pendula::model {

/// A number for each link, the upper first. One link leaves the second unused.
using PerLink = std::array<double, 2>;

/// Absolute angles from hanging, and their time derivatives.
struct Kinematics {
  PerLink angle{};
  PerLink rate{};
  PerLink acceleration{};
};

/// One damping term at one joint, at one instant.
struct Resistance {
  const TermInfo* term = nullptr;
  int joint = 0;
  double torque = 0;  ///< the generalised force Q, whose sign opposes the motion
  double power = 0;   ///< the rate at which it takes energy from the pendulum
};

/// Energies are in joules and torques in N m if `si`; otherwise both are divided by the unknown
/// inertia, and in 1/s².
struct Mechanics {
  int links = 1;
  std::vector<const TermInfo*> terms;  ///< those of the model
  std::vector<double> coefficients;    ///< as SingleLink or DoubleLink lays them out
  double inertia = 1;                  ///< I, or B for two links
  double added_inertia = 0;            ///< αa
  bool si = false;
  /// The torques of the user's terms, which are the last of `terms`, over the inertia at a rate.
  std::function<std::vector<double>(double rate)> written;

  Equations equations() const;

  /// The accelerations that the equations give; a joint at rest sticks if it can.
  PerLink accelerate(const PerLink& angle, const PerLink& rate) const;

  /// Of a joint that sticks: the share of its dry friction that holds it, from −1 to 1.
  PerLink holding(const PerLink& angle, const PerLink& rate) const;

  /// Kinetic and potential energy, zero when hanging at rest. That of the added inertia is not the
  /// pendulum's, and is left out.
  double energy(const PerLink& angle, const PerLink& rate) const;

  /// Each term at each joint, term by term. The accelerations, modelled or measured, set the
  /// joints' loads and the added inertia's torque. A joint at rest has the share `held` of its dry
  /// friction.
  std::vector<Resistance> resistances(const Kinematics& motion, const PerLink& held = {}) const;
};

}  // namespace pendula::model
