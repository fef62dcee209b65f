// What a sensor reads of one link, under the corrections that spec.hpp names.
//
// A drift needs no integrator of its own. In the time τ = t + drift · t² / 2, the equation with
// ω0 (1 + drift · t) becomes the usual one, with drift / (1 + drift · t)² added to α1 ω0. That is
// taken as `drift`, which misplaces α1 by about drift² · t / ω0: 1e-7 for a change of 1% in 200 s.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "problem/parameters/layout.hpp"

namespace pendula::problem {

struct Corrections {
  std::array<double, correction_names.size()> value{0, 1, 0, 0};

  Corrections() = default;

  Corrections(const Layout::Rig& rig, const Point& point) {
    for (std::size_t c = 0; c < value.size(); ++c) {
      if (rig.corrections[c]) value[c] = point[*rig.corrections[c]];
    }
  }

  /// τ at each of the times. It stops where the pace would leave its range: τ must not fall, and a
  /// wild step of a search must not make the integration endless.
  std::vector<double> model_times(std::vector<double> times) const {
    constexpr double fastest = 10;
    for (double& time : times) {
      const double held = std::clamp(pace(time), 0.0, fastest);
      if (held != pace(time)) time = (held - 1) / value[drift];
      time += value[drift] * time * time / 2;
    }
    return times;
  }

  /// dτ/dt, which turns the integrator's rate into the link's.
  double pace(double time) const { return 1 + value[drift] * time; }

  /// A plane of the swing that turns at the rate Ω is foreshortened by cos Ωt, or 1 − Ω²t² / 2.
  double gain(double time) const { return value[scale] - value[precession] * time * time; }

  /// The reading of an angle or a rate, but for the offset.
  double reading(double sensed, double time) const {
    return gain(time) * sensed + value[zero_drift] * time;
  }

  /// The inverse of `reading`.
  double sensed(double reading, double time) const {
    return (reading - value[zero_drift] * time) / gain(time);
  }
};

}  // namespace pendula::problem
