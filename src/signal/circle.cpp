#include "signal/circle.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "signal/regression.hpp"
#include "signal/sampling.hpp"

namespace pendula::signal {
namespace {

constexpr double least_move = 1e-9;  // of the radius: any less is the arithmetic's rounding

using Point = std::pair<double, double>;

double miss(const Circle& circle, const Point& point) {
  const double dx = point.first - circle.x, dy = point.second - circle.y;
  return std::sqrt(dx * dx + dy * dy) - circle.radius;
}

class CircleFitter {
 public:
  CircleFitter(std::span<const double> x, std::span<const double> y) {
    constexpr double sigmas = 4;
    tolerance_ = sigmas * std::max(noise_level(x), noise_level(y)) + rounding_step(x);
    for (const std::size_t i : scattered_indices(x.size())) sample_.emplace_back(x[i], y[i]);
    for (std::size_t i = 0; i < x.size(); ++i) distinct_.emplace_back(x[i], y[i]);
    std::ranges::sort(distinct_);
    distinct_.erase(std::unique(distinct_.begin(), distinct_.end()), distinct_.end());
  }

  /// Random sample consensus: of the circles through three points, that which most others are near.
  Circle consensus() const {
    constexpr int trials = 300;  // a few succeed, even if only a twentieth of the points swing
    std::mt19937_64 random(distinct_.size());
    const auto draw = [&] { return std::generate_canonical<double, 53>(random); };
    const auto at = [&](double share) {
      const auto [x, y] =
          distinct_[static_cast<std::size_t>(share * static_cast<double>(distinct_.size() - 1))];
      return std::complex(x, y);
    };
    Circle best;
    double least = HUGE_VAL;
    for (int trial = 0; trial < trials; ++trial) {
      // Two of them tend to the ends, since most points of a decaying swing lie in the middle.
      const auto any = at(draw()), left = at(std::pow(draw(), 3) / 2),
                 right = at(1 - std::pow(draw(), 3) / 2);
      const auto arm = to_circumcentre(any, left, right);
      const Circle circle{any.real() + arm.real(), any.imag() + arm.imag(), std::abs(arm)};
      double loss = 0;
      for (const Point& point : sample_)
        loss += std::min(std::pow(miss(circle, point), 2), tolerance_ * tolerance_);
      if (loss < least) std::tie(least, best) = std::pair(loss, circle);
    }
    return best;
  }

  /// The Gauss–Newton step in the centre and the radius, from the points that are near the circle
  /// and whose x is not `left_out`.
  Regression<3> step_from(const Circle& circle, Range left_out = {}) const {
    constexpr double outlying = 10;  // times the median miss
    const double usual = median(
        scattered(sample_.size(), [&](auto i) { return std::abs(miss(circle, sample_[i])); }));
    const double far = std::max({outlying * usual, tolerance_, least_move * circle.radius});
    Regression<3> step;
    for (const auto& [x, y] : distinct_) {
      if (left_out.low <= x && x < left_out.high) continue;
      const double off = miss(circle, {x, y}), distance = off + circle.radius;
      if (std::abs(off) > far || distance == 0) continue;
      step.add({(x - circle.x) / distance, (y - circle.y) / distance, 1}, off);
    }
    return step;
  }

  /// Errors that depend on the place, as a lens's do, are shared by neighbouring points. So this is
  /// a jackknife that leaves out each part of the arc in turn.
  double variance_of_centre(const Circle& circle, Range xs) const {
    constexpr int parts = 12;  // enough to give a sigma within a fifth
    double squares = 0;
    const auto edge = [&](int part) {
      return part == 0 ? -HUGE_VAL : part == parts ? HUGE_VAL : xs.low + xs.width() * part / parts;
    };
    for (int part = 0; part < parts; ++part)
      squares += step_from(circle, {edge(part), edge(part + 1)}).solution().head<2>().squaredNorm();
    return (1 - 1.0 / parts) * squares;
  }

 private:
  double tolerance_;  ///< the miss that noise and rounding explain
  std::vector<Point> sample_;
  /// In order of x. A pixel's rounding is the same at every visit, so each counts once. Otherwise a
  /// long rest would draw the circle through two or three pixels.
  std::vector<Point> distinct_;
};

}  // namespace

std::complex<double> to_circumcentre(std::complex<double> a, std::complex<double> b,
                                     std::complex<double> c) {
  const std::complex<double> u = b - a, v = c - a;
  return (std::norm(u) * v - std::norm(v) * u) / std::complex(0.0, 2 * (std::conj(u) * v).imag());
}

Circle fit_circle(std::span<const double> x, std::span<const double> y) {
  constexpr int most_iterations = 40;
  constexpr double largest_move = 0.5;  // of the radius: beyond it the arc is all but straight
  if (x.empty()) return {};
  const CircleFitter fitter(x, y);
  Circle circle = fitter.consensus();
  Regression<3> step;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    step = fitter.step_from(circle);
    const Eigen::Vector3d change = step.solution();
    circle.rms = std::sqrt(step.residual_variance());
    if (!(std::abs(change[2]) < largest_move * circle.radius)) return circle;
    circle = {circle.x + change[0], circle.y + change[1], circle.radius + change[2], circle.rms};
    if (std::abs(change[2]) < least_move * circle.radius) break;
  }
  circle.radius_sigma = std::sqrt(step.variance(2));
  circle.centre_sigma = std::sqrt(std::fmax(step.variance(0) + step.variance(1),
                                            fitter.variance_of_centre(circle, robust_range(x))));
  return circle;
}

}  // namespace pendula::signal
