// Writes numbers and lists into a task's payload, and reads them back in the same order.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "search/stage.hpp"

namespace pendula::search {

template <class T>
concept Packable = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <Packable T>
void put(Payload& payload, T value) {
  payload.push_back(static_cast<double>(value));
}

template <class T>
void put(Payload& payload, const std::vector<T>& values) {
  put(payload, values.size());
  for (const T& value : values) put(payload, value);
}

template <class... T>
Payload pack(const T&... values) {
  Payload payload;
  (put(payload, values), ...);
  return payload;
}

class Unpacker {
 public:
  explicit Unpacker(const Payload& payload) : payload_(payload) {}

  template <class... T>
  void operator()(T&... values) {
    (take(values), ...);
  }

  bool done() const { return next_ == payload_.size(); }

 private:
  template <Packable T>
  void take(T& value) {
    value = static_cast<T>(payload_.at(next_++));
  }

  template <class T>
  void take(std::vector<T>& values) {
    std::size_t size = 0;
    take(size);
    values.resize(size);
    for (T& value : values) take(value);
  }

  const Payload& payload_;
  std::size_t next_ = 0;
};

}  // namespace pendula::search
