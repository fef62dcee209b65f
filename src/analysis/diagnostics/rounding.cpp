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

/// The step to which a link's readings were rounded; 0 if they show none. An angle from whole
/// pixels has steps of any size, but at rest it lies a pixel from all that the `noise` tells apart.
double count_of(const recording::Series& data, std::size_t link, double noise) {
  const double reading = signal::final_reading(data.value[link]);
  if (std::ranges::count(data.value[link], reading) < signal::fewest_repeats)
    return data.rounding_step(link);
  double gap = std::sqrt(12) * noise;  // no larger count leaves so little noise
  for (const double value : data.value[link]) {
    if (std::abs(value - reading) > noise / 2) gap = std::min(gap, std::abs(value - reading));
  }
  return std::max(gap, data.rounding_step(link));
}

/// The first of the last samples, of which nine in ten are within `reach` of one reading.
std::size_t start_of_last_reading(std::span<const double> values, double reach) {
  constexpr int penalty = 9;
  const double reading = signal::final_reading(values);
  std::size_t start = values.size();
  int score = 0, best = 0;
  for (std::size_t i = values.size(); i-- > 0;) {
    score += std::abs(values[i] - reading) < reach ? 1 : -penalty;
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

/// An error that depends on the angle is noise while the link moves, and the same at every sample
/// once it rests. So it is what the rest lacks of the `noise`, beyond three sigma of either.
double missing_noise(double noise, std::size_t moving, std::span<const double> at_rest) {
  constexpr double least_margin = 1.05;  // the noise is estimated from some samples only
  const double least = noise / (least_margin + 4 / std::sqrt(moving));
  const double most =
      standard_deviation(at_rest) / std::max(0.0, 1 - 3 / std::sqrt(2 * at_rest.size()));
  return std::sqrt(std::fmax(0, least * least - most * most));
}

}  // namespace

ErrorAtRest error_at_rest(const problem::Problem& problem, std::size_t run,
                          const problem::Linearisation& segment, problem::Quadratic sums) {
  constexpr double counts_at_rest = 1.5;  // to the next reading, even if a file has few digits
  constexpr double sigmas_at_rest = 3;
  const recording::Series& data = problem.spec().runs[run].data;
  const std::size_t links = data.value.size();
  ErrorAtRest result{std::move(sums)};
  result.model.gradient.setZero();
  // A segment at rest has a state of its own, which takes that error up.
  if (problem.spec().is_segmented()) return result;
  const std::size_t in_motion = problem::moving_samples(data);
  for (std::size_t link = 0; link < links; ++link) {
    const Eigen::ArrayXd weights = problem::weights_of(data, link);
    const std::size_t end = count_through_last(weights, std::identity());
    if (end == 0) continue;
    const std::size_t moving = std::min(in_motion, end);
    const std::vector<double> residuals = tabulated(end, [&](std::size_t i) {
      return weights[i] > 0 ? segment.residuals[i * links + link] / weights[i] : 0;
    });
    const double noise = white_noise(std::span(data.time).first(moving), residuals);
    const double count = count_of(data, link, noise);
    const std::size_t rest =
        start_of_last_reading(std::span(data.value[link]).first(end),
                              std::max(counts_at_rest * count, sigmas_at_rest * noise));
    const double sigma =
        std::fmax(undithered_share(noise / count) * count / std::sqrt(12),
                  missing_noise(noise, moving, std::span(residuals).subspan(rest)));
    for (std::size_t i = rest; i < end; ++i)
      result.model.gradient += sigma * weights[i] * segment.jacobian.row(i * links + link);
    result.range = std::max({result.range, std::sqrt(12) * sigma, data.rounding_step(link)});
  }
  return result;
}

bool randomise_rounding(const recording::Series& data, double variance,
                        std::vector<problem::Linearisation>& segments) {
  constexpr double least_share = 0.25;  // of the variance; noise of half a count whitens rounding
  const std::size_t links = data.value.size();
  std::mt19937_64 random(data.time.size());
  bool drawn = false;
  for (std::size_t link = 0; link < links; ++link) {
    const Eigen::ArrayXd weights = problem::weights_of(data, link);
    const double noise = std::sqrt(variance / weights.square().mean());
    const Eigen::ArrayXd counts = count_of(data, link, noise) * weights;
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
