#pragma once

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "signal/sampling.hpp"

namespace pendula::signal {

/// Student's t over the normal quantile at two sigma, for a sigma with so many degrees of freedom
/// (the expansion of Cornish and Fisher).
inline double student_factor(std::size_t freedom) {
  const double inverse = 1 / static_cast<double>(freedom);
  return 1 + 1.25 * inverse + 1.5 * inverse * inverse;
}

/// Linear least squares in a few well-scaled unknowns, a row at a time.
template <int N>
class Regression {
 public:
  using Vector = Eigen::Matrix<double, N, 1>;

  /// With a small `ridge`, an unknown that the rows do not determine comes out as zero.
  explicit Regression(double ridge = 0) : normal_(ridge * decltype(normal_)::Identity()) {}

  void add(const Vector& row, double target, double weight = 1) {
    normal_ += weight * row * row.transpose();
    moment_ += weight * target * row;
    squares_ += weight * target * target;
    ++rows_;
  }

  /// Not finite if the rows do not determine it.
  Vector solution() const { return normal_.inverse() * moment_; }

  double residual_variance() const {
    return std::max(squares_ - solution().dot(moment_), 0.0) / std::max(rows_ - N, 0.0);
  }

  /// Of one unknown, for independent errors.
  double variance(int unknown) const {
    return residual_variance() * normal_.inverse()(unknown, unknown);
  }

 private:
  Eigen::Matrix<double, N, N> normal_;
  Vector moment_ = Vector::Zero();
  double squares_ = 0;
  double rows_ = 0;
};

template <int N>
struct RobustFit {
  typename Regression<N>::Vector solution = Regression<N>::Vector::Zero();
  std::vector<double> misses;  ///< the size of each row's residual
  double usual_miss = HUGE_VAL;
};

/// Least squares on the rows' `terms` and `target`, reweighted under Cauchy's loss. The `share` of
/// them that fit best set the usual miss, and those far beyond it hardly count. The first round
/// leaves out the rows whose target is smaller than `least_target`.
template <int N, class Row>
RobustFit<N> fit_robustly(const std::vector<Row>& rows, double share, int rounds, double ridge = 0,
                          double least_target = 0) {
  RobustFit<N> fit{.misses = std::vector<double>(rows.size())};
  for (int round = 0; round < rounds; ++round) {
    Regression<N> regression(ridge);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (round == 0 && std::abs(rows[i].target) < least_target) continue;
      const double ratio = fit.misses[i] / (2 * fit.usual_miss);
      regression.add(rows[i].terms, rows[i].target, 1 / (1 + ratio * ratio));
    }
    if (regression.solution().allFinite()) fit.solution = regression.solution();
    for (std::size_t i = 0; i < rows.size(); ++i)
      fit.misses[i] = std::abs(fit.solution.dot(rows[i].terms) - rows[i].target);
    fit.usual_miss = quantile(fit.misses, share);
  }
  return fit;
}

}  // namespace pendula::signal
