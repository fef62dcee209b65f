// Polynomials over a step that is scaled to u ∈ [0, 1].
#pragma once

#include "integrate/steppers/hermite.hpp"

namespace pendula::integrate {

template <class T, int Degree>
struct Polynomial {
  std::array<T, Degree + 1> c;  ///< by rising power

  template <class U>
  T at(const U& u) const {
    T sum = c[Degree];
#pragma GCC unroll 8
    for (int i = Degree - 1; i >= 0; --i) sum = u * sum + c[i];
    return sum;
  }

  struct Tangent {
    T value, slope;
  };

  Tangent with_slope(const T& u) const {
    T rise = c[Degree];
    T sum = u * rise + c[Degree - 1];
#pragma GCC unroll 8
    for (int i = Degree - 2; i >= 0; --i) {
      rise = u * rise + sum;
      sum = u * sum + c[i];
    }
    return {sum, rise};
  }

  Polynomial<T, Degree - 1> slope() const {
    Polynomial<T, Degree - 1> result;
#pragma GCC unroll 8
    for (int i = 1; i <= Degree; ++i) result.c[i - 1] = static_cast<double>(i) * c[i];
    return result;
  }
};

/// The quintic with these values, slopes and second derivatives at its ends.
template <class T>
Polynomial<T, 5> quintic_through(const std::array<T, 3>& from, const std::array<T, 3>& to) {
  const T half = 0.5 * from[2];
  const T value = to[0] - from[0] - from[1] - half;
  const T slope = to[1] - from[1] - from[2];
  const T bend = 0.5 * (to[2] - from[2]);
  return {{from[0], from[1], half, 10.0 * value - 4.0 * slope + bend,
           7.0 * slope - 15.0 * value - 2.0 * bend, 6.0 * value - 3.0 * slope + bend}};
}

/// The quintic with this second derivative at the middle too. A multiple of u³ (1 − u)³ is added,
/// which leaves the ends as they are.
template <class T>
Polynomial<T, 6> with_bend_at_middle(const Polynomial<T, 5>& quintic, const T& bend) {
  const T height = (8.0 / 3) * (quintic.slope().slope().at(0.5) - bend);
  const auto& c = quintic.c;
  return {{c[0], c[1], c[2], c[3] + height, c[4] - 3.0 * height, c[5] + 3.0 * height, -height}};
}

/// Where the polynomial has a trough, or anywhere in the step if it has none.
template <class V, int Degree>
V trough(const Polynomial<V, Degree>& curve) {
  using model::sqrt;
  const auto slope = curve.slope();
  const auto cubic = Cubic<V>::through(curve.c[0], slope.c[0], curve.at(1.0), slope.at(1.0));
  const V spread = sqrt(cubic.bend * cubic.bend - 3.0 * (cubic.slope * cubic.twist));
  const V u = clamped(-cubic.slope / (cubic.bend + spread), V(0.0), V(1.0));
  return clamped(u - slope.at(u) / slope.slope().at(u), V(0.0), V(1.0));
}

/// Where the polynomial falls through zero, given that it is negative at `high`. The last Newton
/// step is taken in dual numbers, which gives the crossing's derivatives, and with them the jump
/// that a change of regime makes in the sensitivities.
template <class T, int Degree>
T descent(const Polynomial<T, Degree>& curve, const Polynomial<model::Value<T>, Degree>& plain,
          model::Value<T> high) {
  using V = model::Value<T>;
  using model::select;
  V low(0.0);
  V width = high;
  for (int i = 0; i < 8; ++i) {
    width = 0.5 * width;
    low = select(plain.at(low + width) < 0.0, low, low + width);
  }
  high = low + width;
  const auto slope = plain.slope();
  V u = 0.5 * (low + high);
  for (int i = 0; i < 2; ++i) u = clamped(u - plain.at(u) / slope.at(u), low, high);
  // The wider bounds keep the derivatives of a crossing that rounding puts just beyond the bracket.
  return clamped(u - (1.0 / slope.at(u)) * curve.at(u), clamped(low - width, V(0.0), V(1.0)),
                 clamped(high + width, V(0.0), V(1.0)));
}

}  // namespace pendula::integrate
