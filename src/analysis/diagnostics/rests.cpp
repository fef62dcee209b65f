#include "analysis/diagnostics/rests.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "problem/lists.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

/// The model's last turn before its `stop`, or the earlier sample from which the final reading fits
/// better than the model does. That is sought only after the samples that are plainly `moving`.
std::size_t start_of_stop(const problem::Linearisation& run, const recording::Series& data,
                          std::size_t moving, std::size_t stop) {
  const std::span<const double> values = data.value[0];
  const Eigen::ArrayXd weights = problem::weights_of(data, 0);
  const double reading = signal::median({values.begin() + stop, values.end()});
  const std::size_t turn =
      count_through_last(run.rate, [&](double rate) { return rate * run.rate[stop - 1] < 0; });
  std::size_t start = turn;
  double gain = 0, best = 0;
  for (std::size_t i = turn; i-- > moving;) {
    gain += std::pow(run.residuals[i], 2) - std::pow(weights[i] * (values[i] - reading), 2);
    if (gain > best) std::tie(best, start) = std::pair(gain, i);
  }
  return start;
}

/// Whether a swing decays, which a driven one does not.
bool fades(std::span<const double> values) {
  constexpr double decayed = 0.7;  // the range of its last quarter over that of its first
  const std::size_t quarter = values.size() / 4;
  return signal::extent(values.last(quarter)) < decayed * signal::extent(values.first(quarter));
}

/// The first sample at which `values` have fallen to this share of the first, or else their number.
Eigen::Index first_below(double share, const std::vector<double>& values) {
  const auto is_below = [&](double value) { return (value - share * values[0]) * values[0] <= 0; };
  return std::ranges::find_if(values, is_below) - values.begin();
}

/// A swing lasts if its next turn has this share of the first one's height.
constexpr double lasting = 0.5;

/// The first sample that is clear of a fault of so many. A hand may brush the link as it goes. But
/// a heavily damped swing cannot spare its way down.
std::size_t clear_of(Eigen::Index samples, const problem::Linearisation& run) {
  const bool lasts = first_below(-lasting, run.angle) < std::ssize(run.angle);
  return lasts ? first_below(0, run.angle) : samples + samples / 2 + 1;
}

}  // namespace

FaultAtStart hold_of(const problem::Linearisation& run, const recording::Series& data) {
  const Eigen::Index turn = first_below(0, run.rate);
  if (turn == 0 || turn > first_below(0, run.angle) || 2 * turn >= run.residuals.size()) return {};
  const double at_turn = data.quantity == recording::Quantity::rate ? 0 : run.angle[turn];
  // Each about its mean on both sides of the turn, so that a slow error favours neither.
  const Eigen::ArrayXd free = run.residuals.head(2 * turn);
  Eigen::ArrayXd held = free;
  held.head(turn) += at_turn * problem::weights_of(data, 0).head(turn) -
                     run.corrections.col(problem::scale).head(turn).array();
  return {(free - free.mean()).square().sum() - (held - held.mean()).square().sum(),
          clear_of(turn, run)};
}

FaultAtStart transient_of(const problem::Linearisation& run, const problem::Quadratic& sums,
                          const recording::Series& data) {
  const Eigen::ArrayXd weights = problem::weights_of(data, 0);
  const Eigen::Index longest = std::min(
      {first_below(0, run.angle), 2 * first_below(lasting, run.angle), weights.size() / 4});
  FaultAtStart best;
  for (Eigen::Index length = longest; length > 0; length = 2 * length / 3) {
    const Eigen::ArrayXd left = Eigen::ArrayXd::LinSpaced(length + 1, 1, 0).head(length);
    const double gain = run.explained_by(left.square() * weights.head(length), sums);
    if (gain > best.gain) best = {gain, clear_of(length, run)};
  }
  return best;
}

Stop stop_of(const problem::Linearisation& run, const recording::Series& data, std::size_t moving) {
  constexpr double largest_share = 0.2;  // of the range, so that most of the decay comes before it
  const std::span<const double> values = data.value[0];
  const std::size_t end = count_through_last(run.rate, [](double rate) { return rate != 0; });
  if (end == 0 || end == values.size()) return {};
  if (end >= moving) return {Stop::rest, start_of_stop(run, data, moving, end), end};
  const double share = signal::extent(values.subspan(end)) / signal::extent(values);
  if (share > largest_share || !fades(values.subspan(end))) return {};
  // The pivot has stuck by the time that the model is as small as that swing.
  const double least = share * as_vector(run.rate).cwiseAbs().maxCoeff();
  const auto is_larger = [&](double rate) { return std::abs(rate) > least; };
  return {Stop::fading_swing, count_through_last(run.rate, is_larger), end};
}

}  // namespace pendula::analysis
