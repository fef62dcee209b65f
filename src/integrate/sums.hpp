#pragma once

#include "model/dual.hpp"

namespace pendula::integrate {

/// Accumulates rᵀr and, for dual numbers, Jᵀr and JᵀJ, so that a search stores no trajectory.
template <class T>
class Sums {
 public:
  using V = model::Value<T>;

  Sums() {
    for (T& row : rows_) row = T(0.0);
  }

  void add(const T& residual) {
    rows_[0] = rows_[0] + model::value_of(residual) * residual;
    if constexpr (n > 0) {
      const auto entries = static_cast<int>(residual.slope.size());
      for (int i = 0; i < n; ++i) {
        auto& row = rows_[1 + i].slope;
        for (int j = 0; j <= i && j < entries; ++j)
          row[j] = row[j] + residual.along(i) * residual.slope[j];
      }
    }
  }

  /// Calls `write(index, sum)` in the order that sums_size() describes.
  template <class Write>
  void report(int directions, const Write& write) const {
    write(0, model::value_of(rows_[0]));
    if constexpr (n > 0) {
      for (int i = 0; i < directions; ++i) {
        write(1 + i, rows_[0].along(i));
        for (int j = 0; j <= i; ++j) {
          write(1 + directions * (1 + i) + j, rows_[1 + i].along(j));
          write(1 + directions * (1 + j) + i, rows_[1 + i].along(j));
        }
      }
    }
  }

 private:
  static constexpr int n = model::directions<T>;
  std::array<T, 1 + n> rows_;  ///< rᵀr with Jᵀr as its slopes, and then the lower triangle of JᵀJ
};

}  // namespace pendula::integrate
