#include "analysis/diagnostics/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "analysis/diagnostics/pattern.hpp"
#include "problem/segments.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

/// The first of the last samples, of which nine in ten are within a `count` of one reading.
std::size_t start_of_last_reading(std::span<const double> values, double count) {
  constexpr int penalty = 9;
  constexpr double reach = 1.5;  // counts: to the next reading, even if a file has few digits
  const double reading = signal::final_reading(values);
  std::size_t start = values.size();
  int score = 0, best = 0;
  for (std::size_t i = values.size(); i-- > 0;) {
    score += std::abs(values[i] - reading) < reach * count ? 1 : -penalty;
    if (score > best) std::tie(best, start) = std::pair(score, i);
  }
  return start;
}

/// The share of a rounding error that is left in the mean of many readings, whose `noise` in counts
/// includes the rounding's own. It is the characteristic function of the rest at one cycle a count.
double undithered_share(double noise) {
  constexpr double margin = 1.2;  // for the error of the noise's estimate
  const double dither = std::max(0.0, std::pow(noise / margin, 2) - 1.0 / 12);
  return std::exp(-2 * std::pow(std::numbers::pi, 2) * dither);
}

}  // namespace

problem::Quadratic rounded_model(const problem::Problem& problem, std::size_t run,
                                 const problem::Linearisation& segment, problem::Quadratic sums) {
  const recording::Series& data = problem.spec().runs[run].data;
  const std::size_t links = data.value.size();
  sums.gradient.setZero();
  // A segment at rest has a state of its own, which takes that error up.
  if (problem.spec().is_segmented()) return sums;
  for (std::size_t link = 0; link < links; ++link) {
    const double count = data.rounding_step(link);
    if (count == 0) continue;
    const std::size_t rest = start_of_last_reading(data.value[link], count);
    const Eigen::ArrayXd weights = problem::weights_of(data, link);
    const auto residual = [&](std::size_t i) {
      return weights[i] > 0 ? segment.residuals[i * links + link] / weights[i] : 0;
    };
    const double noise = white_noise(std::span(data.time).first(rest), tabulated(rest, residual));
    const Eigen::ArrayXd errors = undithered_share(noise / count) * count / std::sqrt(12) * weights;
    for (std::size_t i = rest; i < data.time.size(); ++i)
      sums.gradient += errors[i] * segment.jacobian.row(i * links + link);
  }
  return sums;
}

bool randomise_rounding(const recording::Series& data, double variance,
                        std::vector<problem::Linearisation>& segments) {
  constexpr double least_share = 0.25;  // of the variance; noise of half a count whitens rounding
  const std::size_t links = data.value.size();
  std::mt19937_64 random(data.time.size());
  bool drawn = false;
  for (std::size_t link = 0; link < links; ++link) {
    const Eigen::ArrayXd counts = data.rounding_step(link) * problem::weights_of(data, link);
    if (counts.square().mean() / 12 < least_share * variance) continue;
    drawn = true;
    const double* count = counts.data();
    for (problem::Linearisation& segment : segments) {
      for (auto row = static_cast<Eigen::Index>(link); row < segment.residuals.size();
           row += static_cast<Eigen::Index>(links)) {
        double& residual = segment.residuals[row];
        if (std::abs(residual) <= *count / 2)
          residual = *count * (std::generate_canonical<double, 53>(random) - 0.5);
        ++count;
      }
    }
  }
  return drawn;
}

}  // namespace pendula::analysis
