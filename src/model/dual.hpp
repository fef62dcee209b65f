// Forward-mode differentiation: a value that carries its derivatives along N directions.
#pragma once

#include <array>
#include <concepts>

#include "model/number.hpp"

namespace pendula::model {

/// A factor or summand without derivatives, which spares half of the arithmetic.
template <class C, class T>
concept ConstantFor = std::same_as<C, T> || std::same_as<C, double>;

/// A `Slope` may be a pack of SIMD lanes, each of which is then a direction.
template <class T, int N, class Slope = T>
struct Dual {
  T value;
  std::array<Slope, N> slope;

  Dual() = default;

  template <ConstantFor<T> C>
  explicit Dual(const C& constant) : value(constant) {
    for (Slope& entry : slope) entry = Slope(0.0);
  }

  /// The number whose derivative along direction i is `slope_of(i)`.
  template <class F>
  Dual(const T& its_value, const F& slope_of) : value(its_value) {
    for (int i = 0; i < N; ++i) slope[i] = slope_of(i);
  }

  /// The derivative along one direction.
  T along(int direction) const {
    if constexpr (std::same_as<Slope, T>) {
      return slope[direction];
    } else {
      return slope[direction / Slope::lanes][direction % Slope::lanes];
    }
  }

  /// f(this), given f and f′ at this value.
  Dual chain(const T& f, const T& derivative) const {
    return {f, [&](int i) { return derivative * slope[i]; }};
  }

  friend Dual operator-(const Dual& a) {
    return {-a.value, [&](int i) { return -a.slope[i]; }};
  }
  friend Dual operator+(const Dual& a, const Dual& b) {
    return {a.value + b.value, [&](int i) { return a.slope[i] + b.slope[i]; }};
  }
  friend Dual operator-(const Dual& a, const Dual& b) {
    return {a.value - b.value, [&](int i) { return a.slope[i] - b.slope[i]; }};
  }
  friend Dual operator*(const Dual& a, const Dual& b) {
    return {a.value * b.value, [&](int i) { return a.slope[i] * b.value + a.value * b.slope[i]; }};
  }
  friend Dual operator/(const Dual& a, const Dual& b) {
    const T inverse = 1.0 / b.value;
    const T ratio = a.value * inverse;
    return {ratio, [&](int i) { return (a.slope[i] - ratio * b.slope[i]) * inverse; }};
  }

  template <ConstantFor<T> C>
  friend Dual operator+(const Dual& a, const C& b) {
    return {a.value + b, [&](int i) { return a.slope[i]; }};
  }
  template <ConstantFor<T> C>
  friend Dual operator-(const Dual& a, const C& b) {
    return {a.value - b, [&](int i) { return a.slope[i]; }};
  }
  template <ConstantFor<T> C>
  friend Dual operator-(const C& a, const Dual& b) {
    return {a - b.value, [&](int i) { return -b.slope[i]; }};
  }
  template <ConstantFor<T> C>
  friend Dual operator*(const C& a, const Dual& b) {
    return {a * b.value, [&](int i) { return a * b.slope[i]; }};
  }
  friend Dual operator/(double a, const Dual& b) {
    const T inverse = 1.0 / b.value;
    return b.chain(a * inverse, -a * inverse * inverse);
  }

  friend Dual sin(const Dual& a) { return a.chain(sin(a.value), cos(a.value)); }
  friend Dual cos(const Dual& a) { return a.chain(cos(a.value), -sin(a.value)); }
  friend Dual abs(const Dual& a) { return a.chain(abs(a.value), sign(a.value)); }
  friend Dual sqrt(const Dual& a) {
    const T root = sqrt(a.value);
    return a.chain(root, 0.5 / root);
  }
  friend Dual select(const Mask<T>& mask, const Dual& yes, const Dual& no) {
    return {select(mask, yes.value, no.value),
            [&](int i) { return select(mask, yes.slope[i], no.slope[i]); }};
  }
};

template <class T, int N, class Slope>
struct ValueOf<Dual<T, N, Slope>> {
  using Type = T;
};

template <class T, int N, class Slope>
const T& value_of(const Dual<T, N, Slope>& number) {
  return number.value;
}

/// How many derivatives a number type carries.
template <class T>
inline constexpr int directions = 0;

template <class T, int N>
inline constexpr int directions<Dual<T, N, T>> = N;

template <class T, int N, class Pack>
inline constexpr int directions<Dual<T, N, Pack>> = static_cast<int>(Pack::lanes) * N;

}  // namespace pendula::model
