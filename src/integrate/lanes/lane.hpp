// The lanes' sine and cosine, and the number type of a single lane, which need no SIMD library.
// The unnamed namespace keeps every template that is instantiated with them private to one
// instruction set's translation unit.
#pragma once

#include <numbers>

#include "integrate/gpu_hints.hpp"
#include "model/number.hpp"

namespace pendula::integrate::lanes {
namespace {

using model::any;

/// An angle less the whole turns nearest to it. One within half a turn of zero stays as it is.
template <class T>
T less_whole_turns(const T& whole) {
  constexpr double turn = 2 * std::numbers::pi;
  constexpr double rounder = 0x1.8p52;  // a sum of this size has no bits for a fraction
  return whole - turn * (((1 / turn) * whole + rounder) - rounder);
}

/// A polynomial as its leading coefficient and the lower ones over that, by rising power.
template <int Degree>
struct Monic {
  double leading;
  double lower[Degree];
};

template <int N>
consteval Monic<N - 1> monic(const double (&coefficients)[N]) {
  Monic<N - 1> result{coefficients[N - 1]};
  for (int i = 0; i < N - 1; ++i) result.lower[i] = coefficients[i] / result.leading;
  return result;
}

/// Horner's rule, without the leading coefficient. Each of its steps waits for the last, and a
/// processor does not look far enough ahead for other work, so `fill(Degree − 1)` down to `fill(1)`
/// come between them.
template <class T, int Degree, class Fill>
T horner(const T& x, const Monic<Degree>& polynomial, const Fill& fill) {
  T sum = x + T::shared(polynomial.lower[Degree - 1]);
#pragma GCC unroll 16
  for (int i = Degree - 1; i > 0; --i) {
    sum = sum * x + T::shared(polynomial.lower[i - 1]);
    fill(i);
  }
  return sum;
}

/// Chebyshev interpolants over a whole turn, which need no test of the quadrant. The sine errs by
/// at most 3e-13, and its zeros are exact: the time spent near the top depends on them.
PENDULA_TABLE auto sine_quotient =
    monic({0.10132118364231753, -0.0066208816854429545, 0.00017350762730980866,
           -2.523410773518885e-06, 2.353882731902102e-08, -1.5326993488829686e-10,
           7.330196044294915e-13, -2.431977785228242e-15});

/// The sine over `sine_quotient.leading`, within half a turn of zero.
template <class T, class Fill>
T unscaled_sine(const T& x, const Fill& fill) {
  const T square = x * x;
  return x * (std::numbers::pi * std::numbers::pi - square) * horner(square, sine_quotient, fill);
}

template <class T>
T sine(const T& angle) {
  return sine_quotient.leading * unscaled_sine(less_whole_turns(angle), [](int) {});
}

/// Errs by at most 1e-12.
PENDULA_TABLE auto cosine_series =
    monic({0.9999999999990493, -0.4999999999844096, 0.04166666662455228, -0.0013888888450566859,
           2.4801564426684697e-05, -2.755664766836188e-07, 2.08651477970925e-09,
           -1.1353227536277838e-11, 4.130467761882189e-14});

template <class T>
T cosine(const T& angle) {
  const T x = less_whole_turns(angle);
  return cosine_series.leading * horner(x * x, cosine_series, [](int) {});
}

/// One lane: that of a GPU's thread, or the value of a dual number. There it leaves the vectors to
/// the derivatives, which suits two links: they have many derivatives, and seldom more than one
/// start.
struct Lane {
  static constexpr std::size_t lanes = 1;

  double value;

  Lane() = default;
  Lane(double its_value) : value(its_value) {}  // implicit, as for Pack

  static Lane shared(double value) { return value; }
  static Lane load(const double* values) { return *values; }
  void store(double* values) const { *values = value; }

  friend Lane operator-(Lane a) { return -a.value; }
  friend Lane operator+(Lane a, Lane b) { return a.value + b.value; }
  friend Lane operator-(Lane a, Lane b) { return a.value - b.value; }
  friend Lane operator*(Lane a, Lane b) { return a.value * b.value; }
  friend Lane operator/(Lane a, Lane b) { return a.value / b.value; }
  friend bool operator<(Lane a, Lane b) { return a.value < b.value; }
  friend bool operator<=(Lane a, Lane b) { return a.value <= b.value; }
  friend bool operator==(Lane a, Lane b) { return a.value == b.value; }
  friend Lane select(bool mask, Lane yes, Lane no) { return mask ? yes : no; }
  friend double least(Lane a) { return a.value; }
  friend Lane abs(Lane a) { return ::fabs(a.value); }
  friend Lane sqrt(Lane a) { return ::sqrt(a.value); }
  friend Lane sin(Lane a) { return sine(a); }
  friend Lane cos(Lane a) { return cosine(a); }
};

}  // namespace
}  // namespace pendula::integrate::lanes
