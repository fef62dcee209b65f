// The number type of several SIMD vectors. Like that of lane.hpp, it is private to one instruction
// set's translation unit.
#pragma once

#include <type_traits>
#include <xsimd/xsimd.hpp>

#include "integrate/lanes/lane.hpp"

namespace pendula::integrate::lanes {
namespace {

using Vector = xsimd::batch<double>;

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

  Pack(Lane lane) : Pack(lane.value) {}  // a dual number's value, beside a pack of its slopes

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

  /// Built in registers: a vector's load would stall on the stores of its single numbers.
  template <class F>
  static Pack of_lanes(const F& value) {
    return make([&](int i) {
      Vector::register_type vector{};
#pragma GCC unroll 8
      for (std::size_t j = 0; j < Vector::size; ++j) vector[j] = value(i * Vector::size + j);
      return Vector(vector);
    });
  }

  void store(double* values) const {
    for (int i = 0; i < N; ++i) parts[i].store_unaligned(values + i * Vector::size);
  }

  double operator[](std::size_t lane) const {
    return parts[lane / Vector::size].data[lane % Vector::size];
  }

  template <class Result = Pack, class F>
  static Result make(const F& part) {
    Result result;
#pragma GCC unroll 8
    for (int i = 0; i < N; ++i) result.parts[i] = part(i);
    return result;
  }

  friend Pack operator-(const Pack& a) {
    return make([&](int i) { return Vector(-a.parts[i].data); });  // this one fuses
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
  friend Pack select(bool mask, const Pack& yes, const Pack& no) { return mask ? yes : no; }
  /// Over the lanes.
  friend double least(const Pack& a) {
    Vector low = a.parts[0];
    for (int i = 1; i < N; ++i) low = xsimd::min(low, a.parts[i]);
    double values[Vector::size];
    low.store_unaligned(values);
#pragma GCC unroll 4
    for (std::size_t half = Vector::size / 2; half > 0; half /= 2) {
      for (std::size_t i = 0; i < half; ++i)
        values[i] = values[i + half] < values[i] ? values[i + half] : values[i];
    }
    return values[0];
  }
  friend Pack abs(const Pack& a) {
    return make([&](int i) { return xsimd::abs(a.parts[i]); });
  }
  friend Pack sqrt(const Pack& a) {
    return make([&](int i) { return xsimd::sqrt(a.parts[i]); });
  }
  friend Pack sin(const Pack& a) { return sine(a); }
  friend Pack cos(const Pack& a) { return cosine(a); }
  friend Pack exp(const Pack& a) {
    return each([](Vector x, Vector) { return xsimd::exp(x); }, a, a);
  }
  friend Pack log(const Pack& a) {
    return each([](Vector x, Vector) { return xsimd::log(x); }, a, a);
  }
  friend Pack tanh(const Pack& a) {
    return each([](Vector x, Vector) { return xsimd::tanh(x); }, a, a);
  }
  friend Pack atan(const Pack& a) {
    return each([](Vector x, Vector) { return xsimd::atan(x); }, a, a);
  }
  friend Pack atan2(const Pack& a, const Pack& b) {
    return each([](Vector y, Vector x) { return xsimd::atan2(y, x); }, a, b);
  }
  friend Pack pow(const Pack& a, const Pack& b) {
    return each([](Vector x, Vector y) { return xsimd::pow(x, y); }, a, b);
  }

 private:
  /// A long function of vectors, which is compiled once and not for each part.
  template <class F>
  [[gnu::noinline, gnu::flatten]] static Pack each(const F& function, const Pack& a,
                                                   const Pack& b) {
    Pack result;
#pragma GCC unroll 1
    for (int i = 0; i < N; ++i) result.parts[i] = function(a.parts[i], b.parts[i]);
    return result;
  }
};

}  // namespace
}  // namespace pendula::integrate::lanes
