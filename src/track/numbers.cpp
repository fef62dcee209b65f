#include "track/numbers.hpp"

namespace pendula::track {

void LeastSquares::add(std::span<const double> row, double value, double weight) {
  for (std::size_t i = 0; i < size_; ++i) {
    const double factor = weight * row[i];
    right_[i] += factor * value;
    for (std::size_t j = 0; j < size_; ++j) matrix_[i * size_ + j] += factor * row[j];
  }
}

double LeastSquares::variance(std::size_t unknown) const {
  std::vector<double> unit(size_);
  unit[unknown] = 1;
  return solve(unit)[unknown];
}

// The matrix is positive definite once its diagonal is nudged, so elimination needs no pivoting.
std::vector<double> LeastSquares::solve(std::vector<double> right) const {
  std::vector<double> a = matrix_;
  for (std::size_t i = 0; i < size_; ++i) a[i * size_ + i] += 1e-12 * a[i * size_ + i] + 1e-30;
  for (std::size_t i = 0; i < size_; ++i) {
    for (std::size_t k = 0; k < size_; ++k) {
      if (k == i) continue;
      const double factor = a[k * size_ + i] / a[i * size_ + i];
      for (std::size_t j = i; j < size_; ++j) a[k * size_ + j] -= factor * a[i * size_ + j];
      right[k] -= factor * right[i];
    }
  }
  for (std::size_t i = 0; i < size_; ++i) right[i] /= a[i * size_ + i];
  return right;
}

}  // namespace pendula::track
