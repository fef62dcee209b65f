#include "signal/derivatives.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "signal/sampling.hpp"

namespace pendula::signal {
namespace {

/// The weights that turn a window of samples into a local polynomial's value and derivatives.
class Stencil {
 public:
  explicit Stencil(int degree) : degree_(degree) {}

  Local apply(std::span<const double> time, std::span<const double> value, double at) {
    const Eigen::Map<const Eigen::ArrayXd> times(time.data(), std::ssize(time));
    // Evenly spaced samples use one set of weights throughout.
    const double tolerance = 1e-10 * (time.back() - time.front());
    if (times.size() != offsets_.size() || ((times - at - offsets_).abs() > tolerance).any()) {
      offsets_ = times - at;
      build();
    }
    // Summing differences keeps whole turns of offset out of the derivatives' rounding.
    const double base = value[value.size() / 2];
    Eigen::Vector3d sum(base, 0, 0);
    for (int i = 0; i < times.size(); ++i) sum += weights_.row(i) * (value[i] - base);
    return {sum[0], sum[1], sum[2]};
  }

 private:
  /// Sums the polynomials orthonormal on the offsets, from their three-term recurrence: unlike
  /// normal equations, it stays accurate at a high degree.
  void build() {
    const Eigen::Index count = offsets_.size();
    older_.setZero(count);
    newer_.setConstant(count, 1 / std::sqrt(count));
    // The value and the two derivatives of each, at an offset of zero.
    Eigen::RowVector3d older_at(0, 0, 0), newer_at(newer_[0], 0, 0);
    weights_.noalias() = newer_.matrix() * newer_at;
    double norm = 0;
    for (int order = 1; order <= degree_ && order < count; ++order) {
      const double mean = (offsets_ * newer_.square()).sum();
      older_ = (offsets_ - mean) * newer_ - norm * older_;
      older_at =
          Eigen::RowVector3d(0, newer_at[0], 2 * newer_at[1]) - mean * newer_at - norm * older_at;
      norm = older_.matrix().norm();
      older_ *= 1 / norm;
      older_at *= 1 / norm;
      older_.swap(newer_);
      older_at.swap(newer_at);
      // By columns, which is faster than an outer product.
      for (int k = 0; k < 3; ++k) weights_.col(k) += newer_at[k] * newer_.matrix();
    }
  }

  int degree_;
  Eigen::MatrixX3d weights_;
  Eigen::ArrayXd offsets_, older_, newer_;
};

std::size_t window_size(int points, std::size_t available) {
  return std::min(static_cast<std::size_t>(std::max(points, 1)), available);
}

std::vector<double> central_difference(std::span<const double> time,
                                       std::span<const double> value) {
  std::vector<double> slope(time.size());
  for (const auto& [begin, end] : unbroken_stretches(time)) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t before = i > begin ? i - 1 : i;
      const std::size_t after = std::min(i + 1, end - 1);
      if (after > before) slope[i] = (value[after] - value[before]) / (time[after] - time[before]);
    }
  }
  return slope;
}

}  // namespace

Local local_polynomial(std::span<const double> time, std::span<const double> value, double at,
                       int points, int degree) {
  if (time.empty()) return {};
  const std::size_t next = index_at(time, at);
  IndexRange window{next, next};
  while (window.size() < window_size(points, time.size())) {
    if (window.end == time.size() ||
        (window.begin > 0 && at - time[window.begin - 1] <= time[window.end] - at)) {
      --window.begin;
    } else {
      ++window.end;
    }
  }
  return Stencil(degree).apply(window.of(time), window.of(value), at);
}

Derivatives savitzky_golay(std::span<const double> time, std::span<const double> value, int points,
                           int degree) {
  const std::vector<double> zeros(time.size());
  Derivatives result{zeros, zeros, zeros};
  Stencil stencil(degree);
  for (const IndexRange& stretch : unbroken_stretches(time)) {
    const std::size_t size = window_size(points, stretch.size());
    for (std::size_t i = stretch.begin; i < stretch.end; ++i) {
      const std::size_t begin =
          std::min(i - std::min(i - stretch.begin, size / 2), stretch.end - size);
      const Local local =
          stencil.apply(time.subspan(begin, size), value.subspan(begin, size), time[i]);
      result.value[i] = local.value;
      result.rate[i] = local.rate;
      result.acceleration[i] = local.acceleration;
    }
  }
  return result;
}

Derivatives central_differences(std::span<const double> time, std::span<const double> value) {
  const std::vector<double> rate = central_difference(time, value);
  return {{value.begin(), value.end()}, rate, central_difference(time, rate)};
}

}  // namespace pendula::signal
