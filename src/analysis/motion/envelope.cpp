#include "analysis/motion/envelope.hpp"

#include <algorithm>
#include <vector>

#include "problem/lists.hpp"

namespace pendula::analysis {
namespace {

/// For a given β, A and B are a straight line's.
Envelope envelope_with(std::span<const signal::Peak> peaks, double beta) {
  const std::vector<double> heights = transformed(peaks, &signal::Peak::value);
  const std::vector<double> decay =
      transformed(peaks, [&](const signal::Peak& peak) { return std::exp(-beta * peak.time); });
  const Eigen::VectorXd x = as_vector(decay).array() - mean_of(decay);
  const Eigen::VectorXd y = as_vector(heights).array() - mean_of(heights);
  const double a = x.dot(y) / x.squaredNorm();
  return {a, beta, mean_of(heights) - a * mean_of(decay)};
}

}  // namespace

std::optional<Envelope> fit_envelope(std::span<const signal::Peak> peaks) {
  if (peaks.size() < 4) return std::nullopt;
  // β is sought as a power of two over the span: from nearly a straight line to a decay within a
  // few peaks. A faster one would only follow the first peak's noise.
  const auto at = [&](double power) {
    return envelope_with(peaks, std::exp2(power) / peaks.back().time);
  };
  const auto misfit = [&](double power) {
    const Envelope curve = at(power);
    return sum_of(peaks,
                  [&](const auto& peak) { return std::pow(curve(peak.time) - peak.value, 2); });
  };
  double best = -10;
  for (int power = -9; power <= std::log2(peaks.size()); ++power) {
    if (misfit(power) < misfit(best)) best = power;
  }
  for (int halvings = 1; halvings <= 24; ++halvings) {
    const double step = std::exp2(-halvings);
    best = std::ranges::min({best, best - step, best + step}, {}, misfit);
  }
  return at(best);
}

double envelope_rms(const Envelope& measured, const Envelope& model, double end) {
  constexpr int intervals = 400;
  std::vector<double> squares;
  for (int i = 0; i < intervals; ++i) {
    const double time = end * (i + 0.5) / intervals;
    if (measured(time) > 0) squares.push_back(std::pow(model(time) / measured(time) - 1, 2));
  }
  return std::sqrt(mean_of(squares));
}

}  // namespace pendula::analysis
