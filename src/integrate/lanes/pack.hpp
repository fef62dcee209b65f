// The lanes' number types. Their unnamed namespace keeps every template that is instantiated with
// them private to one instruction set's translation unit.
#pragma once

#include <numbers>
#include <type_traits>
#include <xsimd/xsimd.hpp>

#include "model/number.hpp"

namespace pendula::integrate::lanes {
namespace {

using model::any;
using Vector = xsimd::batch<double>;

/// An angle less the whole turns nearest to it, and the square of that.
template <class T>
struct Principal {
  T angle;
  T square;

  explicit Principal(const T& whole) : angle(whole), square(whole * whole) {
    constexpr double turn = 2 * std::numbers::pi;
    constexpr double rounder = 0x1.8p52;  // a sum of this size has no bits for a fraction
    // The lanes below the bound come out the same either way.
    if (any(T(turn * turn / 4) < square)) [[unlikely]] {
      angle = whole - turn * (((1 / turn) * whole + rounder) - rounder);
      square = angle * angle;
    }
  }
};

/// Horner's rule. A lone vector takes the even and the odd powers apart, which halves the wait for
/// the result; several have each other to fill the wait, and too few registers to spare.
template <class T, std::size_t N>
T polynomial(const T& x, const double (&coefficients)[N]) {
  if constexpr (T::lanes > Vector::size) {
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
template <class T>
T sine(const T& angle) {
  static constexpr double quotient[] = {0.10132118364231753,    -0.0066208816854429545,
                                        0.00017350762730980866, -2.523410773518885e-06,
                                        2.353882731902102e-08,  -1.5326993488829686e-10,
                                        7.330196044294915e-13,  -2.431977785228242e-15};
  const auto [x, square] = Principal<T>(angle);
  return x * (std::numbers::pi * std::numbers::pi - square) * polynomial(square, quotient);
}

/// Errs by at most 1e-12.
template <class T>
T cosine(const T& angle) {
  static constexpr double series[] = {
      0.9999999999990493,     -0.4999999999844096,     0.04166666662455228,
      -0.0013888888450566859, 2.4801564426684697e-05,  -2.755664766836188e-07,
      2.08651477970925e-09,   -1.1353227536277838e-11, 4.130467761882189e-14};
  return polynomial(Principal<T>(angle).square, series);
}

template <int N>
struct PackMask {
  Vector::batch_bool_type parts[N];

  friend PackMask operator||(PackMask a, const PackMask& b) {
    for (int i = 0; i < N; ++i) a.parts[i] = a.parts[i] | b.parts[i];
    return a;
  }
  friend PackMask operator&&(PackMask a, const PackMask& b) {
    for (int i = 0; i < N; ++i) a.parts[i] = a.parts[i] & b.parts[i];
    return a;
  }
  friend bool any(const PackMask& mask) {
    auto all = mask.parts[0];
    for (int i = 1; i < N; ++i) all = all | mask.parts[i];
    return xsimd::any(all);
  }
};

/// A trajectory in each lane of N vectors. One vector alone would spend most of its time waiting
/// for its own last result.
template <int N>
struct Pack {
  static constexpr std::size_t lanes = N * Vector::size;

  Vector parts[N];

  Pack() = default;
  Pack(double value) {  // implicit, so that constants mix with packs
    for (Vector& part : parts) part = Vector(value);
  }

  // Left to itself the compiler copies in halves of a vector, and the next whole load then stalls.
  Pack(const Pack& other) { *this = other; }
  Pack& operator=(const Pack& other) {  // NOLINT(bugprone-unhandled-self-assignment)
#pragma GCC unroll 8
    for (int i = 0; i < N; ++i) parts[i].data = other.parts[i].data;
    return *this;
  }

  /// A constant that is fetched once for all its uses. Left to itself the compiler fetches it for
  /// each vector, and the loads then outnumber the multiplications.
  static Pack shared(double value) {
    Vector::register_type vector = Vector(value);
#ifdef __x86_64__
    asm volatile("" : "+v"(vector));
#endif
    return make([&](int) { return Vector(vector); });
  }

  static Pack load(const double* values) {
    return make([&](int i) { return Vector::load_unaligned(values + i * Vector::size); });
  }
  void store(double* values) const {
    for (int i = 0; i < N; ++i) parts[i].store_unaligned(values + i * Vector::size);
  }

  template <class Result = Pack, class F>
  static Result make(const F& part) {
    Result result;
#pragma GCC unroll 8
    for (int i = 0; i < N; ++i) result.parts[i] = part(i);
    return result;
  }

  friend Pack operator-(const Pack& a) {
    return make([&](int i) { return -a.parts[i]; });
  }
  friend Pack operator+(const Pack& a, const Pack& b) {
    return make([&](int i) { return a.parts[i] + b.parts[i]; });
  }
  friend Pack operator-(const Pack& a, const Pack& b) {
    return make([&](int i) { return a.parts[i] - b.parts[i]; });
  }
  friend Pack operator*(const Pack& a, const Pack& b) {
    return make([&](int i) { return a.parts[i] * b.parts[i]; });
  }
  friend Pack operator/(const Pack& a, const Pack& b) {
    return make([&](int i) { return a.parts[i] / b.parts[i]; });
  }
  friend PackMask<N> operator<(const Pack& a, const Pack& b) {
    return make<PackMask<N>>([&](int i) { return a.parts[i] < b.parts[i]; });
  }
  friend PackMask<N> operator<=(const Pack& a, const Pack& b) {
    return make<PackMask<N>>([&](int i) { return a.parts[i] <= b.parts[i]; });
  }
  friend PackMask<N> operator==(const Pack& a, const Pack& b) {
    return make<PackMask<N>>([&](int i) { return a.parts[i] == b.parts[i]; });
  }
  friend Pack select(const PackMask<N>& mask, const Pack& yes, const Pack& no) {
    return make([&](int i) { return xsimd::select(mask.parts[i], yes.parts[i], no.parts[i]); });
  }
  friend Pack abs(const Pack& a) {
    return make([&](int i) { return xsimd::abs(a.parts[i]); });
  }
  friend Pack sqrt(const Pack& a) {
    return make([&](int i) { return xsimd::sqrt(a.parts[i]); });
  }
  friend Pack sin(const Pack& a) { return sine(a); }
  friend Pack cos(const Pack& a) { return cosine(a); }
};

/// One lane. As the value of a dual number it leaves the vectors to the derivatives, which suits
/// two links: they have many derivatives, and seldom more than one start.
struct Lone {
  static constexpr std::size_t lanes = 1;

  double value;

  Lone() = default;
  Lone(double its_value) : value(its_value) {}  // implicit, as for Pack

  static Lone load(const double* values) { return *values; }
  void store(double* values) const { *values = value; }

  friend Lone operator-(Lone a) { return -a.value; }
  friend Lone operator+(Lone a, Lone b) { return a.value + b.value; }
  friend Lone operator-(Lone a, Lone b) { return a.value - b.value; }
  friend Lone operator*(Lone a, Lone b) { return a.value * b.value; }
  friend Lone operator/(Lone a, Lone b) { return a.value / b.value; }
  friend bool operator<(Lone a, Lone b) { return a.value < b.value; }
  friend bool operator<=(Lone a, Lone b) { return a.value <= b.value; }
  friend bool operator==(Lone a, Lone b) { return a.value == b.value; }
  friend Lone select(bool mask, Lone yes, Lone no) { return mask ? yes : no; }
  friend Lone abs(Lone a) { return __builtin_fabs(a.value); }
  friend Lone sqrt(Lone a) { return __builtin_sqrt(a.value); }
  friend Lone sin(Lone a) { return sine(a); }
  friend Lone cos(Lone a) { return cosine(a); }
};

}  // namespace
}  // namespace pendula::integrate::lanes
