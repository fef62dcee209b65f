// The lanes' sine and cosine, and the number types of a single lane, which need no SIMD library.
// The unnamed namespace keeps every template that is instantiated with them private to one
// instruction set's translation unit.
#pragma once

#include <numbers>

#include "integrate/gpu_hints.hpp"
#include "model/number.hpp"

namespace pendula::integrate::lanes {
namespace {

using model::any;

/// An angle less the whole turns nearest to it.
template <class T>
PENDULA_GPU_RARE T less_whole_turns(T whole) {
  constexpr double turn = 2 * std::numbers::pi;
  constexpr double rounder = 0x1.8p52;  // a sum of this size has no bits for a fraction
  return whole - turn * (((1 / turn) * whole + rounder) - rounder);
}

/// An angle within half a turn of zero, and its square.
template <class T>
struct Principal {
  T angle;
  T square;

  explicit Principal(const T& whole) : angle(whole), square(whole * whole) {
    // The lanes below the bound come out the same either way.
    if (any(T(std::numbers::pi * std::numbers::pi) < square)) [[unlikely]] {
      angle = less_whole_turns(whole);
      square = angle * angle;
    }
  }
};

/// Horner's rule. A lone vector takes the even and the odd powers apart, which halves the wait for
/// the result; several have each other to fill the wait, and too few registers to spare.
template <class T, std::size_t N>
T polynomial(const T& x, const double (&coefficients)[N]) {
  if constexpr (T::interleaved) {
    T sum = T::shared(coefficients[N - 1]);
#pragma GCC unroll 16
    for (std::size_t i = N - 1; i > 0; --i) sum = sum * x + T::shared(coefficients[i - 1]);
    return sum;
  } else {
    const T square = x * x;
    T sums[2];
    sums[(N - 1) % 2] = T(coefficients[N - 1]);
    sums[N % 2] = T(coefficients[N - 2]);
#pragma GCC unroll 16
    for (std::size_t i = N - 2; i > 0; --i) {
      sums[(i - 1) % 2] = sums[(i - 1) % 2] * square + coefficients[i - 1];
    }
    return sums[0] + x * sums[1];
  }
}

/// Chebyshev interpolants over a whole turn, which need no test of the quadrant. The sine errs by
/// at most 3e-13, and its zeros are exact: the time spent near the top depends on them.
PENDULA_TABLE double sine_quotient[] = {
    0.10132118364231753,   -0.0066208816854429545,  0.00017350762730980866, -2.523410773518885e-06,
    2.353882731902102e-08, -1.5326993488829686e-10, 7.330196044294915e-13,  -2.431977785228242e-15};

template <class T>
T sine(const T& angle) {
  const auto [x, square] = Principal<T>(angle);
  return x * (std::numbers::pi * std::numbers::pi - square) * polynomial(square, sine_quotient);
}

/// The same within half a turn of zero. Each of Horner's steps waits for the last, and a processor
/// does not look far enough ahead for other work, so `fill(7)` down to `fill(1)` come between them.
template <class T, class Fill>
T principal_sine(const T& x, const Fill& fill) {
  const T square = x * x;
  T sum = T::shared(sine_quotient[7]);
#pragma GCC unroll 8
  for (int i = 7; i > 0; --i) {
    sum = sum * square + T::shared(sine_quotient[i - 1]);
    fill(i);
  }
  return x * (std::numbers::pi * std::numbers::pi - square) * sum;
}

/// Errs by at most 1e-12.
PENDULA_TABLE double cosine_series[] = {
    0.9999999999990493,     -0.4999999999844096,     0.04166666662455228,
    -0.0013888888450566859, 2.4801564426684697e-05,  -2.755664766836188e-07,
    2.08651477970925e-09,   -1.1353227536277838e-11, 4.130467761882189e-14};

template <class T>
T cosine(const T& angle) {
  return polynomial(Principal<T>(angle).square, cosine_series);
}

/// One lane. It is `Interleaved` if other work fills the wait for its results.
template <bool Interleaved>
struct Scalar {
  static constexpr std::size_t lanes = 1;
  static constexpr bool interleaved = Interleaved;

  double value;

  Scalar() = default;
  Scalar(double its_value) : value(its_value) {}  // implicit, as for Pack

  static Scalar shared(double value) { return value; }
  static Scalar load(const double* values) { return *values; }
  void store(double* values) const { *values = value; }

  friend Scalar operator-(Scalar a) { return -a.value; }
  friend Scalar operator+(Scalar a, Scalar b) { return a.value + b.value; }
  friend Scalar operator-(Scalar a, Scalar b) { return a.value - b.value; }
  friend Scalar operator*(Scalar a, Scalar b) { return a.value * b.value; }
  friend Scalar operator/(Scalar a, Scalar b) { return a.value / b.value; }
  friend bool operator<(Scalar a, Scalar b) { return a.value < b.value; }
  friend bool operator<=(Scalar a, Scalar b) { return a.value <= b.value; }
  friend bool operator==(Scalar a, Scalar b) { return a.value == b.value; }
  friend Scalar select(bool mask, Scalar yes, Scalar no) { return mask ? yes : no; }
  friend Scalar abs(Scalar a) { return ::fabs(a.value); }
  friend Scalar sqrt(Scalar a) { return ::sqrt(a.value); }
  friend Scalar sin(Scalar a) { return sine(a); }
  friend Scalar cos(Scalar a) { return cosine(a); }
};

/// As the value of a dual number it leaves the vectors to the derivatives, which suits two links:
/// they have many derivatives, and seldom more than one start.
using Lone = Scalar<false>;

/// The lane of a GPU's thread.
using ThreadLane = Scalar<true>;

}  // namespace
}  // namespace pendula::integrate::lanes
