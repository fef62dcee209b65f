// One link's measured envelope and period against the model's. A small error in a swing's amplitude
// leaves a residual shaped like the swing, and one in its phase a residual shaped like its
// derivative. So a regression on the two, cycle by cycle, measures both.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/diagnostics/pattern.hpp"
#include "problem/lists.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

constexpr Eigen::Index fewest_in_cycle = 4;  // samples: twice the regression's unknowns
constexpr Eigen::Index coarse_blocks = 8;

/// A weighted mean square, less the part that noise alone would give.
struct ExcessRms {
  double white = 0;
  double squares = 0;
  double weights = 0;

  void add(double value, double information) {
    squares += information * value * value - white;
    weights += information;
  }

  double value() const { return squares > 0 ? std::sqrt(squares / weights) : 0; }
};

/// The standard deviation of the cycles' amplitudes, over their mean.
double relative_spread(const std::vector<Cycle>& cycles) {
  const double mean = mean_of(cycles, &Cycle::amplitude);
  const auto square = [&](const Cycle& cycle) { return std::pow(cycle.amplitude / mean - 1, 2); };
  return std::sqrt(mean_of(cycles, square));
}

/// How many samples come before the model has all but stopped. The readings may go on changing, if
/// the rig is bumped or the sensor wanders.
std::size_t samples_in_motion(const std::vector<double>& rate) {
  constexpr double least_share = 0.01;  // of the largest rate: less than readings count as motion
  const double least = least_share * as_vector(rate).cwiseAbs().maxCoeff();
  return count_through_last(rate, [&](double value) { return std::abs(value) > least; });
}

/// Whether the residuals show the steps of lost samples, or their noise could hide those. Such a
/// step is what the link travels in an interval. An outlier steps there and back, and so cancels.
bool may_lack_samples(const problem::Linearisation& run, std::span<const double> time,
                      double white) {
  constexpr double least_share = 3e-4;  // of the samples: one in a record of common length
  constexpr double least_travel = 10;   // in sigmas of the noise, for steps to stand out
  const auto change = [&](Eigen::Index i) { return run.residuals[i] - run.residuals[i - 1]; };
  double stepped = 0, travelled = 0;
  for (Eigen::Index i = 2; i + 1 < std::ssize(time); ++i) {
    const double travel = std::midpoint(run.delay[i - 1], run.delay[i]) * (time[i] - time[i - 1]);
    // Beyond the median of three changes, which follows a smooth residual.
    const auto [low, high] = std::minmax({change(i - 1), change(i + 1)});
    const double step = change(i) - std::clamp(change(i), low, high);
    if (std::abs(step) > std::abs(travel) / 2) stepped += step * travel;
    travelled += travel * travel;
  }
  return std::abs(stepped) > least_share * travelled ||
         travelled < least_travel * least_travel * white * static_cast<double>(time.size());
}

/// Samples that are lost at random make the delay a random walk. With n samples a period and a
/// share p lost, the period then changes from cycle to cycle by the share √(p / n), as an rms.
double lost_share(double period_jitter, double samples_a_period) {
  // Denser samples would leave a rig no room for a jitter of its own, and are lost in packets.
  constexpr double most_samples = 250;
  return std::min(samples_a_period, most_samples) * period_jitter * period_jitter;
}

}  // namespace

void add_cycles(Pattern& pattern, const problem::Linearisation& run, std::span<const double> time,
                std::size_t moving, double white, double energy_at_top) {
  const auto amplitude_at = [&](std::size_t i) {
    const double height =
        std::pow(std::sin(run.angle[i] / 2), 2) + run.rate[i] * run.rate[i] / (2 * energy_at_top);
    return 2 * std::asin(std::sqrt(std::min(height, 1.0)));
  };
  // The amplitude only falls.
  pattern.median_amplitude = amplitude_at(std::min(moving, samples_in_motion(run.rate)) / 2);

  problem::Linearisation regression{{}, run.residuals, Eigen::MatrixXd(run.residuals.size(), 2)};
  Eigen::MatrixXd& columns = regression.jacobian;
  columns << run.corrections.col(problem::scale), run.delay;
  ExcessRms envelope{white}, phase{white}, jitter{white};
  double explained = 0;
  Eigen::Index first = -1;
  double began = 0;
  std::vector<double> variances;  // of the latest unbroken cycles' delays, over the noise's
  for (Eigen::Index i = 1; i < static_cast<Eigen::Index>(moving); ++i) {
    const double before = std::remainder(run.angle[i - 1], 2 * std::numbers::pi);
    const double after = before + run.angle[i] - run.angle[i - 1];
    if (before >= 0 || after < 0) continue;
    const double crossing = std::lerp(time[i - 1], time[i], before / (before - after));
    const double length = crossing - began;
    const auto is_gap = [&](double earlier, double later) { return later - earlier > length / 3; };
    const auto samples = time.first(i + 1).subspan(std::max<Eigen::Index>(first - 1, 0));
    pattern.periods += 1;
    if (first > 0 && i - first >= fewest_in_cycle &&
        std::ranges::adjacent_find(samples, is_gap) == samples.end()) {
      const problem::Quadratic fit = regression.sums(first, i);
      const Eigen::VectorXd information = fit.hessian.diagonal();  // of each, were the other known
      const Cycle cycle{crossing - length / 2, amplitude_at((first + i) / 2), length, fit.step()[0],
                        -fit.step()[1]};
      const double per_second = 2 * std::numbers::pi / length;
      explained += fit.explained();
      envelope.add(cycle.amplitude_error, information[0]);
      phase.add(cycle.delay * per_second, information[1] / (per_second * per_second));
      pattern.cycles.push_back(cycle);
      variances.push_back(1 / information[1]);
      if (variances.size() >= 3) {
        const auto last = std::span(pattern.cycles).last<3>();
        const auto variance = std::span(variances).last<3>();
        jitter.add((last[0].delay - 2 * last[1].delay + last[2].delay) / length,
                   length * length / (variance[0] + 4 * variance[1] + variance[2]));
      }
    } else {
      variances.clear();
    }
    first = i;
    began = crossing;
  }
  if (!pattern.cycles.empty()) {
    pattern.surprise[by_cycle] = chi_square_surprise(
        explained / pattern.variance, 2 * static_cast<double>(pattern.cycles.size()));
    pattern.envelope_error = envelope.value();
    pattern.envelope_change = relative_spread(pattern.cycles);
    pattern.phase_error = phase.value();
    if (may_lack_samples(run, time.first(moving), white)) {
      pattern.lost_share =
          lost_share(jitter.value(), pattern.cycles.front().period / signal::sample_interval(time));
    }
  }

  // Errors that last for many cycles, and a baseline that wanders, show best in a few long blocks.
  columns.conservativeResize(Eigen::NoChange, 3);
  columns.col(2) = run.corrections.col(problem::zero_drift);
  const auto rows = static_cast<Eigen::Index>(moving);
  const Eigen::Index blocks = std::min(coarse_blocks, rows / (2 * columns.cols()));
  explained = 0;
  for (Eigen::Index block = 0; block < blocks; ++block) {
    explained += regression.sums(rows * block / blocks, rows * (block + 1) / blocks).explained();
  }
  pattern.surprise[by_block] = chi_square_surprise(explained / pattern.variance,
                                                   static_cast<double>(blocks * columns.cols()));
}

}  // namespace pendula::analysis
