// NVRTC has no standard library. This stands in for each of its headers, with the little of them
// that the physics uses.
#pragma once

namespace std {

using size_t = decltype(sizeof(0));
using uint32_t = unsigned int;
using uint64_t = unsigned long;

using ::atan, ::atan2, ::cos, ::exp, ::isfinite, ::log, ::nan, ::pow, ::sin, ::sqrt, ::tanh;
inline double abs(double x) { return fabs(x); }

namespace numbers {
inline constexpr double pi = 3.141592653589793;
}

template <class T, size_t N>
struct array {
  T items[N];

  constexpr T& operator[](size_t i) { return items[i]; }
  constexpr const T& operator[](size_t i) const { return items[i]; }
  constexpr T* begin() { return items; }
  constexpr T* end() { return items + N; }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + N; }
  constexpr size_t size() const { return N; }
  constexpr void fill(const T& value) {
    for (T& item : items) item = value;
  }
};

/// A view of a constant array.
template <class T>
struct vector {
  const T* items = nullptr;
  size_t count = 0;

  constexpr const T& operator[](size_t i) const { return items[i]; }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + count; }
  constexpr size_t size() const { return count; }
};

template <class T, size_t Capacity>
struct inplace_vector {
  T items[Capacity]{};
  size_t count;

  explicit inplace_vector(size_t its_count) : count(its_count) {}
  T& operator[](size_t i) { return items[i]; }
  const T& operator[](size_t i) const { return items[i]; }
  T* data() { return items; }
  T* begin() { return items; }
  T* end() { return items + count; }
  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  size_t size() const { return count; }
};

template <class A, class B>
struct pair {
  A first;
  B second;
};

template <class T>
struct numeric_limits {
  static double infinity() { return __longlong_as_double(0x7ff0000000000000); }
};

template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
void fill(T* first, T* last, const T& value) {
  for (; first != last; ++first) *first = value;
}

template <class T, class Test>
bool any_of(const T* first, const T* last, Test holds) {
  while (first != last && !holds(*first)) ++first;
  return first != last;
}

template <class T, class Test>
const T* partition_point(const T* first, const T* last, Test holds) {
  while (first != last) {
    const T* middle = first + (last - first) / 2;
    holds(*middle) ? first = middle + 1 : last = middle;
  }
  return first;
}

struct string_view {
  const char* text;
  constexpr string_view(const char* its_text = "") : text(its_text) {}
};

template <class T>
class span;

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class A>
inline constexpr bool is_same_v<A, A> = true;
template <class A, class B>
concept same_as = is_same_v<A, B>;

template <bool Condition, class Yes, class No>
struct conditional {
  using type = Yes;
};
template <class Yes, class No>
struct conditional<false, Yes, No> {
  using type = No;
};
template <bool Condition, class Yes, class No>
using conditional_t = typename conditional<Condition, Yes, No>::type;

}  // namespace std
