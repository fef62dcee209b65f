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

}  // namespace

Hold hold_of(const problem::Linearisation& run, const recording::Series& data) {
  const auto first_change_of_sign = [](const std::vector<double>& values) {
    return std::ranges::find_if(values, [&](double value) { return value * values[0] <= 0; }) -
           values.begin();
  };
  const Eigen::Index turn = first_change_of_sign(run.rate),
                     bottom = first_change_of_sign(run.angle);
  if (turn == 0 || turn > bottom || 2 * turn >= run.residuals.size()) return {};
  // A hand may brush the link as it goes. But a heavily damped swing cannot spare its way down.
  constexpr double lasting = 0.5;  // the height of the next turn over that of this one
  const bool lasts = (-as_vector(run.angle) / run.angle[turn]).maxCoeff() > lasting;
  const Eigen::Index end = lasts ? bottom : turn + turn / 2 + 1;
  const double at_turn = data.quantity == recording::Quantity::rate ? 0 : run.angle[turn];
  // Each about its mean on both sides of the turn, so that a slow error favours neither.
  const Eigen::ArrayXd free = run.residuals.head(2 * turn);
  Eigen::ArrayXd held = free;
  held.head(turn) += at_turn * problem::weights_of(data, 0).head(turn) -
                     run.corrections.col(problem::scale).head(turn).array();
  return {(free - free.mean()).square().sum() - (held - held.mean()).square().sum(),
          static_cast<std::size_t>(end)};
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
