// The lanes' sine and cosine, and the number type of a single lane, which need no SIMD library.
// The unnamed namespace keeps every template that is instantiated with them private to one
// instruction set's translation unit.
#pragma once

#include <array>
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

/// A polynomial of eighth degree in x², depressed: with y = x² + shift, it is
/// leading · (y⁸ + Σ lower[i] yⁱ), where y⁷ is missing. That saves an operation.
struct EvenPolynomial {
  static constexpr int degree = 8;

  double leading;
  double shift;
  double lower[degree - 1];
};

/// From the coefficients of the rising powers of x².
consteval EvenPolynomial depressed(std::array<double, EvenPolynomial::degree + 1> coefficients) {
  constexpr int degree = EvenPolynomial::degree;
  const double leading = coefficients[degree];
  EvenPolynomial result{leading, coefficients[degree - 1] / (degree * leading)};
  for (int i = 0; i < degree - 1; ++i) {
    for (int j = degree - 1; j >= i; --j) coefficients[j] -= result.shift * coefficients[j + 1];
    result.lower[i] = coefficients[i] / leading;
  }
  return result;
}

/// Horner's rule, without the leading coefficient. Each of its steps waits for the last, and a
/// processor does not look far enough ahead for other work, so `fill(5)` down to `fill(1)` come
/// between them.
template <class T, class Fill>
T horner(const T& x, const EvenPolynomial& polynomial, const Fill& fill) {
  constexpr int last = EvenPolynomial::degree - 2;
  const T y = x * x + T::shared(polynomial.shift);
  T sum = y * y + T::shared(polynomial.lower[last]);
#pragma GCC unroll 16
  for (int i = last - 1; i >= 0; --i) {
    sum = sum * y + T::shared(polynomial.lower[i]);
    if (i > 0) fill(i);
  }
  return sum;
}

/// sin x / x over a whole turn, which needs no test of the quadrant. The sine errs by at most
/// 3e-13. It is zero at the top but for rounding: the time spent near the top depends on that.
PENDULA_TABLE auto sine_quotient =
    depressed({0.9999999999998002, -0.16666666666405724, 0.008333333327562415,
               -0.00019841269338588695, 2.7557296872231775e-06, -2.5051540942949235e-08,
               1.6050454840225894e-10, -7.570222630819317e-13, 2.431977785228242e-15});

/// The sine over `sine_quotient.leading`, within half a turn of zero.
template <class T, class Fill>
T unscaled_sine(const T& x, const Fill& fill) {
  return x * horner(x, sine_quotient, fill);
}

template <class T>
T sine(const T& angle) {
  return sine_quotient.leading * unscaled_sine(less_whole_turns(angle), [](int) {});
}

/// Chebyshev's interpolant, which errs by at most 1e-12.
PENDULA_TABLE auto cosine_series =
    depressed({0.9999999999990493, -0.4999999999844096, 0.04166666662455228, -0.0013888888450566859,
               2.4801564426684697e-05, -2.755664766836188e-07, 2.08651477970925e-09,
               -1.1353227536277838e-11, 4.130467761882189e-14});

template <class T>
T cosine(const T& angle) {
  return cosine_series.leading * horner(less_whole_turns(angle), cosine_series, [](int) {});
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
  template <class F>
  static Lane of_lanes(const F& value) {
    return value(0);
  }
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
