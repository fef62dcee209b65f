#include "integrate/accuracy.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace pendula::integrate {
namespace {

constexpr double tightest_cvode = 56;
constexpr int rough_time_count = 64;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Times in step with no swing and no solver. Half are spread over the segment, where errors build
/// up. The others fill the `lively` seconds, where errors between the knots are largest, or else
/// crowd at its start.
std::vector<double> probe_times(double duration, int total, std::optional<double> lively = {}) {
  const int count = total / 2;
  std::vector<double> spread(count), early(count);
  const auto fraction = [](double x) { return x - static_cast<int>(x); };
  for (int i = 0; i < count; ++i) {
    const double share = (i + fraction(i * std::numbers::phi)) / count;
    const double between = (i + fraction(i * std::numbers::phi + 0.5)) / count;
    spread[i] = duration * share;
    early[i] = lively ? std::min(*lively, duration) * between : duration * share * share * share;
  }
  std::vector<double> times(2 * count + 1, duration);
  std::ranges::merge(spread, early, times.begin());
  return times;
}

/// Over two probes.
double largest_difference(const std::vector<double>& a, const std::vector<double>& b,
                          std::size_t trajectories) {
  const auto count = static_cast<Eigen::Index>(trajectories), size = std::ssize(a) / count;
  const Eigen::Map<const Eigen::ArrayXXd> first(a.data(), size, count),
      second(b.data(), size, count);
  double largest = 0;
  for (Eigen::Index n = 0; n < count; ++n) {
    const bool failed = !std::isfinite(first(size - 1, n));
    if (failed == std::isfinite(second(size - 1, n))) return infinity;
    if (!failed) largest = std::max(largest, (first.col(n) - second.col(n)).abs().maxCoeff());
  }
  return largest;
}

LevelRange cvode_range(double tolerance) {
  const double finest = tightest_cvode - 4;
  const double first = std::clamp(std::trunc(-4 * std::log10(tolerance * 1e-4)), 20.0, finest);
  return {first, first, finest, 1.7};
}

}  // namespace

Calibration calibrate(const Integrator& integrator, const Batch& batch, double tolerance, Use use,
                      std::optional<double> in_use) {
  const Solver solver = integrator.options().solver;
  if (!is_refined(solver)) return {};
  const Integrator* faster = use == Use::values ? integrator.faster(batch) : nullptr;
  if (in_use && !Integrator::is_faster(*in_use)) faster = nullptr;
  if (faster != nullptr) {
    const Calibration found =
        calibrate(*faster, batch, tolerance, use,
                  in_use ? std::optional(*in_use - Integrator::faster_levels) : in_use);
    const bool stable = std::ranges::all_of(faster->sums(batch, found.level),
                                            [](double sum) { return std::isfinite(sum); });
    if (stable && found.error <= probed_share * tolerance)
      return {Integrator::faster_levels + found.level, found.error};
  }
  LevelRange range =
      solver == Solver::simd ? integrator.lane_levels(batch, tolerance) : cvode_range(tolerance);
  const double offset = integrator.level_offset(batch, in_use);
  for (double* level : {&range.coarsest, &range.first, &range.finest}) *level += offset;
  if (in_use && !Integrator::is_faster(*in_use)) range.coarsest = range.first = *in_use;
  if (in_use) range.widen_margin();
  if (tolerance > integrate::tolerance(integrator.options())) {
    // A search's rough integration may miss a brief peak of the error.
    range.time_count = rough_time_count;
    range.trials = 1;
    range.share = probed_share;
  }
  const std::vector<double> times =
      probe_times(integrator.times().back(), range.time_count, range.lively);
  const double target = range.share * tolerance;

  double reference_level = 0;
  std::vector<double> reference;
  const auto measure = [&](double level) {
    if (reference.empty() || reference_level < level + 3) {
      reference_level = level + 4;
      reference = integrator.probe(batch, times, reference_level, false);
    }
    Calibration found{level};
    for (int trial = 0; trial < range.trials && found.error <= target; ++trial) {
      const std::vector<double> own =
          integrator.probe(batch, times, level + level_spacing * trial / range.trials, false);
      found.error = std::max(found.error, largest_difference(own, reference, batch.count));
    }
    return found;
  };
  const auto levels_to_target = [&](double error) {
    return std::clamp(level_at_least(std::log(error / target) / std::log(range.gain)), -4.0, 4.0);
  };

  Calibration result = measure(range.first);
  double too_coarse = range.coarsest - level_spacing;
  while (result.error > target && result.level < range.finest) {
    too_coarse = result.level;
    result = measure(std::min(result.level + levels_to_target(result.error), range.finest));
  }
  while (result.error <= target) {
    const double level =
        std::max(result.level + levels_to_target(result.error), too_coarse + level_spacing);
    if (level >= result.level) break;
    const Calibration coarser = measure(level);
    if (coarser.error <= target) {
      result = coarser;
    } else {
      too_coarse = level;
    }
  }
  return result;
}

double difference_from_cvode(const Integrator& integrator, const Batch& batch, double level,
                             double tolerance) {
  const std::vector<double> times = probe_times(integrator.times().back(), usual_time_count);
  const std::vector<double> own = integrator.probe(batch, times, level, false);
  const double offset = integrator.level_offset(batch, level);
  const auto difference = [&](double cvode_level) {
    return largest_difference(own, integrator.probe(batch, times, offset + cvode_level, true),
                              batch.count);
  };
  const double tight = std::min(cvode_range(tolerance).first + 8, tightest_cvode);
  const bool itself = integrator.options().solver == Solver::cvode;
  const double result =
      difference(itself ? std::clamp(level - offset + 8, tight, tightest_cvode) : tight);
  // Before the solver is blamed, the reference does its best.
  const bool doubtful =
      result > probed_share * tolerance && is_refined(integrator.options().solver);
  return doubtful ? difference(tightest_cvode) : result;
}

}  // namespace pendula::integrate
