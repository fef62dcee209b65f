// Hermite's polynomials through two ends, over a step scaled to u ∈ [0, 1].
#pragma once

#include "model/dual.hpp"

namespace pendula::integrate {

/// `u`, or the nearer of the bounds; NaN becomes `low`.
template <class T>
T clamped(const T& u, const model::Value<T>& low, const model::Value<T>& high) {
  using model::select;
  using model::value_of;
  return select(low < value_of(u), select(value_of(u) < high, u, T(high)), T(low));
}

/// The weights of N derivatives at the start and N at the end, counted from the value itself, in
/// the polynomial at `u` or in its slope. The ends are `length` apart in the derivatives' unit of
/// time.
template <std::size_t N>
[[gnu::always_inline]] inline std::array<double, 2 * N> hermite_basis(double u, bool slope,
                                                                      double length) {
  const double v = 1 - u;
  const double u2 = u * u, v2 = v * v, h = length;
  if constexpr (N == 2) {
    if (slope) return {-6 * u * v / h, v * (1 - 3 * u), 6 * u * v / h, u * (1 - 3 * v)};
    return {v2 * (1 + 2 * u), h * u * v2, u2 * (1 + 2 * v), -h * u2 * v};
  } else if (slope) {
    return {-30 * u2 * v2 / h, v2 * (1 + 5 * u) * (1 - 3 * u), h * u * v2 * (1 - 2.5 * u),
            30 * u2 * v2 / h,  u2 * (1 + 5 * v) * (1 - 3 * v), -h * v * u2 * (1 - 2.5 * v)};
  } else {
    return {v * v2 * (1 + 3 * u + 6 * u2), h * u * v * v2 * (1 + 3 * u),  h * h * u2 * v * v2 / 2,
            u * u2 * (1 + 3 * v + 6 * v2), -h * v * u * u2 * (1 + 3 * v), h * h * v2 * u * u2 / 2};
  }
}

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

  /// Where it crosses zero, given that it ends with the other sign than it began and is nearly
  /// straight. The Newton step, in dual numbers, also gives the crossing's derivatives.
  T root() const {
    const model::Value<T> low(0.0), high(1.0);
    const T u = clamped(value / (value - at(1.0)), low, high);
    return clamped(u - at(u) / slope_at(u), low, high);
  }
};

}  // namespace pendula::integrate
