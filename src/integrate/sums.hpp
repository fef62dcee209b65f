#pragma once

#include "model/dual.hpp"

namespace pendula::integrate {

/// Accumulates rᵀr and, for dual numbers, Jᵀr and JᵀJ, so that a search stores no trajectory.
template <class T>
class Sums {
 public:
  using V = model::Value<T>;

  Sums() {
    for (V& entry : entries_) entry = V(0.0);
  }

  void add(const T& residual) {
    const V& r = model::value_of(residual);
    entries_[0] = entries_[0] + r * r;
    if constexpr (n > 0) {
      for (int i = 0; i < n; ++i) {
        V* row = &entries_[1 + i * (n + 1)];
        row[0] = row[0] + residual.slope[i] * r;
        for (int j = 0; j <= i; ++j)
          row[1 + j] = row[1 + j] + residual.slope[i] * residual.slope[j];
      }
    }
  }

  /// Calls `write(index, sum)` in the order that sums_size() describes.
  template <class Write>
  void report(int directions, const Write& write) const {
    write(0, entries_[0]);
    if constexpr (n > 0) {
      for (int i = 0; i < directions; ++i) {
        const V* row = &entries_[1 + i * (n + 1)];
        write(1 + i, row[0]);
        for (int j = 0; j <= i; ++j) {
          write(1 + directions * (1 + i) + j, row[1 + j]);
          write(1 + directions * (1 + j) + i, row[1 + j]);
        }
      }
    }
  }

 private:
  static constexpr int n = model::directions<T>;
  std::array<V, 1 + (n + 1) * n> entries_;
};

}  // namespace pendula::integrate
