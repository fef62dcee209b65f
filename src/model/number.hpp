// What the physics asks of a number type, supplied here for double. Dual numbers and SIMD packs
// supply the same functions, and the physics calls them unqualified.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace pendula::model {

using std::abs;
using std::cos;
using std::sin;
using std::sqrt;

inline double select(bool mask, double yes, double no) { return mask ? yes : no; }
inline bool any(bool mask) { return mask; }

/// A number without its derivatives.
template <class T>
struct ValueOf {
  using Type = T;
};

template <class T>
using Value = typename ValueOf<T>::Type;

template <class T>
const T& value_of(const T& number) {
  return number;
}

/// What a comparison gives: a bool, or a truth value for each lane.
template <class T>
using Mask = decltype(Value<T>() < Value<T>());

/// −1 below zero, and otherwise 1.
template <class T>
T sign(const T& x) {
  return select(x < T(0.0), T(-1.0), T(1.0));
}

template <class T>
T times_power(T factor, const T& base, int power) {
  for (int i = 0; i < power; ++i) factor = factor * base;
  for (int i = 0; i > power; --i) factor = factor / base;
  return factor;
}

}  // namespace pendula::model
