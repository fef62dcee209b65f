// The cubic through two values and their slopes, over a step scaled to u ∈ [0, 1].
#pragma once

#include "model/dual.hpp"

namespace pendula::integrate {

/// value + slope·u + bend·u² + twist·u³
template <class T>
struct Cubic {
  T value, slope, bend, twist;

  static Cubic through(const T& from, const T& from_slope, const T& to, const T& to_slope) {
    const T rise = to - from;
    return {from, from_slope, 3.0 * rise - 2.0 * from_slope - to_slope,
            from_slope + to_slope - 2.0 * rise};
  }

  template <class U>
  T at(const U& u) const {
    return value + u * (slope + u * (bend + u * twist));
  }

  template <class U>
  T slope_at(const U& u) const {
    return slope + u * (2.0 * bend + 3.0 * (u * twist));
  }

  /// Where it crosses zero, given that it ends with the other sign than it began. Newton's method
  /// in dual numbers also gives the crossing's derivatives, and with them the jump that a change of
  /// regime makes in the sensitivities.
  T root(int iterations) const {
    T u = within_step(value / (value - at(1.0)));
    for (int i = 0; i < iterations; ++i) u = within_step(u - at(u) / slope_at(u));
    return u;
  }

  /// Clamps to [0, 1]; NaN becomes 0.
  static T within_step(const T& u) {
    using model::select;
    using model::value_of;
    const T positive = select(-value_of(u) < 0.0, u, T(0.0));
    return select(value_of(positive) < 1.0, positive, T(1.0));
  }
};

}  // namespace pendula::integrate
